"""Numbers the slots of a ply from 0, in the order of places.py, and cuts them into pages.

A slot is a set of moves that fit together, in ascending order. The sets form a tree, with one level
for each move. A position can come from many sets, in any of its images, but it stands for only one.
The slots of the others are gaps, as are those that the hands cannot play.
"""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pentodb.errors import InputError
from pentodb.game.arrays.rules import Flags, Numbers, array_rules
from pentodb.game.game import Game
from pentodb.native.arguments import Column, Matrix, Packed
from pentodb.native.library import load
from pentodb.tables.packing import NUMBER_BYTES, SLOTS, Totals

MOST_SLOTS, MOST_ROWS = 1 << 31, 1 << 24
NO_SLOT = -1
USED, GAP = 1, 2
SLOTS_AT_ONCE = 1 << 18
_ROWS_AT_ONCE = 4096

Sets = NDArray[np.integer]
"""A row for each set of moves."""


class SetTree(NamedTuple):
    start: Matrix  # the state that the moves are added to
    symmetries: Column  # those that leave it as it is
    later: Matrix  # for each move, the set of `Places.later`; and last, the set of first moves
    firsts: Column  # level after level, the number of each node's first child in the next level
    levels: Column  # where each level begins in `firsts`


class Listing(NamedTuple):
    """For each of some sets, its canonical state, and whether it is no gap."""

    states: Numbers
    is_used: Flags


class TooLarge(InputError):
    """`fitting` is a number of moves whose sets are quick to number."""

    fitting: int


