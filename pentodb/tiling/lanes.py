"""Runs a puzzle's branches side by side, in bounded memory, and keeps their order."""

from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field

from pentodb.jobs import open_runner
from pentodb.jobs.runner import WAIT
from pentodb.stop import Stop
from pentodb.tiling.branches import branches_of
from pentodb.tiling.estimate import Estimate
from pentodb.tiling.puzzle import Puzzle
from pentodb.tiling.search import Branch, Burst, Search

_MOST_WAITING = 50_000  # placements that one lane may find before its turn
_LANES_PER_WORKER = 4


@dataclass(eq=False)
class _Lane:
    search: Search
    waiting: deque[Burst] = field(default_factory=deque)
    running: bool = False

    def can_work(self) -> bool:
        held = sum(len(burst.rows) * len(burst.rows[0]) for burst in self.waiting)
        return not self.search.is_done and held < _MOST_WAITING


class Lanes:
    """`lists` says whether the tilings themselves are wanted. It may be turned off part way."""

    def __init__(self, puzzle: Puzzle, workers: int) -> None:
        self.lists = True
        self._puzzle, self._workers = puzzle, workers
        self._branches: deque[Branch] = deque()
        self._lanes: list[_Lane] = []
        self._estimate = Estimate()

    def share_done(self) -> float:
        """An estimate, from 0 to 1."""
        sizes = [lane.search.sizes() for lane in self._lanes]
        return self._estimate.share_done(sizes, len(self._branches))

    def bursts(self) -> Generator[Burst, None, None]:
        """In order if they list tilings, else as they come. Some are empty.

        A thread is only ever given one burst to find, so work ends soon after the reader stops.
        """
        self._branches += branches_of(self._puzzle)
        self._refill()
        with open_runner(self._workers) as runner:
            for ran, burst in runner.run(self._advance, self._ready()):
                ran.running = False
                if burst.rows:
                    ran.waiting.append(burst)
                else:
                    yield burst
                self._share_out(ran)
                for lane in list(self._lanes):
                    while lane.waiting and (lane is self._lanes[0] or not self.lists):
                        yield lane.waiting.popleft()
                    if not lane.running and lane.search.is_done and not lane.waiting:
                        self._lanes.remove(lane)
                        self._estimate.add(lane.search.sizes())
                self._refill()

    def _advance(self, lane: _Lane, _: Stop) -> tuple[_Lane, Burst]:
        return lane, lane.search.burst(self.lists)

    def _ready(self) -> Iterator[_Lane]:
        while self._lanes:
            able = [lane for lane in self._lanes if lane.running or lane.can_work()]
            # The next tiling comes soonest if the first lanes never queue for a core.
            able = able[: self._workers] if self.lists else able
            if lane := next((lane for lane in able if not lane.running), None):
                lane.running = True
            yield lane or WAIT

    def _refill(self) -> None:
        while self._branches and len(self._lanes) < _LANES_PER_WORKER * self._workers:
            self._lanes.append(_Lane(Search.start(self._branches.popleft(), self._puzzle.spare)))

    def _share_out(self, lane: _Lane) -> None:
        """Once branches run out, a lane is split so that no core is left idle."""
        has_room = len(self._lanes) < _LANES_PER_WORKER * self._workers
        at_work = sum(each.running or each.can_work() for each in self._lanes)
        if has_room and at_work < 2 * self._workers - 1 and (later := lane.search.split()):
            self._lanes.insert(self._lanes.index(lane) + 1, _Lane(later))
