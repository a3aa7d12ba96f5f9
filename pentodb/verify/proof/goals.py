"""Turns each record into goals to prove, less those that other records already show.

A record's `high` needs that no move beats it. Its `low` needs that its move gets as much, so that
no reply beats the negative; or, without a move, that some move gets as much. Records lean only on
later plies, so there is no circle.
"""

from typing import NamedTuple

import numpy as np

from pentodb.game.arrays.rules import Flags, Numbers
from pentodb.records.arrays import Records
from pentodb.verify.bars import Bars
from pentodb.verify.evidence import Evidence
from pentodb.verify.solver.rules import OwnRules, plies


class Goal(NamedTuple):
    """To prove: that the player to move `beats` the bar, or that he does not."""

    state: int
    beats: bool
    bar: int


class Needs(NamedTuple):
    goals: list[Goal]
    records: Records  # for each goal, the record that needs it
    leaned_on: Records  # the stored children that make a goal needless


class Children(NamedTuple):
    """A position's children, up to symmetry."""

    moves: Numbers
    records: Records
    serve: Flags  # whether the record shows that the move is as the goal needs


class Reduction:
    def __init__(self, rules: OwnRules, bars: Bars, evidence: Evidence) -> None:
        self._rules, self._bars, self._evidence = rules, bars, evidence

    def needs(self, records: Records) -> Needs:
        """The goals of some records, which are canonical and have legal moves."""
        low, high = self._bars.score(records)
        moving = records.has_move
        behind = self._evidence.find(
            self._rules.after(records.states[moving], records.move[moving])
        )
        serves = self._bars.score(behind)[1] <= -low[moving]
        goals, needers = [], []
        for needing, asked, beats, heights in [
            (records, records, False, high),
            (records[~moving], records[~moving], True, low[~moving] - 1),
            (records[moving][~serves], behind[~serves], False, -low[moving][~serves]),
        ]:
            is_plain = (self._bars.plies_to_decide(heights, plies(asked.states)) <= 0) & (
                (heights < 0) == beats
            )
            pairs = zip(
                self._rules.states(asked.states[~is_plain]),
                heights[~is_plain].tolist(),
                strict=True,
            )
            goals += [Goal(state, beats, bar) for state, bar in pairs]
            needers.append(needing[~is_plain])
        return Needs(goals, Records.joined(needers), behind[serves])

    def children(self, goal: Goal) -> Children:
        moves = self._rules.children(goal.state)
        records = self._evidence.find(self._rules.rows(moves))
        low, high = self._bars.score(records)
        serve = -high > goal.bar if goal.beats else -low <= goal.bar
        return Children(np.array(list(moves.values()), np.int64), records, serve)
