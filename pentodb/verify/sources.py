"""Reading stored records so that a bad one is a finding, not an error."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pentodb.errors import CorruptionError
from pentodb.exchange.export_text import digest_of
from pentodb.game.rules import Rules
from pentodb.store.book import Book
from pentodb.store.database import Database, Entry
from pentodb.store.encoding import STATE_BYTES, key_of
from pentodb.store.record import Record
from pentodb.store.tally import Tally

CHUNK = 1000
_STATE_BITS = 76


class Unreadable(NamedTuple):
    """Stored data that gives no record. Its state is known only if its key is intact."""

    state: int | None
    problem: str
    key: bytes | None = None


Item = Record | Unreadable


def look_up(holder: Database | Book, state: int) -> Item | None:
    try:
        return holder.get(state)
    except CorruptionError as error:
        return Unreadable(state, str(error))


def scan_book(book: Book) -> Iterator[Item]:
    tally = Tally()
    previous = None
    for record in book.records():
        tally.count(record)
        findable = record.state != previous and book.get(record.state) == record
        previous = record.state
        yield record if findable else Unreadable(record.state, "its row is out of order")
    if tally.to_bytes() != book.tally().to_bytes():
        yield Unreadable(None, "the totals in the book's header do not match its records")
    if digest_of(book.rules, book.records()) != book.digest:
        yield Unreadable(None, "the digest in the book's header does not match its records")


class DatabaseSource:
    """What the verifier asks of a database. It runs in a process of its own: see `isolation`."""

    def __init__(self, path: Path, rules: Rules) -> None:
        self._database = Database(path, rules)
        self._scan: Iterator[Entry] = iter(())

    def start_scan(self) -> None:
        self._scan = self._database.scan()

    def next_items(self) -> list[Item]:
        return [self._item(entry) for entry in islice(self._scan, CHUNK)]

    def look_up(self, states: Sequence[int]) -> list[Item | None]:
        return [look_up(self._database, state) for state in states]

    def remove(self, states: set[int], keys: set[bytes]) -> int:
        return self._database.remove(states, keys)

    def _item(self, entry: Entry) -> Item:
        state = entry.record.state if entry.record else _state_in(entry.key)
        if entry.problem or not entry.record:
            problem = entry.problem or "it cannot be decoded"
            if state is None:
                problem = f"the entry {entry.key[:24]!r}: {problem}"
            return Unreadable(state, problem, entry.key)
        # A scan walks the leaves of the tree; only a lookup tests the keys above them.
        if look_up(self._database, entry.record.state) != entry.record:
            return Unreadable(state, "a lookup does not find it under its key", entry.key)
        return entry.record


def _state_in(key: bytes) -> int | None:
    state = int.from_bytes(key[-STATE_BYTES:])
    return state if state.bit_length() <= _STATE_BITS and key_of(state) == key else None
