"""Tables as a source, wherever their pages are kept."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Container, Iterator, Sequence
from copy import copy
from typing import TYPE_CHECKING

from pentodb.game.bits import ply_of
from pentodb.records.record import Origin, Record
from pentodb.records.tally import Tally
from pentodb.rules import Rules

if TYPE_CHECKING:  # a lookup must not load NumPy, nor pay for tables where there are none
    from pentodb.game.arrays.rules import Numbers
    from pentodb.records.arrays import Records
    from pentodb.tables.packing import Totals


class Tables(ABC):
    """Its records have the origin TABLE, and no moves."""

    name, has_lengths = "table", False

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._hidden: Container[int] = ()

    @abstractmethod
    def totals(self) -> dict[int, Totals]:
        """By ply."""

    @abstractmethod
    def read(self, keys: Sequence[bytes]) -> list[bytes]:
        """The packed pages under some keys, which are in order. A missing one is empty."""

    @abstractmethod
    def plies(self) -> Sequence[int]:
        """Those that have a table. Every lookup that misses asks this, so it must be quick."""

    def without(self, ply: int | None) -> Tables:
        """A view that finds nothing at the ply; for None, at any."""
        view = copy(self)
        view._hidden = range(1 << 8) if ply is None else [ply]
        return view

    def get(self, state: int) -> Record | None:
        if (
            not (plies := self.plies())
            or (ply := ply_of(state)) not in plies
            or ply in self._hidden
        ):
            return None
        from pentodb.tables.packing import value_in
        from pentodb.tables.places import places

        place = places(self.rules).of(state)
        value = place and value_in(self.read([place[0]])[0], place[1])
        return Record(state, value, None, Origin.TABLE) if value else None

    def find(self, states: Numbers) -> Records | None:
        if not (plies := [ply for ply in self.plies() if ply not in self._hidden]):
            return None
        import numpy as np

        from pentodb.game.arrays.rules import plies_of
        from pentodb.records.arrays import Records
        from pentodb.tables.numbering import NO_SLOT, numbering
        from pentodb.tables.page_arrays import values_at

        asked = plies_of(states)
        if not any(ply in asked for ply in plies):
            return None
        found = Records.of(self.rules, states, origin=Origin.TABLE)
        for ply in plies:
            if len(rows := np.flatnonzero(asked == ply)):
                slots = (numbers := numbering(self.rules, ply)).slots_of(states[rows])
                rows, slots = rows[slots != NO_SLOT], slots[slots != NO_SLOT]
                pages = numbers.page_of(slots)
                is_read = np.bincount(pages, minlength=1) > 0
                packed = self.read([numbers.keys[page] for page in np.flatnonzero(is_read)])
                among_read = (np.cumsum(is_read) - 1)[pages]
                found.value[rows] = values_at(packed, among_read, slots - numbers.pages[pages])
        return found

    def records(self, ply: int) -> Iterator[Records]:
        if ply not in self.plies() or ply in self._hidden:
            return
        from pentodb.records.arrays import Records
        from pentodb.tables.numbering import numbering
        from pentodb.tables.page_arrays import values_in

        for first, last in (numbers := numbering(self.rules, ply)).spans():
            if any(packed := self.read(numbers.keys[first:last])):
                states, is_used = numbers.listing(numbers.pages[first], numbers.pages[last])
                values = values_in(numbers, first, packed)
                found = Records.of(self.rules, states, values, origin=Origin.TABLE)
                yield found[found.is_known & is_used]

    def prepare(self) -> None:
        """Compiles and loads now what the first lookups would."""
        for ply in self.plies():
            from pentodb.tables.numbering import numbering

            keys = numbering(self.rules, ply).keys
            self.read(keys[:1])

    def tally(self) -> Tally:
        return Tally(
            {
                ply: {"wins": totals.wins, "draws": totals.draws, "losses": totals.losses}
                for ply, totals in self.totals().items()
            }
        )
