"""Slow, plain answers to hold the solver and the builder against."""

import random
from contextlib import closing
from functools import cache

from pentodb.game.bits import ply_of
from pentodb.game.board import Board
from pentodb.game.position import Position
from pentodb.game.symmetry import symmetry_of
from pentodb.store.store import Knowledge


def opened(path, size):
    return closing(Knowledge(path, Board.parse(size), book=False))


def position(size, text="start"):
    return Position.parse(Board.parse(size), text)


def random_position(board, seed, plies):
    position, chance = Position(board), random.Random(seed)
    while position.ply < plies and (moves := board.legal_moves(position.state)):
        position = position.play(chance.choice(moves))
    return position


@cache
def _minimax(moves):
    return any(not _minimax(tuple(m for m in moves if not m & move)) for move in moves)


@cache
def is_won(board, state):
    return _minimax(tuple(board.legal_moves(state)))


@cache
def classes(board, start, depth):
    """The canonical states `depth` moves after `start`, by playing forwards."""
    canonical = symmetry_of(board).canonical
    if depth == 0:
        return {canonical(start)}
    parents = classes(board, start, depth - 1)
    return {canonical(state | move) for state in parents for move in board.legal_moves(state)}


def values(knowledge, to_ply=12):
    records = knowledge.database.records()
    return {r.state: r.move is not None for r in records if ply_of(r.state) <= to_ply}


def true_values(board, to_ply):
    return {s: is_won(board, s) for ply in range(to_ply + 1) for s in classes(board, 0, ply)}


def assert_sound(knowledge):
    """Every record is true, and every winning move is legal and leads to a stored loss."""
    board = knowledge.board
    for record in knowledge.database.records():
        assert is_won(board, record.state) == (record.move is not None)
        if record.move is not None:
            assert record.move in board.placement_index and not record.move & record.state
            assert knowledge.get(record.state | record.move).move is None
