"""The database: canonical records by key, their totals, and notes for work to resume from."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pentodb.errors import ConflictError, CorruptionError, DatabaseError
from pentodb.game.rules import Rules
from pentodb.store.encoding import Codec, key_of, ply_prefix
from pentodb.store.environment import Transaction, create_data_file, open_environment
from pentodb.store.failures import damaged
from pentodb.store.folder import DATA, check_rules, read_label, write_label
from pentodb.store.pages import END
from pentodb.store.record import Record
from pentodb.store.tally import Tally

_TALLY = b"tally"
_NOTE = b"note/"
_CHUNK = 2000
_BYTES_A_RECORD = 100

Tick = Callable[[], None]
"""Called while a write waits for another one. It may raise to give up."""


class Entry(NamedTuple):
    """What a scan finds under one key. `record` is None if it cannot be decoded."""

    key: bytes
    record: Record | None
    problem: str | None


def conflict(rules: Rules, record: Record, holder: str) -> ConflictError:
    position, value = rules.describe(record.state), record.value
    return ConflictError(
        f"{position} is given as a {value}, but {holder} has it as a {value.opposite}"
    )


class Database:
    """Safe to use from several threads and processes. States in and out are canonical."""

    def __init__(self, path: Path, rules: Rules) -> None:
        check_rules(path, read_label(path), rules)
        self.path = path
        self.rules = rules
        self._codec = Codec(rules)
        self._environment = open_environment(path, self._codec.is_intact)
        self._inode = self._environment.refresh()
        self._closed = False

    @classmethod
    def create(cls, path: Path, rules: Rules) -> "Database":
        """Opens the database, making whatever part of it is missing."""
        if read_label(path) is None:
            try:
                write_label(path, rules)
            except OSError as error:
                raise DatabaseError(
                    f"cannot create the database {path}: {error.strerror}"
                ) from None
        check_rules(path, read_label(path), rules)
        if not (path / DATA).exists():
            create_data_file(path, {_TALLY: Codec(rules).seal(_TALLY, Tally().to_bytes())})
        return cls(path, rules)

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._environment.release()

    def is_current(self) -> bool:
        """Catches up with the disk. False once the database is deleted or replaced."""
        return self._environment.refresh() == self._inode

    def version(self) -> object:
        """Changes with every write."""
        return self._environment.version()

    def check_pages(self) -> None:
        """Raises CorruptionError for damage that only a writer would meet."""
        self._environment.read(lambda transaction: transaction.snapshot().check_for_writing())

    def check_writable(self) -> None:
        self._environment.check_writable()

    def size_on_disk(self) -> int:
        return (self.path / DATA).stat().st_size

    def get(self, state: int) -> Record | None:
        key = key_of(state)
        value = self._environment.get(key)
        return None if value is None else self._decode(key, value)

    def find(self, states: Iterable[int]) -> Iterator[Entry]:
        """What a `scan` would give for those of the states that a lookup finds."""
        keys = sorted(set(map(key_of, states)))
        self.is_current()
        found = self._environment.read(lambda transaction: transaction.get_many(keys))
        return (self._inspect(key, value) for key, value in found)

    def add(self, records: Iterable[Record], tick: Tick = lambda: None) -> list[Record]:
        """Adds all the records or none, and returns the new ones. The first of a state stays."""
        listed = list(records)
        if not listed:
            return []
        return self._environment.write(
            lambda transaction: list(self._insert(transaction, listed)),
            len(listed) * _BYTES_A_RECORD,
            tick,
        )

    def add_stream(self, records: Callable[[], Iterable[Record]], count: int, tick: Tick) -> int:
        """`add` for more records than fit in memory. `records` may be called more than once."""
        return self._environment.write(
            lambda transaction: sum(1 for _ in self._insert(transaction, records())),
            count * _BYTES_A_RECORD + self.size_on_disk(),
            tick,
        )

    def _insert(self, transaction: Transaction, records: Iterable[Record]) -> Iterator[Record]:
        tally = self._read_tally(transaction.get(_TALLY))
        before, unread = tally.positions(), iter(records)
        while chunk := [(key_of(record.state), record) for record in islice(unread, _CHUNK)]:
            found = transaction.get_many(sorted(key for key, _ in chunk))
            values = {key: self._decode(key, value).value for key, value in found}
            new = {}
            for key, record in chunk:
                if key not in values:
                    values[key], new[key] = record.value, self._codec.encode(key, record)
                    tally.count(record)
                    yield record
                elif values[key] is not record.value:
                    raise conflict(self.rules, record, "the database")
            transaction.put_many(keys := sorted(new), [new[key] for key in keys])
        if tally.positions() != before:
            transaction.put_many([_TALLY], [self._codec.seal(_TALLY, tally.to_bytes())])

    def remove(self, states: Iterable[int], keys: Iterable[bytes] = ()) -> int:
        """Removes records by state, and a scan's entries by key. Returns how many there were.

        It then counts the whole database again, so call it once with everything.
        """
        doomed = {*map(key_of, states), *keys}

        def work(transaction: Transaction) -> int:
            tally, leaf, removed = Tally(), None, 0
            while leaf is None or leaf.high != END:
                leaf = transaction.snapshot().leaf(leaf.high if leaf else b"")
                for key, value in zip(leaf.keys, leaf.values, strict=True):
                    if key in doomed and key != _TALLY:
                        removed += transaction.delete(key)
                    elif (entry := self._inspect(key, value)).record and not entry.problem:
                        tally.count(entry.record)
            transaction.put_many([_TALLY], [self._codec.seal(_TALLY, tally.to_bytes())])
            return removed

        return self._environment.write(work)

    def records(self, ply: int | None = None) -> Iterator[Record]:
        """Streams the records by ply, then by hash. Others may write meanwhile."""
        expected, found = self.tally().positions(ply), 0
        prefix = b"" if ply is None else ply_prefix(ply)
        for key, value in self._items(prefix or ply_prefix(0)):
            if not key.startswith(prefix):
                break
            found += 1
            yield self._decode(key, value)
        if found < min(expected, self.tally().positions(ply)):
            raise damaged(self.path, f"only {found} of {expected} records can be found")

    def scan(self) -> Iterator[Entry]:
        """Every record, sound or not, and any other entry that is damaged."""
        stored, tally, sound = self._environment.get(_TALLY), Tally(), True
        for key, value in self._items(b""):
            entry = self._inspect(key, value)
            if entry.problem:
                sound = False
            elif entry.record:
                tally.count(entry.record)
            if entry.record or entry.problem:
                yield entry
        undisturbed = stored == self._environment.get(_TALLY)
        if sound and undisturbed and stored != self._codec.seal(_TALLY, tally.to_bytes()):
            yield Entry(_TALLY, None, "the stored totals do not match the records")

    def _inspect(self, key: bytes, value: bytes) -> Entry:
        try:
            if key == _TALLY or key.startswith(_NOTE):
                self._codec.unseal(key, value)
                return Entry(key, None, None)
            record = self._codec.decode(key, value)
        except CorruptionError as error:
            return Entry(key, None, str(error))
        misplaced = key != key_of(record.state)
        return Entry(key, record, "it is not under its own key" if misplaced else None)

    def _items(self, start: bytes) -> Iterator[tuple[bytes, bytes]]:
        """Reads in short transactions: a long one would make a busy writer's file swell."""

        def read_chunk(transaction: Transaction) -> tuple[list[tuple[bytes, bytes]], bytes]:
            items: list[tuple[bytes, bytes]] = []
            end = start
            while end != END and len(items) < _CHUNK:
                leaf = transaction.snapshot().leaf(end)
                items += zip(leaf.keys, leaf.values, strict=True)
                end = leaf.high
            return items[bisect_left(items, (start,)) :], end

        while start != END:
            self.is_current()
            chunk, start = self._environment.read(read_chunk)
            yield from chunk

    def tally(self) -> Tally:
        return self._read_tally(self._environment.get(_TALLY))

    def get_note(self, name: str) -> bytes | None:
        key = _NOTE + name.encode()
        value = self._environment.get(key)
        return None if value is None else self._unseal(key, value)

    def set_note(self, name: str, note: bytes | None) -> None:
        key = _NOTE + name.encode()
        if note is None:
            self._environment.write(lambda transaction: transaction.delete(key))
        else:
            value = self._codec.seal(key, note)
            self._environment.write(
                lambda transaction: transaction.put_many([key], [value]), len(value)
            )

    def note_names(self) -> Collection[str]:
        names = []
        for key, _ in self._items(_NOTE):
            if not key.startswith(_NOTE):
                break
            names.append(key.removeprefix(_NOTE).decode(errors="replace"))
        return names

    def _read_tally(self, value: bytes | None) -> Tally:
        return Tally.from_bytes(self._unseal(_TALLY, value or b""))

    def _unseal(self, key: bytes, value: bytes) -> bytes:
        try:
            return self._codec.unseal(key, value)
        except CorruptionError as error:
            raise self._bad_entry(f"the entry {key.decode()!r}", error) from None

    def _decode(self, key: bytes, value: bytes) -> Record:
        try:
            return self._codec.decode(key, value)
        except CorruptionError as error:
            raise self._bad_entry(f"the record under {key[:20].hex()}", error) from None

    def _bad_entry(self, name: str, error: CorruptionError) -> CorruptionError:
        return damaged(self.path, f"{name}: {error}")
