"""Reads and writes whole tables of a database's records. States are canonical."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from pentodb.errors import ConflictError, CorruptionError
from pentodb.game.arrays.rules import ArrayRules, array_rules
from pentodb.native.arguments import Matrix
from pentodb.records.arrays import (
    OPEN,
    VALUE,
    as_records,
    contradictions,
    describe,
    make_table,
    tighten,
)
from pentodb.records.counting import count
from pentodb.records.record import UNBOUNDED, Record
from pentodb.records.tally import Tally
from pentodb.store.lmdb.array_codec import Keys, array_codec, as_bytes, firsts, key_order
from pentodb.store.lmdb.database import NOTE, TALLY, Database
from pentodb.store.lmdb.encoding import ply_prefix
from pentodb.store.lmdb.environment import Transaction
from pentodb.store.lmdb.failures import damaged
from pentodb.store.lmdb.folder import upgrade_label
from pentodb.store.lmdb.pages import END

Tick = Callable[[], None]
"""Called while a write waits for another one. It may raise to give up."""

_CHUNK = 20_000  # so that a long read lets other threads in, and a long write can be given up
_BYTES_A_RECORD = 100


class Problem(NamedTuple):
    """An entry that is no sound record. Its state is known only if its key is intact."""

    key: bytes
    state: int | None
    problem: str


def say(record: Record) -> str:
    """Such as "a win in 3 to 7 plies"."""
    if record.most == UNBOUNDED:
        return f"a {record.value}" + f" in {record.least} plies or more" * bool(record.least)
    span = record.most if record.least == record.most else f"{record.least} to {record.most}"
    return f"a {record.value} in {span} plies"


def refuse_conflicts(arrays: ArrayRules, given: Matrix, held: Matrix, holder: str) -> None:
    if len(rows := contradictions(given, held)[:1]):
        [new], [old] = as_records(arrays, given[rows]), as_records(arrays, held[rows])
        raise ConflictError(
            f"{describe(arrays, given[rows[0]])} is given as {say(new)}, but {holder} has it as "
            f"{say(old)}; check the database with `pentodb verify --level proof`"
        )


def distinct(arrays: ArrayRules, table: Matrix) -> tuple[Keys, Matrix]:
    """One record for each state, in the order of their keys. The first stays, and is tightened."""
    keys = array_codec(arrays.rules).keys(table)
    order = key_order(keys)
    keys, table = keys[order], table[order]
    is_first = firsts(keys)
    kept, repeats, owners = table[is_first], table[~is_first], (np.cumsum(is_first) - 1)[~is_first]
    while len(repeats):
        refuse_conflicts(arrays, repeats, merged := kept[owners], "another record")
        news = tighten(merged, repeats)
        turn = news[firsts(owners[news])]
        kept[owners[turn]] = merged[turn]
        rest = np.setdiff1d(news, turn, assume_unique=True)
        repeats, owners = repeats[rest], owners[rest]
    return keys[is_first], kept


class Bulk:
    def __init__(self, database: Database) -> None:
        self._database, self._environment = database, database.environment
        self._arrays, self._codec = array_rules(database.rules), array_codec(database.rules)

    def find(self, states: Matrix, problems: list[Problem] | None = None) -> Matrix:
        """A row for each state, OPEN if it is not stored. Damage is an error, or in `problems`."""
        keys = self._codec.keys(states)
        order = key_order(keys)
        found = make_table(states[:, : self._arrays.words])
        for start in range(0, len(order), _CHUNK):
            rows = order[start : start + _CHUNK]
            listed = as_bytes(some := keys[rows])
            values = self._environment.read(lambda t, k=listed: t.get_many(k, problems is None))  # type: ignore[misc]
            found[rows] = self._decode(some, listed, values, problems, found[rows])
        return found

    def _decode(
        self,
        keys: Keys,
        listed: list[bytes],
        values: list[bytes],
        problems: list[Problem] | None,
        table: Matrix | None = None,
    ) -> Matrix:
        table, bad = self._codec.decode(keys, values, table)
        for key, value in ((listed[row], values[row]) for row in bad.tolist()):
            if problems is None:
                raise damaged(
                    self._database.path,
                    f"the record under {key[:20].hex()}: {self._inspect(key, value).problem}",
                )
            problems.append(self._inspect(key, value))
        return table

    def _inspect(self, key: bytes, value: bytes) -> Problem:
        codec, state = self._database.codec, int.from_bytes(key[5:])
        try:
            codec.decode(key, value)
            return Problem(key, state, "it is not under its own key")
        except CorruptionError as error:
            intact = len(key) == codec.key_bytes and codec.key_of(state) == key
            return Problem(key, state if intact else None, str(error))

    def tables(self, ply: int | None = None) -> Iterator[Matrix]:
        """Streams the records by ply, then by hash. Others may write meanwhile."""
        expected, found = self._database.tally().positions(ply), 0
        span = (ply_prefix(0), END) if ply is None else (ply_prefix(ply), ply_prefix(ply + 1))
        for keys, values in self._database.entries(*span):
            table = self._decode(self._codec.join_keys(keys), keys, values, None)
            if len(table := table[table[:, VALUE] != OPEN]):
                found += len(table)
                yield table
        if found < min(expected, self._database.tally().positions(ply)):
            raise damaged(self._database.path, f"only {found} of {expected} records can be found")

    def scan(self) -> Iterator[tuple[Matrix, list[Problem]]]:
        """Every sound record, and every other entry that is damaged."""
        before, tally, sound = self._database.read_entry(TALLY), Tally(), True
        for keys, values in self._database.entries():
            table, problems = self._sort_out(keys, values)
            count(tally, table)
            sound &= not problems
            yield table, problems
        undisturbed = before == self._database.read_entry(TALLY)
        if sound and undisturbed and before != self._database.codec.seal(TALLY, tally.to_bytes()):
            yield table[:0], [Problem(TALLY, None, "the stored totals do not match the records")]
        self._database.check_pages()

    def _sort_out(self, keys: list[bytes], values: list[bytes]) -> tuple[Matrix, list[Problem]]:
        table, _ = self._codec.decode(self._codec.join_keys(keys), values)
        others = (
            (keys[row], values[row]) for row in np.flatnonzero(table[:, VALUE] == OPEN).tolist()
        )
        problems = [
            self._inspect(key, value)
            for key, value in others
            if not (key == TALLY or key.startswith(NOTE))
            or not self._database.codec.is_intact(key, value)
        ]
        return table[table[:, VALUE] != OPEN], problems

    def add(self, table: Matrix, tick: Tick = lambda: None) -> Matrix:
        """Adds all the records or none. Returns those of states that were not stored before."""
        keys, table = distinct(self._arrays, table)
        if not len(table):
            return table
        fresh: list[Matrix] = []

        def work(transaction: Transaction) -> None:
            fresh[:] = self._insert(transaction, [(keys, table)])

        self._environment.write(work, len(table) * _BYTES_A_RECORD, tick)
        return np.concatenate(fresh)

    def add_stream(self, tables: Callable[[], Iterable[Matrix]], rows: int, tick: Tick) -> int:
        """`add` for more than fits in memory. `tables` is called in another thread, maybe twice."""

        def work(transaction: Transaction) -> int:
            parts = (distinct(self._arrays, table) for table in tables())
            return sum(map(len, self._insert(transaction, parts)))

        room = rows * _BYTES_A_RECORD + self._database.size_on_disk()
        return self._environment.write(work, room, tick)

    def _insert(
        self, transaction: Transaction, parts: Iterable[tuple[Keys, Matrix]]
    ) -> Iterator[Matrix]:
        tally = self._database.read_tally(before := transaction.get(TALLY))
        needs_format_2 = False
        for keys, table in (
            (names[at : at + _CHUNK], part[at : at + _CHUNK])
            for names, part in parts
            for at in range(0, len(part), _CHUNK)
        ):
            listed = as_bytes(keys)
            held = self._decode(
                keys, listed, transaction.get_many(listed), None, make_table(table[:, :VALUE])
            )
            refuse_conflicts(self._arrays, table, held, "the database")
            was_open, merged = held[:, VALUE] == OPEN, held.copy()
            changed = tighten(merged, table)
            count(tally, held[changed[~was_open[changed]]], -1)
            count(tally, merged := merged[changed])
            values, long = self._codec.encode(keys := keys[changed], merged)
            transaction.put_many(as_bytes(keys), values)
            needs_format_2 |= long
            yield table[was_open]
        if needs_format_2:
            upgrade_label(self._database.path)  # before the commit, so that no old pentodb meets it
        if tally != self._database.read_tally(before):
            self._database.write_tally(transaction, tally)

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
            self._database.write_tally(transaction, tally)
            return sum(map(transaction.delete, sorted(doomed)))

        return self._environment.write(work)
