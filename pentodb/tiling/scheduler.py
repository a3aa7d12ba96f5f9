"""Searches a puzzle's branches on several cores, in bounded memory, and keeps their order."""

from collections import Counter, deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field

from pentodb.jobs import open_runner
from pentodb.jobs.runner import WAIT
from pentodb.stop import Stop
from pentodb.tiling.branches import branches_of
from pentodb.tiling.bursts import Branch, Burst, Search
from pentodb.tiling.puzzle import Puzzle

_MOST_WAITING = 50_000  # a job pauses once it holds this many placements that cannot be output yet
_JOBS_PER_WORKER = 4


@dataclass(eq=False)
class _Job:
    search: Search
    waiting: deque[Burst] = field(default_factory=deque)
    running: bool = False

    def can_work(self) -> bool:
        held = sum(len(burst.rows) * len(burst.rows[0]) for burst in self.waiting)
        return not self.search.is_done and held < _MOST_WAITING


class Scheduler:
    """`lists` says whether the tilings themselves are wanted. It may be cleared part way."""

    def __init__(self, puzzle: Puzzle, workers: int) -> None:
        self.lists = True
        self._puzzle, self._workers = puzzle, workers
        self._branches: deque[Branch] = deque()
        self._jobs: list[_Job] = []
        self._finished = Counter[int]()  # for each level, the nodes of the jobs that have ended

    def share_done(self) -> float:
        """An estimate, from 0 to 1: untried nodes are taken to branch as the tried ones did."""
        made = sum((job.search.nodes_made() for job in self._jobs), self._finished)
        untried = sum((job.search.nodes_untried() for job in self._jobs), Counter[int]())
        done, to_come, left_here = 0, 0.0, float(len(self._branches))
        for level in range(len(made)):
            tried = made[level] - untried[level]
            left_here += untried[level]
            done, to_come = done + tried, to_come + left_here
            left_here = min(left_here * made[level + 1] / max(tried, 1), 1e100)
        return done / max(done + to_come, 1)

    def bursts(self) -> Generator[Burst, None, None]:
        """In order if they list tilings, else as they come. Some are empty.

        A thread is given one burst at a time, so work ends soon after the reader stops.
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
                for job in list(self._jobs):
                    while job.waiting and (job is self._jobs[0] or not self.lists):
                        yield job.waiting.popleft()
                    if not job.running and job.search.is_done and not job.waiting:
                        self._jobs.remove(job)
                        self._finished.update(job.search.nodes_made())
                self._refill()

    def _advance(self, job: _Job, _: Stop) -> tuple[_Job, Burst]:
        return job, job.search.burst(self.lists)

    def _ready(self) -> Iterator[_Job]:
        while self._jobs:
            able = [job for job in self._jobs if job.running or job.can_work()]
            # The next tiling comes soonest if the first jobs never queue for a core.
            able = able[: self._workers] if self.lists else able
            if job := next((job for job in able if not job.running), None):
                job.running = True
            yield job or WAIT

    def _refill(self) -> None:
        while self._branches and len(self._jobs) < _JOBS_PER_WORKER * self._workers:
            self._jobs.append(_Job(Search.start(self._branches.popleft(), self._puzzle.spare)))

    def _share_out(self, job: _Job) -> None:
        """Once branches run out, a job is split so that no core is left idle."""
        has_room = len(self._jobs) < _JOBS_PER_WORKER * self._workers
        at_work = sum(each.running or each.can_work() for each in self._jobs)
        if has_room and at_work < 2 * self._workers - 1 and (later := job.search.split()):
            self._jobs.insert(self._jobs.index(job) + 1, _Job(later))
