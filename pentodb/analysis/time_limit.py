"""Solving for a limited time, after which the answers are whatever is known."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee

from pentodb.errors import InputError, Stopped
from pentodb.game.position import Position
from pentodb.solve.answers import Answer
from pentodb.solve.lookup import look_up
from pentodb.solve.solver import Solver
from pentodb.stop import Stop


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


def solve_within(solver: Solver, position: Position, seconds: float) -> Answer:
    try:
        return replace(solver, stop=_Deadline(seconds, solver.stop)).solve(position)
    except _OutOfTime:
        return look_up(solver.store, position)


def solve_many_within(
    solver: Solver, positions: Iterable[Position], seconds: float
) -> Iterator[Answer]:
    """The limit is for all of them together."""
    asked, unanswered = tee(positions)
    try:
        for answer in replace(solver, stop=_Deadline(seconds, solver.stop)).solve_many(asked):
            next(unanswered)
            yield answer
    except _OutOfTime:
        yield from (look_up(solver.store, position) for position in unanswered)
