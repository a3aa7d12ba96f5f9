"""LMDB made safe to share: one handle a file, opened again after a fork or once it is replaced.

Growing the map ends every open transaction. So reads are short, and run under a lock.
"""

import errno
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice, repeat, takewhile
from operator import gt
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakSet

import lmdb

from pentodb.files import publishing
from pentodb.store.lmdb.failures import FAILURES, explain
from pentodb.store.lmdb.folder import DATA, LOCK, upgrade_label
from pentodb.store.lmdb.guard import Guard, IsIntact
from pentodb.store.lmdb.pages import END, Damage, Snapshot, snapshots

Result = TypeVar("Result")

FIRST_MAP_SIZE = 1 << 22
_LOCK_FILE_SIZE = 8192
_TRIES = 20

_shared: "WeakSet[Environment]" = WeakSet()  # LMDB forbids opening one file twice in a process
_sharing = threading.RLock()


def create_data_file(folder: Path, entries: dict[bytes, bytes]) -> None:
    try:
        with (
            publishing(folder / DATA) as draft,
            lmdb.open(
                str(draft), FIRST_MAP_SIZE, subdir=False, lock=False, mode=0o777, lib_version=0
            ) as handle,
            handle.begin(write=True) as transaction,
        ):
            for key, value in entries.items():
                transaction.put(key, value)
    except (lmdb.Error, OSError) as error:
        raise explain(folder, "create", error) from None


def open_environment(folder: Path, is_intact: IsIntact) -> "Environment":
    """The process's one handle on the folder. Each call needs its own `release`."""
    with _sharing:
        environment = next((each for each in list(_shared) if each.serves(folder)), None)
        environment = environment or Environment(folder)
        environment.guard.is_intact = is_intact
        environment.read(lambda _: None)
        environment.users += 1
        return environment


class Transaction:
    """An LMDB transaction whose pages the guard checks first. Lists of keys must be sorted."""

    def __init__(
        self,
        raw: Any,
        environment: "Environment",
        commit: int,
        check: Callable[[], None] = lambda: None,
    ) -> None:
        self._raw, self._environment, self.commit, self.check = raw, environment, commit, check
        self.has_written = False

    def snapshot(self) -> Snapshot:
        """The commit that it started from."""
        return self._environment.snapshot(self.commit)

    def get_many(self, keys: Sequence[bytes], strict: bool = False) -> list[bytes]:
        """Each value, empty if missing. If `strict`, a miss in a damaged page is an error."""
        are_sound = self._admit(keys)
        values = list(map(self._raw.get, keys, repeat(b"")))
        missing = (key for key, value in zip(keys, values, strict=True) if not value)
        if strict and not are_sound and not all(map(self._environment.guard.knows, missing)):
            raise Damage("has lost entries where this one would be")
        return values

    def chunk(self, start: bytes, end: bytes, size: int) -> tuple[list[bytes], list[bytes], bytes]:
        """Up to `size` keys from `start` and before `end`, their values, and where to go on."""
        self.check()
        end = self._environment.guard.admit_scan(self.snapshot, start, end, size)
        if not (cursor := self._raw.cursor()).set_range(start):
            return [], [], END
        keys = list(islice(takewhile(partial(gt, end), cursor.iternext(values=False)), size))
        cursor.set_range(start)
        values = list(islice(cursor.iternext(keys=False), len(keys)))
        return keys, values, keys[-1] + b"\0" if len(keys) == size else end

    def put_many(self, keys: Sequence[bytes], values: Sequence[bytes]) -> None:
        self._admit(keys)
        self.has_written |= bool(keys)
        self._raw.cursor().putmulti(zip(keys, values, strict=True))

    def delete(self, key: bytes) -> bool:
        # LMDB may then fill the leaf up from the one before or after it.
        if (snapshot := self.snapshot()).main.depth:
            _, low, high = snapshot.span(key)
            self._admit([snapshot.span(low, before=True)[1], key, high])
        return self._raw.delete(key)

    def _admit(self, keys: Sequence[bytes]) -> bool:
        self.check()
        with self._environment.lock:
            return self._environment.guard.admit(self.snapshot, keys)


class _Overtaken(Damage):
    """LMDB keeps the headers of two commits, and newer ones have replaced this transaction's.

    That is damage only if it happens to a writer, or to a reader again and again.
    """


