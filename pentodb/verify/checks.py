"""The two levels that need no search: each record alone, and each against its neighbours."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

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

    The `others` are sources that are not being checked. Their records are compared too, where they
    are parents or children of those that are.
    """

    def __init__(
        self, rules: OwnRules, evidence: Evidence, others: Sequence[Source], is_input: bool
    ) -> None:
        self._is_input = is_input
        self._rules, self._evidence, self._findings = rules, evidence, evidence.findings
        self._bars, self._others = Bars(rules, lengths=True), others
        self._tallies: dict[Source, Tally] = {}
        self._lookups: Counter[tuple[Source, int, int]] = Counter()

    def check(self, records: Records) -> Records:
        """Takes undamaged records. Returns those that the rules allow, for the proof level."""
        records = self._check_endings(self._check_moves(records))
        self._check_other_sources(records)
        self._check_from_above(records)
        self._check_from_below(records)
        for source, ply in product(self._others, np.unique(plies := records.ply).tolist()):
            some = records[plies == ply]
            for parents in self._held_at(source, ply - 1, some):
                self._check_from_above(self._check_moves(parents))
            for children in self._held_at(source, ply + 1, some[self._has_ceiling(some)]):
                self._check_from_below(children)
        return records

    def _check_moves(self, records: Records) -> Records:
        moving = np.flatnonzero(records.has_move)
        illegal = moving[~self._rules.are_legal(records.states[moving], records.move[moving])]
        for record in records[illegal]:
            move = records.rules.move_of(record.move or 0)
            self._findings.add_false(LOGIC, record, f"its move {move} is not legal")
        return records[np.delete(np.arange(len(records)), illegal)]

    def _check_endings(self, records: Records) -> Records:
        low, high = self._bars.score(records)
        over, ending = ~records.has_move, self._bars.at_end(records.ply)
        over[~records.has_move] = self._rules.are_over(records.states[~records.has_move])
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
        held = [ply for source in self._evidence.sources for ply in self._tally(source).plies]
        records = records[np.isin(records.ply - 1, held)]
        for some in records[self._has_ceiling(records)].chunks(_AT_ONCE // 16):
            rows, states = self._parents(some)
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
        over = rows[self._rules.are_over(children.states[rows])]
        score.low[over] = score.high[over] = self._bars.at_end(children[over].ply)
        return children, score

    def _parents(self, records: Records) -> tuple[Numbers, Numbers]:
        """Rows, and canonical parents. For an import, the solver's quicker rules find them."""
        if not self._is_input:
            return self._rules.parents(records.states)
        states, _, rows = records.arrays.parents(records.states)
        records.arrays.canonicalize(states)
        return rows, states

    def _tally(self, source: Source) -> Tally:
        self._tallies[source] = self._tallies.get(source) or source.tally()
        return self._tallies[source]

    def _has_ceiling(self, records: Records) -> Flags:
        """Whether a child could contradict it. None can if it is a win that may come at once."""
        return self._bars.plies_to_decide(self._bars.score(records).high, records.ply) > 0

    def _held_at(self, source: Source, ply: int, records: Records) -> Iterator[Records]:
        """The source's records at the ply that are parents or children of these, and maybe more.

        Once the lookups would outnumber all that the source has there, it reads all that instead.
        """
        if not len(records):
            return
        held, own_ply = self._tally(source).positions(ply), int(records.ply[0])
        if self._lookups[key := (source, ply, own_ply)] >= held:
            return
        upwards = ply < own_ply
        counts = records.ply if upwards else self._rules.count_moves(records.states)
        self._lookups[key] += int(counts.sum())
        if self._lookups[key] >= held:
            yield from source.records(ply)
            return
        for some in records.chunks(1 + _AT_ONCE // (1 + int(counts.max()))):
            if upwards:
                _, states = self._parents(some)
            else:
                rows, moves = self._rules.steps(some.states)
                states = self._rules.after(some.states[rows], moves)
            if found := self._evidence.ask(source, states):
                yield found[found.is_known]
