"""The searches that the verifier hands to its workers, here or on a cluster."""

import time
from collections.abc import Iterable, Iterator
from math import inf
from typing import NamedTuple, cast

from pentodb.jobs.runner import WAIT
from pentodb.stop import Stop
from pentodb.verify.bars import Bars
from pentodb.verify.proof.goals import Item
from pentodb.verify.proof.journal import Fact
from pentodb.verify.solver.root import find_winner, own_search
from pentodb.verify.solver.rules import Setup, own_rules, ply

SLICE_SECONDS = 1.0
"""After so long, a search in parts hands back the moves that it has not come to."""


class Batch(NamedTuple):
    setup: Setup
    items: list[Item]


def search_batch(batch: Batch, stop: Stop) -> list[tuple[Item, Fact, tuple[int, ...]]]:
    """For each item: what was found, and the moves that there was no time for."""
    rules = own_rules(*batch.setup)
    bars, verdicts = Bars(rules, lengths=True), []
    own_search()  # so that loading does not count as searching
    for item in batch.items:
        (state, _, bar), _, moves = item
        left, start = int(bars.plies_to_decide(bar, ply(state))), time.thread_time()
        seconds = inf if moves is None else SLICE_SECONDS
        stalling = bars.is_about_length(bar, ply(state))
        winner, untried = find_winner(rules, state, left, stop, moves, seconds, stalling)
        losers = moves and tuple(sorted(set(moves) - set(untried)))
        fact = Fact(
            state, bar, winner, losers if winner is None else (), time.thread_time() - start
        )
        verdicts.append((item, fact, untried))
    return verdicts


def in_batches(setup: Setup, items: Iterable[Item], seconds: float) -> Iterator[Batch]:
    """Groups quick searches, by a rough guess at their cost. WAIT is passed on."""
    group, cost = [], 0.0
    for item in items:
        if item is not WAIT:
            group.append(item)
            cost += 1e-4 + 0.01 * (item.size / 400) ** 4 if item.moves is None else seconds
        if group and (item is WAIT or cost >= seconds):
            yield Batch(setup, group)
            group, cost = [], 0.0
        elif item is WAIT:
            yield cast(Batch, WAIT)
