"""Numbers the slots of a ply from 0, in the order of places.py, and cuts them into pages.

The sets of moves form a tree, with one level for each move. Its last level is the slots. A slot is
a gap if its set is not the one that its position stands for, or if the hands cannot play it.
"""

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pentodb.errors import InputError
from pentodb.game.arrays.rules import Flags, Numbers, array_rules
from pentodb.game.game import Game
from pentodb.native.arguments import Column, Matrix, Packed
from pentodb.native.library import load
from pentodb.tables.packing import NUMBER_BYTES, SLOTS

MOST_SLOTS, MOST_ROWS = 1 << 31, 1 << 24
NO_SLOT = -1
_SLOTS_AT_ONCE = 1 << 18


class Tree(NamedTuple):
    later: Matrix  # for each move, the set of `Places.later`; and last, the set of first moves
    firsts: Column  # level after level, the number of each node's first child in the next level
    levels: Column  # where each level begins in `firsts`


class Listing(NamedTuple):
    """Some slots in a row: each one's canonical state, and whether it is no gap."""

    states: Numbers
    is_used: Flags


class TooLarge(InputError):
    pass


class Numbering:
    def __init__(self, rules: Game, ply: int) -> None:
        self.ply, self._arrays = ply, array_rules(rules)
        self._code = load("pentodb.tables.compiled_numbering", words=rules.words)
        self._later = _later_sets(rules)
        self._firsts: list[Numbers] = []  # by level; each ends with the size of the next level
        self._rows = np.zeros((1, 0), np.int64)  # the sets of all moves but the last
        for level in range(ply):
            if level:
                self._rows = self._extended(self._rows, int(self._firsts[-1][-1]))
            counts = np.empty(len(self._rows), np.int64)
            self._code.count_choices(self._later, self._rows, counts)
            self._firsts.append(np.concatenate([[0], np.cumsum(counts)]))
            if (size := self._firsts[-1][-1]) > (MOST_SLOTS if level + 1 == ply else MOST_ROWS):
                raise TooLarge(
                    f"ply {ply} is too large for a table: it has {size:,} sets of {level + 1} moves"
                )
        levels = np.cumsum([0, *map(len, self._firsts)])
        self._tree = Packed(Tree(self._later, np.concatenate([*self._firsts, [0]]), levels))
        self.size = int(self._firsts[-1][-1]) if ply else 1

        starts = np.arange(len(self._firsts[-2]) if ply >= 2 else 2)
        for firsts in self._firsts[-2:]:
            starts = firsts[starts]
        self.blocks: Numbers = np.unique(starts)
        """The first slot of each block that has any, and then `size`."""
        counts = -(-np.diff(self.blocks) // SLOTS)
        self._page_in_block = np.arange(counts.sum()) - np.repeat(
            np.cumsum(counts) - counts, counts
        )
        self.pages = np.append(
            self.blocks[:-1].repeat(counts) + self._page_in_block * SLOTS, self.size
        )
        """The same for pages."""

    def _extended(self, sets: Numbers, count: int) -> Numbers:
        longer = np.empty((count, sets.shape[1] + 1), np.int64)
        self._code.extend(self._later, sets, longer)
        return longer

    def slots_of(self, states: Numbers) -> Numbers:
        """For canonical states of this ply. NO_SLOT for one that no game reaches."""
        slots = np.empty(len(states), np.int64)
        self._code.number(self._arrays.packed, self._tree, np.ascontiguousarray(states), slots)
        return slots

    def moves_of(self, start: int, end: int) -> Numbers:
        """The set of each slot from `start` to before `end`."""
        moves = self._rows[start:end]
        if self.ply and start < end:
            firsts = self._firsts[-1]
            top, bottom = np.searchsorted(firsts, [start, end - 1], "right") - 1
            moves = self._extended(self._rows[top : bottom + 1], firsts[bottom + 1] - firsts[top])
            moves = moves[start - firsts[top] : end - firsts[top]]
        return moves

    def listing(self, start: int, end: int) -> Listing:
        moves = self.moves_of(start, end)
        states = np.empty((len(moves), self._arrays.words), np.int64)
        used = np.empty(len(moves), np.uint8)
        self._code.list_states(self._arrays.packed, moves, states, used)
        return Listing(states, used.view(np.bool_))

    def spans(self, first: int = 0, last: int | None = None) -> list[tuple[int, int]]:
        """Cuts the pages from `first` to before `last` into runs that are small enough to list."""
        last, step = len(self.keys) if last is None else last, _SLOTS_AT_ONCE // SLOTS
        return [(page, min(page + step, last)) for page in range(first, last, step)]

    def count_classes(self, first: int = 0, last: int | None = None) -> int:
        """In the pages from `first` to before `last`."""
        listings = (
            self.listing(*self.pages[[one, other]]) for one, other in self.spans(first, last)
        )
        return sum(int(np.count_nonzero(listing.is_used)) for listing in listings)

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


def _later_sets(rules: Game) -> Numbers:
    lookups, count = array_rules(rules).lookups, len(rules.placements)
    later = np.zeros((count + 1, lookups.needing.shape[1]), np.int64)
    for bits in lookups.bits.T:
        later[:-1] |= lookups.needing[bits]
    words = np.arange(later.shape[1])

    def below(moves: Numbers) -> Numbers:
        kept = np.clip(moves[:, None] - 64 * words, 0, 64)
        return np.where(kept == 64, -1, (1 << kept % 64) - 1)

    later[:-1] = ~later[:-1] & ~below(np.arange(count)) & below(np.array([count]))
    firsts = np.flatnonzero(lookups.turned_moves.min(axis=0) == np.arange(count))
    np.bitwise_or.at(later[-1], firsts // 64, 1 << firsts % 64)
    return later


numbering = lru_cache(4)(Numbering)
