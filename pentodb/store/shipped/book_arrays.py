"""The book's rows as arrays of records."""

import numpy as np

from pentodb.errors import CorruptionError
from pentodb.game.arrays.lookups import NO_MOVE
from pentodb.game.arrays.rules import Numbers, plies_of
from pentodb.records.arrays import LOST, WON, Records
from pentodb.records.record import STORED_ORIGINS
from pentodb.rules import Rules
from pentodb.store.lmdb.encoding import MOVE_BITS

_FIELDS = [("head", ">u2"), ("cells", ">i8"), ("fields", ">u2")]
_ROWS = {1: np.dtype(_FIELDS), 2: np.dtype([*_FIELDS, ("least", "u1"), ("most", "u1")])}
_KEY_BYTES, _PIECE_BITS = 10, 12  # the head is the ply and the pieces; with the cells, the key
_SIEVE = 1_000_003


class BookArrays:
    def __init__(self, rules: Rules, rows: memoryview, version: int, last_ply: int) -> None:
        self._rules, self._version, self._last_ply = rules, version, last_ply
        self._rows = np.frombuffer(rows, _ROWS[version])
        self._keys = _keys(self._rows)
        # Few deep positions are on a line of best play, and this rules out the rest at a glance.
        lines = self._rows[self._rows["head"] >> _PIECE_BITS > last_ply]
        self._in_lines = np.zeros(_SIEVE, np.bool_)
        self._in_lines[lines["cells"] % _SIEVE] = True

    def records(self, ply: int | None = None) -> Records:
        """In the book's order."""
        chosen = slice(None) if ply is None else self._rows["head"] >> _PIECE_BITS == ply
        return self._decode(self._rows[chosen])

    def find(self, states: Numbers) -> Records | None:
        likely = (plies_of(states) <= self._last_ply) | self._in_lines[states[:, 0] % _SIEVE]
        if not (len(rows := np.flatnonzero(likely)) and len(self._rows)):
            return None
        found = Records.of(self._rules, states)
        asked = _keys(book_rows(found[rows], 1))
        at = np.minimum(np.searchsorted(self._keys, asked), len(self._keys) - 1)
        hit = self._keys[at] == asked
        found[rows[hit]] = self._decode(self._rows[at[hit]])
        return found

    def _decode(self, rows: np.ndarray) -> Records:
        origins, numbers = np.divmod(rows["fields"].astype(np.int64), 1 << MOVE_BITS)
        if (numbers > len(self._rules.placements)).any() or (origins >= len(STORED_ORIGINS)).any():
            raise CorruptionError("the book has a move or origin that does not exist")
        states = np.stack([rows["cells"], rows["head"] & (1 << _PIECE_BITS) - 1], axis=1)
        values = np.where(numbers, WON, LOST)
        records = Records.of(self._rules, states, values, numbers + NO_MOVE, origins)
        if self._version > 1:
            records.least, records.most = rows["least"], rows["most"]
        return records


def book_rows(records: Records, version: int) -> np.ndarray:
    rows, (cells, pieces) = np.empty(len(records), _ROWS[version]), records.states.T
    rows["head"], rows["cells"] = records.ply << _PIECE_BITS | pieces, cells
    rows["fields"] = records.origin << MOVE_BITS | records.move - NO_MOVE
    if version > 1:
        rows["least"], rows["most"] = records.least, records.most
    return rows


def _keys(rows: np.ndarray) -> np.ndarray:
    octets = rows.view(np.uint8).reshape(-1, rows.itemsize)[:, :_KEY_BYTES]
    return np.ascontiguousarray(octets).view(f"S{_KEY_BYTES}")[:, 0]
