"""A table as a build holds it in memory: a byte for each slot, and the pages not yet saved."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from pentodb.game.arrays.rules import Flags
from pentodb.records.arrays import OPEN, VALUES
from pentodb.store.lmdb.tables import add_pages, dispute
from pentodb.store.store import Store
from pentodb.tables.numbering import Numbering
from pentodb.tables.page_arrays import Values, page_of, values_in


class WorkingTable:
    def __init__(self, store: Store, numbers: Numbering, positions: int) -> None:
        self._store, self.numbers, self._positions = store, numbers, positions
        # Each value is kept with the bits of OPEN flipped, so that untouched memory is all open.
        self._bytes = np.zeros(numbers.size, np.int8)
        self._unsaved = np.zeros(len(numbers.keys), np.bool_)

    def is_open(self, slots: slice | NDArray[np.integer]) -> Flags:
        return self._bytes[slots] == 0

    def enter(self, slots: NDArray[np.integer], values: Values | int) -> NDArray[np.integer]:
        """Returns the slots that were open. A repeated one must have one value."""
        held, flipped = self._bytes[slots], np.broadcast_to(values ^ np.int8(OPEN), slots.shape)
        for row in np.flatnonzero((held != 0) & (held != flipped))[:1]:
            found, stored = (VALUES[each[row] ^ OPEN] for each in (flipped, held))
            raise dispute(
                self._store.rules, self.numbers, slots[row], found, stored, "the database"
            )
        self._bytes[slots] = flipped
        new = np.unique(slots[held == 0])
        self._unsaved[self.numbers.page_of(new)] = True
        return new

    def load(self, first: int, last: int) -> int:
        """Takes in the database's pages from `first` to before `last`. Returns how much was new."""
        count = 0
        for one, other in self.numbers.spans(first, last):
            if any(packed := self._store.tables.read(self.numbers.keys[one:other])):
                stored = values_in(self.numbers, one, packed) ^ np.int8(OPEN)
                held = self._bytes[self.numbers.pages[one] : self.numbers.pages[other]]
                count += int(np.count_nonzero(new := (held == 0) & (stored != 0)))
                held[new] = stored[new]  # where the two differ, `save` says so
        return count

    def save(self, before: int, tick: Callable[[], None] = lambda: None) -> int:
        """Commits the changed pages `before` some page. Returns how many values were new there."""
        numbers, chosen = self.numbers, np.flatnonzero(self._unsaved[:before])
        pages = {
            numbers.keys[page]: page_of(
                self._bytes[slice(*numbers.pages[page : page + 2])] ^ np.int8(OPEN)
            )
            for page in chosen.tolist()
        }
        if not pages and numbers.ply in self._store.tables.plies():
            return 0
        self._unsaved[chosen] = False  # first, so that a wait that is given up does not start again
        return add_pages(self._store.create(), numbers.ply, self._positions, pages, tick)
