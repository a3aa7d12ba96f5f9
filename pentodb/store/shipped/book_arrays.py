"""The book as a table of records."""

from functools import lru_cache

import numpy as np

from pentodb.errors import CorruptionError
from pentodb.game.arrays.lookups import NO_MOVE
from pentodb.game.arrays.rules import plies_of
from pentodb.native.arguments import Column, Matrix
from pentodb.records.arrays import LEAST, LOST, MOVE, ORIGIN, WON, make_table
from pentodb.records.record import Origin
from pentodb.store.lmdb.encoding import MOVE_BITS
from pentodb.store.shipped.book import LAST_PLY, STATE_BITS, STATE_BYTES, Book

_FIELDS = [("head", ">u2"), ("cells", ">i8"), ("fields", ">u2")]
_ROWS = {1: np.dtype(_FIELDS), 2: np.dtype([*_FIELDS, ("bounds", "u1", 2)])}
_PIECE_BITS = STATE_BITS - 64
_SIEVE = 1_000_003


class BookTable:
    def __init__(self, book: Book) -> None:
        self._book = book
        self._rows = np.frombuffer(book.rows, _ROWS[book.format])
        self._keys = _keys(self._rows)
        lines = self._rows[self._rows["head"] >> _PIECE_BITS > LAST_PLY]
        self._in_lines = np.zeros(_SIEVE, np.bool_)
        self._in_lines[lines["cells"] % _SIEVE] = True

    def may_hold(self, states: Matrix) -> Column:
        """The rows that are worth looking for."""
        return np.flatnonzero(
            (plies_of(states) <= LAST_PLY) | self._in_lines[states[:, 0] % _SIEVE]
        )

    def table(self, ply: int | None = None) -> Matrix:
        """In the book's order."""
        return self._decode(
            self._rows[slice(None) if ply is None else self._rows["head"] >> _PIECE_BITS == ply]
        )

    def find(self, states: Matrix) -> Matrix:
        """A row for each canonical state, OPEN if the book lacks it."""
        found = make_table(states[:, :2])
        if len(self._rows):
            asked = _keys(book_rows(found, 1))
            at = np.minimum(np.searchsorted(self._keys, asked), len(self._keys) - 1)
            hit = self._keys[at] == asked
            found[hit] = self._decode(self._rows[at[hit]])
        return found

    def _decode(self, rows: np.ndarray) -> Matrix:
        origins, numbers = np.divmod(rows["fields"].astype(np.int64), 1 << MOVE_BITS)
        if (numbers > len(self._book.rules.placements)).any() or (origins >= len(Origin)).any():
            raise CorruptionError(
                f"the book {self._book.path} has a move or origin that does not exist"
            )
        states = np.stack([rows["cells"], rows["head"] & (1 << _PIECE_BITS) - 1], axis=1)
        table = make_table(states, np.where(numbers, WON, LOST), numbers + NO_MOVE, origins)
        if self._book.format > 1:
            table[:, LEAST:] = rows["bounds"]
        return table


def book_rows(table: Matrix, version: int) -> np.ndarray:
    rows = np.empty(len(table), _ROWS[version])
    rows["head"], rows["cells"] = plies_of(table) << _PIECE_BITS | table[:, 1], table[:, 0]
    rows["fields"] = table[:, ORIGIN] << MOVE_BITS | table[:, MOVE] - NO_MOVE
    if version > 1:
        rows["bounds"] = table[:, LEAST:]
    return rows


def _keys(rows: np.ndarray) -> np.ndarray:
    octets = rows.view(np.uint8).reshape(-1, rows.itemsize)[:, :STATE_BYTES]
    return np.ascontiguousarray(octets).view(f"S{octets.shape[1]}")[:, 0]


book_table = lru_cache(1)(BookTable)
