"""The book: the values of the first plies, shipped with the package.

A line of JSON, sorted rows of twelve bytes, and a checksum of all that. See docs/format.md.
"""

import json
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path

from xxhash import xxh3_128_digest

from pentodb.errors import CorruptionError, DatabaseError
from pentodb.game.bits import ply_of
from pentodb.game.rules import Rules
from pentodb.store.encoding import STATE_BYTES, Codec
from pentodb.store.folder import identity
from pentodb.store.record import Record
from pentodb.store.tally import Tally

FOLDER = Path(__file__).parent
LAST_PLY = 2

_STATE_BITS = 76
_ROW = STATE_BYTES + 2
_CHECKSUM = 16
_ROWS_A_BLOCK = 256


def book_path(rules: Rules) -> Path:
    return FOLDER / f"book-{rules}.bin"


def row_key(state: int) -> bytes:
    return (ply_of(state) << _STATE_BITS | state).to_bytes(STATE_BYTES)


class Book:
    """The whole file is checked before anything is read from it. States are canonical."""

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
        if any(header[name] != value for name, value in identity(rules).items()):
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
        self._rows = range(start, len(content) - _CHECKSUM, _ROW)
        self._block_keys = [self._key_at(row) for row in self._rows[::_ROWS_A_BLOCK]]

    def tally(self) -> Tally:
        return self._tally

    def get(self, state: int) -> Record | None:
        key = row_key(state)
        index = self._find(key)
        if index < len(self._rows) and self._key_at(row := self._rows[index]) == key:
            return self._codec.unpack(state, self._content[row + STATE_BYTES : row + _ROW])
        return None

    def records(self, ply: int | None = None) -> Iterator[Record]:
        rows = self._rows
        if ply is not None:
            first, end = (
                self._find((p << _STATE_BITS).to_bytes(STATE_BYTES)) for p in (ply, ply + 1)
            )
            rows = rows[first:end]
        for row in rows:
            state = int.from_bytes(self._key_at(row)) & (1 << _STATE_BITS) - 1
            yield self._codec.unpack(state, self._content[row + STATE_BYTES : row + _ROW])

    def _key_at(self, row: int) -> bytes:
        return self._content[row : row + STATE_BYTES]

    def _find(self, key: bytes) -> int:
        """The number of rows before `key`."""
        end = bisect_left(self._block_keys, key) * _ROWS_A_BLOCK
        low, high = max(end - _ROWS_A_BLOCK, 0), min(end, len(self._rows))
        return bisect_left(self._rows, key, low, high, key=self._key_at)
