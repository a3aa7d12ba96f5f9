"""LMDB made safe to share: one handle a file, a map that grows, and errors of our own.

Growing the map ends every open transaction. So each one is short and runs under a lock.
"""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import lmdb

from pentodb.errors import CorruptionError, DatabaseError
from pentodb.files import publishing
from pentodb.store.folder import DATA, LOCK
from pentodb.store.truncation import find_damage

Result = TypeVar("Result")
Transaction = Any

# Windows allocates the whole map on disk, so it starts small.
FIRST_MAP_SIZE = 1 << 22
_LOCK_FILE_SIZE = 8192
_DAMAGE = (
    lmdb.CorruptedError,
    lmdb.PageNotFoundError,
    lmdb.InvalidError,
    lmdb.VersionMismatchError,
    lmdb.IncompatibleError,
    lmdb.CursorFullError,
    lmdb.BadTxnError,
    lmdb.BadValsizeError,
    OverflowError,
)

# LMDB forbids opening one file twice in a process.
_shared: "WeakValueDictionary[tuple[int, int], Environment]" = WeakValueDictionary()
_sharing = threading.Lock()


def damaged(folder: Path, cause: object) -> CorruptionError:
    return CorruptionError(f"the database {folder} is damaged: {cause}")


def _translate(folder: Path, action: str, error: Exception) -> DatabaseError:
    reason = getattr(error, "strerror", None) or getattr(error, "reason", None) or error
    if isinstance(error, _DAMAGE):
        return damaged(folder, reason)
    if action != "read":
        import shutil

        with suppress(OSError):
            # LMDB reports a write that the disk cut short as an input/output error.
            if shutil.disk_usage(folder).free < 1 << 20:
                reason = f"the disk is full ({reason})"
    return DatabaseError(f"cannot {action} the database {folder}: {reason}")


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
        raise _translate(folder, "create", error) from None


def open_environment(folder: Path) -> "Environment":
    """The process's one handle on the folder. Each call needs its own `release`."""
    try:
        with _sharing:
            status = (folder / DATA).stat()
            identity = status.st_dev, status.st_ino
            environment = _shared.get(identity)
            if environment is None or not environment.users:
                environment = _shared[identity] = Environment(folder)
            environment.users += 1
            return environment
    except (lmdb.Error, OSError, OverflowError) as error:
        raise _translate(folder, "read", error) from None


def _can_lock(folder: Path) -> bool:
    if not (folder / LOCK).exists():
        # LMDB would make a sparse file, and die of SIGBUS if the disk had no room to fill it.
        with suppress(OSError), publishing(folder / LOCK) as draft:
            draft.write_bytes(bytes(_LOCK_FILE_SIZE))
    return os.access(folder / LOCK, os.W_OK)


class Environment:
    def __init__(self, folder: Path) -> None:
        if damage := find_damage(folder / DATA):
            raise damaged(folder, f"{DATA} {damage}")
        self.folder = folder
        self.users = 0
        locking = _can_lock(folder)
        self._writable = locking and os.access(folder / DATA, os.W_OK)
        self._lock = threading.RLock()
        self._handle = lmdb.open(
            str(folder),
            FIRST_MAP_SIZE,
            readonly=not self._writable,
            lock=locking,
            create=False,
            readahead=False,
            max_spare_txns=1,
        )
        # A killed reader would otherwise keep old pages from being used again.
        self._handle.reader_check()

    def release(self) -> None:
        with _sharing, self._lock:
            self.users -= 1
            if not self.users:
                self._handle.close()

    def check_writable(self) -> None:
        if not self._writable:
            raise DatabaseError(f"cannot write to the database {self.folder}: it is read-only")

    def get(self, key: bytes) -> bytes | None:
        """`read` of one key, with less overhead."""
        try:
            with self._lock, self._handle.begin() as transaction:
                return transaction.get(key)
        except (lmdb.Error, OverflowError):
            return self.read(lambda transaction: transaction.get(key))

    def read(self, work: Callable[[Transaction], Result]) -> Result:
        return self._run(work, write=False)

    def write(self, work: Callable[[Transaction], Result], room: int = 0) -> Result:
        """Commits all that `work` does, or none. It runs again if the map has to grow.

        `room` is a guess at the bytes it needs, to make that rare.
        """
        self.check_writable()
        return self._run(work, write=True, room=room)

    def _run(self, work: Callable[[Transaction], Result], write: bool, room: int = 0) -> Result:
        with self._lock:
            try:
                while True:
                    try:
                        if write:
                            self._reserve(room)
                        with self._handle.begin(write=write) as transaction:
                            return work(transaction)
                    except lmdb.MapResizedError:  # another process has grown the file
                        self._handle.set_mapsize(0)
                    except lmdb.MapFullError:
                        room = max(2 * room, self._handle.info()["map_size"])
            except (lmdb.Error, OverflowError) as error:
                raise _translate(self.folder, "write to" if write else "read", error) from None

    def _reserve(self, room: int) -> None:
        sizes = self._handle.info()
        needed = (sizes["last_pgno"] + 1) * self._handle.stat()["psize"] + room
        if needed > sizes["map_size"]:
            self._handle.set_mapsize((needed * 3 // 2 // FIRST_MAP_SIZE + 1) * FIRST_MAP_SIZE)
