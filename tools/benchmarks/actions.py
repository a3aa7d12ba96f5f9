"""Batch actions against plain NumPy, and `action_values` against `values`. CPU time, best of 3."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from pentodb import ILLEGAL, UNKNOWN, Pentodb, Rules

# NumPy takes so many rows at once: as many as memory easily allows, or so few that its temporary
# arrays stay in the processor's cache.
PLAIN, TUNED = 10_000, 32


def run(quick: bool) -> None:
    count = 2_000 if quick else 100_000
    print(f"masks and a step, {count:,} positions, ms   plain   tuned   masks    step  ratios")
    for rules, ply in [(Rules(), 2), (Rules(), 5), (Rules("6x6"), 2), (Rules("9x9"), 4)]:
        _masks_and_steps(rules, ply, count)
    print(f"values of all children, with the book, ms{'values':>13}  action_values  ratio")
    for ply in (1, 2, 4):
        _values(ply, count // 100)


def _masks_and_steps(rules: Rules, ply: int, count: int) -> None:
    batch, placements = rules.sample(ply, count, seed=1), rules.pack(rules.actions)
    masks = rules.masks(batch)
    batch, actions = batch[masks.any(axis=1)], masks.argmax(axis=1)[masks.any(axis=1)]
    plain, _ = _timed(partial(_with_numpy, batch, placements, actions, PLAIN))
    tuned, (expected, after) = _timed(partial(_with_numpy, batch, placements, actions, TUNED))
    masking, masks = _timed(partial(rules.masks, batch))
    stepping, stepped = _timed(partial(rules.step, batch, actions))
    assert (masks == expected).all() and (stepped == after).all()
    print(
        f"  {f'{rules}, ply {ply}':37}{plain:8.0f}{tuned:8.0f}{masking:8.0f}{stepping:8.0f}"
        f"{plain / (masking + stepping):7.1f}{tuned / (masking + stepping):6.1f}",
        flush=True,
    )


def _with_numpy(batch: Any, placements: Any, actions: Any, at_once: int) -> tuple[Any, Any]:
    masks, words = np.empty((len(batch), len(placements)), np.bool_), placements.T.copy()
    for start in range(0, len(batch), at_once):
        rows = batch[start : start + at_once]
        clashes = rows[:, :1] & words[0]
        for word in range(1, len(words)):
            clashes |= rows[:, word, None] & words[word]
        masks[start : start + at_once] = clashes == 0
    return masks, batch | placements[actions]


def _values(ply: int, count: int) -> None:
    with tempfile.TemporaryDirectory() as empty, Pentodb(empty) as db:
        batch = db.rules.sample(ply, count, seed=1)
        rows, actions = np.nonzero(db.rules.masks(batch))
        children = db.rules.step(batch[rows], actions)
        each, values = _timed(partial(db.values, children))
        together, found = _timed(partial(db.action_values, batch))
    assert (found != ILLEGAL).sum() == len(children)
    assert (found[rows, actions] == -values)[values != UNKNOWN].all()
    name = f"{len(children):,} children of ply {ply}"
    print(f"  {name:44}{each:8.0f}{together:15.0f}{each / together:7.1f}", flush=True)


def _timed(call: Callable[[], Any]) -> tuple[float, Any]:
    times = []
    for _ in range(3):
        started = time.process_time()
        result = call()
        times.append(1000 * (time.process_time() - started))
    return min(times), result
