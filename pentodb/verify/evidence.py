"""The sources that a check may use."""

from collections.abc import Sequence

from pentodb.game.arrays.rules import Numbers
from pentodb.game.value import OPEN
from pentodb.records.arrays import Records
from pentodb.store.lmdb.bulk import Bulk, Problem
from pentodb.store.lmdb.source import DatabaseSource
from pentodb.store.sources import Source
from pentodb.verify.findings import Findings


class Evidence:
    """Like `Sources`, but damage and disagreement are for the checks to report, and not errors."""

    def __init__(self, sources: Sequence[Source], findings: Findings) -> None:
        self.sources, self._findings = sources, findings

    def ask(self, source: Source, states: Numbers) -> Records | None:
        if not (isinstance(source, DatabaseSource) and (database := source.current())):
            return source.find(states)
        problems: list[Problem] = []
        found = Bulk(database).find(states, problems)
        self._findings.add_unreadable(problems)
        return found

    def find(self, states: Numbers) -> Records:
        """A record for each canonical state, or an OPEN one. In a dispute, the first source's."""
        answers = filter(None, (self.ask(source, states) for source in self.sources))
        found = next(answers, None) or Records.of(self._findings.rules, states)
        for later in answers:
            later.value[found.contradictions(later)] = OPEN
            found.tighten(later)
        return found
