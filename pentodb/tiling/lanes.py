"""Runs a puzzle's branches on several threads, in bounded memory, and keeps their order."""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from itertools import islice

from pentodb.tiling.branches import Burst, Wanted

_MOST_WAITING = 4_096  # tilings that one branch may find before its turn


@dataclass
class _Lane:
    branch: Iterator[Burst]
    running: Future[Burst | None] | None = None
    waiting: deque[Burst] = field(default_factory=deque)
    done: bool = False

    def wants_work(self) -> bool:
        held = sum(burst.distinct for burst in self.waiting)
        return not self.done and self.running is None and held < _MOST_WAITING

    def collect(self) -> None:
        if self.running is not None and self.running.done():
            burst, self.running = self.running.result(), None
            if burst is None:
                self.done = True
            elif burst.total:
                self.waiting.append(burst)


def run_branches(
    branches: Iterator[Iterator[Burst]], workers: int, wanted: Wanted
) -> Generator[Burst, None, None]:
    """Every branch's bursts: branch by branch while letters are wanted, else as they come.

    A thread is only ever given one burst to find, so work ends soon after the reader stops asking.
    """
    if workers == 1:
        for branch in branches:
            yield from branch
        return
    lanes: list[_Lane] = []
    pool = ThreadPoolExecutor(workers)
    try:
        while True:
            lanes += map(_Lane, islice(branches, 4 * workers - len(lanes)))
            if not lanes:
                return
            idle = workers - sum(lane.running is not None for lane in lanes)
            for lane in islice(filter(_Lane.wants_work, lanes), idle):
                lane.running = pool.submit(next, lane.branch, None)
            ready = [lane for lane in (lanes[:1] if wanted.letters else lanes) if lane.waiting]
            if ready:
                yield ready[0].waiting.popleft()
            else:
                wait([lane.running for lane in lanes if lane.running], return_when=FIRST_COMPLETED)
            for lane in lanes:
                lane.collect()
            lanes = [lane for lane in lanes if lane.waiting or not lane.done]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
