"""Reading all the stored records, so that a bad one is a finding and not an error."""

from collections.abc import Iterator

import numpy as np

from pentodb.exchange.export_text import digest_of
from pentodb.native.arguments import Matrix
from pentodb.records.counting import count
from pentodb.records.tally import Tally
from pentodb.store.lmdb.bulk import Bulk
from pentodb.store.lmdb.database import Database
from pentodb.store.shipped.book import LAST_PLY, Book
from pentodb.store.shipped.book_arrays import book_table
from pentodb.verify.findings import Findings
from pentodb.verify.report import RECORDS
from pentodb.verify.solver.levels import PIECES
from pentodb.verify.solver.rules import plies

CHUNK = 20_000


def in_chunks(table: Matrix, size: int = CHUNK) -> Iterator[Matrix]:
    return (table[start : start + size] for start in range(0, len(table), size))


def scan_book(book: Book, findings: Findings) -> Iterator[Matrix]:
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


def scan_database(database: Database, findings: Findings) -> Iterator[Matrix]:
    for table, problems in Bulk(database).scan():
        findings.add_unreadable(problems)
        yield table
