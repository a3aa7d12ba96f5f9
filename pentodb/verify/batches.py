"""The searches that the verifier hands to its workers, here or on a cluster."""

import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pentodb.stop import Stop
from pentodb.verify.solver.root import winning_move
from pentodb.verify.solver.rules import Rules, rules_for
from pentodb.verify.solver.search import compiled_search


class Task(NamedTuple):
    """To prove: none of `moves` wins from `state`. None stands for all its legal moves."""

    state: int
    moves: tuple[int, ...] | None


class Outcome(NamedTuple):
    """`winner` is None if the task is proved, else a move that wins after all."""

    task: Task
    winner: int | None
    cpu_seconds: float


class Batch(NamedTuple):
    size: tuple[int, int]
    tasks: list[Task]


def search_batch(batch: Batch, stop: Stop) -> list[Outcome]:
    rules = rules_for(*batch.size)
    compiled_search()
    outcomes = []
    for task in batch.tasks:
        start = time.thread_time()
        winner = winning_move(rules, task.state, stop, task.moves)
        outcomes.append(Outcome(task, winner, time.thread_time() - start))
    return outcomes


def in_batches(rules: Rules, tasks: Iterable[Task], seconds: float) -> Iterator[Batch]:
    """Groups quick tasks, by a rough guess at their cost."""
    group, cost = [], 0.0
    for task in tasks:
        group.append(task)
        cost += 2e-4 + 0.02 * (len(rules.legal(task.state)) / 320) ** 4
        if cost >= seconds:
            yield Batch(rules.size, group)
            group, cost = [], 0.0
    if group:
        yield Batch(rules.size, group)
