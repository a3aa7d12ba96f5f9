"""The faults found so far, and the records that a repair would remove for them."""

from pentodb.game.rules import Rules
from pentodb.verify.report import DAMAGE, RECORDS, Fault
from pentodb.verify.sources import Unreadable


class Findings:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._faults: dict[object, Fault] = {}
        self.suspects: set[int] = set()
        self.bad_keys: set[bytes] = set()

    @property
    def faults(self) -> tuple[Fault, ...]:
        return tuple(self._faults.values())

    def name(self, state: int) -> str:
        return self._rules.describe(state)

    def name_move(self, move: int) -> str:
        return self._rules.move_of(move)

    def add(self, kind: str, state: int, problem: str, rival: int | None = None) -> None:
        """Keeps a position's first fault. `rival` is a record that contradicts this one."""
        if state not in self._faults:
            self._faults[state] = Fault(kind, self.name(state), problem)
        self.suspects |= {state} if rival is None else {state, rival}

    def add_unreadable(self, item: Unreadable) -> None:
        if item.key is not None:
            self.bad_keys.add(item.key)
        if item.state is None:
            self._faults[item] = Fault(RECORDS, None, item.problem)
        else:
            self.add(RECORDS, item.state, item.problem)

    def add_damage(self, problem: str) -> None:
        self._faults[problem] = Fault(DAMAGE, None, problem)
