"""Reads the sources for a check, so that a bad record is a finding and not an error."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from pentodb.exchange.export_text import digest_of
from pentodb.game.arrays.rules import Numbers
from pentodb.game.value import DRAWN, LOST, OPEN, WON
from pentodb.records.arrays import Records
from pentodb.records.counting import count
from pentodb.records.tally import Tally
from pentodb.store.lmdb.bulk import Bulk, Problem
from pentodb.store.lmdb.source import DatabaseSource
from pentodb.store.lmdb.tables import DatabaseTables
from pentodb.store.shipped.book import LAST_PLY, Book
from pentodb.store.shipped.tables import ShippedTables
from pentodb.store.sources import Source
from pentodb.tables.numbering import numbering
from pentodb.tables.source import Tables
from pentodb.verify.findings import Findings
from pentodb.verify.report import RECORDS
from pentodb.verify.solver.rules import plies

CHUNK = 20_000


def _in_chunks(parts: Iterable[Records]) -> Iterator[Records]:
    """A late ply's table comes in many small parts, and each check has a fixed cost."""
    waiting: list[Records] = []
    for part in parts:
        waiting.append(part)
        if sum(map(len, waiting)) >= CHUNK:
            yield from Records.joined(waiting).chunks(CHUNK)
            waiting = []
    if waiting:
        yield from Records.joined(waiting).chunks(CHUNK)


class Evidence:
    """Like `Sources`, but damage and disagreement are for the checks to report, and not errors."""

    def __init__(self, sources: Sequence[Source], findings: Findings) -> None:
        self.sources, self.findings = sources, findings

    def ask(self, source: Source, states: Numbers) -> Records | None:
        if not (isinstance(source, DatabaseSource) and (database := source.current())):
            return source.find(states)
        problems: list[Problem] = []
        found = Bulk(database).find(states, problems)
        self.findings.add_unreadable(problems)
        return found

    def find(self, states: Numbers) -> Records:
        """A record for each canonical state, or an OPEN one. In a dispute, the first source's."""
        answers = filter(None, (self.ask(source, states) for source in self.sources))
        found = next(answers, None) or Records.of(self.findings.rules, states)
        for later in answers:
            later.value[found.contradictions(later)] = OPEN
            found.tighten(later)
        return found

    def scan(self, source: Source) -> Iterator[Records]:
        if isinstance(source, Book):
            yield from self._scan_book(source)
        elif isinstance(source, ShippedTables | DatabaseTables):
            yield from self._scan_tables(source)
        elif not isinstance(source, DatabaseSource):  # it was checked as it was staged
            for ply in sorted(source.tally().plies):
                yield from _in_chunks(source.records(ply))
        elif database := source.current():
            for records, problems in Bulk(database).scan():
                self.findings.add_unreadable(problems)
                yield records

    def _scan_book(self, book: Book) -> Iterator[Records]:
        [records], tally = book.records(), Tally()
        states, (cells, pieces) = records.states, records.states.T
        order = np.lexsort([cells.view(np.uint64), pieces, plies(states)])
        misplaced = order != np.arange(len(records))
        misplaced[1:] |= (states[1:] == states[:-1]).all(axis=1)
        self.findings.add_each(RECORDS, records[misplaced], "its row is out of order")
        yield from records.chunks(CHUNK)
        count(tally, records)
        if tally.to_bytes() != book.tally().to_bytes():
            self.findings.add_general(
                RECORDS, "the totals in the book's header do not match its records"
            )
        if digest_of(book.rules, records[plies(states) <= LAST_PLY].chunks(CHUNK)) != book.digest:
            self.findings.add_general(
                RECORDS, "the digest in the book's header does not match its records"
            )

    def _scan_tables(self, tables: Tables) -> Iterator[Records]:
        for ply, totals in tables.totals().items():
            values: Counter[int] = Counter()
            for records in _in_chunks(tables.records(ply)):
                values.update(
                    {value: int((records.value == value).sum()) for value in (WON, DRAWN, LOST)}
                )
                yield records
            numbers = numbering(tables.rules, ply)
            found = numbers.count_classes(), values[WON], values[DRAWN], values[LOST]
            if found != totals[:4] and totals == tables.totals()[ply]:  # unless a build is at work
                self.findings.add_general(
                    RECORDS, f"the totals of the table of ply {ply} do not match its values"
                )
            # Only if they are whole does a book that they do not contradict follow from them.
            if isinstance(tables, ShippedTables) and (missing := totals.positions - totals.known):
                self.findings.add_general(
                    RECORDS,
                    f"the shipped table of ply {ply} lacks {missing:,} of its {totals.positions:,} "
                    "positions; install pentodb again",
                )
