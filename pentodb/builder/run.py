"""What every build does: it keeps time, commits, shows how far it is, backs up and reports."""

import math
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from pentodb.builder.backing_up import decide
from pentodb.builder.classes import note_classes
from pentodb.builder.frontier import Frontier
from pentodb.game.arrays.rules import Flags, Numbers
from pentodb.game.value import Value
from pentodb.jobs import Runner
from pentodb.progress import Progress
from pentodb.records.arrays import Records
from pentodb.results import Result
from pentodb.rules import Position
from pentodb.solve.buffer import WriteBuffer
from pentodb.solve.lookup import look_up
from pentodb.stop import Deadline, OutOfTime
from pentodb.store.store import Store

PROGRESS_SECONDS = 0.1
_SECONDS_BEFORE_AN_ESTIMATE = 2


@dataclass(frozen=True)
class BuildReport(Result):
    """What one build did. Positions that are turns or flips of each other count once.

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
    """The positions of the ply, by where their values came from."""

    searched: int = 0
    retrograde: int = 0
    earlier: int = 0

    @property
    def total(self) -> int:
        return self.searched + self.retrograde + self.earlier


@dataclass(frozen=True)
class Order:
    """What a build is asked to do. `retrograde=False` is for benchmarks."""

    start: Position
    depth: int
    shard: tuple[int, int] = (1, 1)
    length: bool = False
    retrograde: bool = True

    @property
    def ply(self) -> int:
        return self.start.ply + self.depth

    @property
    def is_sharded(self) -> bool:
        return self.shard[1] > 1


class Run(ABC):
    def __init__(
        self, store: Store, order: Order, runner: Runner, progress: Progress | None
    ) -> None:
        self.store, self.order, self.runner, self._progress = store, order, runner, progress
        self.buffer = WriteBuffer(
            store.without_tables() if order.length else store,
            retrograde_to=store.rules.longest_game if order.retrograde else -1,
        )
        self.counts = Counts()
        self.nodes = self.stored = self.backed_up = 0
        self.detail = ""
        self._shown_at = -math.inf

    @abstractmethod
    def prove(self) -> bool:
        """Values its part of the ply. Returns whether earlier plies may still be open."""

    @abstractmethod
    def measure(self) -> tuple[int, int]:
        """How many positions of its part are known, and how many there are."""

    def until(self, deadline: Deadline) -> BuildReport:
        self._started, self._deadline = time.monotonic(), deadline
        deadline.check()
        try:
            complete = not self.prove() or self.order.is_sharded or self._back_up()
        except OutOfTime:
            complete = False
        finally:
            self.finish()
        self.detail = ""
        self._show()
        answer, (known, positions) = look_up(self.store, self.order.start), self.measure()
        return BuildReport(
            start=answer.position,
            ply=self.order.depth,
            complete=complete,
            searched=self.counts.searched,
            retrograde=self.counts.retrograde,
            earlier=self.counts.earlier,
            backed_up=self.backed_up,
            stored=self.stored,
            nodes=self.nodes,
            seconds=round(time.monotonic() - self._started, 3),
            value=answer.value,
            winner=answer.winner,
            positions=positions,
            known=known,
            seconds_left=0 if complete else self._seconds_left(positions - known),
        )

    def unfinished(self, states: Numbers) -> tuple[Flags, Records]:
        records = self.buffer.stored.find(states)
        records.nodes = 0
        return ~records.is_exact if self.order.length else ~records.is_known, records

    def _back_up(self) -> bool:
        """Decides what is still open between the start and the finished ply."""
        decided = True
        for depth in reversed(range(self.order.depth)):
            self.detail = f"Backing up ply {self.order.start.ply + depth}"
            decided &= self.back_up_to(depth)
        return decided

    def back_up_to(self, depth: int) -> bool:
        decided, met = True, 0
        for chunk in Frontier(self.store.rules, self.order.start.state, depth).chunks(self.tick):
            needed, records = self.unfinished(chunk.states)
            parts = [records[:0]]
            try:
                for part in decide(self.buffer, records[needed], self.order.length, self.tick):
                    parts.append(part[part.is_known])
                    decided &= bool((part.is_exact if self.order.length else part.is_known).all())
            finally:  # all at once, since each commit of scattered records copies the file's pages
                self.buffer.add(Records.joined(parts))
            met += len(records)
        self.commit()
        self.note_classes(depth, met)
        return decided

    def note_classes(self, depth: int, count: int) -> None:
        if not self.order.start.ply:
            note_classes(self.store, depth, count)

    def tick(self) -> None:
        self._deadline.check()
        if self.buffer.is_commit_due():
            self.commit()
        if (now := time.monotonic()) - self._shown_at > PROGRESS_SECONDS:
            self._shown_at = now
            self._show()

    def commit(self) -> Records:
        new = self.buffer.commit()
        self.stored += len(new)
        self.backed_up += int(np.count_nonzero(new.ply < self.order.ply))
        return new

    def finish(self) -> None:
        self.commit()

    def _seconds_left(self, positions: int) -> float | None:
        """At the pace of this run so far."""
        settled, seconds = (
            self.counts.searched + self.counts.retrograde,
            time.monotonic() - self._started,
        )
        return round(seconds * positions / settled, 1) if settled and positions else None

    def _show(self) -> None:
        known, positions = self.measure()
        if self._progress and positions:
            notes = [f"{known * 1000 // positions / 10}%"]
            is_steady = time.monotonic() - self._started > _SECONDS_BEFORE_AN_ESTIMATE
            if is_steady and (left := self._seconds_left(positions - known)):
                notes.append(f"{say_duration(left)} left")
            doing = (
                f"Ply {self.order.ply} positions ({'; '.join(filter(None, [*notes, self.detail]))})"
            )
            self._progress(doing, known, positions)


def say_duration(seconds: float) -> str:
    if seconds < 120:
        return f"{math.ceil(seconds)} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"
