"""Runs batches in threads of this process. Compiled code releases the GIL."""

import os
from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from pentodb.jobs.runner import Job, Runner
from pentodb.stop import Stop
from pentodb.whole_numbers import whole_number

MAX_WORKERS = 1024

# Threads outlive their runner, because each keeps search memory that is costly to set up.
_idle_pools: defaultdict[int, list[ThreadPoolExecutor]] = defaultdict(list)
os.register_at_fork(after_in_child=_idle_pools.clear)
# Python ends the threads of a pool that only garbage refers to, such as an abandoned iterator.
# That iterator's clean-up would then offer the dead pool for reuse, so every pool is held here.
_all_pools: list[ThreadPoolExecutor] = []


def count_workers(asked: int | None) -> int:
    """By default, every core that this process may use."""
    if asked is not None:
        return whole_number(asked, "workers", 1, MAX_WORKERS)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class LocalRunner(Runner):
    batch_seconds = 0.03

    def __init__(self, workers: int | None) -> None:
        super().__init__()
        self.workers = count_workers(workers)
        try:
            self._pool = _idle_pools[self.workers].pop()
        except IndexError:
            self._pool = ThreadPoolExecutor(self.workers, thread_name_prefix="pentodb")
            _all_pools.append(self._pool)

    def _submit(self, function: Job, batch: Any, stop: Stop) -> Future[Any]:
        return self._pool.submit(function, batch, stop)

    def _abandon(self, futures: set[Future[Any]]) -> None:
        wait([future for future in futures if not future.cancel()])

    def _close(self) -> None:
        _idle_pools[self.workers].append(self._pool)