class Numbering:
    """The sets of `ply` moves that can follow `start`. A table's start is the empty board."""

    def __init__(self, rules: Game, ply: int, start: int) -> None:
        self.ply, self._arrays = ply, array_rules(rules)
        self._code = load("pentodb.tables.compiled_numbering", words=rules.words)
        self.start = self._arrays.rows([start])
        images = rules.symmetry.images(start)
        self.symmetries = np.flatnonzero([image == start for image in images])
        self._later = self._later_moves()
        self._firsts: list[Numbers] = []  # by level; each ends with the size of the next level
        # The sets of all moves but the last. There can be millions, so they are kept narrow.
        self._rows: Sets = np.zeros((1, 0), np.min_scalar_type(len(rules.placements)))
        for level in range(ply):
            self._add_level(level)
        levels = np.cumsum([0, *map(len, self._firsts)])
        firsts = np.concatenate([*self._firsts, [0]])
        self._firsts = np.split(firsts, levels[1:])[:-1]
        self._tree = Packed(SetTree(self.start, self.symmetries, self._later, firsts, levels))
        self.size = int(self._firsts[-1][-1]) if ply else 1
        # Finding the gaps is most of a listing's time, and a build lists what it has just counted.
        self._kinds = np.zeros(self.size if self.size <= MOST_ROWS else 0, np.uint8)

        starts = self._firsts[-1] if ply else np.arange(2)
        starts = starts[self._firsts[-2]] if ply >= 2 else starts
        self.blocks: Numbers = starts[np.diff(starts, prepend=-1) > 0]
        """The first slot of each block that has any, and then `size`."""
        counts = -(-np.diff(self.blocks) // SLOTS)
        self._page_in_block = np.arange(counts.sum()) - np.repeat(
            np.cumsum(counts) - counts, counts
        )
        self.pages = np.append(
            self.blocks[:-1].repeat(counts) + self._page_in_block * SLOTS, self.size
        )
        """The same for pages."""

    def _later_moves(self) -> Numbers:
        lookups = self._arrays.lookups
        count, words = len(lookups.placements), np.arange(lookups.needing.shape[1])

        def as_set(flags: Flags) -> Numbers:
            return np.packbits(np.pad(flags, (0, -count % 64)), bitorder="little").view(np.int64)

        fits = ~(lookups.placements & self.start).any(axis=1)
        is_least = lookups.move_images[self.symmetries].min(axis=0) == np.arange(count)
        earlier = np.clip(np.arange(count)[:, None] - 64 * words, 0, 64)
        barred = np.where(earlier == 64, -1, (1 << earlier % 64) - 1)
        for bits in lookups.bits.T:
            barred |= lookups.needing[bits]
        return np.vstack([as_set(fits) & ~barred, as_set(fits & is_least)])

    def _add_level(self, level: int) -> None:
        def parts(rows: Sets) -> list[Sets]:
            return np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE))

        if level:
            counts = map(np.sum, parts(np.diff(self._firsts[-1])))
            longer = map(self.extended, parts(self._rows), counts)
            self._rows = np.concatenate([sets.astype(self._rows.dtype) for sets in longer])
        choices = map(self.count_choices, parts(self._rows))
        self._firsts.append(np.concatenate([[0], *choices]).cumsum())
        if (size := self._firsts[-1][-1]) > (MOST_SLOTS if level + 1 == self.ply else MOST_ROWS):
            sets = f"{size:,} sets of {level + 1} moves"
            error = TooLarge(f"ply {self.ply} is too large for a table: it has {sets}")
            error.fitting = level
            raise error

    def count_choices(self, sets: Sets) -> Numbers:
        """For each set, how many moves can come next in it."""
        counts = np.empty(len(sets), np.int64)
        self._code.count_choices(self._later, np.ascontiguousarray(sets, np.int64), counts)
        return counts

    def extended(self, sets: Sets, count: int | np.integer) -> Numbers:
        """Each set with each move that can come next. `count` is the sum of their choices."""
        longer = np.empty((count, sets.shape[1] + 1), np.int64)
        self._code.extend(self._later, np.ascontiguousarray(sets, np.int64), longer)
        return longer

    def slots_of(self, states: Numbers) -> Numbers:
        """For canonical states of this ply. NO_SLOT for one that no game reaches."""
        slots = np.empty(len(states), np.int64)
        self._code.number(self._arrays.packed, self._tree, np.ascontiguousarray(states), slots)
        return slots

    def moves_of(self, start: int, end: int) -> Numbers:
        """The set of each slot from `start` to before `end`."""
        if not self.ply or start >= end:
            return np.zeros((end - start, self.ply), np.int64)
        top, bottom = np.searchsorted(self._firsts[-1], [start, end - 1], "right") - 1
        firsts = self._firsts[-1][top : bottom + 2]
        rows = self._rows[top : bottom + 1][firsts[:-1] < firsts[1:]]
        return self.extended(rows, firsts[-1] - firsts[0])[start - firsts[0] : end - firsts[0]]

    def listing(self, start: int, end: int) -> Listing:
        kinds = self._kinds[start:end] if len(self._kinds) else None
        return self.listing_of(self.moves_of(start, end), kinds)

    def listing_of(self, sets: Numbers, kinds: NDArray[np.uint8] | None = None) -> Listing:
        """The sets may have more moves than are numbered."""
        states = np.empty((len(sets), self._arrays.words), np.int64)
        kinds = np.zeros(len(sets), np.uint8) if kinds is None else kinds
        sets = np.ascontiguousarray(sets)
        self._code.list_states(self._arrays.packed, self._tree, sets, states, kinds)
        return Listing(states, kinds == USED)

    def spans(self, first: int = 0, last: int | None = None) -> list[tuple[int, int]]:
        """Cuts the pages from `first` to before `last` into runs that are small enough to list."""
        last, step = len(self.pages) - 1 if last is None else last, SLOTS_AT_ONCE // SLOTS
        return [(page, min(page + step, last)) for page in range(first, last, step)]

    def count_classes(self, first: int = 0, last: int | None = None) -> int:
        """In the pages from `first` to before `last`."""
        listings = (
            self.listing(*self.pages[[one, other]]) for one, other in self.spans(first, last)
        )
        return sum(int(np.count_nonzero(listing.is_used)) for listing in listings)

    def positions(self, *held: Mapping[int, Totals]) -> int:
        """The classes of the ply. It counts them only if none of these totals has its table."""
        known = [totals[self.ply].positions for totals in held if self.ply in totals]
        return known[0] if known else self.count_classes()

    def part(self, number: int, parts: int) -> tuple[int, int]:
        """The first page of one of so many parts, counted from 1; and that of the next.

        The parts are about equal. Since a block shares proofs, a cut moves to one's end if near.
        """

        def cut(number: int) -> int:
            slot = self.size * number // parts
            nearest = self.blocks[np.abs(self.blocks - slot).argmin()]
            is_near = 2 * parts * abs(nearest - slot) < self.size
            return int(np.searchsorted(self.pages, nearest if is_near else slot))

        return cut(number - 1), cut(number)

    def page_of(self, slots: NDArray[np.integer]) -> Numbers:
        return np.searchsorted(self.pages, slots, "right") - 1

    @cached_property
    def keys(self) -> list[bytes]:
        """Each page's `page_key`."""
        numbers = self._page_in_block[:, None]
        if self.ply > 2:
            rows = np.searchsorted(self._firsts[-1], self.pages[:-1], "right") - 1
            numbers = np.hstack([self._rows[rows, :-1], numbers])
        octets = numbers.astype(">u4")[..., None].view(np.uint8)[..., -NUMBER_BYTES:]
        keys = np.insert(
            octets.reshape(len(numbers), numbers.shape[1] * NUMBER_BYTES), 0, self.ply, 1
        )
        return np.ascontiguousarray(keys).view(f"V{keys.shape[1]}").ravel().tolist()


def numbering(rules: Game, ply: int, start: int = 0) -> Numbering:
    return _kept(rules, ply, start)


_kept = lru_cache(4)(Numbering)
