"""The kernel behind a face that takes and gives states and moves."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pentodb.errors import Stopped
from pentodb.game.bits import CELLS, PIECE_SHIFT, piece_of, ply_of
from pentodb.game.board import Board
from pentodb.kernel import layout
from pentodb.kernel.tuning import ROOMY_TRIPLES, SHARING, STANDARD_BOARD
from pentodb.stop import Stop

NETWORKS_FILE = Path(layout.__file__).with_name("ordering.npz")
_NEVER = Stop()


class Outcome(NamedTuple):
    move: int | None
    nodes: int


class Engine:
    """An exact search of one board's positions, for one thread."""

    def __init__(self, board: Board) -> None:
        # Imported here, so that an answer that is already known never waits for Numba.
        from pentodb.kernel.workspace import Workspace

        self.board = board
        self._has_networks = board == Board(8, 8)
        self._cells = np.array([move & CELLS for move in board.placements], np.uint64)
        pieces = np.array([piece_of(move) for move in board.placements], np.uint8)
        self._piece_bits = np.uint16(1) << pieces
        self._root: tuple[int, NDArray[np.uint16]] | None = None
        self.workspace = Workspace(self._cells, pieces)
        if self._has_networks:
            with np.load(NETWORKS_FILE) as file:
                networks = {int(ply): weights for ply, weights in file.items()}
            self.workspace.tune(STANDARD_BOARD, networks, ROOMY_TRIPLES)

    def enter(self, state: int) -> NDArray[np.uint16]:
        """Makes a state the workspace's root. Returns its moves, as indexes into `placements`."""
        free = self._cells & np.uint64(state & CELLS) == 0
        unused = self._piece_bits & np.uint16(state >> PIECE_SHIFT) == 0
        self._root = None  # an interrupt must not leave the old state on the new root
        self._root = state, self.workspace.enter(free & unused, ply_of(state))
        return self._root[1]

    def solve(
        self,
        state: int,
        stop: Stop | None = None,
        moves: Sequence[int] | None = None,
        also_settled: NDArray[np.uint8] | None = None,
    ) -> Outcome:
        """A winning move, or None for a loss. With `moves`, None means that none of those wins.

        `also_settled` counts, by placement, the other positions that its winning would settle.
        """
        if moves is not None and self._root and self._root[0] == state:
            legal = self._root[1]  # what earlier hands of its moves taught still holds
        else:
            legal = self.enter(state)
        if also_settled is not None:
            self.workspace.keys[:] -= SHARING * np.log1p(also_settled[legal], dtype=np.float32)
        only = None
        if moves is not None:
            wanted = np.zeros(len(self._cells), np.bool_)
            index = self.board.placement_index
            wanted[[index[move] for move in moves]] = True
            only = wanted[legal]
        found, nodes = self.workspace.search((stop or _NEVER).address, only)
        if found == layout.STOPPED:
            raise Stopped("the search was stopped")
        return Outcome(None if found == layout.LOSS else self.board.placements[legal[found]], nodes)

    def rank(self, state: int) -> list[int]:
        """The legal moves, most promising first."""
        legal = self.enter(state)
        placements = self.board.placements
        moves = [placements[i] for i in legal[np.argsort(self.workspace.keys, kind="stable")]]
        if self._has_networks and ply_of(state) == 1:
            moves.sort(key=lambda move: self._prospects(state | move))
        return moves

    def _prospects(self, pair: int) -> float:
        """How good the third moves look on average. The rare lost pairs are among the worst."""
        self.enter(pair)
        return float(np.exp(self.workspace.chances).mean())


_local = threading.local()


def engine_for(board: Board) -> Engine:
    """The calling thread's own engine."""
    engines = vars(_local).setdefault("engines", {})
    if board not in engines:
        engines[board] = Engine(board)
    return engines[board]
