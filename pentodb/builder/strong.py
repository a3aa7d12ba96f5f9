"""Builds a strong solution: as many plies as leave all the later ones cheap to probe."""

import logging
from collections.abc import Callable
from contextlib import closing
from datetime import timedelta
from typing import Any

import numpy as np

from pentodb.builder.builder import build
from pentodb.builder.classes import count_classes, counted_classes
from pentodb.builder.report import BuildReport
from pentodb.builder.run import LAST_PLY_OF_RECORDS
from pentodb.errors import InputError
from pentodb.game.arrays.rules import Numbers, array_rules
from pentodb.jobs import Runner, open_runner
from pentodb.progress import Progress
from pentodb.records.arrays import Records
from pentodb.rules import Rules
from pentodb.solve.kernel import SearchBatch, kernel_for, search
from pentodb.store.store import Store
from pentodb.store.strong import mark_as_strong
from pentodb.tables.numbering import TooLarge, numbering

CHEAP_NODES = 1500
"""The most that a probe may search on average: a little over one at the standard game's ply 4."""

MOST_CPU_HOURS = 10_000
_GAMES, _FEWEST_SEARCHES = 512, 8


def build_strong(
    store: Store, *, workers: int | None, progress: Progress, **how: Any
) -> BuildReport:
    """Builds the last stored ply and backs it up, which costs less than building each in order."""
    rules, plies = store.rules, store.stored_plies
    if plies is None:
        kernel_for(rules).prepare()
        with open_runner(workers) as runner:
            plies = 1 + _plan(rules, runner, lambda: progress("Sampling the plies", 0, None))
    table = plies - 1 > LAST_PLY_OF_RECORDS
    report = build(
        store, rules.start, plies - 1, table=table, workers=workers, progress=progress, **how
    )
    if report.complete and store.stored_plies is None:
        mark_as_strong(store.create(), [counted_classes(store, ply) or 0 for ply in range(plies)])
    return report


def _plan(rules: Rules, runner: Runner, tick: Callable[[], None]) -> int:
    """The last ply to store. It says what that will cost; InputError if that is too much."""
    plies = _random_positions(rules)
    ply, seconds = 0, 0.0
    # From the end backwards, so that only one ply's sample is costly.
    for ply in reversed(range(len(plies))):
        nodes, seconds = _mean_cost(rules, plies[ply], runner, tick)
        if nodes > CHEAP_NODES:
            break
    try:
        size = _size(rules, ply)
    except TooLarge as error:
        raise InputError(f"a strong solution of {rules} is out of reach: {error}") from None
    cost = f"about {size:,} positions at {seconds * 1000:.2g} ms each"
    if (hours := size * seconds / 3600) > MOST_CPU_HOURS:
        raise InputError(
            f"a strong solution of {rules} is out of reach: ply {ply} has {cost}, or "
            f"{hours:,.0f} CPU-hours; the limit is {MOST_CPU_HOURS:,}"
        )
    logging.getLogger("pentodb").warning(
        f"Ply {ply}: {cost}, so roughly {timedelta(seconds=round(hours * 3600))} of CPU time.\n"
        "Earlier plies are backed up from it without a search, and later ones are probed."
    )
    return ply


def _size(rules: Rules, ply: int) -> int:
    """Raises TooLarge if the ply needs a table, and no table can hold it."""
    slots = numbering(rules, ply).size if ply > LAST_PLY_OF_RECORDS else 0
    return count_classes(rules, ply) or slots


def _random_positions(rules: Rules) -> list[Numbers]:
    """By ply, those that some random games reach."""
    arrays, chance = array_rules(rules), np.random.default_rng(0)
    plies, states = [], arrays.rows([0] * _GAMES)
    while len(states):
        plies.append(states.copy())
        states = states[arrays.play_at_random(states, chance) > 0]
    return plies


def _mean_cost(
    rules: Rules, states: Numbers, runner: Runner, tick: Callable[[], None]
) -> tuple[float, float]:
    """Nodes and seconds. It stops early once the mean is sure to be above CHEAP_NODES."""
    batches = map(SearchBatch, Records.of(rules, states).chunks(1))
    nodes = seconds = count = 0.0
    with closing(runner.run(search, batches, tick)) as results:
        for done in results:
            nodes, seconds, count = nodes + done.records.nodes[0], seconds + done.seconds, count + 1
            if nodes > CHEAP_NODES * len(states) and count >= _FEWEST_SEARCHES:
                break
    return nodes / count, seconds / count
