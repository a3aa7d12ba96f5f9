"""Looks for a position's best move by solving the positions after its moves, one by one."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import closing

from pentodb.game.value import DRAW, LOSS, UNKNOWN, WIN, Value
from pentodb.solve.lookup import NOTHING, find
from pentodb.solve.solver import Proved, Solver
from pentodb.stop import Stop
from pentodb.store.sources import Known

_BEST_FIRST = [LOSS, DRAW, UNKNOWN, WIN]  # as values of the position after a move
_LOOKUPS_AT_ONCE = 256


def ranked(solver: Solver, state: int) -> list[int]:
    """The legal moves in the search's order: the most promising first."""
    from pentodb.solve.kernel import kernel_for  # here, so that `--help` does not load NumPy

    rules, stop = solver.store.rules, solver.stop or Stop()
    return [rules.placements[move] for move in kernel_for(rules).rank(state, stop.check).tolist()]


def known_after(solver: Solver, state: int, moves: Iterable[int]) -> dict[int, Known]:
    """What is stored for the position after each move. The solver's `stop` can end it."""
    found = {}
    for move in moves:
        if solver.stop:
            solver.stop.check()
        found[move] = find(solver.store, state | move) or NOTHING
    return found


def prove_in_parts(
    solver: Solver, states: list[int], save: bool = True
) -> Generator[Proved, None, None]:
    """`Solver.prove_all` looks all its states up before it heeds a `stop`, so it gets a few."""
    for start in range(0, len(states), _LOOKUPS_AT_ONCE):
        if solver.stop:
            solver.stop.check()
        yield from solver.prove_all(states[start : start + _LOOKUPS_AT_ONCE], save=save)


def best_known(moves: Sequence[int], after: dict[int, Value]) -> int:
    """The first move that is proved to win; else to draw; else that is not proved to lose."""
    return min(moves, key=lambda move: _BEST_FIRST.index(after[move]))


def try_moves(
    solver: Solver, state: int, moves: Sequence[int], after: dict[int, Value]
) -> Generator[int, None, None]:
    """Solves the moves in order, until one wins. Yields the best each time it changes.

    `after` has the value of the position after each move, and is kept up to date.
    """
    yield (best := best_known(moves, after))
    unknown = [state | move for move in moves if after[move] is UNKNOWN]
    with closing(prove_in_parts(solver, unknown)) as proofs:
        while after[best] is not LOSS and (proof := next(proofs, None)):
            move, value = proof[0] ^ state, proof[1].value
            after[move] = value
            if move == best or value is not WIN:
                yield (best := best_known(moves, after))
