"""What the searches in one block can tell each other.

Within a block, a position is a pair of moves: the last two of its set. A lost triple of moves
proves all three of its pairs won, so a search prefers a third move whose other pairs are open.

And say that the search of (b, c) refutes the move d by the reply e. Then (b, c, d, e) is lost, so
any three of those moves are won. Another pair of them, such as (b, e), need not try c or d.
"""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from pentodb.game.arrays.lookups import NO_MOVE
from pentodb.game.arrays.rules import ArrayRules, Flags, Numbers
from pentodb.tables.numbering import Numbering

_MOST_MOVES, _MOST_BITS = 4096, 2_500_000_000  # these bound its memory


def can_share(arrays: ArrayRules, numbers: Numbering, start: int, end: int) -> bool:
    moves = len(arrays.lookups.placements)
    is_one_block = not ((start < numbers.blocks) & (numbers.blocks < end)).any()
    is_small = moves <= _MOST_MOVES and (end - start) * moves <= _MOST_BITS
    return numbers.ply >= 2 and is_one_block and is_small


class Sharing:
    """For the slots from `start` to before `end`, which its methods count from 0.

    `is_open` has a flag for each, and then one more False, for the pairs that have no slot there.
    """

    def __init__(self, arrays: ArrayRules, numbers: Numbering, start: int, end: int) -> None:
        self._placements, self._images = arrays.lookups.placements, arrays.lookups.move_images
        self._start, self._sets = numbers.start, numbers.moves_of(start, end)
        self._pairs, count = self._sets[:, -2:], len(self._placements)
        self._slots = np.full((count, count), len(self._pairs), np.int32)
        self._symmetries = np.zeros((count, count), np.uint8)  # from a pair to its slot's pair
        used, shared = np.flatnonzero(numbers.listing(start, end).is_used), self._sets[0, :-2]
        for symmetry in numbers.symmetries:
            if (self._images[symmetry, shared] == shared).all():
                one, other = np.argsort(self._images[symmetry])[self._pairs[used].T]
                self._slots[one, other] = self._slots[other, one] = used
                self._symmetries[one, other] = self._symmetries[other, one] = symmetry
        # Threads share this without a lock. A race can lose a bit, but can never set a false one.
        self._refuted = np.zeros((len(self._pairs), -(-count // 8)), np.uint8)

    def states(self, slots: Numbers) -> Numbers:
        """In the image to which the other methods' moves belong."""
        return self._start | np.bitwise_or.reduce(self._placements[self._sets[slots]], axis=1)

    def weights(self, slots: Numbers, is_open: Flags) -> NDArray[np.uint8]:
        """By slot and move: 0 if it is refuted, else how many open slots its win would settle."""
        one, other = (is_open.view(np.uint8)[self._slots[moves]] for moves in self._pairs[slots].T)
        hopeful = np.unpackbits(~self._refuted[slots], 1, len(self._placements), "little")
        return (1 + one + other) * hopeful

    def learn(self, slots: Numbers, refutations: Numbers, is_open: Flags) -> None:
        """`refutations` are as from `Kernel.answer_with_refutations`."""
        rows, moves = np.nonzero(refutations != NO_MOVE)
        four = [*self._pairs[slots[rows]].T, moves, refutations[rows, moves]]
        for pair in list(combinations(range(4), 2))[1:]:  # the first is the one that was searched
            one, other = four[pair[0]], four[pair[1]]
            waiting = np.flatnonzero(is_open[self._slots[one, other]])
            at = one[waiting], other[waiting]
            for each in set(range(4)) - set(pair):
                move = self._images[self._symmetries[at], four[each][waiting]]
                self._refuted[self._slots[at], move >> 3] |= (1 << (move & 7)).astype(np.uint8)
