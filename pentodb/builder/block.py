"""What the searches in one block of a table can tell each other.

Within a block, a position is a pair of moves: the last two of its set. Say that the search of
(b, c) refutes the move d by the reply e. Then (b, c, d, e) is lost, so any three of those moves are
a won position. Another pair of them, such as (b, e), therefore need not try c or d.
"""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from pentodb.game.arrays.lookups import NO_MOVE
from pentodb.game.arrays.rules import Flags, Numbers

Slots = NDArray[np.int32]


class Block:
    """Slots count from its start. `is_open` ends in one more False, for pairs with no slot."""

    def __init__(self, moves: Numbers, placements: int) -> None:
        self._pairs, self._placements = moves[:, -2:], placements
        self._slots = np.full((placements, placements), len(moves), np.int32)
        one, other = self._pairs.T
        self._slots[one, other] = self._slots[other, one] = np.arange(len(moves))
        # Threads share this without a lock. A race can lose a bit, but can never set a false one.
        self._refuted = np.zeros((len(moves), -(-placements // 8)), np.uint8)

    def weights(self, slots: Slots, is_open: Flags) -> NDArray[np.uint8]:
        """By slot and move: 0 if it is refuted, else how many open slots its win would settle."""
        one, other = (is_open.view(np.uint8)[self._slots[moves]] for moves in self._pairs[slots].T)
        hopeful = np.unpackbits(~self._refuted[slots], 1, self._placements, "little")
        return (1 + one + other) * hopeful

    def learn(self, slots: Slots, refutations: Numbers, is_open: Flags) -> None:
        """`refutations` are as from `Kernel.answer_with_refutations`."""
        rows, moves = np.nonzero(refutations != NO_MOVE)
        four = [*self._pairs[slots[rows]].T, moves, refutations[rows, moves]]
        for pair in list(combinations(range(4), 2))[1:]:  # the first is the one that was searched
            found = self._slots[four[pair[0]], four[pair[1]]]
            waiting = np.flatnonzero(is_open[found])
            for move in (four[each][waiting] for each in range(4) if each not in pair):
                self._refuted[found[waiting], move >> 3] |= (1 << (move & 7)).astype(np.uint8)
