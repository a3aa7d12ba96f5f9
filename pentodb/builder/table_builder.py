"""Builds a ply as a table: span by span, and within a span in random order."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from pentodb.builder.backing_up import decide
from pentodb.builder.classes import count_classes, counted_classes
from pentodb.builder.run import Order, Run
from pentodb.builder.table_search import TableJob, search_slots
from pentodb.builder.working_table import WorkingTable
from pentodb.errors import InputError
from pentodb.game.arrays.rules import Numbers
from pentodb.jobs import Runner
from pentodb.progress import Progress
from pentodb.records.arrays import WON, Records
from pentodb.store.store import Store
from pentodb.tables.numbering import Numbering, TooLarge, numbering

LAST_PLY_OF_RECORDS = 2  # values that are backed up so far are few, and get their moves
LEAST_SPAN = 16_384  # smaller blocks are taken up together
JOB_SECONDS = 0.4
WORKERS_A_SECOND = 100  # with more workers than one writer can serve so often, jobs get longer
SAVE_ALL_SECONDS = 60
SHARING_SECONDS = 3e-4  # a quicker search gains less from a `Block` than that costs
MOST_MOVES_SHARING, MOST_BITS_SHARED = 4096, 2_500_000_000  # these bound a block's memory


class TableBuild(Run):
    def __init__(
        self, store: Store, order: Order, runner: Runner, progress: Progress | None
    ) -> None:
        super().__init__(store, order, runner, progress)
        self._numbers = numbers = _numbering(store, order.ply)
        self._first, self._last = numbers.part(*order.shard)
        self._table = WorkingTable(store, numbers, whole := self._count(numbers))
        self._table.save(0)  # so that the table, and with it that count, is there from now on
        self._positions = self._count(numbers, order.shard) if order.is_sharded else whole
        self.counts.earlier = self._table.load(self._first, self._last)
        self._span = self._first, self._first  # the pages that are being handed out
        self._saved_all_at = time.monotonic()
        self._job_size, self._seconds_each = 1, 0.0

    def _count(self, numbers: Numbering, shard: tuple[int, int] = (1, 1)) -> int:
        """The classes in a part of the ply. That of the whole is kept with its table."""
        if shard[1] == 1 and (known := counted_classes(self.store, numbers.ply)) is not None:
            return known
        spans, count = numbers.spans(*numbers.part(*shard)), 0
        with ThreadPoolExecutor() as pool:
            try:
                for done, found in enumerate(pool.map(lambda s: numbers.count_classes(*s), spans)):
                    count += found
                    if self._progress and done:
                        self._progress(f"Counting ply {numbers.ply}", done, len(spans))
            finally:
                pool.shutdown(cancel_futures=True)
        return count

    def measure(self) -> tuple[int, int]:
        return self.counts.total, self._positions

    def prove(self) -> bool:
        asked = seconds = 0.0
        with closing(self.runner.run(search_slots, self._jobs(), self.tick)) as results:
            for result in results:
                self.counts.searched += len(self._table.enter(result.searched, result.values))
                if self.order.retrograde:
                    self.counts.retrograde += self._ours(self._table.enter(result.won, WON))
                self.nodes += result.nodes
                asked, seconds = 0.8 * asked + result.asked, 0.8 * seconds + result.seconds
                self._seconds_each = seconds / asked
                aim = max(JOB_SECONDS, self.runner.workers / WORKERS_A_SECOND)
                self._job_size = int(min(1 + aim / self._seconds_each, 4 * asked))
        self.finish()
        return True

    def _ours(self, slots: NDArray[np.integer]) -> int:
        start, end = self._numbers.pages[[self._first, self._last]]
        return int(np.count_nonzero((start <= slots) & (slots < end)))

    def _jobs(self) -> Iterator[TableJob]:
        numbers, table, rules = self._numbers, self._table, self.store.rules
        for first, last in _spans(numbers, self._first, self._last):
            if self.counts.total == self._positions:
                return
            self.tick()
            self._span, (start, end) = (first, last), numbers.pages[[first, last]].tolist()
            self.counts.earlier += table.load(first, last)
            queue = np.random.default_rng().permutation(self._take_up(table, start, end)[0] - start)
            is_one_block = not ((start < numbers.blocks) & (numbers.blocks < end)).any()
            moves = len(rules.placements)
            is_small = moves <= MOST_MOVES_SHARING and (end - start) * moves <= MOST_BITS_SHARED
            can_share = is_one_block and is_small and numbers.ply > 1 and self.order.retrograde
            while len(queue):
                asked, queue = np.split(queue, [self._job_size])
                is_open = table.is_open(slice(start, end))
                if len(asked := asked[is_open[asked]].astype(np.int32)):
                    shares = can_share and self._seconds_each > SHARING_SECONDS
                    yield TableJob(
                        rules, numbers.ply, start, end, np.packbits(is_open), asked, shares
                    )

    def _take_up(self, table: WorkingTable, start: int, end: int) -> tuple[Numbers, Numbers]:
        """Copies in what other sources know. Returns the slots still open, and their states."""
        states, is_used = table.numbers.listing(start, end)
        slots = np.flatnonzero(is_used & table.is_open(slice(start, end)))
        states, slots, ply = states[slots], slots + start, table.numbers.ply
        for source in self.store.for_searches.sources:
            has_some = source is not self.store.tables and source.tally().positions(ply)
            if has_some and (found := source.find(states)):
                known = found.is_known
                new = table.enter(slots[known], found.value[known].astype(np.int8))
                self.counts.earlier += len(new) if table is self._table else 0
                states, slots = states[~known], slots[~known]
        return slots, states

    def back_up_to(self, depth: int) -> bool:
        if depth <= LAST_PLY_OF_RECORDS:
            return super().back_up_to(depth)
        numbers, decided = _numbering(self.store, depth), True
        table = WorkingTable(self.store, numbers, self._count(numbers))
        for first, last in numbers.spans():
            table.load(first, last)
            _, states = self._take_up(table, *numbers.pages[[first, last]].tolist())
            for part in decide(self.buffer, Records.of(self.store.rules, states), False, self.tick):
                known = part[part.is_known]
                table.enter(numbers.slots_of(known.states), known.value.astype(np.int8))
                decided &= len(known) == len(part)
            self.backed_up += (new := table.save(last))
            self.stored += new
        return decided

    def commit(self) -> Records:
        """Values in pages that are yet to come cost no search, so they are saved seldom."""
        if time.monotonic() - self._saved_all_at > SAVE_ALL_SECONDS:
            self.stored += self._table.save(len(self._numbers.keys))
            self._saved_all_at = time.monotonic()
        self.stored += self._table.save(self._span[1])
        self.counts.earlier += self._table.load(*self._span)  # by another build
        return super().commit()

    def finish(self) -> None:
        self._saved_all_at = -float("inf")
        self.commit()


def _numbering(store: Store, ply: int) -> Numbering:
    try:
        return numbering(store.rules, ply)
    except TooLarge as error:
        if not (classes := count_classes(store.rules, ply)):
            raise
        raise InputError(f"{error}, and about {classes:,} positions up to symmetry") from None


def _spans(numbers: Numbering, first: int, last: int) -> Iterator[tuple[int, int]]:
    """Runs of pages, each of one block or of several small ones."""
    while first < last:
        enough = min(numbers.pages[first] + LEAST_SPAN, numbers.size)
        end = numbers.blocks[np.searchsorted(numbers.blocks, enough)]
        following = min(int(np.searchsorted(numbers.pages, end)), last)
        yield first, following
        first = following
