"""Which positions at ply 2 a build has yet to take up.

A lost triple settles all three of its pairs. So the search of a pair prefers a third move whose
other two pairs are still open, and one proof does the work of three.
"""

import numpy as np

from pentodb.game.arrays.rules import ArrayRules, Numbers
from pentodb.native.arguments import ByteMatrix


class OpenPairs:
    def __init__(self, arrays: ArrayRules, states: Numbers) -> None:
        self._arrays = arrays
        self._open = np.zeros((len(arrays.lookups.placements),) * 2, np.uint8)
        self._mark(states, 1)

    def close(self, states: Numbers) -> None:
        self._mark(states, 0)

    def weights(self, states: Numbers) -> ByteMatrix:
        """For each state and placement, how many pairs it would settle by winning."""
        first, second = self._arrays.games(states).T
        return 1 + self._open[first] + self._open[second]

    def _mark(self, states: Numbers, value: int) -> None:
        if len(states):
            firsts, seconds, _ = self._arrays.parents(states)
            turned = self._arrays.lookups.turned_moves
            self._open[turned[:, self._arrays.games(firsts)[:, 0]], turned[:, seconds]] = value
