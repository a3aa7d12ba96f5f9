"""What a check may use: a database and the book, or the book alone, with their tables."""

from pentodb.game.arrays.rules import Numbers
from pentodb.records.arrays import Records
from pentodb.rules import Rules
from pentodb.store.lmdb.bulk import Bulk, Problem
from pentodb.store.lmdb.database import Database
from pentodb.store.shipped.book import Book
from pentodb.store.shipped.tables import ShippedTables
from pentodb.store.sources import Source, joined
from pentodb.tables.source import Tables
from pentodb.verify.findings import Findings


class Evidence:
    """It takes canonical states, and gives a record for each, OPEN if there is none."""

    def __init__(self, rules: Rules, findings: Findings) -> None:
        self._rules, self._findings = rules, findings
        self.database: Database | None = None
        self.book: Book | None = None
        self.own_tables: Tables | None = None
        self.shipped_tables: ShippedTables | None = None

    @property
    def tables(self) -> list[Tables]:
        return [*filter(None, [self.own_tables, self.shipped_tables])]

    def find(self, states: Numbers) -> Records:
        """As a query gives it, but an unreadable record is a finding, and not an error."""
        problems: list[Problem] = []
        own = Bulk(self.database).find(states, problems) if self.database else None
        self._findings.add_unreadable(problems)
        others: list[Source] = [*filter(None, [self.book]), *self.tables]
        return joined(self._rules, states, [own, *(source.find(states) for source in others)])
