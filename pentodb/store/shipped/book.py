"""The book: the values of the first plies, shipped with the package.

A line of JSON, sorted rows, and a checksum of all that. See docs/format.md.
"""

from __future__ import annotations

import json
import struct
from bisect import bisect_left
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xxhash import xxh3_128_digest

from pentodb.errors import CorruptionError, DatabaseError
from pentodb.game.bits import ply_of
from pentodb.game.value import LOST, VALUES, WON
from pentodb.records.record import STORED_ORIGINS, Record
from pentodb.records.score import UNBOUNDED
from pentodb.records.tally import Tally
from pentodb.rules import Rules

if TYPE_CHECKING:  # a lookup must not load NumPy
    from pentodb.game.arrays.rules import Numbers
    from pentodb.records.arrays import Records

FOLDER = Path(__file__).parent
FORMAT = 2
LAST_PLY = 2

# The head has the ply and the used pieces, and with the cells it is a row's key. The fields are the
# origin and the move's number. Last come the least and the most plies.
ROW = struct.Struct(">HqHBB")
_KEY_BYTES, _LOW_BITS = 10, 12
_CHECKSUM = 16
_ROWS_A_BLOCK = 256


def book_path(rules: Rules) -> Path:
    return FOLDER / f"book-{rules}.bin"


def _unpacked(fields: Any) -> tuple[Any, Any, Any]:
    """The value, the move's number from 1, and the origin; of one row or of an array."""
    origin, number = divmod(fields, 1 << _LOW_BITS)
    return LOST + (number > 0) * (WON - LOST), number, origin


def rows_of(records: Records) -> Any:
    import numpy as np

    (cells, pieces), kinds = records.states.T, ",".join(f">{kind}" for kind in ROW.format[1:])
    head, fields = records.ply << _LOW_BITS | pieces, records.origin << _LOW_BITS | records.move + 1
    return np.rec.fromarrays([head, cells, fields, records.least, records.most], kinds)


class Book:
    """The whole file is checked before anything is read from it. States are canonical."""

    name = "book"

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
        start, end = content.index(b"\n") + 1, len(content) - _CHECKSUM
        header = json.loads(content[:start])
        is_ours = (header["board"], header["rules"]) == (rules.board, rules.description)
        if header["format"] > FORMAT or not is_ours:
            raise DatabaseError(f"the book {path} is for another format, board or rules")
        self.path, self.rules, self.size = path, rules, len(content)
        self.digest: str = header["digest"]
        self.rebuild: str = header["rebuild"]
        self.checksum = f"xxh3-128:{content[end:].hex()}"
        self._tally = Tally({int(ply): row for ply, row in header["plies"].items()})
        self._last_ply = max(self._tally.plies, default=-1)
        if header["format"] == 1:  # its rows end before the lengths
            rows = struct.iter_unpack(ROW.format[:-2], content[start:end])
            content = b"".join(ROW.pack(*row, 0, UNBOUNDED) for row in rows)
            start, end = 0, len(content)
        self._content, self._offsets = content, range(start, end, ROW.size)
        self._block_keys = [self._key_at(offset) for offset in self._offsets[::_ROWS_A_BLOCK]]

    def tally(self) -> Tally:
        return self._tally

    def get(self, state: int) -> Record | None:
        if (ply := ply_of(state)) > self._last_ply:
            return None
        key = (ply << 64 + _LOW_BITS | state).to_bytes(_KEY_BYTES)
        row = self._rows_before(key)
        if row == len(self._offsets) or self._key_at(offset := self._offsets[row]) != key:
            return None
        _, _, fields, least, most = ROW.unpack_from(self._content, offset)
        value, number, origin = _unpacked(fields)
        move = self.rules.placements[number - 1] if number else None
        return Record(state, VALUES[value], move, STORED_ORIGINS[origin], 0, least, most)

    def find(self, states: Numbers) -> Records | None:
        import numpy as np

        from pentodb.game.arrays.rules import plies_of
        from pentodb.records.arrays import Records

        if not len(rows := np.flatnonzero(plies_of(states) <= self._last_ply)):
            return None
        found = Records.of(self.rules, states)
        asked = rows_of(found[rows]).view(f"S{ROW.size}").astype(self._keys.dtype)
        at = np.minimum(np.searchsorted(self._keys, asked), len(self._keys) - 1)
        hit = self._keys[at] == asked
        found[rows[hit]] = self._records_at(at[hit])
        return found

    def records(self, ply: int | None = None) -> list[Records]:
        """In the book's order."""
        return [self._records_at(slice(None) if ply is None else self._rows_at(ply, ply + 1))]

    def _key_at(self, offset: int) -> bytes:
        return self._content[offset : offset + _KEY_BYTES]

    def _rows_before(self, key: bytes) -> int:
        end = bisect_left(self._block_keys, key) * _ROWS_A_BLOCK
        low, high = max(end - _ROWS_A_BLOCK, 0), min(end, len(self._offsets))
        return bisect_left(self._offsets, key, low, high, key=self._key_at)

    def _rows_at(self, first: int, end: int) -> slice:
        """Those from the ply `first` to before the ply `end`."""
        return slice(*(self._rows_before((ply << _LOW_BITS).to_bytes(2)) for ply in (first, end)))

    @cached_property
    def _rows(self) -> Any:
        import numpy as np

        from pentodb.records.arrays import Records

        kind = rows_of(Records.listed(self.rules)).dtype
        return np.frombuffer(self._content, kind, len(self._offsets), self._offsets.start)

    @cached_property
    def _keys(self) -> Any:
        return self._rows.view(f"S{ROW.size}").astype(f"S{_KEY_BYTES}")

    def _records_at(self, chosen: Numbers | slice) -> Records:
        import numpy as np

        from pentodb.records.arrays import Records

        rows = self._rows[chosen]
        head, cells, fields, least, most = (
            rows[name].astype(np.int64) for name in rows.dtype.names
        )
        value, number, origin = _unpacked(fields)
        states = np.stack([cells, head % (1 << _LOW_BITS)], axis=1)
        records = Records.of(self.rules, states, value, number - 1, origin)
        records.least, records.most = least, most
        return records
