"""Reading stored records so that a bad one is a finding, not an error."""

from collections.abc import Iterator
from typing import NamedTuple

from pentodb.errors import CorruptionError
from pentodb.exchange.export_text import digest_of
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


def look_up(holder: Book, state: int) -> Item | None:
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


def scan_database(database: Database) -> Iterator[Item]:
    yield from map(item_of, database.scan())
    database.check_pages()


def item_of(entry: Entry) -> Item:
    if entry.record and not entry.problem:
        return entry.record
    state, problem = entry.record.state if entry.record else _state_in(entry.key), entry.problem
    if state is None:
        problem = f"the entry {entry.key[:24]!r}: {problem}"
    return Unreadable(state, str(problem), entry.key)


def _state_in(key: bytes) -> int | None:
    state = int.from_bytes(key[-STATE_BYTES:])
    return state if state.bit_length() <= _STATE_BITS and key_of(state) == key else None
