"""Where one position lies in its ply's table. `Numbering` does the same for many, with NumPy.

A position stands for one set of moves: the first way to cut up its canonical state, in the image
where the moves' numbers, in ascending order, are least. Sets that share all but their last two
moves are a block. A set's slot in its block is its rank among all the legal sets there.
"""

from collections import defaultdict
from functools import cache, lru_cache
from itertools import accumulate

from pentodb.game.bits import each_bit
from pentodb.game.game import RULES_KEPT, Game
from pentodb.tables.packing import SLOTS, page_key


class Places:
    """A set of moves is an integer, with a bit for each move's number."""

    def __init__(self, rules: Game) -> None:
        self._rules, self._every = rules, (1 << len(rules.placements)) - 1
        self._needing: defaultdict[int, int] = defaultdict(int)
        for number, move in enumerate(rules.placements):
            for bit in each_bit(move):
                self._needing[bit] |= 1 << number
        self.later = cache(self._later)
        self.images = cache(self._images)
        self._rows = lru_cache(1024)(self._row_starts)

    def _later(self, move: int) -> int:
        """The moves of greater number that do not clash with this one."""
        fitting = self._every >> move << move
        for bit in each_bit(self._rules.placements[move]):
            fitting &= ~self._needing[bit]
        return fitting

    def _images(self, move: int) -> list[int]:
        index = self._rules.placement_index
        return [index[image] for image in self._rules.symmetry.images(move)]

    def _choices(self, moves: tuple[int, ...]) -> int:
        """The moves that can come next in a set. The first is the least of its images."""
        if not moves:
            listed = enumerate(map(self.images, self._rules.placements))
            return sum(1 << number for number, images in listed if number == min(images))
        choices = self._every
        for move in moves:
            choices &= self.later(move)
        return choices

    def _row_starts(self, block: tuple[int, ...]) -> tuple[int, list[int]]:
        """The choices of the last move but one, and the first slot of each."""
        choices = self._choices(block)
        fitting = choices if block else self._every
        sizes = ((fitting & self.later(move)).bit_count() for move in each_bit(choices))
        return choices, [0, *accumulate(sizes)]

    def of(self, state: int) -> tuple[bytes, int] | None:
        """A canonical state's page and its slot there; None if its pieces do not tile its cells."""
        if (cut := next(self._rules.cuts(state), None)) is None:
            return None
        moves = tuple(min(map(sorted, zip(*map(self.images, cut), strict=True)), default=()))
        block, last = moves[:-2], moves[-2:]
        choices, starts = self._rows(block)
        slot = _rank(choices, last[0]) if last else 0
        if len(last) == 2:
            slot = starts[slot] + _rank(self._choices(moves[:-1]), last[1])
        return page_key(len(moves), block, slot // SLOTS), slot % SLOTS


def _rank(moves: int, move: int) -> int:
    return (moves & (1 << move) - 1).bit_count()


places = lru_cache(RULES_KEPT)(Places)
