"""The work that is handed to a local thread or to a cluster's worker."""

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pentodb.errors import Stopped
from pentodb.game.board import Board
from pentodb.solve.kernel import engine_for
from pentodb.stop import Stop


class Task(NamedTuple):
    """States to search. The other fields are as in `Engine.solve`."""

    board: Board
    states: Sequence[int]
    moves: Sequence[int] | None = None
    also_settled: Mapping[int, NDArray[np.uint8]] = {}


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
        outcome = engine.solve(state, stop, task.moves, task.also_settled.get(state))
        findings.append(Finding(state, outcome.move, outcome.nodes))
    return Done(task._replace(also_settled={}), findings, time.perf_counter() - started)
