"""Reduces records to goals, less those that other stored records already show.

A record's `high` needs that no move beats it. Its `low` needs that its move gets as much, so that
no reply beats the negative; or, without a move, that some move gets as much. Where the record of a
child shows what is needed, the proof relies on that record, which must then be proved too. Records
rely only on later plies, so there is no circle.
"""

from collections.abc import Callable, Iterator

import numpy as np

from pentodb.game.arrays.rules import Flags, Numbers
from pentodb.records.arrays import Records
from pentodb.records.score import Score
from pentodb.verify.bars import ANY, Bars
from pentodb.verify.evidence import Evidence
from pentodb.verify.proof.goals import Goal, Needs
from pentodb.verify.proof.scratch import Scratch, as_blobs, from_blobs
from pentodb.verify.report import PROOF
from pentodb.verify.solver.rules import plies

_OWED = "(relied_low > covered_low OR relied_high < covered_high)"
_AT_ONCE = 2000


class Support:
    """Keeps a ledger: for each state, the score that is relied on, and the one that is covered.

    A score is covered once its goals are in the proof. Scores are kept, and not just states, since
    the book, or a build that is running, may know more than the record that was covered.
    """

    def __init__(self, bars: Bars, evidence: Evidence, scratch: Scratch) -> None:
        self._rules, self._bars, self._evidence, self._scratch = bars.rules, bars, evidence, scratch
        scratch.execute(
            f"""CREATE TABLE ledger (
                state BLOB PRIMARY KEY,
                relied_low DEFAULT {-ANY}, relied_high DEFAULT {ANY},
                covered_low DEFAULT {-ANY}, covered_high DEFAULT {ANY}
            ) WITHOUT ROWID"""
        )

    def reduce(self, records: Records) -> Needs:
        """The records must be canonical, and their moves legal."""
        (low, high), moving = self._bars.score(records), records.has_move
        after = self._evidence.find(self._rules.after(records.states[moving], records.move[moving]))
        is_shown = self._bars.score(after).high <= -low[moving]
        self.rely_on(after[is_shown])

        idle, unshown = records[~moving], records[moving][~is_shown]
        needs = Needs(
            Records.joined([records, idle, unshown]),
            np.concatenate([records.states, idle.states, after.states[~is_shown]]),
            np.repeat([False, True, False], [len(records), len(idle), len(unshown)]),
            np.concatenate([high, low[~moving] - 1, -low[moving][~is_shown]]),
        )
        too_soon = self._bars.plies_to_decide(needs.bars, plies(needs.states)) <= 0
        return needs.without(too_soon & (needs.beats == (needs.bars < 0)))

    def unsettled_moves(self, goal: Goal) -> tuple[int, ...] | None:
        """Relies on the stored children that help the goal, and returns the moves to the others.

        None if a stored child beats the bar, as the goal needs.
        """
        moves, children, help_it = self._children(goal)
        self.rely_on(children[help_it][: 1 if goal.beats else None])
        return None if goal.beats and help_it.any() else tuple(moves[~help_it].tolist())

    def _children(self, goal: Goal) -> tuple[Numbers, Records, Flags]:
        """Up to symmetry: the moves, the records after them, and which of those help the goal."""
        moves = self._rules.children(goal.state)
        children = self._evidence.find(self._rules.rows(moves))
        low, high = self._bars.score(children)
        help_it = -high > goal.bar if goal.beats else -low <= goal.bar
        return np.array(list(moves.values()), np.int64), children, help_it

    def records_below(self, root: Numbers, tick: Callable[[], None]) -> Iterator[Records]:
        """Yields the root's record, and those that its proof relies on.

        The walk goes on through one unstored position, as the search of it would use what follows.
        """

        def rely_on_children(goal: Goal) -> None:
            tick()
            _, children, help_it = self._children(goal)
            self.rely_on(children[help_it][:1] if goal.beats else children[children.is_known])

        self.rely_on(own := self._evidence.find(root))
        if not own.is_known[0]:
            rely_on_children(Goal(self._rules.states(root)[0], False, 0))
        for records in self.owed():
            yield records
            playable = self._rules.are_legal(records.states, records.move) | ~records.has_move
            for goal in dict.fromkeys(self.reduce(records[playable]).goals(self._rules)):
                rely_on_children(goal)

    def rely_on(self, records: Records) -> None:
        self._enter("relied", records.states, self._bars.score(records))

    def cover(self, records: Records) -> None:
        self._enter("covered", records.states, self._bars.score(records))

    def _enter(self, side: str, states: Numbers, score: Score) -> None:
        self._scratch.executemany(
            f"""INSERT INTO ledger (state, {side}_low, {side}_high) VALUES (?, ?, ?)
            ON CONFLICT DO UPDATE SET
                {side}_low = max({side}_low, excluded.{side}_low),
                {side}_high = min({side}_high, excluded.{side}_high)""",
            zip(as_blobs(states), score.low.tolist(), score.high.tolist(), strict=True),
        )

    def count_owed(self) -> int:
        return self._scratch.execute(f"SELECT count(*) FROM ledger WHERE {_OWED}").fetchone()[0]

    def owed(self) -> Iterator[Records]:
        """Yields the records that are relied on but not yet covered, until there are none."""
        last = b""
        while rows := self._owed_after(last) or self._owed_after(b""):
            blobs, *bounds = zip(*rows, strict=True)
            last, relied = blobs[-1], Score(*np.array(bounds))
            found = self._evidence.find(states := from_blobs(list(blobs)))
            low, high = self._bars.score(found)
            gone = found[(low < relied.low) | (relied.high < high)]
            self._evidence.findings.add_each(PROOF, gone, "it was removed while the check ran")
            self._enter("covered", states, relied)
            yield found[found.is_known]

    def _owed_after(self, last: bytes) -> list[tuple[bytes, int, int]]:
        return self._scratch.execute(
            f"""SELECT state, relied_low, relied_high FROM ledger
            WHERE state > ? AND {_OWED} ORDER BY state LIMIT {_AT_ONCE}""",
            [last],
        ).fetchall()
