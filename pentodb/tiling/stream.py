"""Gives out one board's tilings one at a time, and counts them."""

import time
from collections import deque

from pentodb.errors import Stopped
from pentodb.progress import Progress
from pentodb.stop import Stop
from pentodb.tiling.bursts import Branch
from pentodb.tiling.puzzle import Puzzle, Spot
from pentodb.tiling.scheduler import Scheduler

_FIRST_REPORT_SECONDS, _REPORT_SECONDS = 1.0, 0.25


class Stream:
    """`distinct` and `total` count the tilings taken, and `copies` the images of the last one.

    The other arguments are as in `pentodb.tile`.
    """

    def __init__(
        self,
        puzzle: Puzzle,
        symmetric: bool,
        limit: int | None,
        workers: int,
        stop: Stop,
        progress: Progress | None,
    ) -> None:
        self.puzzle, self.distinct, self.total, self.copies = puzzle, 0, 0, 0
        self._symmetric, self._limit, self._stop, self._progress = symmetric, limit, stop, progress
        self._scheduler = Scheduler(puzzle, workers)
        self._unread: deque[tuple[Branch | None, list[int]]] = deque()  # found, but not counted yet
        self._images: deque[tuple[Spot, ...]] = deque()  # of the last one read, if they are wanted
        self._bursts = self._scheduler.bursts()
        if not (puzzle.free and any(kind.copies for kind in puzzle.kinds)):
            self._bursts.close()  # with nothing to place, the board as it stands is the one tiling
            self._unread.append((None, [1]))
        self._broken = False
        self._started = self._next_report = 0.0

    @property
    def _taken(self) -> int:
        return self.total if self._symmetric else self.distinct

    def take(self) -> tuple[Spot, ...] | None:
        """Counts the next tiling, and returns the pieces that it adds to the board."""
        if self._taken == self._limit or not self._has_more():
            return None
        if not self._images:
            branch, (*placements, self.copies) = self._unread.popleft()
            spots = (
                (*branch.first, *filter(None, map(branch.scan.spot, placements))) if branch else ()
            )
            self._images += self._with_images(spots) if self._symmetric else [spots]
            self.distinct += 1
        self.total += 1 if self._symmetric else self.copies
        return self._images.popleft()

    def finish(self) -> bool:
        """Counts the rest. Returns False if the limit left some uncounted."""
        if self._limit is None:  # then the tilings not yet found need never be listed
            self._scheduler.lists = False
        while self.take() is not None:
            pass
        return not self._has_more()

    def _with_images(self, spots: tuple[Spot, ...]) -> list[tuple[Spot, ...]]:
        images = (tuple(sorted(map(each.spot, spots))) for each in self.puzzle.symmetries)
        return list(dict.fromkeys(images))

    def _has_more(self) -> bool:
        if not (self._images or self._unread):
            self._search()
        return bool(self._images or self._unread)

    def _search(self) -> None:
        """Goes on to the next tilings, or to the end if they are only to be counted."""
        # An exception ends a generator, which would then pass for a search that had finished.
        if self._broken:
            raise Stopped("this search was interrupted, so its tilings are incomplete")
        self._broken = True
        for burst in self._bursts:
            self._stop.check()
            self._report()
            if burst.rows and self._scheduler.lists:
                self._unread += ((burst.branch, row) for row in burst.rows)
                break
            self.distinct += burst.distinct
            self.total += burst.total
        self._broken = False

    def _report(self) -> None:
        """The clock starts at the first burst, so that it leaves out compiling."""
        now = time.monotonic()
        if not self._started:
            self._started, self._next_report = now, now + _FIRST_REPORT_SECONDS
        if self._progress and now >= self._next_report:
            self._next_report = now + _REPORT_SECONDS
            of_limit = self._taken / self._limit if self._limit else 0
            share = max(self._scheduler.share_done(), of_limit, 1e-99)
            left = time_left((now - self._started) * (1 - share) / share)
            doing = f"{self.distinct:,} distinct so far, {left} left; percent"
            self._progress(doing, int(100 * share), 100)


def time_left(seconds: float) -> str:
    """In words, and rounded, because it is only an estimate."""
    if seconds > 100 * 365 * 86_400:
        return "over a century"
    for unit, length in ("years", 365 * 86_400), ("days", 86_400), ("hours", 3600), ("min", 60):
        if seconds >= 2 * length:
            return f"about {seconds / length:.0f} {unit}"
    return f"about {max(seconds, 1):.0f} s"
