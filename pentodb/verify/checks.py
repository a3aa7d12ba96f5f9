"""The two levels that need no search: each record alone, and each against its neighbours."""

import numpy as np

from pentodb.records.arrays import LOST, Records
from pentodb.records.record import Origin
from pentodb.store.sources import Source
from pentodb.verify.evidence import Evidence
from pentodb.verify.findings import Findings
from pentodb.verify.report import LOGIC, RECORDS
from pentodb.verify.scores import Scores
from pentodb.verify.solver.rules import OwnRules, plies

_CHILDREN_AT_ONCE = 200_000


def check_records(rules: OwnRules, records: Records, findings: Findings) -> Records:
    """Returns the sound records."""
    reached, too_crowded = rules.are_reachable(records.states)
    findings.too_crowded += int(too_crowded.sum())
    findings.add_each(RECORDS, records[~reached], "no game reaches this position")
    records = records[reached]
    turned = (rules.canonical(records.states) != records.states).any(axis=1)
    findings.add_each(RECORDS, records[turned], "it is not stored in its canonical orientation")
    return records[~turned]


class Logic:
    def __init__(self, rules: OwnRules, evidence: Evidence, findings: Findings) -> None:
        self._rules, self._evidence, self._findings = rules, evidence, findings
        self._scores = Scores(rules, lengths=True)

    def check(self, records: Records) -> Records:
        """Takes undamaged records. Returns those that the rules allow, for the proof level."""
        records = self._check_endings(self._check_moves(records))
        self._check_other_sources(records)
        self._check_behind_moves(records[records.has_move])
        self.check_parents(records)
        self._check_defences(records[records.value == LOST])
        return records

    def _check_moves(self, records: Records) -> Records:
        moving = np.flatnonzero(records.has_move)
        illegal = moving[~self._rules.are_legal(records.states[moving], records.move[moving])]
        for record in records[illegal]:
            move = records.rules.move_of(record.move or 0)
            self._findings.add_false(LOGIC, record, f"its move {move} is not legal")
        return records[np.setdiff1d(np.arange(len(records)), illegal)]

    def _check_endings(self, records: Records) -> Records:
        low, high = self._scores.of(records)
        moving, lost = records.has_move, records.value == LOST
        over, score = ~moving, self._scores.at_end(plies(records.states))
        over[~moving] = self._rules.count_moves(records.states[~moving], enough=1) == 0
        faults = {
            "it has a move": lost & moving,
            "it has no move": ~lost & ~moving & ~over & (records.origin != Origin.TABLE),
            "no game from here can end so": low > high,
            "the game is over, with another result": over & ((score < low) | (high < score)),
            "the game is not over": ~over & (low == high) & (low == score),
        }
        for fact, are_faulty in faults.items():
            for record in records[are_faulty]:
                self._findings.add_false(LOGIC, record, fact)
        return records[~np.any(list(faults.values()), axis=0)]

    def _check_other_sources(self, records: Records) -> None:
        book = self._evidence.book if self._evidence.database else None
        sources: list[Source] = [*filter(None, [book]), *self._evidence.tables]
        for source in sources:
            if other := source.find(records.states):
                (low, high), (its_low, its_high) = self._scores.of(records), self._scores.of(other)
                for row in np.flatnonzero((high < its_low) | (its_high < low)):
                    fact = f"the {source.name} has it as {other.at(row).say()}"
                    self._findings.add_false(LOGIC, records.at(row), fact)

    def _check_behind_moves(self, records: Records) -> None:
        """The position after a record's move must bear out its value and length."""
        children = self._evidence.find(self._rules.after(records.states, records.move))
        (low, high), (child_low, child_high) = self._scores.of(records), self._scores.of(children)
        for row in np.flatnonzero((-child_low < low) | (high < -child_high)):
            record, child, rules = records.at(row), children.at(row), records.rules
            fact = (
                f"its move {rules.move_of(record.move or 0)} leads to "
                f"{rules.describe(child.state)}, stored as {child.say()}"
            )
            self._findings.add_false(LOGIC, record, fact, child)

    def check_parents(self, records: Records) -> None:
        """No child may give its parent a better result than the parent's record says.

        A position has few parents and many children, so each pair is looked at from the child.
        """
        _, high = self._scores.of(records)
        bounded = self._scores.plies_to_decide(high, plies(records.states)) > 0
        for some in records[bounded].chunks(_CHILDREN_AT_ONCE // 64):
            rows, states = self._rules.parents(some.states)
            parents, children = self._evidence.find(states), some[rows]
            for row in np.flatnonzero(self._scores.of(parents)[1] < -self._scores.of(children)[1]):
                child = children.at(row)
                fact = f"its child {records.rules.describe(child.state)} as {child.say()}"
                self._findings.add_false(LOGIC, parents.at(row), fact, child)

    def _check_defences(self, losses: Records) -> None:
        """Some move of a loss must last as long as stored. Usually the first one tried does."""
        low, _ = self._scores.of(losses)
        losses = losses[self._scores.plies_to_decide(low - 1, plies(losses.states)) > 0]
        losses = self._undefended(losses, 1)
        for some in losses.chunks(1 + _CHILDREN_AT_ONCE // (1 + len(self._rules.moves))):
            for record in self._undefended(some, len(self._rules.moves)):
                self._findings.add_false(LOGIC, record, "every child is stored as a quicker win")

    def _undefended(self, losses: Records, moves_each: int) -> Records:
        rows, moves = self._rules.steps(losses.states, moves_each)
        children = self._evidence.find(self._rules.after(losses.states[rows], moves))
        may_last = -self._scores.of(children)[0] >= self._scores.of(losses)[0][rows]
        return losses[np.bincount(rows[may_last], minlength=len(losses)) == 0]
