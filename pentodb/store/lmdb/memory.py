"""A database of this process alone: LMDB in files that have no name, so none is left behind."""

from pathlib import Path
from typing import Any

from pentodb.records.tally import Tally
from pentodb.rules import Rules
from pentodb.store.lmdb.database import TALLY, Database
from pentodb.store.lmdb.encoding import Codec
from pentodb.store.lmdb.environment import Environment, open_lmdb, prepare_lock
from pentodb.store.lmdb.folder import DATA, LOCK
from pentodb.store.lmdb.guard import Guard

MEMORY = Path(":memory:")


class _UnlinkedEnvironment(Environment):
    is_shared = False
    _reader: Any = None
    _read_at: object = None
    _content = b""  # what a forked child starts from, since it must not share its parent's file

    def serves(self, folder: Path) -> bool:
        return False

    def refresh(self) -> int:
        return 0

    def get(self, key: bytes) -> bytes | None:
        """Nobody else writes, so one transaction serves all lookups between two writes."""
        with self.lock:
            if self._reader is None or self._read_at is not self.stamp:
                self._read_at, self._reader = self.stamp, self._open().begin()
            return self._reader.get(key)

    def _reserve(self, room: int) -> None:
        self._reader = None  # it would keep old pages from being used again
        super()._reserve(room)

    def _open(self) -> Any:
        if self._handle is None:
            import tempfile

            with tempfile.TemporaryDirectory(prefix="pentodb-") as folder:
                if error := prepare_lock(Path(folder, LOCK)):
                    raise error
                Path(folder, DATA).write_bytes(self._content)
                self._file = Path(folder, DATA).open("rb", buffering=0)  # noqa: SIM115
                self._handle = open_lmdb(Path(folder), writable=True, sync=False)
            self._content, self._checked_for_writing, self._upgraded = b"", True, True
            self.guard = Guard(self.guard.is_intact, trusting=True)
        return self._handle

    def before_fork(self) -> None:
        super().before_fork()
        if self._handle:
            self._file.seek(0)
            self._content = self._file.read()

    def after_fork(self, in_child: bool) -> None:
        if in_child:
            self._reader = None
        elif self._handle:
            self._content = b""
        super().after_fork(in_child)

    def __del__(self) -> None:
        self._close()


class MemoryDatabase(Database):
    """It lasts as long as the object, closed or not."""

    def __init__(self, rules: Rules) -> None:
        self.path, self.rules, self.codec = MEMORY, rules, Codec(rules)
        self.environment, self._inode, self._closed = _UnlinkedEnvironment(MEMORY), 0, True
        self.environment.write(
            lambda transaction: self.put(transaction, {TALLY: Tally().to_bytes()})
        )

    def size_on_disk(self) -> int:
        return 0
