"""The searches that are handed to a local thread or to a cluster's worker."""

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pentodb.game.rules import Rules
from pentodb.solve.kernel import kernel_for
from pentodb.stop import Stop
from pentodb.store.record import Record


class SearchBatch(NamedTuple):
    """States to search. The other fields are as in `Kernel.solve`."""

    rules: Rules
    states: Sequence[int]
    moves: Sequence[int] | None = None
    also_settled: Mapping[int, NDArray[np.uint8]] = {}


class SearchedBatch(NamedTuple):
    records: list[Record]
    moves_tried: int
    seconds: float


def search(batch: SearchBatch, stop: Stop) -> SearchedBatch:
    kernel = kernel_for(batch.rules)
    started = time.perf_counter()
    records = []
    for state in batch.states:
        stop.check()
        records.append(kernel.solve(state, stop, batch.moves, batch.also_settled.get(state)))
    return SearchedBatch(records, len(batch.moves or ()), time.perf_counter() - started)
