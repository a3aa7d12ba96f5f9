"""The two levels that need no search: each record alone, and each against its neighbours."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from pentodb.game.arrays.rules import Flags, Numbers
from pentodb.game.value import DRAWN, LOST, WON
from pentodb.records.arrays import Records
from pentodb.records.score import UNBOUNDED, Score
from pentodb.records.tally import Tally
from pentodb.store.sources import Source
from pentodb.verify.bars import Bars
from pentodb.verify.evidence import Evidence
from pentodb.verify.findings import Findings
from pentodb.verify.report import LOGIC, RECORDS
from pentodb.verify.solver.rules import OwnRules

_AT_ONCE = 200_000


def check_records(rules: OwnRules, records: Records, findings: Findings) -> Records:
    """Returns the sound records."""
    reached, too_crowded = rules.are_reachable(records.states)
    findings.too_crowded += int(too_crowded.sum())
    findings.add_each(RECORDS, records[~reached], "no game reaches this position")
    records = records[reached]
    rotated = (rules.canonical(records.states) != records.states).any(axis=1)
    findings.add_each(RECORDS, records[rotated], "it is not stored in its canonical orientation")
    return records[~rotated]


class Logic:
    """Each pair of a parent and a child has to agree, from both sides:

    from below   no child gives its parent more than the parent's `high`
    from above   the parent's move, or else some move, can give it its `low`

    The records of the `others` are not being checked, so it seeks out those that are neighbours.
    """

    def __init__(
        self, rules: OwnRules, evidence: Evidence, others: Sequence[Source], findings: Findings
    ) -> None:
        self._rules, self._evidence, self._findings = rules, evidence, findings
        self._bars, self._others = Bars(rules, lengths=True), others
        self._tallies: dict[Source, Tally] = {}
        self._lookups: Counter[tuple[Source, int, int]] = Counter()

    def check(self, records: Records) -> Records:
        """Takes undamaged records. Returns those that the rules allow, for the proof level."""
        records = self._check_endings(self._check_moves(records))
        self._check_other_sources(records)
        self._check_from_above(records)
        self._check_from_below(records)
        for ply in np.unique(plies := records.ply).tolist() if self._others else ():
            some = records[plies == ply]
            for parents in self._neighbours(some, -1, np.full(len(some), ply), self._parents):
                self._check_from_above(self._check_moves(parents))
            some = some[self._has_ceiling(some)]
            moves = self._rules.count_moves(some.states)
            for children in self._neighbours(some, 1, moves, self._children):
                self._check_from_below(children)
        return records

    def _check_moves(self, records: Records) -> Records:
        moving = np.flatnonzero(records.has_move)
        illegal = moving[~self._rules.are_legal(records.states[moving], records.move[moving])]
        for record in records[illegal]:
            move = records.rules.move_of(record.move or 0)
            self._findings.add_false(LOGIC, record, f"its move {move} is not legal")
        return records[np.setdiff1d(np.arange(len(records)), illegal)]

    def _check_endings(self, records: Records) -> Records:
        low, high = self._bars.score(records)
        over, ending = ~records.has_move, self._bars.at_end(records.ply)
        over[~records.has_move] = self._are_over(records[~records.has_move])
        untimely = records.lacks_move & ~over & records.has_bounds & (records.value == WON)
        faults = {
            "it has a move": (records.value == LOST) & records.has_move,
            "it has no move that takes so long": untimely,
            "a draw has no length": (records.value == DRAWN) & (records.most != UNBOUNDED),
            "no game from here can end so": low > high,
            "the game is over, with another result": over & ((ending < low) | (high < ending)),
            "the game is not over": ~over & (low == high) & (low == ending),
        }
        for fact, are_faulty in faults.items():
            for record in records[are_faulty]:
                self._findings.add_false(LOGIC, record, fact)
        return records[~np.any(list(faults.values()), axis=0)]

    def _check_other_sources(self, records: Records) -> None:
        """The first source needs no asking: its own records meet all the others here."""
        for source in self._evidence.sources[1:]:
            if other := self._evidence.ask(source, records.states):
                for row in records.contradictions(other):
                    fact = f"the {source.name} has it as {other.at(row).say()}"
                    self._findings.add_false(LOGIC, records.at(row), fact)

    def _check_from_below(self, records: Records) -> None:
        """A position has few parents and many children, so this side is quicker from the child."""
        for some in records[self._has_ceiling(records)].chunks(_AT_ONCE // 64):
            rows, states = self._rules.parents(some.states)
            parents, gained = self._evidence.find(states), -self._bars.score(some).high[rows]
            for row in np.flatnonzero(self._bars.score(parents).high < gained):
                child = some.at(rows[row])
                fact = f"its child {records.rules.describe(child.state)} as {child.say()}"
                self._findings.add_false(LOGIC, parents.at(row), fact, child)

    def _check_from_above(self, records: Records) -> None:
        moving, rules = records[records.has_move], records.rules
        children, after = self._after(moving.states, moving.move)
        for row in np.flatnonzero((self._bars.score(moving) & -after).is_empty):
            record, child = moving.at(row), children.at(row)
            end = f"recorded as {child.say()}" if children.is_known[row] else "which ends the game"
            fact = (
                f"its move {rules.move_of(record.move or 0)} leads to "
                f"{rules.describe(child.state)}, {end}"
            )
            self._findings.add_false(LOGIC, record, fact, child)

        doubtful = records[~records.has_move]
        low = self._bars.score(doubtful).low
        doubtful = doubtful[(low >= 0) | (self._bars.plies_to_decide(low - 1, doubtful.ply) > 0)]
        for moves in (1, 16, len(self._rules.moves)):  # one of the first usually does
            parts = (
                self._unsupported(some, moves) for some in doubtful.chunks(1 + _AT_ONCE // moves)
            )
            doubtful = Records.joined([doubtful[:0], *parts])
        for record in doubtful:
            self._findings.add_false(LOGIC, record, "what is known of its children rules that out")

    def _unsupported(self, records: Records, moves_each: int) -> Records:
        rows, moves = self._rules.steps(records.states, moves_each)
        supports = (
            -self._after(records.states[rows], moves)[1].low >= self._bars.score(records).low[rows]
        )
        return records[np.setdiff1d(rows, rows[supports])]

    def _after(self, states: Numbers, moves: Numbers) -> tuple[Records, Score]:
        """The children by these moves, and their scores, which are exact where the game is over."""
        children = self._evidence.find(self._rules.after(states, moves))
        score, rows = self._bars.score(children), np.flatnonzero(~children.is_known)
        over = rows[self._are_over(children[rows])]
        score.low[over] = score.high[over] = self._bars.at_end(children[over].ply)
        return children, score

    def _are_over(self, records: Records) -> Flags:
        return self._rules.count_moves(records.states, enough=1) == 0

    def _has_ceiling(self, records: Records) -> Flags:
        """Whether some game would be too good for the record: it is not just any win."""
        return self._bars.plies_to_decide(self._bars.score(records).high, records.ply) > 0

    def _parents(self, states: Numbers) -> Numbers:
        return self._rules.parents(states)[1]

    def _children(self, states: Numbers) -> Numbers:
        rows, moves = self._rules.steps(states)
        return self._rules.after(states[rows], moves)

    def _neighbours(
        self, records: Records, step: int, counts: Numbers, relatives: Callable[[Numbers], Numbers]
    ) -> Iterator[Records]:
        """What the others hold a `step` of one ply away from records of one ply.

        Once the lookups would outnumber all that a source has there, it reads all that instead.
        """
        for source in self._others if len(records) else ():
            self._tallies[source] = tally = self._tallies.get(source) or source.tally()
            held = tally.positions(ply := int(records.ply[0]) + step)
            before = self._lookups[source, ply, step]
            self._lookups[source, ply, step] += int(counts.sum())
            if self._lookups[source, ply, step] < held:
                for some in records.chunks(1 + _AT_ONCE // (1 + int(counts.max()))):
                    if found := self._evidence.ask(source, relatives(some.states)):
                        yield found[found.is_known]
            elif before < held:
                yield from source.records(ply)
