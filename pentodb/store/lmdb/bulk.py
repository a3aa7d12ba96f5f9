"""Reads and writes a database's records many at a time. States are canonical."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from pentodb.errors import CorruptionError
from pentodb.game.arrays.rules import Numbers
from pentodb.records.arrays import Records
from pentodb.records.counting import count
from pentodb.records.tally import Tally
from pentodb.store.lmdb.array_codec import Keys, array_codec, as_bytes, firsts, key_order
from pentodb.store.lmdb.database import EDITS, NOTE, TALLY, Database
from pentodb.store.lmdb.encoding import ply_prefix
from pentodb.store.lmdb.environment import Transaction
from pentodb.store.lmdb.failures import damaged
from pentodb.store.lmdb.pages import END
from pentodb.store.marks import remove_mark

Tick = Callable[[], None]
"""Called while a write waits for another one. It may raise to give up."""

_CHUNK = 20_000  # so that a long read lets other threads in, and a long write can be given up
_BYTES_A_RECORD = 100


class Problem(NamedTuple):
    """A damaged entry. Its state is known only if its key is intact."""

    key: bytes
    state: int | None
    problem: str


def distinct(records: Records) -> tuple[Keys, Records]:
    """One record for each state, in the order of their keys. It joins those of one state."""
    keys = array_codec(records.rules).keys(records.matrix)
    order = key_order(keys)
    keys, records = keys[order], records[order]
    is_first = firsts(keys)
    kept, repeats = records[is_first], records[~is_first]
    owners = (np.cumsum(is_first) - 1)[~is_first]
    while len(repeats):
        repeats.refuse_conflicts(merged := kept[owners], "another record")
        news = merged.tighten(repeats)
        taken = news[firsts(owners[news])]  # one for each state at a time
        kept[owners[taken]] = merged[taken]
        rest = np.setdiff1d(news, taken, assume_unique=True)
        repeats, owners = repeats[rest], owners[rest]
    return keys[is_first], kept


class Bulk:
    def __init__(self, database: Database) -> None:
        self._database, self._environment = database, database.environment
        self._codec = array_codec(database.rules)

    def find(self, states: Numbers, problems: list[Problem] | None = None) -> Records:
        """A row for each state, OPEN if it is not stored. Damage is an error, or in `problems`."""
        keys = self._codec.keys(states)
        order = key_order(keys)
        found = Records.of(self._database.rules, states)
        for start in range(0, len(order), _CHUNK):
            rows = order[start : start + _CHUNK]
            listed = as_bytes(some := keys[rows])
            values = self._environment.read(lambda t, k=listed: t.get_many(k, problems is None))  # type: ignore[misc]
            found[rows] = self._decode(some, listed, values, problems, states[rows])
        return found

    def _decode(
        self,
        keys: Keys,
        listed: list[bytes],
        values: list[bytes],
        problems: list[Problem] | None,
        states: Numbers | None = None,
    ) -> Records:
        records, bad = self._codec.decode(keys, values, states)
        for key, value in ((listed[row], values[row]) for row in bad.tolist()):
            problem = self._inspect(key, value)
            if problems is None:
                raise self._database.bad_record(key, problem.problem)
            problems.append(problem)
        return records

    def _inspect(self, key: bytes, value: bytes) -> Problem:
        codec, state = self._database.codec, int.from_bytes(key[5:])
        try:
            codec.decode(key, value)
            return Problem(key, state, "it is not under its own key")
        except CorruptionError as error:
            intact = len(key) == codec.key_bytes and codec.key_of(state) == key
            return Problem(key, state if intact else None, str(error))

    def records(self, ply: int | None = None) -> Iterator[Records]:
        """Streams the records by ply, then by hash. Others may write meanwhile."""
        expected, found = self._database.tally().positions(ply), 0
        span = (ply_prefix(0), END) if ply is None else (ply_prefix(ply), ply_prefix(ply + 1))
        for keys, values in self._database.entries(*span):
            records = self._decode(self._codec.join_keys(keys), keys, values, None)
            if len(records := records[records.is_known]):
                found += len(records)
                yield records
        if found < min(expected, self._database.tally().positions(ply)):
            raise damaged(self._database.path, f"only {found} of {expected} records can be found")

    def scan(self) -> Iterator[tuple[Records, list[Problem]]]:
        """Every sound record, and every other entry that is damaged."""
        [before], tally, sound = self._database.read_sealed([TALLY]), Tally(), True
        for keys, values in self._database.entries():
            records, problems = self._sort_out(keys, values)
            count(tally, records)
            sound &= not problems
            yield records, problems
        undisturbed = [before] == self._database.read_sealed([TALLY])
        if sound and undisturbed and before != self._database.codec.seal(TALLY, tally.to_bytes()):
            yield records[:0], [Problem(TALLY, None, "the stored totals do not match the records")]
        # This finds damage that only a writer would meet.
        self._environment.read(lambda transaction: transaction.snapshot().check_for_writing())

    def _sort_out(self, keys: list[bytes], values: list[bytes]) -> tuple[Records, list[Problem]]:
        records, _ = self._codec.decode(self._codec.join_keys(keys), values)
        others = ((keys[row], values[row]) for row in np.flatnonzero(~records.is_known).tolist())
        problems = [
            self._inspect(key, value)
            for key, value in others
            if not (key == TALLY or key.startswith(NOTE))
            or not self._database.codec.is_intact(key, value)
        ]
        return records[records.is_known], problems

    def add(self, records: Records, tick: Tick = lambda: None) -> Records:
        """Adds all the records or none. Returns those of states that were not stored before."""
        keys, records = distinct(records)
        if not len(records):
            return records
        return self._environment.write(
            lambda transaction: Records.joined(self._insert(transaction, [(keys, records)])),
            len(records) * _BYTES_A_RECORD,
            tick,
        )

    def add_stream(
        self,
        read: Callable[[], Iterable[Records]],
        rows: int,
        tick: Tick,
        add_more: Callable[[Transaction], None],
    ) -> None:
        """`add` for an import, which may not fit in memory.

        Both functions are called in another thread, maybe twice.
        """

        def work(transaction: Transaction) -> None:
            for _ in self._insert(transaction, map(distinct, read())):
                pass
            add_more(transaction)
            if transaction.has_written:
                remove_mark(self._database.path)

        room = rows * _BYTES_A_RECORD + self._database.size_on_disk()
        self._environment.write(work, room, tick)

    def _insert(
        self, transaction: Transaction, parts: Iterable[tuple[Keys, Records]]
    ) -> Iterator[Records]:
        """Yields the records that are new. It writes the totals last, so it must be run out."""
        tally = self._database.tally(transaction)
        for keys, records in (
            (names[at : at + _CHUNK], part[at : at + _CHUNK])
            for names, part in parts
            for at in range(0, len(part), _CHUNK)
        ):
            listed = as_bytes(keys)
            held = self._decode(keys, listed, transaction.get_many(listed), None, records.states)
            records.refuse_conflicts(held, "the database")
            was_open, merged = ~held.is_known, held.copy()
            changed = merged.tighten(records)
            count(tally, held[changed[~was_open[changed]]], -1)
            count(tally, merged := merged[changed])
            values = self._codec.encode(keys := keys[changed], merged)
            transaction.put_many(as_bytes(keys), values)
            yield records[was_open]
        if tally != self._database.tally(transaction):
            self._database.put(transaction, {TALLY: tally.to_bytes()})

    def remove(self, states: Iterable[int], keys: Iterable[bytes] = ()) -> int:
        """Removes records by state, and a scan's problems by key. Returns how many there were.

        It then counts the whole database again, so call it once with everything.
        """
        doomed = {*map(self._database.codec.key_of, states), *keys} - {TALLY}

        def work(transaction: Transaction) -> int:
            tally = Tally()
            for keys, values in self._database.entries(within=transaction):
                kept = [pair for pair in zip(keys, values, strict=True) if pair[0] not in doomed]
                count(tally, self._sort_out([k for k, _ in kept], [v for _, v in kept])[0])
            edits = b"%d" % (self._database.edits(transaction) + 1)
            self._database.put(transaction, {EDITS: edits, TALLY: tally.to_bytes()})
            remove_mark(self._database.path)
            return sum(map(transaction.delete, sorted(doomed)))

        return self._environment.write(work)
