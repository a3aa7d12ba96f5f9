"""Solving for a limited time, after which the answers are whatever is known."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import tee

from pentodb.errors import DatabaseError, InputError, Stopped
from pentodb.rules import Position
from pentodb.solve.answers import Answer
from pentodb.solve.lookup import look_up
from pentodb.solve.solver import Solver
from pentodb.stop import Stop

BRIEF_SECONDS = 1.5


class _OutOfTime(Stopped):
    pass


class _Deadline(Stop):
    """Its clock starts at the first check, which comes once the search is compiled."""

    def __init__(self, seconds: float, stop: Stop | None) -> None:
        if not seconds > 0:
            raise InputError(f"the time limit must be more than 0 seconds, not {seconds}")
        super().__init__()
        self._seconds, self._stop = seconds, stop
        self._end: float | None = None

    def check(self) -> None:
        if self._stop:
            self._stop.check()
        if self._end is None:
            self._end = time.monotonic() + self._seconds
        elif time.monotonic() > self._end:
            raise _OutOfTime("the time ran out")


@contextmanager
def within(solver: Solver, seconds: float | None) -> Iterator[Solver]:
    """The block ends when the searches of the solver that it gets have taken so long in all."""
    with suppress(_OutOfTime):
        yield solver if seconds is None else replace(solver, stop=_Deadline(seconds, solver.stop))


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
    return look_up(solver.store, position, line=solver.length)


def solve_many_within(
    solver: Solver, positions: Iterable[Position], seconds: float
) -> Iterator[Answer]:
    """The limit is for all of them together."""
    asked, unanswered = tee(positions)
    with within(solver, seconds) as limited:
        for answer in limited.solve_many(asked):
            next(unanswered)
            yield answer
    yield from (look_up(solver.store, position, line=solver.length) for position in unanswered)
