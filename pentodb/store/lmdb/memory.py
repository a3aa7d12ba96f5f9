"""A database that lives in this process alone, and so leaves no file even if it is killed."""

import threading
from bisect import bisect_left
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from pentodb.records.tally import Tally
from pentodb.rules import Rules
from pentodb.store.lmdb.database import Database
from pentodb.store.lmdb.encoding import Codec

MEMORY = Path(":memory:")


class _Entries:
    """Stands in for both `Environment` and `Transaction`."""

    def __init__(self) -> None:
        self._values: dict[bytes, bytes] = {}
        self._changes: dict[bytes, bytes] = {}  # of the write under way; empty for a deletion
        self._sorted: list[bytes] | None = None
        self.stamp, self._lock = object(), threading.RLock()

    def read(self, work: Callable[[Any], Any]) -> Any:
        with self._lock:
            return work(self)

    def write(self, work: Callable[[Any], Any], *_: object) -> Any:
        with self._lock:
            try:
                result = work(self)
                self._values.update(self._changes)
            finally:
                self._changes, self._sorted = {}, None
            self.stamp = object()
            return result

    @property
    def has_written(self) -> bool:
        return bool(self._changes)

    def version(self) -> object:
        return self.stamp

    def get(self, key: bytes) -> bytes | None:
        return self._values.get(key) or None

    def get_many(self, keys: Sequence[bytes], strict: bool = False) -> list[bytes]:
        return [self._changes.get(key, self._values.get(key, b"")) for key in keys]

    def chunk(self, start: bytes, end: bytes, size: int) -> tuple[list[bytes], list[bytes], bytes]:
        self._sorted = self._sorted or sorted(filter(self._values.get, self._values))
        first, last = bisect_left(self._sorted, start), bisect_left(self._sorted, end)
        keys = self._sorted[first : min(last, first + size)]
        rest = self._sorted[first + size] if first + size < last else end
        return keys, [self._values[key] for key in keys], rest

    def put_many(self, keys: Sequence[bytes], values: Sequence[bytes]) -> None:
        self._changes.update(zip(keys, values, strict=True))

    def delete(self, key: bytes) -> bool:
        [held], self._changes[key] = self.get_many([key]), b""
        return bool(held)


class MemoryDatabase(Database):
    def __init__(self, rules: Rules) -> None:
        entries: Any = _Entries()
        self.path, self.rules, self.codec, self.environment = MEMORY, rules, Codec(rules), entries
        entries.write(lambda transaction: self.write_tally(transaction, Tally()))

    def is_current(self) -> bool:
        return True

    def size_on_disk(self) -> int:
        return 0

    def close(self) -> None:
        """This and the next three are about files."""

    check_pages = check_writable = upgrade = close
