"""Which positions at ply 2 a build has yet to take up.

A lost triple settles all three of its pairs. So the search of a pair prefers a third move whose
other two pairs are still open, and one proof does the work of three.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from pentodb.game.board import Board
from pentodb.game.cuts import cuts
from pentodb.game.symmetry import symmetry_of


class OpenPairs:
    def __init__(self, board: Board, states: Iterable[int]) -> None:
        self._board = board
        index, symmetry = board.placement_index, symmetry_of(board)
        images = [[index[image] for image in symmetry.images(move)] for move in board.placements]
        self._images = np.array(images, np.intp).reshape(-1, symmetry.count)
        self._open = np.zeros((len(index), len(index)), np.uint8)
        self._mark(states, 1)

    def close(self, state: int) -> None:
        self._mark([state], 0)

    def also_settled(self, state: int) -> NDArray[np.uint8]:
        """For each placement, how many open pairs it would settle by winning from `state`."""
        first, second = (self._board.placement_index[m] for m in next(cuts(self._board, state)))
        return self._open[first] + self._open[second]

    def _mark(self, states: Iterable[int], value: int) -> None:
        index = self._board.placement_index
        moves = [index[m] for state in states for cut in cuts(self._board, state) for m in cut]
        first, second = self._images[moves[::2]], self._images[moves[1::2]]
        self._open[first, second] = self._open[second, first] = value
