"""Which positions at ply 2 a build has yet to take up.

A lost triple settles all three of its pairs. So the search of a pair prefers a third move whose
other two pairs are still open, and one proof does the work of three.
"""

import numpy as np

from pentodb.game.arrays.rules import ArrayRules
from pentodb.game.arrays.tables import MOVE
from pentodb.native.arguments import ByteTable, Table


class OpenPairs:
    def __init__(self, arrays: ArrayRules, states: Table) -> None:
        self._arrays = arrays
        self._open = np.zeros((len(arrays.tables.placements),) * 2, np.uint8)
        self._mark(states, 1)

    def close(self, states: Table) -> None:
        self._mark(states, 0)

    def weights(self, states: Table) -> ByteTable:
        """For each state and placement, how many pairs it would settle by winning."""
        first, second = self._arrays.games(states).T
        return 1 + self._open[first] + self._open[second]

    def _mark(self, states: Table, value: int) -> None:
        if len(states):
            steps = self._arrays.parents(states)
            turned = self._arrays.tables.turned_moves
            self._open[turned[:, self._arrays.games(steps)[:, 0]], turned[:, steps[:, MOVE]]] = (
                value
            )
