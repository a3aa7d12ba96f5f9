"""Proves every position of one ply, commits as it goes, and backs the values up."""

import math
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from pentodb.build.agenda import Agenda
from pentodb.build.backing_up import decide
from pentodb.build.classes import counted_classes, note_classes
from pentodb.build.frontier import Frontier
from pentodb.build.open_pairs import OpenPairs
from pentodb.build.recheck import recheck_imported_lengths
from pentodb.errors import InputError
from pentodb.game.arrays.rules import Flags, Numbers
from pentodb.game.value import Value
from pentodb.jobs import Runner, open_runner
from pentodb.progress import Progress
from pentodb.records.arrays import Records
from pentodb.results import Result
from pentodb.rules import STANDARD, Position
from pentodb.solve.buffer import WriteBuffer
from pentodb.solve.kernel import EXACTLY, SearchBatch, kernel_for, search
from pentodb.solve.lookup import look_up
from pentodb.solve.parallel import FIRST_KERNEL_PLY, ParallelSearch
from pentodb.stop import Deadline, OutOfTime
from pentodb.store.store import Store
from pentodb.version import VERSION

LARGEST_BATCH = 8192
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
    length: bool = False,
    retrograde: bool = True,
) -> BuildReport:
    """`retrograde=False` is for benchmarks: values are then backed up only at the end."""
    _check(start, ply)
    deadline = Deadline(time_limit)
    with open_runner(workers, scheduler) as runner:
        run = _Build(store, start, ply, runner, progress, length, retrograde)
        if length:
            recheck_imported_lengths(store, range(start.ply, start.ply + ply + 1))
        if scheduler is None:
            kernel_for(start.rules).prepare(length)  # before the clock starts
        return run.until(deadline)


def _check(start: Position, ply: int) -> None:
    most = start.rules.longest_game - start.ply
    if not 0 <= ply <= most:
        raise InputError(
            f"the ply must be from 0 to {most}, not {ply}: "
            f"no game from {start} lasts longer under these rules"
        )


