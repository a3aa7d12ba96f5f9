"""Starts a build; and builds a ply as records, each with its move."""

from collections.abc import Iterator
from contextlib import closing

from pentodb.builder.agenda import Agenda
from pentodb.builder.classes import counted_classes
from pentodb.builder.open_pairs import OpenPairs
from pentodb.builder.recheck import recheck_imported_lengths
from pentodb.builder.run import BuildReport, Order, Run
from pentodb.builder.table_builder import TableBuild
from pentodb.errors import InputError
from pentodb.jobs import Runner, open_runner
from pentodb.progress import Progress
from pentodb.records.arrays import Records
from pentodb.rules import STANDARD, Position
from pentodb.solve.kernel import EXACTLY, SearchBatch, kernel_for, search
from pentodb.solve.parallel import FIRST_KERNEL_PLY, ParallelSearch
from pentodb.stop import Deadline
from pentodb.store.store import Store
from pentodb.version import VERSION
from pentodb.whole_numbers import whole_number

LARGEST_BATCH = 8192
MOST_SHARDS = 1_000_000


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
    table: bool = False,
    shard: tuple[int, int] | None = None,
    retrograde: bool = True,
) -> BuildReport:
    order = Order(start, ply, _read_shard(shard), length, retrograde)
    _check(order, table)
    deadline = Deadline(time_limit)
    with open_runner(workers, scheduler) as runner:
        run = (TableBuild if table else _RecordBuild)(store, order, runner, progress)
        if length:
            recheck_imported_lengths(store, range(start.ply, order.ply + 1))
        # All compiling comes before the clock starts.
        store.prepare()
        run.buffer.find(run.buffer.arrays.rows([start.state]))
        if scheduler is None:
            kernel_for(start.rules).prepare(length)
        return run.until(deadline)


def _read_shard(shard: tuple[int, int] | None) -> tuple[int, int]:
    try:
        number, parts = (1, 1) if shard is None else shard
    except (TypeError, ValueError):
        raise InputError(f"a shard is two numbers, such as (1, 4), not {shard!r:.40}") from None
    parts = whole_number(parts, "the number of shards", 1, MOST_SHARDS)
    return whole_number(number, "the shard", 1, parts), parts


def _check(order: Order, table: bool) -> None:
    most = order.start.rules.longest_game - order.start.ply
    if not 0 <= order.depth <= most:
        raise InputError(
            f"the ply must be from 0 to {most}, not {order.depth}: "
            f"no game from {order.start} lasts longer under these rules"
        )
    if table and order.length:
        raise InputError("a table holds no lengths; give --table or --length, not both")
    if table and order.start.ply:
        raise InputError("a table is for a whole ply, so it cannot go with --from; try --shard")


class _RecordBuild(Run):
    def __init__(
        self, store: Store, order: Order, runner: Runner, progress: Progress | None
    ) -> None:
        super().__init__(store, order, runner, progress)
        self._within = EXACTLY if order.length else None
        kind = " book" * store.shipped + " length" * order.length
        part = f" {order.shard}" * order.is_sharded
        note = f"build {VERSION} {order.start.state:x} {order.depth}{kind}{part}"
        self._agenda = Agenda(order, self.counts, self.unfinished, store.create(), note)
        self._open_pairs: OpenPairs | None = None
        self._batch_size = 1
        self._known_before = self._held(order.ply)
        self._classes = self._counted(order.ply)

    def _held(self, ply: int) -> int:
        """How many positions the totals show at a ply, if all of it is this build's."""
        if self.order.start.ply or self.order.is_sharded:
            return 0
        tallies = self.buffer.stored.for_searches.tallies()
        return max(tally.positions(ply, self.order.length) for tally in tallies)

    def _counted(self, ply: int) -> int | None:
        is_whole = not (self.order.start.ply or self.order.is_sharded)
        return counted_classes(self.store, ply) if is_whole else None

    def measure(self) -> tuple[int, int]:
        """A build that resumes knows of earlier work before it has come past it."""
        positions = self._classes or self._agenda.size
        known = self._known_before + self.counts.searched + self.counts.retrograde
        return min(max(known, self.counts.total), positions), positions

    def prove(self) -> bool:
        if all(self._held(ply) == self._counted(ply) for ply in range(self.order.ply + 1)):
            self.counts.earlier = self._known_before
            return False
        if self.order.ply < FIRST_KERNEL_PLY or self.order.depth == 0:
            self._prove_singly()
        else:
            self._prove_in_batches()
        self.commit()
        if not self.order.is_sharded:
            self.note_classes(self.order.depth, self._agenda.met)
        return True

    def commit(self) -> Records:
        self._agenda.committed(new := super().commit(), settled=not self.order.length)
        return new

    def _to_prove(self) -> Iterator[tuple[Records, int]]:
        def between_blocks() -> None:
            self.commit()
            self.tick()

        for waiting in self._agenda.chunks(between_blocks):
            # On other boards, the searches that this saves cost less than keeping count.
            pays = self.store.rules is STANDARD and self.order.retrograde and not self.order.length
            if pays and self.order.depth == self.order.ply == 2 and self._agenda.is_whole:
                self._open_pairs = OpenPairs(self.buffer.arrays, waiting.states)
            while handed := self._agenda.hand_out(self._batch_size):
                yield handed

    def _prove_singly(self) -> None:
        """For positions so few and so costly that each needs all the workers."""
        top = ParallelSearch(self.buffer, self.runner, self.tick, self._set_detail)
        try:
            for record, ticket in self._to_prove():
                searches = top.searches
                proved = top.prove(record.states, self._within)
                proved.nodes = 0  # `prove` has entered it, unless its game is over
                self.buffer.add(proved)
                self._agenda.finished(ticket, 1)
                if top.searches > searches:
                    self.counts.searched += 1
                else:
                    self.counts.retrograde += 1
        finally:
            self.nodes += top.nodes

    def _prove_in_batches(self) -> None:
        def batches() -> Iterator[SearchBatch]:
            for records, ticket in self._to_prove():
                weights = None
                if self._open_pairs:
                    self._open_pairs.close(records.states)
                    weights = self._open_pairs.weights(records.states)
                yield SearchBatch(records, self._within, weights, ticket)

        recent_positions = recent_seconds = 0.0
        with closing(self.runner.run(search, batches(), self.tick)) as run:
            for records, ticket, seconds in run:
                following = self.buffer.add(records)
                if (
                    not self.order.length
                ):  # a retrograde step bounds a length, but does not settle it
                    settled = self._agenda.deduced(following)
                    if self._open_pairs:
                        self._open_pairs.close(settled)
                self._agenda.finished(ticket, len(records))
                self.counts.searched += len(records)
                self.nodes += int(records.nodes.sum())
                recent_positions = 0.95 * recent_positions + len(records)
                recent_seconds = 0.95 * recent_seconds + seconds + 1e-6
                fitting = self.runner.batch_seconds * recent_positions / recent_seconds
                self._batch_size = int(
                    min(1 + fitting, recent_positions, self._agenda.most_at_once, LARGEST_BATCH)
                )

    def _set_detail(self, doing: str, done: int, total: int | None) -> None:
        self.detail = f"{doing}: {done:,} of {total:,}"
