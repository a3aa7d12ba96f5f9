"""What a build says: its progress while it runs, and its report."""

import math
import time
from dataclasses import dataclass, field

from pentodb.game.value import Value
from pentodb.progress import Progress
from pentodb.results import Result

_SECONDS_BEFORE_AN_ESTIMATE = 2


@dataclass(frozen=True)
class BuildReport(Result):
    """What one build did. Positions that are rotations or flips of each other count once.

    `searched`, `retrograde` and `earlier` count the positions `ply` moves after `start` by where
    their values came from. `backed_up` counts new values at earlier plies, and `stored` all new
    records. `value` and `winner` are those of `start`. Of the `positions` in its part of the ply,
    `known` have a value.
    """

    start: str
    ply: int
    complete: bool
    searched: int
    retrograde: int
    earlier: int
    backed_up: int
    stored: int
    nodes: int
    seconds: float
    value: Value
    winner: str | None
    positions: int = 0
    known: int = 0
    seconds_left: float | None = None


@dataclass
class Counts:
    """The positions of one ply, by where their values came from."""

    searched: int = 0
    retrograde: int = 0
    earlier: int = 0
    nodes: int = 0
    held: int = 0  # what the totals showed at first, which `earlier` reaches only in the end
    size: int = 0  # counted or estimated
    started: float = field(default_factory=time.monotonic)

    @property
    def known(self) -> int:
        return max(self.earlier, self.held) + self.searched + self.retrograde

    @property
    def positions(self) -> int:
        return max(self.size, self.known)

    def seconds_left(self) -> float | None:
        """At the pace so far."""
        settled, left = self.searched + self.retrograde, self.positions - self.known
        seconds = time.monotonic() - self.started
        return round(seconds * left / settled, 1) if settled and left else None

    def show(self, progress: Progress, ply: int, detail: str) -> None:
        notes = [f"{self.known * 1000 // self.positions / 10}%"]
        is_steady = time.monotonic() - self.started > _SECONDS_BEFORE_AN_ESTIMATE
        if is_steady and (left := self.seconds_left()):
            notes.append(f"{_say_duration(left)} left")
        doing = f"Ply {ply} positions ({'; '.join(filter(None, [*notes, detail]))})"
        progress(doing, self.known, self.positions)


def _say_duration(seconds: float) -> str:
    if seconds < 120:
        return f"{math.ceil(seconds)} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"
