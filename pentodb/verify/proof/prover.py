"""The proof level: reduces records to goals, and has those settled."""

import time
from collections.abc import Callable
from functools import cached_property

import numpy as np

from pentodb.jobs import Runner
from pentodb.progress import Progress
from pentodb.records.arrays import Records
from pentodb.records.record import Record
from pentodb.verify.bars import Bars
from pentodb.verify.evidence import Evidence
from pentodb.verify.proof.goals import Goal, Item, Needs, OpenGoals
from pentodb.verify.proof.journal import Journal
from pentodb.verify.proof.scratch import Scratch
from pentodb.verify.proof.settling import Effort, Settling
from pentodb.verify.proof.support import Support
from pentodb.verify.report import PROOF
from pentodb.verify.solver.root import OVER, own_search, search_each
from pentodb.verify.solver.rules import plies, ply

MOST_MOVES_IN_ONE_SEARCH = 650
"""A position with more is proved in parts, which use symmetry and stored children, share the
cores, and are saved apart."""

MOST_MOVES_IN_A_QUICK_SEARCH = 200
QUICK_EFFORT = 500
"""So many moves take about as long to try as one goal takes to note, hand out and journal."""

_QUICK_AT_ONCE = 2000


class Reproof:
    def __init__(self, bars: Bars, evidence: Evidence, scratch: Scratch, effort: Effort) -> None:
        self._rules, self._bars, self._findings = bars.rules, bars, evidence.findings
        self._scratch, self._effort = scratch, effort
        self._goals = OpenGoals(scratch)
        self.support = Support(bars, evidence, scratch)

    @cached_property
    def _journal(self) -> Journal:
        return Journal(self._rules.setup, self._scratch)

    def add(self, records: Records, tick: Callable[[], None]) -> None:
        """Adds the goals of records that have passed the logic level."""
        needs = self._search_quickly(self.support.reduce(records), tick)
        self._goals.add_needs(goals := needs.goals(self._rules), needs.records)
        self._add_goals(list(dict.fromkeys(goals)), tick)

    def _search_quickly(self, needs: Needs, tick: Callable[[], None]) -> Needs:
        """Searches the small goals an array at a time, with no journal.

        Returns those that it did not prove, so a false one is searched again, and explained.
        """
        sizes = self._rules.count_moves(needs.states, True, MOST_MOVES_IN_A_QUICK_SEARCH)
        lefts = self._bars.plies_to_decide(needs.bars, plies(needs.states))
        small = np.flatnonzero((sizes < MOST_MOVES_IN_A_QUICK_SEARCH) & (lefts > 0))
        is_proved = np.zeros(len(lefts), np.bool_)
        for first in range(0, len(small), _QUICK_AT_ONCE):
            tick()
            own_search()  # so that compiling does not count as searching
            rows, start = small[first : first + _QUICK_AT_ONCE], time.thread_time()
            outcomes = search_each(self._rules, needs.states[rows], lefts[rows], QUICK_EFFORT)
            is_proved[rows] = outcomes == needs.beats[rows]
            self._effort.cpu_seconds += time.thread_time() - start
        self._effort.claims += int(is_proved.sum())
        return needs.without(is_proved)

    def _add_goals(self, goals: list[Goal], tick: Callable[[], None]) -> None:
        rows = self._rules.rows(goal.state for goal in goals)
        sizes = self._rules.count_moves(rows, both_hands=True).tolist()
        # With hands, a game may be over while the other player has room for many moves.
        are_over = self._rules.are_over(rows).tolist()
        whole = []
        for goal, size, is_over in zip(goals, sizes, are_over, strict=True):
            if size <= MOST_MOVES_IN_ONE_SEARCH or is_over:
                whole.append(Item(goal, size, None))
            elif not self._goals.has(goal):
                tick()
                if (moves := self.support.unsettled_moves(goal)) is not None:
                    self._goals.add([Item(goal, size, moves)])
        self._goals.add(whole)

    def add_question(self, state: int, bar: int) -> bool:
        """True if a stored child beats the bar. Otherwise it adds the goal that no move does."""
        if not (is_shown := self.support.unsettled_moves(Goal(state, True, bar)) is None):
            self._add_goals([Goal(state, False, bar)], lambda: None)
        return is_shown

    def search(self, runner: Runner, progress: Progress) -> set[Goal]:
        """Settles the goals so far. Returns the false ones that no record is to blame for."""
        unclaimed = set()

        def failed(goal: Goal, winner: int | None) -> None:
            if not (records := self._goals.records_needing(goal, self._findings.rules)):
                unclaimed.add(goal)
            for record in records:
                self._findings.add_false(PROOF, record, self._refutation(record, goal, winner))

        if next(self._goals.hardest(), None):
            settling = Settling(self._rules.setup, self._goals, self._journal, self._effort, failed)
            settling.run(runner, progress)
            self._goals.clear()
        elif claims := self._effort.claims:  # all were quick
            progress("Proving", claims, claims)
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
