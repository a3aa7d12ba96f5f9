"""The searches that are handed to a local thread or to a cluster's worker."""

import time
from typing import Any, NamedTuple

from pentodb.native.arguments import ByteMatrix, Matrix
from pentodb.rules import Rules
from pentodb.solve.kernel import kernel_for
from pentodb.stop import Stop


class SearchBatch(NamedTuple):
    """The arguments of `Kernel.answer`, and a `tag` that comes back with the result."""

    rules: Rules
    table: Matrix
    within: int | None = None
    weights: ByteMatrix | None = None
    tag: Any = None


class SearchedBatch(NamedTuple):
    table: Matrix
    tag: Any
    seconds: float


def search(batch: SearchBatch, stop: Stop) -> SearchedBatch:
    kernel, table = kernel_for(batch.rules), batch.table.copy()
    kernel.prepare(batch.within is not None)
    started = time.perf_counter()
    kernel.answer(table, stop, batch.within, batch.weights)
    return SearchedBatch(table, batch.tag, time.perf_counter() - started)
