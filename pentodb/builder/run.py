"""The one loop of a build.

For each ply, from the one that was asked for back to the start:

1. list it, a span at a time (lister.py);
2. skip what any source knows or implies (sinks.py);
3. search the rest (searching.py), or back it up from the ply after it (backing_up.py);
4. commit twice a second, as records or as a table (sinks.py), and move the bookmark (order.py).
"""

import math
import time
from collections.abc import Iterator

import numpy as np

from pentodb.builder.backing_up import back_up_span
from pentodb.builder.classes import counted_classes, most_held, note_classes
from pentodb.builder.lister import Lister, Span
from pentodb.builder.order import Bookmark, Order, Pass
from pentodb.builder.report import BuildReport as BuildReport
from pentodb.builder.report import Counts
from pentodb.builder.searching import search_spans
from pentodb.builder.sinks import Sink, TableSink
from pentodb.jobs import Runner
from pentodb.progress import Progress
from pentodb.records.arrays import LOST
from pentodb.solve.buffer import WriteBuffer
from pentodb.solve.kernel import EXACTLY
from pentodb.solve.lookup import Lookup
from pentodb.solve.parallel import FIRST_KERNEL_PLY, ParallelSearch
from pentodb.stop import Deadline, OutOfTime
from pentodb.store.shards import Shard, forget_shards, note_shards
from pentodb.store.store import Store
from pentodb.tables.numbering import SLOTS_AT_ONCE

PROGRESS_SECONDS = 0.1
LAST_PLY_OF_RECORDS = 2  # a table is backed up into records here: they are few, and have moves
QUICK_PLIES_LEFT = 3  # so near the end, searching a position is quicker than finding its children
MOST_COUNTED = 2_000_000  # slots; for records, the size of a larger ply is only estimated
_PARENTS_AT_ONCE = 256


