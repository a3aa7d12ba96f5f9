"""The engine's choice of move in a game."""

import random
from collections import Counter

from pentodb.analysis.difficulty import LEVELS, PERFECT
from pentodb.errors import InputError
from pentodb.game.notation import format_move
from pentodb.game.position import Position
from pentodb.solve.answers import WIN
from pentodb.solve.kernel import engine_for
from pentodb.solve.solver import Solver
from pentodb.stop import Stop

# For a lost position with up to so many legal moves: how many of them to weigh, and how many
# replies to each to solve. A reply costs a hundred times more with each ply nearer the start.
_EFFORT = [(80, 80, 80), (300, 12, 150), (650, 8, 100), (1000, 6, 30)]
_LEAST_EFFORT = (4, 6)


def choose_move(
    solver: Solver,
    position: Position,
    level: str = PERFECT,
    seed: int | None = None,
    stop: Stop | None = None,
) -> str | None:
    """A winning move, else one that is hard to answer; or a mistake. None if the game is over."""
    if level not in LEVELS:
        raise InputError(f"there is no level {level[:40]!r}; the levels are {', '.join(LEVELS)}")
    board, state = position.board, position.state
    moves = board.legal_moves(state)
    if not moves:
        return None
    chance = random.Random(None if seed is None else f"{seed} {state}")
    chance.shuffle(moves)
    if chance.random() < LEVELS[level]:
        return format_move(board, _losing_move(solver, state, moves, stop))
    # Any known win will do, which varies the openings.
    for move in moves:
        fact = solver.knowledge.get(state | move)
        if fact and fact.move is None:
            return format_move(board, move)
    answer = solver.solve(position, stop)
    if answer.value == WIN:
        return answer.move
    return format_move(board, _hardest_move(solver, position, stop))


def _losing_move(solver: Solver, state: int, moves: list[int], stop: Stop | None) -> int:
    """The first of the moves that loses, or the last if they all win."""
    for move in moves:
        [(_, reply)] = solver.prove_all([state | move], stop, store=False)
        if reply is not None:
            break
    return move


def _hardest_move(solver: Solver, position: Position, stop: Stop | None) -> int:
    """The move after which the smallest share of the replies win.

    Late in a game this is exact. Earlier, only the most promising moves and replies are solved.
    """
    engine, state = engine_for(position.board), position.state
    moves = engine.rank(state)
    width, depth = next(((w, d) for most, w, d in _EFFORT if len(moves) <= most), _LEAST_EFFORT)
    replies = {move: engine.rank(state | move) for move in moves[:width]}
    tried = [(move, state | move | reply) for move in replies for reply in replies[move][:depth]]
    results = dict(solver.prove_all({after for _, after in tried}, stop, store=False))
    winning = Counter(move for move, after in tried if results[after] is None)
    # Each move has a winning reply, even where none was among those tried.
    return min(replies, key=lambda move: max(winning[move], 0.5) / len(replies[move]))