class _Build:
    def __init__(
        self,
        store: Store,
        start: Position,
        depth: int,
        runner: Runner,
        progress: Progress | None,
        length: bool,
        retrograde: bool,
    ) -> None:
        self._store, self._start, self._depth, self._ply = store, start, depth, start.ply + depth
        self._runner, self._progress, self._length = runner, progress, length
        self._within = EXACTLY if length else None
        self._retrograde = retrograde
        self._buffer = WriteBuffer(
            store, retrograde_to=start.rules.longest_game if retrograde else -1
        )
        kind = " book" * store.shipped + " length" * length
        note = f"build {VERSION} {start.state:x} {depth}{kind}"
        self._agenda = Agenda(start, depth, self._unfinished, store.create(), note)
        self._open_pairs: OpenPairs | None = None
        self._nodes = self._stored = self._backed_up = 0
        self._batch_size = 1
        self._shown_at = -math.inf
        self._detail = ""

    def until(self, deadline: Deadline) -> BuildReport:
        started, self._deadline = time.monotonic(), deadline
        deadline.check()
        try:
            if not (complete := self._is_built()):
                self._prove()
                complete = self._back_up()
        except OutOfTime:
            complete = False
        finally:
            self._commit()
        self._detail = ""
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

    def _is_built(self) -> bool:
        """Whether the totals alone show that every position up to the ply is there."""
        tallies = self._store.for_searches.tallies()
        sizes = [counted_classes(self._store.database, ply) for ply in range(self._ply + 1)]
        held = [max(t.positions(p, self._length) for t in tallies) for p in range(len(sizes))]
        if self._start.ply or held != sizes:
            return False
        self._agenda.earlier = held[-1]
        return True

    def _unfinished(self, states: Numbers) -> tuple[Flags, Records]:
        records = self._buffer.stored.find(states)
        records.nodes = 0
        return ~records.is_exact if self._length else ~records.is_known, records

    def _prove(self) -> None:
        if self._ply < FIRST_KERNEL_PLY or self._depth == 0:
            self._prove_singly()
        else:
            self._prove_in_batches()
        self._commit()
        self._note_classes(self._depth, self._agenda.met)

    def _to_prove(self) -> Iterator[tuple[Records, int]]:
        def between_blocks() -> None:
            self._commit()
            self._tick()

        for waiting in self._agenda.chunks(between_blocks):
            # On other boards, the searches that this saves cost less than keeping count.
            pays = self._start.rules is STANDARD and self._retrograde and not self._length
            if pays and self._depth == self._ply == 2 and self._agenda.is_whole:
                self._open_pairs = OpenPairs(self._buffer.arrays, waiting.states)
            while handed := self._agenda.hand_out(self._batch_size):
                yield handed

    def _prove_singly(self) -> None:
        """For positions so few and so costly that each needs all the workers."""
        top = ParallelSearch(self._buffer, self._runner, self._tick, self._set_detail)
        try:
            for record, ticket in self._to_prove():
                searches = top.searches
                proved = top.prove(record.states, self._within)
                proved.nodes = 0  # `prove` has entered it, unless its game is over
                self._buffer.add(proved)
                self._agenda.finished(ticket, 1)
                if top.searches > searches:
                    self._agenda.searched += 1
                else:
                    self._agenda.retrograde += 1
        finally:
            self._nodes += top.nodes

    def _prove_in_batches(self) -> None:
        def batches() -> Iterator[SearchBatch]:
            for records, ticket in self._to_prove():
                weights = None
                if self._open_pairs:
                    self._open_pairs.close(records.states)
                    weights = self._open_pairs.weights(records.states)
                yield SearchBatch(records, self._within, weights, ticket)

        recent_positions = recent_seconds = 0.0
        with closing(self._runner.run(search, batches(), self._tick)) as run:
            for records, ticket, seconds in run:
                following = self._buffer.add(records)
                if not self._length:  # a retrograde step bounds a length, but does not settle it
                    settled = self._agenda.deduced(following)
                    if self._open_pairs:
                        self._open_pairs.close(settled)
                self._agenda.finished(ticket, len(records))
                self._agenda.searched += len(records)
                self._nodes += int(records.nodes.sum())
                recent_positions = 0.95 * recent_positions + len(records)
                recent_seconds = 0.95 * recent_seconds + seconds + 1e-6
                fitting = self._runner.batch_seconds * recent_positions / recent_seconds
                self._batch_size = int(
                    min(1 + fitting, recent_positions, self._agenda.most_at_once, LARGEST_BATCH)
                )

    def _back_up(self) -> bool:
        """Decides what is still open between the start and the finished ply."""
        decided = True
        for depth in reversed(range(self._depth)):
            self._detail, met = f"Backing up ply {self._start.ply + depth}", 0
            for chunk in Frontier(self._start.rules, self._start.state, depth).chunks(self._tick):
                needed, records = self._unfinished(chunk.states)
                decided &= decide(self._buffer, records[needed], self._length, self._tick)
                met += len(records)
            self._commit()
            self._note_classes(depth, met)
        return decided

    def _note_classes(self, depth: int, count: int) -> None:
        if not self._start.ply:
            note_classes(self._store.create(), depth, count)

    def _tick(self) -> None:
        self._deadline.check()
        if self._buffer.is_commit_due():
            self._commit()
        if (now := time.monotonic()) - self._shown_at > PROGRESS_SECONDS:
            self._shown_at = now
            self._show()

    def _commit(self) -> None:
        new = self._buffer.commit()
        self._stored += len(new)
        self._backed_up += int(np.count_nonzero(new.ply < self._ply))
        self._agenda.committed(new, settled=not self._length)

    def _set_detail(self, doing: str, done: int, total: int | None) -> None:
        self._detail = f"{doing}: {done:,} of {total:,}"

    def _show(self) -> None:
        if self._progress and (shown := self._agenda.progress()):
            unit, done, total = shown
            self._progress(
                f"Ply {self._ply} {unit}{f' ({self._detail})' * bool(self._detail)}", done, total
            )
