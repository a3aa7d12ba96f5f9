"""The engine's choice of move in a game."""

import random
from collections import Counter

from pentodb.analysis.difficulty import Level
from pentodb.errors import InputError
from pentodb.game.move import Move
from pentodb.game.position import Position
from pentodb.game.value import LOSS, WIN
from pentodb.solve.kernel import kernel_for
from pentodb.solve.solver import Solver
from pentodb.store.store import value_of

_MISTAKE_RATES: dict[str, float] = {Level.PERFECT: 0.0, Level.MEDIUM: 0.25, Level.EASY: 0.6}
# For a lost position with up to so many legal moves: how many of them to weigh, and how many
# replies to each to solve. A reply costs a hundred times more with each ply nearer the start.
_EFFORT = [(80, 80, 80), (300, 12, 150), (650, 8, 100), (1000, 6, 30)]
_LEAST_EFFORT = (4, 6)


def choose_move(solver: Solver, position: Position, level: str, seed: int | None) -> Move | None:
    """A winning move, else one that is hard to answer; or a mistake. None if the game is over."""
    if level not in _MISTAKE_RATES:
        raise InputError(f"there is no level {level[:40]!r}; the levels are {', '.join(Level)}")
    rules, state = position.rules, position.state
    moves = rules.legal(state)
    if not moves:
        return None
    chance = random.Random(None if seed is None else f"{seed} {state}")
    chance.shuffle(moves)
    if chance.random() < _MISTAKE_RATES[level]:
        return rules.move_of(_losing_move(solver, state, moves))
    # Any known win will do, which varies the openings.
    for move in moves:
        if value_of(solver.store.get(state | move)) is LOSS:
            return rules.move_of(move)
    answer = solver.solve(position)
    if answer.value is WIN:
        return answer.move
    return rules.move_of(_hardest_move(solver, position))


def _losing_move(solver: Solver, state: int, moves: list[int]) -> int:
    """The first of the moves that loses, or the last if they all win."""
    for move in moves:
        [(_, after)] = solver.prove_all([state | move], save=False)
        if after.value is WIN:
            break
    return move


def _hardest_move(solver: Solver, position: Position) -> int:
    """The move after which the smallest share of the replies win.

    Late in a game this is exact. Earlier, only the most promising moves and replies are solved.
    """
    rules, state = position.rules, position.state

    def rank(state: int) -> list[int]:
        return [rules.placements[move] for move in kernel_for(rules).rank(state).tolist()]

    moves = rank(state)
    width, depth = next(((w, d) for most, w, d in _EFFORT if len(moves) <= most), _LEAST_EFFORT)
    replies = {move: rank(state | move) for move in moves[:width]}
    tried = [(move, state | move | reply) for move in replies for reply in replies[move][:depth]]
    results = dict(solver.prove_all({after for _, after in tried}, save=False))
    winning = Counter(move for move, after in tried if results[after].value is LOSS)
    # Each move has a winning reply, even where none was among those tried.
    return min(replies, key=lambda move: max(winning[move], 0.5) / len(replies[move]))
