"""The kernel behind a face that takes and gives states and moves."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pentodb.errors import Stopped
from pentodb.game.bits import CELLS, piece_of
from pentodb.game.board import Board
from pentodb.kernel.game import search
from pentodb.stop import Stop


class Outcome(NamedTuple):
    move: int | None
    nodes: int


class Engine:
    def __init__(self, board: Board) -> None:
        self.board = board
        self._cells = np.zeros((16, 4096), np.uint64)
        self._piece = np.zeros((16, 4096), np.uint8)
        self._order = np.zeros((16, 4096), np.int64)

    def solve(
        self, state: int, stop: Stop | None = None, moves: Sequence[int] | None = None
    ) -> Outcome:
        stop = stop or Stop()
        legal = self.board.legal_moves(state)
        allowed = set(legal if moves is None else moves)
        self._cells[0, : len(legal)] = [move & CELLS for move in legal]
        self._piece[0, : len(legal)] = [piece_of(move) for move in legal]
        self._order[14, : len(legal)] = [move in allowed for move in legal]
        self._order[15, 0] = 0
        found = search(self._cells, self._piece, self._order, 0, len(legal), stop.address)
        if found == -2:
            raise Stopped("the search was stopped")
        return Outcome(None if found < 0 else legal[found], int(self._order[15, 0]))

    def rank(self, state: int) -> list[int]:
        legal = self.board.legal_moves(state)
        cells = np.array([move & CELLS for move in legal], np.uint64)
        piece = np.array([piece_of(move) for move in legal])
        replies = ((cells[:, None] & cells == 0) & (piece[:, None] != piece)).sum(axis=1)
        return [legal[i] for i in np.argsort(replies, kind="stable")]


_local = threading.local()


def engine_for(board: Board) -> Engine:
    """The calling thread's own engine."""
    engines = vars(_local).setdefault("engines", {})
    if board not in engines:
        engines[board] = Engine(board)
    return engines[board]
