"""Which positions a build takes up, in what order, and where each one's value came from."""

from collections.abc import Callable, Iterator

import numpy as np

from pentodb.builder.frontier import Chunk, Frontier
from pentodb.builder.run import Counts, Order
from pentodb.builder.shards import shard_filter
from pentodb.game.arrays.rules import Flags, Numbers
from pentodb.records.arrays import Records
from pentodb.records.record import Origin
from pentodb.store.lmdb.array_codec import array_codec, key_order
from pentodb.store.lmdb.database import Database

MOST_COUNTED = 2_000_000

Unfinished = Callable[[Numbers], tuple[Flags, Records]]
"""Looks canonical states up: which of them need work, and the records of all."""


class Agenda:
    """When all are done, the three counts add up to the frontier's size.

    The frontier comes in chunks, each taken in random order: so progress is even, and short runs do
    not all end on the same hard positions. The resume point only says where to begin. The walk goes
    once round from there, so it cannot hide a position that was removed or left unfinished.
    """

    def __init__(
        self, order: Order, counts: Counts, unfinished: Unfinished, database: Database, note: str
    ) -> None:
        start, depth, self._counts, self.met = order.start, order.depth, counts, 0
        self._in_shard = shard_filter(order)
        self.size = 0
        """How many positions there are. For a large ply it is an estimate, until the last chunk."""
        self.is_whole = False
        """Whether the chunk in hand is all of the frontier."""
        self._ply, self._codec = start.ply + depth, array_codec(start.rules)
        self._unfinished, self._database, self._note = unfinished, database, note
        saved = database.get_note(note)
        self._first = self._saved = int(saved or 0)
        self._frontier = Frontier(start.rules, start.state, depth, self._first)
        self._deduced_at = np.zeros(self._frontier.blocks, np.int32)
        self._out: dict[int, int] = {}  # by where a chunk begins, its positions that are unproved
        self._begin = self._end = self._size = 0
        self._waiting = np.zeros(0, np.bool_)

    def chunks(self, tick: Callable[[], None]) -> Iterator[Records]:
        """Takes up each chunk, and yields the records that wait. All must be committed first."""
        for chunk in self._frontier.chunks(tick):
            ours = self._in_shard(chunk.states)
            chunk = Chunk(chunk.states[ours], chunk.places[ours], chunk.end)
            self.is_whole = not self.met and chunk.end == self._frontier.blocks
            self._begin, self._end, self._size = self._end, chunk.end, len(chunk.states)
            self.met += self._size
            is_last = chunk.end == self._frontier.blocks
            self.size = self.met if is_last else max(self.size or self._measure(tick), self.met)
            yield self._take_up(chunk)

    def _take_up(self, chunk: Chunk) -> Records:
        needed, records = self._unfinished(chunk.states)
        places, known = np.unique(chunk.places[~needed], return_counts=True)
        deduced = np.minimum(known, self._deduced_at[places])
        self._deduced_at[places] -= deduced
        self._counts.earlier += int((known - deduced).sum())
        records = records[needed]
        keys = self._codec.keys(records.states)
        order = key_order(keys)
        self._keys, self._states = keys[order], chunk.states[needed][order]
        self._waiting = np.ones(len(order), np.bool_)
        self._queue = np.random.default_rng().permutation(len(order))
        self._out[self._begin] = self._out.get(self._begin, 0) + len(order)
        return records

    @property
    def most_at_once(self) -> int:
        """A batch's limit: once a position is handed out, no retrograde step can spare it."""
        return 1 + self._size // 64

    def hand_out(self, count: int) -> tuple[Records, int] | None:
        """Up to so many records to prove, and a ticket for `finished`; or None."""
        while len(self._queue):
            ahead = np.flatnonzero(self._waiting[self._queue[: 4 * count]])[:count]
            rows = self._queue[ahead]
            self._queue = self._queue[ahead[-1] + 1 if len(ahead) == count else 4 * count :]
            self._waiting[rows] = False
            needed, records = self._unfinished(self._states[rows])
            self._counts.earlier += int((~needed).sum())  # by another process
            self._out[self._begin] -= int((~needed).sum())
            if needed.any():
                return records[needed], self._begin
        return None

    def finished(self, ticket: int, count: int) -> None:
        self._out[ticket] -= count

    def deduced(self, records: Records) -> Numbers:
        """Takes what retrograde steps have settled off the chunk in hand. Returns those states."""
        if not self._waiting.any():
            return records.states[:0]
        keys = self._codec.keys(records.states[records.ply == self._ply])
        rows = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        rows = np.unique(rows[(self._keys[rows] == keys) & self._waiting[rows]])
        self._waiting[rows] = False
        self._counts.retrograde += len(rows)
        self._out[self._begin] -= len(rows)
        return self._states[rows]

    def committed(self, new: Records, settled: bool) -> None:
        """Notes where to resume. If the `new` records are `settled`, counts those still ahead."""
        if settled:
            self.deduced(new)
        if settled and self._end < self._frontier.blocks:
            ours = (new.ply == self._ply) & (new.origin == Origin.RETROGRADE)
            states = new.states[ours]
            places = self._frontier.places_of(states[self._in_shard(states)])
            np.add.at(self._deduced_at, places := places[places >= max(self._end, 1)], 1)
            self._counts.retrograde += len(places)
        self._out = {begin: n for begin, n in self._out.items() if n or begin == self._begin}
        place = min((begin for begin, count in self._out.items() if count), default=self._end)
        block = (self._first + place) % self._frontier.blocks * (place < self._frontier.blocks)
        if block != self._saved:
            self._database.set_note(self._note, b"%d" % block if block else None)
            self._saved = block

    def _measure(self, tick: Callable[[], None]) -> int:
        """After the first chunk: a count if that is quick, else an estimate from that chunk."""
        estimate = self.met * self._frontier.blocks // max(self._end, 1)
        if not 0 < estimate <= MOST_COUNTED:
            return estimate
        return sum(int(self._in_shard(chunk.states).sum()) for chunk in self._frontier.chunks(tick))
