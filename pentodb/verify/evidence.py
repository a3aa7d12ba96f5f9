"""The records that a check may use: a database, with a book behind it, or a book alone."""

import numpy as np

from pentodb.native.arguments import Matrix
from pentodb.records.arrays import contradictions, make_table, tighten
from pentodb.store.lmdb.bulk import Bulk, Problem
from pentodb.store.lmdb.database import Database
from pentodb.store.shipped.book import Book
from pentodb.store.shipped.book_arrays import book_table
from pentodb.verify.findings import Findings


class Evidence:
    """It takes rows of canonical states, and gives a record for each, OPEN if there is none."""

    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self.database: Database | None = None
        self.book: Book | None = None

    def in_book(self, states: Matrix) -> Matrix:
        return book_table(self.book).find(states) if self.book else make_table(states)

    def find(self, states: Matrix) -> Matrix:
        """All that is stored, as a query gives it. Where the two differ, the database counts."""
        if not self.database:
            return self.in_book(states)
        problems: list[Problem] = []
        found = Bulk(self.database).find(np.ascontiguousarray(states), problems)
        self._findings.add_unreadable(problems)
        if self.book:
            booked = self.in_book(states)
            rows = contradictions(found, booked)
            booked[rows] = found[rows]
            tighten(found, booked)
        return found
