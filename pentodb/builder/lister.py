"""Lists the positions some moves after a start, one of each class, a span at a time.

It goes through the slots of a `Numbering`. If the ply is too large to number, it numbers an earlier
one, and adds the remaining moves to each slot's set as it goes.
"""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, starmap
from typing import NamedTuple

import numpy as np

from pentodb.game.arrays.rules import Flags, Numbers
from pentodb.game.bits import piece_of
from pentodb.game.game import Game
from pentodb.tables.numbering import NO_SLOT, SLOTS_AT_ONCE, TooLarge, numbering

SHORTEST_SPAN = 16_384  # smaller blocks are listed together
_SETS_AT_ONCE = 1 << 16
_MOST_THREADS = 8
_SAMPLE = 256

Place = list[int]
"""Where a listing can begin: a slot, and perhaps a set of moves before which all is skipped."""


class Span(NamedTuple):
    """The positions between two slots. Their `slots` are NO_SLOT if the ply is not numbered."""

    place: Place
    end: int
    states: Numbers
    slots: Numbers


class Lister:
    """`numbered` limits how many moves are numbered, for a caller that needs no slots."""

    def __init__(
        self,
        rules: Game,
        start: int,
        depth: int,
        shard: tuple[int, int] = (1, 1),
        numbered: int = 64,
    ) -> None:
        try:
            self.numbers = numbers = numbering(rules, min(depth, numbered), start)
        except TooLarge as error:
            self.numbers = numbers = numbering(rules, error.fitting, start)
        self.start, self.depth, self.is_numbered = start, depth, numbers.ply == depth
        # A set's moves ascend by piece, so each move leaves only so many pieces to follow it.
        self._room = len(rules.pieces) - 1 - np.array([piece_of(m) for m in rules.placements])
        number, parts = shard
        self.slots = range(number - 1, numbers.size, parts)
        """The shard. For a ply that can have a table it is a run of pages, which share proofs."""
        if self.is_numbered and not start:
            self.slots = range(*numbers.pages[list(numbers.part(number, parts))])

    def is_in_shard(self, slots: Numbers) -> Flags:
        start, stop, step = self.slots.start, self.slots.stop, self.slots.step
        return (start <= slots) & (slots < stop) & ((slots - start) % step == 0)

    def spans(self, place: Place, longest: int = SLOTS_AT_ONCE, threads: int = 0) -> Iterator[Span]:
        """From a place to the end. Some may be empty. `threads` list the next ones meanwhile."""
        pieces = self._pieces(place, longest)
        if not (threads := min(threads, _MOST_THREADS)):
            yield from starmap(self._span, pieces)
            return
        with ThreadPoolExecutor(threads) as pool:
            coming = deque(pool.submit(self._span, *piece) for piece in islice(pieces, threads))
            while coming:
                coming.extend(pool.submit(self._span, *piece) for piece in islice(pieces, 1))
                yield coming.popleft().result()

    def sets(self) -> Iterator[tuple[int, Numbers]]:
        """All the sets of moves of a whole ply, gaps included, with the slot that they are at."""
        for (start, *_), end, sets in self._pieces([0], _SETS_AT_ONCE):
            yield start, self.numbers.moves_of(start, end) if sets is None else sets

    def _span(self, place: Place, end: int, sets: Numbers | None) -> Span:
        if sets is not None:
            states, is_used = self.numbers.listing_of(sets)
            return Span(place, end, states[is_used], np.full(is_used.sum(), NO_SLOT))
        states, is_used = self.numbers.listing(place[0], end)
        rows = np.flatnonzero(is_used)
        rows = rows[self.is_in_shard(place[0] + rows)] if self.slots.step > 1 else rows
        return Span(place, end, states.take(rows, 0), place[0] + rows)

    def _pieces(self, place: Place, longest: int) -> Iterator[tuple[Place, int, Numbers | None]]:
        """Each span's place and end; and its sets, if they are not numbered."""
        (start, *skipped), blocks, stop = place, self.numbers.blocks, self.slots.stop
        while start < stop:
            enough = blocks[np.searchsorted(blocks, min(start + SHORTEST_SPAN, stop))]
            end = min(int(enough), start + longest, stop)
            if self.is_numbered:
                yield [start], end, None
            else:
                sets = self.numbers.moves_of(start, end)[self.is_in_shard(np.arange(start, end))]
                for first, longer in self._completed(sets, skipped):
                    yield [start, *first], end, longer
            start = end

    def _completed(self, sets: Numbers, skipped: list[int]) -> Iterator[tuple[list[int], Numbers]]:
        """Depth first, in pieces, each with its first set. A dead end gives an empty piece."""
        sets = sets[bisect_left(sets, skipped[: sets.shape[1]], key=np.ndarray.tolist) :]
        if missing := self.depth - sets.shape[1]:
            sets = sets.compress((self._room[sets[:, -1:]] >= missing).all(axis=1), 0)
        if not len(sets):
            return
        if not missing:
            yield sets[0].tolist(), sets
            return
        counts = self.numbers.count_choices(sets)
        cuts = np.flatnonzero(np.diff(counts.cumsum() // _SETS_AT_ONCE)) + 1
        for some, choices in zip(np.split(sets, cuts), np.split(counts, cuts), strict=True):
            if choices.any():
                yield from self._completed(self.numbers.extended(some, choices.sum()), skipped)
            else:
                yield some[0].tolist(), some[:0]

    def estimate(self) -> int:
        """How many positions the shard has, by Knuth's method: from a sample at each level."""
        numbers, chance, size = self.numbers, np.random.default_rng(0), float(len(self.slots))
        if not size:
            return 0
        slots = (self.slots[at] for at in chance.integers(len(self.slots), size=_SAMPLE))
        sets = np.vstack([numbers.moves_of(slot, slot + 1) for slot in slots])
        while sets.shape[1] < self.depth:
            if not (count := numbers.count_choices(sets).sum()):
                return 0
            sets = numbers.extended(sets, count)[chance.integers(count, size=_SAMPLE)]
            size *= count / _SAMPLE
        return round(size * numbers.listing_of(sets).is_used.mean())
