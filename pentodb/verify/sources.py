"""Reading stored records so that a bad one is a finding, not an error."""

from collections.abc import Iterator
from typing import NamedTuple

from pentodb.errors import CorruptionError
from pentodb.exchange.export_text import digest_of
from pentodb.game.arrays.rules import array_rules, plies_of
from pentodb.native.arguments import Table
from pentodb.store.book import LAST_PLY, Book
from pentodb.store.book_table import book_table
from pentodb.store.bulk import Bulk, Problem
from pentodb.store.counting import count
from pentodb.store.database import Database
from pentodb.store.record import Record
from pentodb.store.tables import OPEN, VALUE, as_records
from pentodb.store.tally import Tally

CHUNK = 1000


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
    table, tally, previous = book_table(book).table(), Tally(), None
    count(tally, table)
    for record in as_records(array_rules(book.rules), table):
        findable = record.state != previous and book.get(record.state) == record
        previous = record.state
        yield record if findable else Unreadable(record.state, "its row is out of order")
    if tally.to_bytes() != book.tally().to_bytes():
        yield Unreadable(None, "the totals in the book's header do not match its records")
    if digest_of(book.rules, [table[plies_of(table) <= LAST_PLY]]) != book.digest:
        yield Unreadable(None, "the digest in the book's header does not match its records")


def scan_database(database: Database) -> Iterator[Item]:
    for table, problems in Bulk(database).scan():
        yield from items_of(database, table, problems)


def items_of(database: Database, table: Table, problems: list[Problem]) -> Iterator[Item]:
    yield from as_records(array_rules(database.rules), table[table[:, VALUE] != OPEN])
    for key, state, problem in problems:
        yield Unreadable(state, f"the entry {key[:24]!r}: " * (state is None) + problem, key)
