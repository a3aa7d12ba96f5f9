"""Tables as a source, wherever their pages are kept."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pentodb.game.bits import ply_of
from pentodb.game.game import Game
from pentodb.records.record import Origin, Record
from pentodb.records.tally import TRUSTED, Tally

if TYPE_CHECKING:  # a lookup must not load NumPy, nor pay for tables where there are none
    from pentodb.game.arrays.rules import Numbers
    from pentodb.records.arrays import Records
    from pentodb.tables.packing import Totals


class Tables(ABC):
    """Its records have no moves and no lengths."""

    name = "table"

    def __init__(self, rules: Game) -> None:
        self.rules = rules

    @abstractmethod
    def totals(self) -> dict[int, Totals]:
        """By ply."""

    @abstractmethod
    def read(self, keys: Sequence[bytes]) -> list[bytes]:
        """The packed pages under some keys, which are in order. A missing one is empty."""

    @abstractmethod
    def plies(self) -> Sequence[int]:
        """Those that have a table. Every lookup that misses asks this, so it must be quick."""

    def get(self, state: int) -> Record | None:
        if not (plies := self.plies()) or ply_of(state) not in plies:
            return None
        from pentodb.tables.packing import value_in
        from pentodb.tables.places import places

        place = places(self.rules).of(state)
        value = place and value_in(self.read([place[0]])[0], place[1])
        return Record(state, value, None, Origin.TABLE) if value else None

    def find(self, states: Numbers) -> Records | None:
        if not (plies := self.plies()):
            return None
        import numpy as np

        from pentodb.game.arrays.rules import plies_of
        from pentodb.records.arrays import Records
        from pentodb.tables.numbering import NO_SLOT, numbering
        from pentodb.tables.page_arrays import ORIGIN_OF, VALUE_OF, entries_at

        asked = plies_of(states)
        if not any(ply in asked for ply in plies):
            return None
        entries = np.zeros(len(states), np.uint8)
        for ply in plies:
            if len(rows := np.flatnonzero(asked == ply)):
                slots = (numbers := numbering(self.rules, ply)).slots_of(states[rows])
                rows, slots = rows[slots != NO_SLOT], slots[slots != NO_SLOT]
                pages = numbers.page_of(slots)
                is_read = np.bincount(pages, minlength=1) > 0
                packed = self.read([numbers.keys[page] for page in np.flatnonzero(is_read)])
                among_read = (np.cumsum(is_read) - 1)[pages]
                entries[rows] = entries_at(packed, among_read, slots - numbers.pages[pages])
        return Records.of(self.rules, states, VALUE_OF[entries], origin=ORIGIN_OF[entries])

    def records(self, ply: int) -> Iterator[Records]:
        if ply not in self.plies():
            return
        from pentodb.records.arrays import Records
        from pentodb.tables.numbering import numbering
        from pentodb.tables.page_arrays import ORIGIN_OF, VALUE_OF, entries_in

        for first, last in (numbers := numbering(self.rules, ply)).spans():
            if any(packed := self.read(numbers.keys[first:last])):
                states, is_used = numbers.listing(numbers.pages[first], numbers.pages[last])
                entries = entries_in(numbers, first, packed)
                held = is_used & (entries & 1 != 0)
                states, entries = states[held], entries[held]
                yield Records.of(self.rules, states, VALUE_OF[entries], origin=ORIGIN_OF[entries])

    def prepare(self) -> None:
        """Compiles and loads now what the first lookups would."""
        for ply in self.plies():
            from pentodb.tables.numbering import numbering

            keys = numbering(self.rules, ply).keys
            self.read(keys[:1])

    def tally(self) -> Tally:
        tally = Tally()
        for ply, totals in self.totals().items():
            if totals.known:
                tally.add(
                    ply, {"wins": totals.wins, "draws": totals.draws, "losses": totals.losses}
                )
                tally.add(ply, {TRUSTED: totals.trusted, "table": totals.known - totals.trusted})
        return tally
