"""Which positions at ply 2 a build has yet to take up.

A lost triple settles all three of its pairs. So the search of a pair prefers a third move whose
other two pairs are still open, and one proof does the work of three.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from pentodb.game.rules import Rules


class OpenPairs:
    def __init__(self, rules: Rules, states: Iterable[int]) -> None:
        self._rules = rules
        index, symmetry = rules.placement_index, rules.symmetry
        images = [[index[image] for image in symmetry.images(move)] for move in rules.placements]
        self._images = np.array(images, np.intp).reshape(-1, symmetry.count)
        self._open = np.zeros((len(index), len(index)), np.uint8)
        self._mark(states, 1)

    def close(self, state: int) -> None:
        self._mark([state], 0)

    def also_settled(self, state: int) -> NDArray[np.uint8]:
        """For each placement, how many open pairs it would settle by winning from `state`."""
        first, second = (self._rules.placement_index[m] for m in next(self._rules.cuts(state)))
        return self._open[first] + self._open[second]

    def _mark(self, states: Iterable[int], value: int) -> None:
        index = self._rules.placement_index
        moves = [index[m] for state in states for cut in self._rules.cuts(state) for m in cut]
        first, second = self._images[moves[::2]], self._images[moves[1::2]]
        self._open[first, second] = self._open[second, first] = value
