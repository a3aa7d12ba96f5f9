"""The book: the values of the first plies, shipped with the package.

A line of JSON, sorted rows, and a checksum of all that. See docs/format.md.
"""

import json
from bisect import bisect_left
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from xxhash import xxh3_128_digest

from pentodb.errors import CorruptionError, DatabaseError
from pentodb.game.bits import ply_of
from pentodb.records.record import Record
from pentodb.records.tally import Tally
from pentodb.rules import Rules
from pentodb.store.lmdb.encoding import Codec
from pentodb.store.lmdb.folder import identity

if TYPE_CHECKING:
    from pentodb.game.arrays.rules import Numbers
    from pentodb.records.arrays import Records
    from pentodb.store.shipped.book_arrays import BookArrays

FOLDER = Path(__file__).parent
LAST_PLY = 2
"""The last ply that it holds whole. Past it, there are only lines of best play."""

STATE_BITS, STATE_BYTES = 76, 10
ROW_BYTES = {1: STATE_BYTES + 2, 2: STATE_BYTES + 4}  # by format: 2 adds the bounds on the length
_CHECKSUM = 16
_ROWS_A_BLOCK = 256
_PAST_THE_WHOLE_PLIES = (LAST_PLY + 1 << STATE_BITS).to_bytes(STATE_BYTES)


def book_path(rules: Rules) -> Path:
    return FOLDER / f"book-{rules}.bin"


def _row_key(state: int) -> bytes:
    return (ply_of(state) << STATE_BITS | state).to_bytes(STATE_BYTES)


class Book:
    """The whole file is checked before anything is read from it. States are canonical."""

    name, has_lengths = "book", True

    def __init__(self, path: Path, rules: Rules) -> None:
        try:
            content = path.read_bytes()
        except OSError as error:
            raise DatabaseError(f"cannot read the book {path}: {error.strerror}") from None
        if xxh3_128_digest(memoryview(content)[:-_CHECKSUM]) != content[-_CHECKSUM:]:
            raise CorruptionError(
                f"the book {path} is damaged: its checksum does not match; "
                "install pentodb again, or use --no-book"
            )
        start = content.index(b"\n") + 1
        header = json.loads(content[:start])
        self.format: int = header["format"]
        ours = identity(rules) | {"format": self.format}
        if self.format not in ROW_BYTES or any(header[name] != ours[name] for name in ours):
            raise DatabaseError(f"the book {path} is for another format, board or rules")
        self.path = path
        self.rules = rules
        self.digest: str = header["digest"]
        self.rebuild: str = header["rebuild"]
        self.checksum = f"xxh3-128:{content[-_CHECKSUM:].hex()}"
        self.size = len(content)
        self._tally = Tally({int(ply): row for ply, row in header["plies"].items()})
        self._codec = Codec(rules)
        self._content = content
        self._rows = range(start, len(content) - _CHECKSUM, ROW_BYTES[self.format])
        self._block_keys = [self._key_at(row) for row in self._rows[::_ROWS_A_BLOCK]]

    def tally(self) -> Tally:
        return self._tally

    def get(self, state: int) -> Record | None:
        key = _row_key(state)
        if key >= _PAST_THE_WHOLE_PLIES and key not in self._keys_of_lines:
            return None
        index = self._find(key)
        if index < len(self._rows) and self._key_at(row := self._rows[index]) == key:
            fields = self._content[row + STATE_BYTES : row + self._rows.step]
            record = self._codec.unpack(state, fields[:2])
            return Record(*record[:5], *fields[2:])
        return None

    @cached_property
    def _keys_of_lines(self) -> set[bytes]:
        """The few keys past the whole plies. A set rules out the rest without a binary search."""
        return set(map(self._key_at, self._rows[self._find(_PAST_THE_WHOLE_PLIES) :]))

    def find(self, states: "Numbers") -> "Records | None":
        return self.arrays.find(states)

    def records(self, ply: int) -> "list[Records]":
        return [self.arrays.records(ply)]

    @cached_property
    def arrays(self) -> "BookArrays":
        from pentodb.store.shipped.book_arrays import BookArrays

        rows = memoryview(self._content)[self._rows.start : self._rows.stop]
        return BookArrays(self.rules, rows, self.format, LAST_PLY)

    def _key_at(self, row: int) -> bytes:
        return self._content[row : row + STATE_BYTES]

    def _find(self, key: bytes) -> int:
        """The number of rows before `key`."""
        end = bisect_left(self._block_keys, key) * _ROWS_A_BLOCK
        low, high = max(end - _ROWS_A_BLOCK, 0), min(end, len(self._rows))
        return bisect_left(self._rows, key, low, high, key=self._key_at)
