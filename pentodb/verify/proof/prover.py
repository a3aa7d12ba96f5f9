"""The proof level: reduces records to goals, and has those settled.

Where a stored record already says what is needed, the proof leans on that record, which is then
proved in turn.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from pentodb.jobs import Runner
from pentodb.progress import Progress
from pentodb.records.arrays import Records
from pentodb.records.record import Record
from pentodb.verify.bars import Bars
from pentodb.verify.evidence import Evidence
from pentodb.verify.findings import Findings
from pentodb.verify.proof.goals import Goal, Reduction
from pentodb.verify.proof.journal import Journal
from pentodb.verify.proof.ledger import Ledger
from pentodb.verify.proof.open_goals import Item, OpenGoals
from pentodb.verify.proof.scratch import Scratch
from pentodb.verify.proof.settling import Effort, Settling
from pentodb.verify.report import PROOF
from pentodb.verify.solver.root import OVER
from pentodb.verify.solver.rules import OwnRules, ply

MOST_MOVES_IN_ONE_SEARCH = 650
"""A position with more is proved in parts, which use symmetry and stored children, share the
cores, and are saved apart."""


class Reproof:
    def __init__(
        self,
        rules: OwnRules,
        bars: Bars,
        evidence: Evidence,
        findings: Findings,
        scratch: Scratch,
        totals: Effort,
    ) -> None:
        self._rules, self._bars, self._findings = rules, bars, findings
        self._scratch, self._totals = scratch, totals
        self._reduction = Reduction(rules, bars, evidence)
        self._goals = OpenGoals(scratch)
        self.ledger = Ledger(scratch, bars)

    @cached_property
    def _journal(self) -> Journal:
        return Journal(self._rules.game, self._scratch)

    def add(self, records: Records, tick: Callable[[], None]) -> None:
        """Takes on records that have passed the logic level."""
        needs = self._reduction.needs(records)
        self.ledger.lean_on(needs.leaned_on)
        self._goals.add_needs(needs.goals, needs.records)
        self.add_goals(list(dict.fromkeys(needs.goals)), tick)

    def add_goals(self, goals: list[Goal], tick: Callable[[], None]) -> None:
        rows = self._rules.rows(goal.state for goal in goals)
        sizes = self._rules.count_moves(rows, both_hands=True).tolist()
        whole = []
        for goal, size in zip(goals, sizes, strict=True):
            if size <= MOST_MOVES_IN_ONE_SEARCH:
                whole.append(Item(goal, size, None))
            elif not self._goals.has(goal):
                tick()
                self._add_in_parts(goal, size)
        self._goals.add(whole)

    def _add_in_parts(self, goal: Goal, size: int) -> None:
        moves, records, serve = self._reduction.children(goal)
        self.ledger.lean_on(records[serve][: 1 if goal.beats else None])
        if not (goal.beats and serve.any()):
            # With hands, a game may be over while the other player has room for many moves.
            unsettled = tuple(moves[~serve].tolist()) if len(moves) else None
            self._goals.add([Item(goal, size, unsettled)])

    def lean_on_a_move(self, state: int, bar: int) -> bool:
        """Whether a stored child shows that the bar is beaten."""
        _, records, serve = self._reduction.children(Goal(state, True, bar))
        self.ledger.lean_on(records[serve][:1])
        return bool(serve.any())

    def search(self, runner: Runner, progress: Progress) -> set[Goal]:
        """Settles the goals so far. Returns the false ones that no record is to blame for."""
        unclaimed = set()

        def failed(goal: Goal, winner: int | None) -> None:
            if not (records := self._goals.records_needing(goal, self._findings.rules)):
                unclaimed.add(goal)
            for record in records:
                self._findings.add_false(PROOF, record, self._refutation(record, goal, winner))

        if next(self._goals.hardest(), None):
            settling = Settling(self._rules.game, self._goals, self._journal, self._totals, failed)
            settling.run(runner, progress)
            self._goals.clear()
        return unclaimed

    def _refutation(self, record: Record, goal: Goal, winner: int | None) -> str:
        rules, name = self._rules, self._findings.rules.move_of
        beating = self._bars.beating(goal.bar, ply(goal.state))
        if winner is None:
            return f"there is no move that {beating}"
        state, after = record.state, ""
        if record.move and state != goal.state:
            state, after = state | record.move, f"after {name(record.move)}, "
        if winner == OVER:
            return f"{after}the game is over, and the player who cannot move {beating}"
        [child] = rules.states(rules.after(rules.rows([goal.state]), np.array([winner])))
        return f"{after}{name(rules.moves[rules.children(state)[child]])} {beating}"
