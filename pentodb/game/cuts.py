"""Cutting a state back into moves: a state does not record which piece lies where."""

from collections.abc import Iterator
from functools import cache

from pentodb.game.bits import CELLS
from pentodb.game.board import Board


@cache
def _by_lowest_cell(board: Board) -> dict[int, list[int]]:
    moves: dict[int, list[int]] = {}
    for move in board.placements:
        moves.setdefault(move & -move, []).append(move)
    return moves


def cuts(board: Board, state: int) -> Iterator[tuple[int, ...]]:
    """Every way in which the used pieces tile the covered cells. None, if no game gets here."""
    starting = _by_lowest_cell(board)
    single = board.placement_index

    def cut(rest: int) -> Iterator[tuple[int, ...]]:
        if rest in single:
            yield (rest,)
        elif rest & CELLS:
            for move in starting.get(rest & -rest, ()):
                if move & rest == move:
                    for others in cut(rest ^ move):
                        yield (move, *others)

    return cut(state) if state else iter([()])


def last_moves(board: Board, state: int) -> set[int]:
    """The moves that can have led here. Each gives a parent, `state ^ move`."""
    return {move for cut in cuts(board, state) for move in cut}
