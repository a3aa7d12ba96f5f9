"""The searches that the verifier hands to its workers, here or on a cluster."""

import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pentodb.stop import Stop
from pentodb.verify.solver.root import own_search, winning_move
from pentodb.verify.solver.rules import OwnRules, own_rules


class Check(NamedTuple):
    """To prove: none of `moves` wins from `state`. None stands for all its legal moves."""

    state: int
    moves: tuple[int, ...] | None


class Verdict(NamedTuple):
    """`winner` is None if the check is proved, else a move that wins after all."""

    check: Check
    winner: int | None
    cpu_seconds: float


class CheckBatch(NamedTuple):
    size: tuple[int, int]
    checks: list[Check]


def search_batch(batch: CheckBatch, stop: Stop) -> list[Verdict]:
    rules = own_rules(*batch.size)
    own_search()
    verdicts = []
    for check in batch.checks:
        start = time.thread_time()
        winner = winning_move(rules, check.state, stop, check.moves)
        verdicts.append(Verdict(check, winner, time.thread_time() - start))
    return verdicts


def in_batches(rules: OwnRules, checks: Iterable[Check], seconds: float) -> Iterator[CheckBatch]:
    """Groups quick checks, by a rough guess at their cost."""
    group, cost = [], 0.0
    for check in checks:
        group.append(check)
        cost += 2e-4 + 0.02 * (len(rules.legal(check.state)) / 320) ** 4
        if cost >= seconds:
            yield CheckBatch(rules.size, group)
            group, cost = [], 0.0
    if group:
        yield CheckBatch(rules.size, group)
