"""Solving for a limited time, after which the answers are whatever is known."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from pentodb.errors import DatabaseError
from pentodb.rules import Position
from pentodb.solve.answers import Answer
from pentodb.solve.solver import Solver
from pentodb.stop import Deadline, OutOfTime

BRIEF_SECONDS = 1.5


@contextmanager
def within(solver: Solver, seconds: float | None) -> Iterator[Solver]:
    """The block ends when the searches of the solver that it gets have taken so long in all."""
    with suppress(OutOfTime):
        yield solver if seconds is None else replace(solver, stop=Deadline(seconds, solver.stop))


@contextmanager
def briefly(solver: Solver) -> Iterator[Solver]:
    """For what is good to know but was not asked for. A read-only database goes without."""
    try:
        with within(solver, BRIEF_SECONDS) as limited:
            yield limited
    except DatabaseError as error:
        if type(error) is not DatabaseError:  # damage and conflicts are never passed over
            raise


def solve_within(solver: Solver, position: Position, seconds: float) -> Answer:
    with within(solver, seconds) as limited:
        return limited.solve(position)
    return solver.what_is_known(position)
