"""The faults found so far, and the records that a repair would remove for them."""

from collections.abc import Iterable

from pentodb.game.arrays.rules import array_rules
from pentodb.native.arguments import Column, Matrix
from pentodb.records.arrays import as_records, describe
from pentodb.rules import Rules
from pentodb.store.lmdb.bulk import Problem, say
from pentodb.verify.report import RECORDS, Fault


class Findings:
    """A position is given as a row that begins with its state."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self._arrays = rules, array_rules(rules)
        self._faults: dict[object, Fault] = {}
        self.suspects: set[int] = set()
        self.bad_keys: set[bytes] = set()
        self.unreadable: set[int] = set()
        self.too_crowded = 0  # records of which it is left open whether a game reaches them

    @property
    def faults(self) -> tuple[Fault, ...]:
        return tuple(self._faults.values())

    def name(self, row: Column) -> str:
        return describe(self._arrays, row)

    def name_move(self, number: int) -> str:
        return self._rules.move_of(self._rules.placements[number])

    def say(self, record: Column) -> str:
        return say(as_records(self._arrays, record[None])[0])

    def add(self, kind: str, row: Column, problem: str, rival: Column | None = None) -> None:
        """Keeps a position's first fault. `rival` is a record that contradicts this one."""
        self._add(kind, self._arrays.states(row[None])[0], problem)
        if rival is not None:
            self.suspects.update(self._arrays.states(rival[None]))

    def add_each(self, kind: str, rows: Matrix, problem: str) -> None:
        for row in rows:
            self.add(kind, row, problem)

    def add_belied(self, kind: str, record: Column, fact: str, rival: Column | None = None) -> None:
        self.add(kind, record, f"it is stored as {self.say(record)}, but {fact}", rival)

    def add_general(self, kind: str, problem: str) -> None:
        self._faults[problem] = Fault(kind, None, problem)

    def add_unreadable(self, problems: Iterable[Problem]) -> None:
        for key, state, problem in problems:
            self.bad_keys.add(key)
            if state is None:
                self._faults[key] = Fault(RECORDS, None, f"the entry {key[:24]!r}: {problem}")
            else:
                self.unreadable.add(state)
                self._add(RECORDS, state, problem)

    def _add(self, kind: str, state: int, problem: str) -> None:
        if state not in self._faults:
            self._faults[state] = Fault(kind, self._rules.describe(state), problem)
        self.suspects.add(state)
