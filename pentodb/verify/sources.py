"""Reading all the stored records, so that a bad one is a finding and not an error."""

from collections.abc import Iterator

import numpy as np

from pentodb.exchange.export_text import digest_of
from pentodb.native.arguments import Table
from pentodb.store.book import LAST_PLY, Book
from pentodb.store.book_table import book_table
from pentodb.store.bulk import Bulk
from pentodb.store.counting import count
from pentodb.store.database import Database
from pentodb.store.tally import Tally
from pentodb.verify.findings import Findings
from pentodb.verify.report import RECORDS
from pentodb.verify.solver.layout import PIECES
from pentodb.verify.solver.rules import plies

CHUNK = 20_000


def in_chunks(table: Table, size: int = CHUNK) -> Iterator[Table]:
    return (table[start : start + size] for start in range(0, len(table), size))


def scan_book(book: Book, findings: Findings) -> Iterator[Table]:
    table, tally = book_table(book).table(), Tally()
    order = np.lexsort([table[:, 0].view(np.uint64), table[:, PIECES], plies(table)])
    misplaced = order != np.arange(len(table))
    misplaced[1:] |= (table[1:, :2] == table[:-1, :2]).all(axis=1)
    findings.add_each(RECORDS, table[misplaced], "its row is out of order")
    yield from in_chunks(table)
    count(tally, table)
    if tally.to_bytes() != book.tally().to_bytes():
        findings.add_general(RECORDS, "the totals in the book's header do not match its records")
    if digest_of(book.rules, in_chunks(table[plies(table) <= LAST_PLY])) != book.digest:
        findings.add_general(RECORDS, "the digest in the book's header does not match its records")


def scan_database(database: Database, findings: Findings) -> Iterator[Table]:
    for table, problems in Bulk(database).scan():
        findings.add_unreadable(problems)
        yield table
