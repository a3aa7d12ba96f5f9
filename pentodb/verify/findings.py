"""The faults found so far, and the records that a repair would remove for them."""

from collections.abc import Iterable

from pentodb.records.arrays import Records
from pentodb.records.record import Record
from pentodb.rules import Rules
from pentodb.store.lmdb.bulk import Problem
from pentodb.verify.report import RECORDS, Fault


class Findings:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.by_key: dict[object, Fault] = {}  # a position's fault is under its state
        self.suspects: set[int] = set()
        self.bad_keys: set[bytes] = set()
        self.unreadable: set[int] = set()
        self.too_crowded = 0  # records for which the search for a game that reaches them gave up

    @property
    def faults(self) -> tuple[Fault, ...]:
        return tuple(self.by_key.values())

    def add_each(self, kind: str, records: Records, problem: str) -> None:
        for record in records:
            self._add(kind, record.state, problem)

    def add_false(self, kind: str, record: Record, fact: str, rival: Record | None = None) -> None:
        """The `fact` contradicts the record. If it is about a `rival`, that is suspect too."""
        self._add(kind, record.state, f"it is recorded as {record.say()}, but {fact}")
        self.suspects.update([rival.state] if rival else [])

    def add_general(self, kind: str, problem: str) -> None:
        self.by_key[problem] = Fault(kind, None, problem)

    def add_unreadable(self, problems: Iterable[Problem]) -> None:
        for key, state, problem in problems:
            self.bad_keys.add(key)
            if state is None:
                self.by_key[key] = Fault(RECORDS, None, f"the entry {key[:24]!r}: {problem}")
            else:
                self.unreadable.add(state)
                self._add(RECORDS, state, problem)

    def _add(self, kind: str, state: int, problem: str) -> None:
        """Keeps a position's first fault."""
        if state not in self.by_key:
            self.by_key[state] = Fault(kind, self.rules.describe(state), problem)
        self.suspects.add(state)
