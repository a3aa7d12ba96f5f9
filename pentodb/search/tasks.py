"""The work that is handed to a local thread or to a cluster's worker."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from pentodb.errors import Stopped
from pentodb.game.board import Board
from pentodb.search.engine import engine_for
from pentodb.stop import Stop


class Task(NamedTuple):
    """States to search. With `moves`, only those are tried."""

    board: Board
    states: Sequence[int]
    moves: Sequence[int] | None = None


class Finding(NamedTuple):
    """A state's winning move, or None if no move that was tried wins."""

    state: int
    move: int | None
    nodes: int


class Done(NamedTuple):
    task: Task
    findings: list[Finding]
    seconds: float


def search(task: Task, stop: Stop) -> Done:
    engine = engine_for(task.board)
    started = time.perf_counter()
    findings = []
    for state in task.states:
        if stop.is_set():
            raise Stopped("the search was stopped")
        outcome = engine.solve(state, stop, task.moves)
        findings.append(Finding(state, outcome.move, outcome.nodes))
    return Done(task, findings, time.perf_counter() - started)