class Environment:
    is_shared = True  # with other processes, whose writes it may have to wait for

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.users = 0
        self.guard = Guard(lambda *_: False)
        self._path = str(folder / DATA)
        self._handle: Any = None
        self._stamp: tuple[int, ...] = ()
        self._commit_seen = 0
        self._cannot_write: OSError | None = None
        self.stamp = object()
        """For caches: it is a new object after each write, and each change that `refresh` sees."""
        self.lock, self._writing = threading.RLock(), threading.RLock()
        self._close()
        with _sharing:
            _shared.add(self)

    def serves(self, folder: Path) -> bool:
        """Whether it is the handle of that folder's file, which may have been moved there."""
        with suppress(OSError):
            # Stat first: another thread may close the file, and then its inode may be reused.
            asked, opened = (folder / DATA).stat(), self._opened
            if opened and os.path.samestat(asked, opened):
                self.folder, self._path = folder, str(folder / DATA)
                return True
        return os.path.realpath(folder) == os.path.realpath(self.folder)

    def release(self) -> None:
        with _sharing:
            self.users -= 1
            # If an abandoned write still waits for LMDB's lock, garbage collection closes it later.
            if not self.users and self._writing.acquire(blocking=False):
                with self.lock:
                    self._close()
                self._writing.release()

    def refresh(self) -> int | None:
        """Catches up with the disk. Returns the file's inode, which changes if it is replaced."""
        try:
            status = os.stat(self._path)
            stamp = status.st_ino, status.st_mtime_ns, status.st_size
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise explain(self.folder, "read", error) from None
        if stamp != self._stamp:
            if stamp[:1] != self._stamp[:1] or not self._has_new_commits():
                with self._alone(wait=stamp[:1] != self._stamp[:1]) as alone:
                    if alone:
                        self._close()
            self._stamp, self.stamp = stamp, object()
        return stamp[0]

    def version(self) -> object:
        return self._stamp, self.read(lambda transaction: transaction.commit)

    def _has_new_commits(self) -> bool:
        """Whether LMDB, and not a copy or a fault, is what changed the file."""
        with self.lock, suppress(*FAILURES):
            if self._handle:
                newest, seen = self._newest(), self._commit_seen
                self._commit_seen = newest.commit
                with self._handle.begin() as transaction:
                    return seen < newest.commit <= transaction.id()
        return False

    @contextmanager
    def _alone(self, wait: bool = True) -> Iterator[bool]:
        """Keeps other threads' reads and writes out. False if that would have to `wait`."""
        if not self._writing.acquire(blocking=wait):
            yield False
            return
        try:
            with self.lock:
                yield True
        finally:
            self._writing.release()

    def _close(self) -> None:
        self._opened: os.stat_result | None = None
        if self._handle:
            self._handle.close()
            self._file.close()
        self._handle = None
        self._snapshot: Snapshot | None = None
        self._checked_for_writing = self._upgraded = False
        self.guard = Guard(self.guard.is_intact)

    def _open(self) -> Any:
        if self._handle is None:
            self._file = open(self._path, "rb", buffering=0)  # noqa: SIM115
            try:
                self._commit_seen = self._newest().commit
                no_lock = prepare_lock(self.folder / LOCK)
                self._cannot_write = no_lock or _if_read_only(self.folder / DATA)
                self._handle = open_lmdb(self.folder, not self._cannot_write, lock=not no_lock)
            except BaseException:
                self._file.close()
                raise
            self._opened = os.fstat(self._file.fileno())
            # A killed reader would otherwise keep old pages from being used again.
            self._handle.reader_check()
        return self._handle

    def _newest(self) -> Snapshot:
        """The last commit. It tries again, since a writer may change the pages as it reads."""
        for tries_left in reversed(range(_TRIES)):
            try:
                newest = snapshots(self._file.fileno())[0]
                newest.check_length()
                break
            except Damage:
                if not tries_left:
                    raise
        return newest

    def snapshot(self, commit: int) -> Snapshot:
        with self.lock:
            if self._snapshot is None or self._snapshot.commit != commit:
                file = self._file.fileno()
                page_size = Snapshot(file, 0, 0).page_size
                self._snapshot = Snapshot(file, commit % 2, page_size)
            if self._snapshot.commit != commit:
                raise _Overtaken(f"does not match {LOCK}")
            return self._snapshot

    def check_writable(self) -> None:
        if self._handle and self._cannot_write:
            with self._alone():
                self._close()  # to try again: there may be room on the disk by now
        self.read(lambda _: None)
        if self._cannot_write:
            raise explain(self.folder, "write to", self._cannot_write)

    def get(self, key: bytes) -> bytes | None:
        """One value, or None. It is quicker than `read` if the key's page has been checked."""
        with self.lock:
            if self.guard.knows(key):
                try:
                    with self._handle.begin() as transaction:
                        return transaction.get(key)
                except lmdb.Error:
                    pass
        return self.read(lambda transaction: transaction.get_many([key], strict=True))[0] or None

    def read(self, work: Callable[[Transaction], Result]) -> Result:
        self.refresh()
        overtaken = 0
        try:
            while True:
                try:
                    with self.lock, self._open().begin() as raw:
                        return work(Transaction(raw, self, raw.id()))
                except lmdb.MapResizedError:  # another process has grown the file
                    with self._alone():
                        self._reserve(0)
                except lmdb.ReadersFullError:  # a slot soon frees up, unless its reader was killed
                    with self.lock:
                        self._open().reader_check()
                    time.sleep(0.001)
                except _Overtaken:
                    if (overtaken := overtaken + 1) == _TRIES:
                        raise
        except FAILURES as error:
            raise explain(self.folder, "read", error) from None

    def write(
        self,
        work: Callable[[Transaction], Result],
        room: int = 0,
        tick: Callable[[], None] = lambda: None,
    ) -> Result:
        """Commits all that `work` does, or none. It runs again if the map has to grow.

        `room` is a guess at the bytes it needs, to make that rare. `tick` is called while it waits
        for another writer.
        """
        from pentodb.store.lmdb.waiting import PendingWrite, run_in_thread
        from pentodb.store.marks import keeping_mark

        def attempt(pending: PendingWrite, room: int) -> Result:
            with self.lock:
                self._reserve(room)
            with self._handle.begin(write=True) as raw:
                pending.begin()
                transaction = Transaction(raw, self, raw.id() - 1, pending.check)
                if not self._checked_for_writing:
                    transaction.snapshot().check_for_writing()
                    self._checked_for_writing = True
                result = work(transaction)
                if transaction.has_written and not self._upgraded:
                    upgrade_label(self.folder)  # first, so that no older pentodb meets new records
                    self._upgraded = True
                return result

        def write(pending: PendingWrite, room: int = room) -> Result:
            with self._writing:
                while True:
                    try:
                        return attempt(pending, room)
                    except lmdb.MapResizedError:
                        pass
                    except lmdb.MapFullError:
                        room, pending.begun = max(2 * room, self._handle.info()["map_size"]), False

        self.check_writable()
        try:
            if not self.is_shared:
                return write(PendingWrite())
            with keeping_mark(self.folder):
                return run_in_thread(write, self.folder, tick)
        except FAILURES as error:
            raise explain(self.folder, "write to", error) from None
        finally:
            self.stamp = object()

    def _reserve(self, room: int) -> None:
        """Grows the map, if it lacks room for so many more bytes."""
        sizes = self._open().info()
        needed = (sizes["last_pgno"] + 1) * self._newest().page_size + room
        if needed > sizes["map_size"]:
            self._handle.set_mapsize((needed * 3 // 2 // FIRST_MAP_SIZE + 1) * FIRST_MAP_SIZE)

    def before_fork(self) -> None:
        """A child cannot close a handle that another thread was using, so the fork waits for it."""
        self._writing.acquire()
        self.lock.acquire()

    def after_fork(self, in_child: bool) -> None:
        """LMDB's locks belong to the process that opened it, so a child opens it again."""
        self.lock.release()
        self._writing.release()
        if in_child:
            self._close()


def open_lmdb(folder: Path, writable: bool, **options: bool) -> Any:
    return lmdb.open(
        str(folder),
        FIRST_MAP_SIZE,
        readonly=not writable,
        create=False,
        readahead=False,
        max_spare_txns=0,  # so that a process holds a reader's slot only while it reads
        lib_version=0,
        **options,
    )


def prepare_lock(path: Path) -> OSError | None:
    """Makes the lock file if it is missing. Returns what keeps us from using it, if anything."""
    if not path.exists():
        try:
            # LMDB would make a sparse file, and die of SIGBUS if the disk had no room to fill it.
            with publishing(path) as draft:
                draft.write_bytes(bytes(_LOCK_FILE_SIZE))
        except PermissionError:
            pass
        except OSError as error:
            return error
    return _if_read_only(path)


def _if_read_only(path: Path) -> OSError | None:
    return None if os.access(path, os.W_OK) else PermissionError(errno.EACCES, "it is read-only")


def _before_fork() -> None:
    _sharing.acquire()
    _forking[:] = _shared
    for environment in _forking:
        environment.before_fork()


def _after_fork(in_child: bool) -> None:
    while _forking:
        _forking.pop().after_fork(in_child)
    _sharing.release()


_forking: list[Environment] = []
os.register_at_fork(
    before=_before_fork,
    after_in_parent=lambda: _after_fork(False),
    after_in_child=lambda: _after_fork(True),
)
