"""Runs a puzzle's branches side by side, in bounded memory, and keeps their order."""

from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

from pentodb.jobs import open_runner
from pentodb.jobs.runner import WAIT
from pentodb.stop import Stop
from pentodb.tiling.branches import Burst, Wanted

_MOST_WAITING = 4_096  # tilings that one branch may find before its turn


@dataclass(eq=False)
class _Lane:
    branch: Iterator[Burst]
    waiting: deque[Burst] = field(default_factory=deque)
    running: bool = False
    done: bool = False

    def wants_work(self) -> bool:
        held = sum(burst.distinct for burst in self.waiting)
        return not self.done and not self.running and held < _MOST_WAITING


def _advance(lane: _Lane, _: Stop) -> tuple[_Lane, Burst | None]:
    return lane, next(lane.branch, None)


def run_branches(
    branches: Iterator[Iterator[Burst]], workers: int, wanted: Wanted
) -> Generator[Burst, None, None]:
    """Every branch's bursts: branch by branch while letters are wanted, else as they come.

    A thread is only ever given one burst to find, so work ends soon after the reader stops asking.
    """
    if workers == 1:
        yield from chain.from_iterable(branches)
        return
    lanes = deque(map(_Lane, islice(branches, 4 * workers)))

    def ready() -> Iterator[_Lane]:
        while lanes:
            if lane := next(filter(_Lane.wants_work, lanes), None):
                lane.running = True
            yield lane or WAIT

    with open_runner(workers) as runner:
        for ran, burst in runner.run(_advance, ready()):
            ran.running, ran.done = False, burst is None
            if burst and (burst.total or ran is lanes[0]):
                ran.waiting.append(burst)
            for lane in list(lanes):
                while lane.waiting and (lane is lanes[0] or not wanted.letters):
                    yield lane.waiting.popleft()
                if lane.done and not lane.waiting:
                    lanes.remove(lane)
                    lanes.extend(map(_Lane, islice(branches, 1)))
