"""Runs the compiled search in short bursts, between which it can stop or split its work."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from pentodb.native.arguments import Packed
from pentodb.native.library import load
from pentodb.tiling import node_format
from pentodb.tiling.node_format import DISTINCT, END, LEVEL, MADE, NEXT, TOTAL, Room, State
from pentodb.tiling.puzzle import Spot
from pentodb.tiling.scan import Scan, as_words, zeros

# A burst takes some milliseconds, so that a search is easy to stop.
_STEPS_PER_BURST = 1_000_000
_SMALLEST_BATCH = 8
_MOST_NODE_WORDS = 1 << 17


class Branch(NamedTuple):
    """A part of a puzzle: the tilings in which the pieces `first` lie where they do here."""

    scan: Scan
    first: tuple[Spot, ...]
    free: int  # a bit for each cell that they leave free
    fixing: int  # as in `State`


class Burst(NamedTuple):
    """Some distinct tilings. If they are listed, `rows` are as in `Room.found`."""

    distinct: int
    total: int
    branch: Branch
    rows: Sequence[list[int]] = ()


class Search:
    def __init__(self, branch: Branch) -> None:
        self._branch, scan = branch, branch.scan
        self._advance = load("pentodb.tiling.backtracking", words=scan.words).advance
        self._lookups, self._levels = scan.lookups, scan.most_pieces + 1
        node = node_format.node_words(scan.words)
        fitting = _MOST_NODE_WORDS // node // self._levels
        batch = max(_SMALLEST_BATCH, min(node_format.LARGEST_BATCH, fitting))
        self._batches = max(1, _STEPS_PER_BURST // batch // scan.words)
        self._nodes, self._spans = zeros(self._levels, batch * node), zeros(self._levels, 3)
        self._found, self._tally = zeros(4 * batch, self._levels), zeros(3)
        self._room = Packed(Room(self._found, zeros(2, self._levels), zeros(scan.end + 1)))
        walls = as_words([(1 << scan.end) - 1 - branch.free], scan.end // 64 + scan.words + 2)
        symmetries = scan.symmetry_table if branch.fixing else zeros(1, 1)
        state = State(walls, self._nodes, self._spans, self._tally, branch.fixing, symmetries)
        self._state = Packed(state)

    @classmethod
    def start(cls, branch: Branch, spare: int) -> "Search":
        search, scan = cls(branch), branch.scan
        cell = (branch.free & -branch.free).bit_length() - 1
        covered = ~branch.free >> cell & (1 << 64 * scan.words) - 1
        unused = sum(1 << n for n, slot in enumerate(scan.slots) if slot.cells)
        untried = unused & sum(1 << n for n, s in enumerate(scan.slots) if not s.cells & covered)
        sets = as_words([covered, unused, scan.counts, untried], scan.words)
        for column, word in enumerate([spare << 32 | cell, 0, *sets]):
            search._nodes[0, column] = word
        search._spans[0, END] = search._spans[0, MADE] = bool(untried)
        return search

    @property
    def is_done(self) -> bool:
        return self._tally[LEVEL] < 0

    def burst(self, lists: bool) -> Burst:
        self._tally[DISTINCT] = self._tally[TOTAL] = 0
        count = self._advance(self._lookups, self._state, self._room, lists, self._batches)
        rows: Any = self._found[:count].tolist() if count else []
        return Burst(self._tally[DISTINCT], self._tally[TOTAL], self._branch, rows)

    def split(self) -> "Search | None":
        """Moves the later work to a new search, from the middle of the batch nearest the root."""
        spans = self._spans
        for level in range(min(self._tally[LEVEL] + 1, self._levels - 1)):
            if spans[level, END] - spans[level, NEXT] > 1:
                later = Search(self._branch)
                later._nodes[: level + 1].cast("B")[:] = self._nodes[: level + 1].cast("B")
                later._tally[LEVEL] = level
                for above in range(level + 1):
                    start, end = spans[above, NEXT], spans[above, END]
                    middle = (start + end + 1) // 2 if above == level else start
                    later._spans[above, NEXT], later._spans[above, END] = middle, end
                    spans[above, END] = middle
                return later
        return None

    def nodes_made(self) -> Counter[int]:
        """By level."""
        return Counter({n: self._spans[n, MADE] for n in range(self._levels)})

    def nodes_untried(self) -> Counter[int]:
        return Counter({n: self._spans[n, END] - self._spans[n, NEXT] for n in range(self._levels)})