class Run:
    """One build. Begin at `until`, and then read `_settle`."""

    def __init__(
        self, store: Store, order: Order, runner: Runner, progress: Progress | None
    ) -> None:
        self._store, self._order, self._runner, self._progress = store, order, runner, progress
        self.buffer = WriteBuffer(
            store,
            retrograde_to=store.rules.longest_game if order.retrograde else -1,
            needs_moves=order.length,
        )
        self._bookmark = Bookmark(store, order)
        self._bookmark.table |= self._has_table(order.depth)
        self._sink: Sink | None = None
        self._counts = [Counts()]  # for each ply so far
        self._stored = self._backed_up = 0
        self._detail, self._shown_at = "", -math.inf

    def until(self, deadline: Deadline) -> BuildReport:
        order, started, self._deadline = self._order, time.monotonic(), deadline
        deadline.check()
        try:
            complete = self._settle(order.depth)
            for depth in reversed(range(order.depth if order.shard[1] == 1 else 0)):
                self._detail = f"Backing up ply {order.start.ply + depth}"
                complete &= self._settle(depth)
            ended = True
        except OutOfTime:
            complete = ended = False
        finally:
            self._commit(everything=True)
        self._bookmark.save(ended)  # not after an error, which may have undone a commit
        (number, parts), what = order.shard, (order.start.state, order.depth, order.length)
        if complete and parts > 1:
            note_shards(self._store, {Shard(*what, parts, number)})
        elif complete:
            forget_shards(self._store, *what)
        self._detail = ""
        self._show()
        answer, counts = Lookup(self._store).answer(order.start), self._counts[0]
        return BuildReport(
            start=answer.position,
            ply=order.depth,
            complete=complete,
            searched=counts.searched,
            retrograde=counts.retrograde,
            earlier=counts.earlier,
            backed_up=self._backed_up,
            stored=self._stored,
            nodes=sum(each.nodes for each in self._counts),
            seconds=round(time.monotonic() - started, 3),
            value=answer.value,
            winner=answer.winner,
            positions=counts.positions,
            known=counts.known,
            seconds_left=0 if complete else counts.seconds_left(),
        )

    def _settle(self, depth: int) -> bool:
        """Values one ply. Returns False if its children left some of it undecided."""
        order, ply = self._order, self._order.start.ply + depth
        is_asked = depth == order.depth
        as_table = self._bookmark.table and (is_asked or depth > LAST_PLY_OF_RECORDS)
        as_table = as_table or self._has_table(depth)
        if self._is_finished(depth, as_table):
            if is_asked:
                self._counts[0].earlier = self._counts[0].size = self._count(depth, order.shard)
            return True

        sink = self._open(depth, as_table)
        spans, decided = self._ticking(sink.walk.spans(sink.longest_span)), True
        is_quick = self._store.rules.longest_game - ply <= QUICK_PLIES_LEFT
        has_children = not is_asked or self._is_finished(depth + 1)
        if has_children and not (as_table and is_quick):
            for span in spans:
                decided &= back_up_span(sink, *sink.unknown(span.states, span.slots), self._tick)
        elif not as_table and (ply < FIRST_KERNEL_PLY or not depth):
            self._search_singly(spans, sink)
        else:
            search_spans(spans, sink, self._runner, self._tick, order.retrograde and is_asked)

        self._commit(everything=True)
        self._sink, sink.counts.size, sink.counts.held = None, sink.walk.met, 0
        if order.is_whole:
            note_classes(self._store, depth, sink.walk.met)
        return decided

    def _has_table(self, depth: int) -> bool:
        """A ply that has a table goes on as one, unless the build is for what no table holds."""
        may = not (self._order.length or self._order.start.ply)
        return may and depth in self._store.tables.plies()

    def _held(self, ply: int, in_tables: bool = False) -> int:
        store = self._store
        others = [] if in_tables else [store.database, store.book]
        return most_held([store.tables, store.shipped_tables, *others], ply, self._order.length)

    def _is_finished(self, ply: int, as_table: bool = False) -> bool:
        """Whether the totals show that all of a ply is known."""
        classes = None if self._order.start.ply else counted_classes(self._store, ply)
        return classes == self._held(ply, as_table)

    def _pass(self, task: str, depth: int, shard: tuple[int, int] = (1, 1)) -> Pass:
        lister = Lister(self._store.rules, self._order.start.state, depth, shard)
        return Pass(self._bookmark, f"{task} {depth} {shard}", lister)

    def _open(self, depth: int, as_table: bool) -> Sink:
        order = self._order
        walk = self._pass("table" if as_table else "records", depth, order.shard)
        size = self._measure(walk.lister, as_table) if depth == order.depth else 0
        if as_table:
            sink: Sink = TableSink(self.buffer, walk, self._count(depth))
        else:
            sink = Sink(self.buffer, walk, order.length)
        self._sink, sink.counts.size = sink, size
        if depth < order.depth:
            self._counts.append(sink.counts)
            return sink
        self._counts = [sink.counts]
        if as_table and depth:
            self._enter_children_of_losses(sink, depth - 1)
        elif order.is_whole and not as_table:
            sink.counts.held = self._held(depth)
        return sink

    def _measure(self, lister: Lister, as_table: bool) -> int:
        """The size of this build's part. It may be an estimate, or 0 for none."""
        is_counted = self._order.is_whole and counted_classes(self._store, lister.depth)
        if as_table or is_counted or (lister.is_numbered and len(lister.slots) <= MOST_COUNTED):
            return self._count(lister.depth, self._order.shard)
        return lister.estimate()

    def _count(self, depth: int, shard: tuple[int, int] = (1, 1)) -> int:
        is_whole = shard[1] == 1 and not self._order.start.ply
        if is_whole and (classes := counted_classes(self._store, depth)) is not None:
            return classes
        slots = (walk := self._pass("count", depth, shard)).lister.slots
        for span in self._ticking(walk.spans(SLOTS_AT_ONCE, self._runner.workers)):
            if self._progress and len(slots) > MOST_COUNTED and not self._detail:
                self._progress(f"Counting ply {depth}", span.end, slots.stop)
        return walk.met

    def _enter_children_of_losses(self, sink: Sink, ply: int) -> None:
        """They are won. That is enough for a table, while a record needs the winning move."""
        arrays, lister = self.buffer.arrays, sink.walk.lister
        if not self._held(ply) or self._store.rules.longest_game - ply <= QUICK_PLIES_LEFT:
            return
        for span in self._ticking(self._pass("imply", ply).spans(SLOTS_AT_ONCE)):
            lost = span.states[self._store.find(span.states).value == LOST]
            for at in range(0, len(lost), _PARENTS_AT_ONCE):
                children = arrays.children(lost[at : at + _PARENTS_AT_ONCE]).states
                arrays.canonicalize(children)
                slots = lister.numbers.slots_of(children)
                sink.counts.earlier += sink.enter_wins(slots[lister.is_in_shard(slots)])

    def _search_singly(self, spans: Iterator[Span], sink: Sink) -> None:
        """For positions so few and so costly that each needs all the workers."""

        def show(doing: str, done: int, total: int | None) -> None:
            self._detail = f"{doing}: {done:,} of {total:,}"

        top = ParallelSearch(self.buffer, self._runner, self._tick, show)
        try:
            for span in spans:
                states = sink.unknown(span.states, span.slots)[0].states
                for state in np.random.default_rng().permutation(states):
                    searches = top.searches
                    proved = top.prove(state[None], EXACTLY if sink.length else None)
                    proved.nodes = 0  # `prove` has entered it, unless its game is over
                    sink.keep(proved)
                    sink.counts.searched += top.searches > searches
                    sink.counts.retrograde += top.searches == searches
        finally:
            sink.counts.nodes += top.nodes

    def _ticking(self, spans: Iterator[Span]) -> Iterator[Span]:
        """The first comes before any look at the clock, so that even the shortest run gets on."""
        for number, span in enumerate(spans):
            if number:
                self._tick()
            yield span

    def _tick(self) -> None:
        self._deadline.check()
        if self.buffer.is_commit_due():
            self._commit()
            self._bookmark.save()
        if (now := time.monotonic()) - self._shown_at > PROGRESS_SECONDS:
            self._shown_at = now
            self._show()

    def _commit(self, everything: bool = False) -> None:
        values = self._sink.save(everything) if self._sink else 0
        records = self.buffer.commit()
        self._stored += values + len(records)
        self._backed_up += values * (len(self._counts) > 1)
        self._backed_up += int(np.count_nonzero(records.ply < self._order.ply))

    def _show(self) -> None:
        counts, ply = self._counts[0], self._order.ply
        if self._progress and counts.size:
            counts.show(self._progress, ply, self._detail)
        elif self._progress and self._sink:
            self._progress(f"Ply {ply} positions", counts.known, None)
