"""The two levels that need no search: each record alone, and each against its neighbours."""

import numpy as np

from pentodb.game.arrays.lookups import NO_MOVE
from pentodb.native.arguments import Matrix
from pentodb.records.arrays import LOST, MOVE, VALUE
from pentodb.verify.evidence import Evidence
from pentodb.verify.findings import Findings
from pentodb.verify.report import LOGIC, RECORDS
from pentodb.verify.scans import in_chunks
from pentodb.verify.scores import Scores
from pentodb.verify.solver.rules import OwnRules, plies

_CHILDREN_AT_ONCE = 200_000


def check_records(rules: OwnRules, table: Matrix, findings: Findings) -> Matrix:
    """Returns the sound records."""
    reached, too_crowded = rules.are_reachable(table)
    findings.too_crowded += int(too_crowded.sum())
    findings.add_each(RECORDS, table[~reached], "no game reaches this position")
    table = table[reached]
    turned = (rules.canonical(table) != table[:, :VALUE]).any(axis=1)
    findings.add_each(RECORDS, table[turned], "it is not stored in its canonical orientation")
    return table[~turned]


class Logic:
    def __init__(self, rules: OwnRules, evidence: Evidence, findings: Findings) -> None:
        self._rules, self._evidence, self._findings = rules, evidence, findings
        self._scores = Scores(rules, lengths=True)

    def check(self, table: Matrix) -> Matrix:
        """Takes sound records. Returns those that the rules allow, to be put to the proof."""
        table = self._check_endings(self._check_moves(table))
        self._check_book(table)
        self._check_behind_moves(table[table[:, MOVE] != NO_MOVE])
        self.check_parents(table)
        self._check_defences(table[table[:, VALUE] == LOST])
        return table

    def _check_moves(self, table: Matrix) -> Matrix:
        moving = np.flatnonzero(table[:, MOVE] != NO_MOVE)
        illegal = moving[~self._rules.are_legal(table[moving], table[moving, MOVE])]
        for record in table[illegal]:
            move = self._findings.name_move(record[MOVE])
            self._findings.add_belied(LOGIC, record, f"its move {move} is not legal")
        return np.delete(table, illegal, axis=0)

    def _check_endings(self, table: Matrix) -> Matrix:
        low, high = self._scores.of(table)
        moving, lost = table[:, MOVE] != NO_MOVE, table[:, VALUE] == LOST
        over, score = ~moving, self._scores.at_end(plies(table))
        over[~moving] = self._rules.count_moves(table[~moving], enough=1) == 0
        faults = {
            "it has a move": lost & moving,
            "it has no move": ~lost & ~moving & ~over,
            "no game from here can end so": low > high,
            "the game is over, with another result": over & ((score < low) | (high < score)),
            "the game is not over": ~over & (low == high) & (low == score),
        }
        for fact, are_faulty in faults.items():
            for record in table[are_faulty]:
                self._findings.add_belied(LOGIC, record, fact)
        return table[~np.any(list(faults.values()), axis=0)]

    def _check_book(self, table: Matrix) -> None:
        if not (self._evidence.database and self._evidence.book):
            return
        booked = self._evidence.in_book(table[:, :VALUE])
        (low, high), (book_low, book_high) = self._scores.of(table), self._scores.of(booked)
        for row in np.flatnonzero((high < book_low) | (book_high < low)):
            fact = f"the book has it as {self._findings.say(booked[row])}"
            self._findings.add_belied(LOGIC, table[row], fact)

    def _check_behind_moves(self, table: Matrix) -> None:
        """A record's move gets what the record says: no less, and no more."""
        children = self._evidence.find(self._rules.after(table, table[:, MOVE]))
        (low, high), (child_low, child_high) = self._scores.of(table), self._scores.of(children)
        for row in np.flatnonzero((-child_low < low) | (high < -child_high)):
            move, child = self._findings.name_move(table[row, MOVE]), children[row]
            fact = f"its move {move} leads to {self._findings.name(child)}, stored as"
            self._findings.add_belied(
                LOGIC, table[row], f"{fact} {self._findings.say(child)}", child
            )

    def check_parents(self, table: Matrix) -> None:
        """No move gets more than a record says.

        A position has few parents and many children, so each pair is looked at from the child.
        """
        _, high = self._scores.of(table)
        bounded = self._scores.plies_to_decide(high, plies(table)) > 0
        for some in in_chunks(table[bounded], _CHILDREN_AT_ONCE // 64):
            rows, states = self._rules.parents(some)
            parents, children = self._evidence.find(states), some[rows]
            for row in np.flatnonzero(self._scores.of(parents)[1] < -self._scores.of(children)[1]):
                name, child = self._findings.name(children[row]), children[row]
                fact = f"its child {name} as {self._findings.say(child)}"
                self._findings.add_belied(LOGIC, parents[row], fact, child)

    def _check_defences(self, losses: Matrix) -> None:
        """Some move of a loss lasts as long as it says. One look at a child settles most."""
        low, _ = self._scores.of(losses)
        losses = losses[self._scores.plies_to_decide(low - 1, plies(losses)) > 0]
        losses = self._undefended(losses, 1)
        for some in in_chunks(losses, 1 + _CHILDREN_AT_ONCE // (1 + len(self._rules.moves))):
            for record in self._undefended(some, len(self._rules.moves)):
                self._findings.add_belied(LOGIC, record, "every child is stored as a quicker win")

    def _undefended(self, losses: Matrix, moves_each: int) -> Matrix:
        rows, moves = self._rules.steps(losses, moves_each)
        children = self._evidence.find(self._rules.after(losses[rows], moves))
        may_last = -self._scores.of(children)[0] >= self._scores.of(losses)[0][rows]
        return np.delete(losses, rows[may_last], axis=0)
