"""Proves every position of one ply, commits as it goes, and backs the values up."""

import math
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from pentodb.build.agenda import Agenda, ListedAgenda, StreamedAgenda
from pentodb.build.frontier import Frontier
from pentodb.build.open_pairs import OpenPairs
from pentodb.build.retrograde import RetrogradeBuffer
from pentodb.errors import InputError
from pentodb.game.bits import ply_of
from pentodb.game.position import Position
from pentodb.game.value import Value
from pentodb.jobs import Runner, open_runner
from pentodb.progress import Progress
from pentodb.results import Result
from pentodb.solve.batches import SearchBatch, search
from pentodb.solve.kernel import kernel_for
from pentodb.solve.lookup import look_up
from pentodb.solve.parallel import FIRST_KERNEL_PLY, ParallelSearch
from pentodb.store.store import Store
from pentodb.version import VERSION

DEEPEST_LISTED = 2  # 213,259 positions at most
LARGEST_BATCH = 256
PROGRESS_SECONDS = 0.1


@dataclass(frozen=True)
class BuildReport(Result):
    """What one build did. Positions that are turns or flips of each other count once.

    `searched`, `retrograde` and `earlier` count the positions `ply` moves after `start` by where
    their values came from. `backed_up` counts new values at earlier plies, and `stored` all new
    records. `value` and `winner` are those of `start`.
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


def build(
    store: Store,
    start: Position,
    ply: int,
    *,
    workers: int | None = None,
    time_limit: float | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    retrograde: bool = True,
) -> BuildReport:
    """`retrograde=False` is for benchmarks: values are then backed up only at the end."""
    _check(start, ply, time_limit)
    with open_runner(workers, scheduler) as runner:
        run = _Build(store, start, ply, runner, progress, retrograde)
        if scheduler is None:
            kernel_for(start.rules)  # compiles before the clock starts, and where Ctrl-C reaches
        return run.until(time_limit)


def _check(start: Position, ply: int, time_limit: float | None) -> None:
    most = start.rules.longest_game - start.ply
    if not 0 <= ply <= most:
        raise InputError(
            f"the ply must be from 0 to {most}, not {ply}: "
            f"no game from {start} on the {start.rules} board lasts longer"
        )
    if time_limit is not None and not time_limit > 0:
        raise InputError(f"the time limit must be more than 0 seconds, not {time_limit}")


class _OutOfTime(Exception):
    pass


class _Build:
    def __init__(
        self,
        store: Store,
        start: Position,
        depth: int,
        runner: Runner,
        progress: Progress | None,
        retrograde: bool,
    ) -> None:
        self._store = store
        self._start = start
        self._depth = depth
        self._ply = start.ply + depth
        self._runner = runner
        self._progress = progress
        self._buffer = RetrogradeBuffer(store, self._deduced, enabled=retrograde)
        self._agenda = self._plan()
        self._open_pairs: OpenPairs | None = None
        if retrograde and depth == self._ply == 2 and isinstance(self._agenda, ListedAgenda):
            self._open_pairs = OpenPairs(start.rules, self._agenda.waiting)
        self._nodes = self._stored = self._backed_up = 0
        self._batch_size = 1
        self._deadline = math.inf
        self._shown_at = -math.inf
        self._detail: tuple[str, int, int | None] | None = None

    def _plan(self) -> Agenda:
        database = self._store.create()
        frontier = Frontier(self._start.rules, self._start.state, self._depth)
        if self._depth <= DEEPEST_LISTED:
            return ListedAgenda(frontier, self._is_known)
        book = "" if self._store.book is None else " book"
        note = f"build {VERSION} {self._start.state:x} {self._depth}{book}"
        return StreamedAgenda(frontier, self._is_known, database, note)

    def _is_known(self, state: int) -> bool:
        return self._buffer.get(state) is not None

    def until(self, time_limit: float | None) -> BuildReport:
        started = time.monotonic()
        self._deadline = started + (time_limit or math.inf)
        try:
            complete = self._prove_and_back_up()
            self._buffer.propagate()
        finally:
            self._commit()
        self._show()
        answer = look_up(self._store, self._start)
        return BuildReport(
            start=answer.position,
            ply=self._depth,
            complete=complete,
            searched=self._agenda.searched,
            retrograde=self._agenda.retrograde,
            earlier=self._agenda.earlier,
            backed_up=self._backed_up,
            stored=self._stored,
            nodes=self._nodes,
            seconds=round(time.monotonic() - started, 3),
            value=answer.value,
            winner=answer.winner,
        )

    def _prove_and_back_up(self) -> bool:
        states = self._agenda.unknown(self._tick)
        try:
            if self._ply < FIRST_KERNEL_PLY or self._depth == 0:
                self._prove_singly(states)
            else:
                self._prove_in_batches(states)
            return self._back_up()
        except _OutOfTime:
            return False

    def _prove_singly(self, states: Iterator[int]) -> None:
        """For positions so few and so costly that each needs all the workers."""
        top = ParallelSearch(self._buffer, self._runner, self._tick, self._set_detail)
        try:
            for state in states:
                searches = top.searches
                top.prove(state)
                self._agenda.finished(state)
                if top.searches > searches:
                    self._agenda.searched += 1
                else:
                    self._agenda.retrograde += 1
        finally:
            self._nodes += top.nodes
            self._detail = None

    def _prove_in_batches(self, states: Iterator[int]) -> None:
        def batches() -> Iterator[SearchBatch]:
            while batch := list(islice(states, self._batch_size)):
                also_settled = {}
                if self._open_pairs:
                    for state in batch:
                        self._open_pairs.close(state)
                        also_settled[state] = self._open_pairs.also_settled(state)
                yield SearchBatch(self._start.rules, batch, also_settled=also_settled)

        recent_positions = recent_seconds = 0.0
        with closing(self._runner.run(search, batches(), self._tick)) as run:
            for done in run:
                for record in done.records:
                    self._buffer.add(record)
                    self._agenda.finished(record.state)
                    self._agenda.searched += 1
                    self._nodes += record.nodes
                recent_positions = 0.95 * recent_positions + len(done.records)
                recent_seconds = 0.95 * recent_seconds + done.seconds + 1e-6
                fitting = self._runner.batch_seconds * recent_positions / recent_seconds
                self._batch_size = int(min(1 + fitting, recent_positions, LARGEST_BATCH))

    def _back_up(self) -> bool:
        """Decides whatever is still open between the start and the finished ply.

        That is what follows from values that this build did not enter itself, such as imported
        ones, and from games that end early.
        """
        self._buffer.propagate()
        decided = True
        for depth in reversed(range(self._depth)):
            for states in Frontier(self._start.rules, self._start.state, depth).stream():
                self._tick()
                for state in states:
                    decided &= self._buffer.decide(state)
        return decided

    def _deduced(self, state: int) -> None:
        if ply_of(state) == self._ply:
            self._agenda.deduced(state)
            if self._open_pairs:
                self._open_pairs.close(state)

    def _tick(self) -> None:
        now = time.monotonic()
        if now > self._deadline:
            raise _OutOfTime
        if self._buffer.is_commit_due():
            self._buffer.propagate()
            self._commit()
        if now - self._shown_at > PROGRESS_SECONDS:
            self._shown_at = now
            self._show()

    def _commit(self) -> None:
        new = self._buffer.commit()
        self._stored += len(new)
        self._backed_up += sum(ply_of(record.state) < self._ply for record in new)
        self._agenda.save()

    def _set_detail(self, doing: str, done: int, total: int | None) -> None:
        self._detail = doing, done, total

    def _show(self) -> None:
        if self._progress is None:
            return
        unit, done, total = self._agenda.progress()
        if self._detail is None:
            self._progress(f"Ply {self._ply} {unit}", done, total)
        else:
            doing, part, whole = self._detail
            self._progress(f"Ply {self._ply}, {done} of {total} done. {doing}", part, whole)
