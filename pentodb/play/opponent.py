"""The engine's choice of move in a game."""

import random
from collections import Counter
from dataclasses import replace

from pentodb.errors import InputError
from pentodb.game.value import LOSS, WIN
from pentodb.notation.move import Move
from pentodb.play.difficulty import Level
from pentodb.rules import Position
from pentodb.solve.kernel import kernel_for
from pentodb.solve.lookup import NOTHING, find
from pentodb.solve.solver import Solver
from pentodb.solve.time_limit import briefly

_MISTAKE_RATES: dict[str, float] = {Level.PERFECT: 0.0, Level.MEDIUM: 0.25, Level.EASY: 0.6}
_FEW_MOVES = 80
# For a lost position with up to so many legal moves: how many of them to weigh, and how many
# replies to each to solve. A reply costs a hundred times more with each ply nearer the start.
_EFFORT = [(_FEW_MOVES, _FEW_MOVES, 80), (300, 12, 150), (650, 8, 100), (1000, 6, 30)]
_LEAST_EFFORT = (4, 6)


def choose_move(solver: Solver, position: Position, level: str, seed: int | None) -> Move | None:
    """A move of the best value, or a mistake. None if the game is over."""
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
    [(_, known)] = solver.prove_all([state])
    if level == Level.PERFECT:
        _find_lengths(solver, position, moves)
        known = find(solver.store, state) or known
    after = {move: find(solver.store, state | move) or NOTHING for move in moves}
    if known.move:
        # Any that is known to be as good will do, which varies the openings.
        keeping = {
            m: child.most for m, child in after.items() if child.value is known.value.opposite
        }
        keeping[known.move] = min(after[known.move].most, known.most - 1)
        soonest = min(keeping, key=lambda move: min(keeping[move], rules.longest_game))
        return rules.move_of(soonest)
    longest = {move for move, child in after.items() if child.least >= known.most - 1}
    return rules.move_of(_hardest_move(solver, position, longest or set(moves)))


def _find_lengths(solver: Solver, position: Position, moves: list[int]) -> None:
    """Stores as much as a short search proves of the quickest win or the longest defences."""
    with briefly(replace(solver, length=True)) as brief:
        if brief.solve(position).value is LOSS and len(moves) <= _FEW_MOVES:
            list(brief.prove_all(position.state | move for move in moves))


def _losing_move(solver: Solver, state: int, moves: list[int]) -> int:
    """The first of the moves that loses, or the last if none does."""
    for move in moves:
        [(_, after)] = solver.prove_all([state | move], save=False)
        if after.value is WIN:
            break
    return move


def _hardest_move(solver: Solver, position: Position, choices: set[int]) -> int:
    """The one of some losing moves after which the smallest share of the replies win.

    Late in a game this is exact. Earlier, only the most promising moves and replies are solved.
    """
    if len(choices) == 1:
        return min(choices)
    rules, state = position.rules, position.state

    def rank(state: int) -> list[int]:
        return [rules.placements[move] for move in kernel_for(rules).rank(state).tolist()]

    moves = rank(state)
    width, depth = next(((w, d) for most, w, d in _EFFORT if len(moves) <= most), _LEAST_EFFORT)
    replies = {move: rank(state | move) for move in [m for m in moves if m in choices][:width]}
    tried = [(move, state | move | reply) for move in replies for reply in replies[move][:depth]]
    results = dict(solver.prove_all({after for _, after in tried}, save=False))
    winning = Counter(move for move, after in tried if results[after].value is LOSS)
    # Each move has a winning reply, even if none was among those tried; in misère it may need none.
    return min(replies, key=lambda move: max(winning[move], 0.5) / (len(replies[move]) or 0.1))
