"""The proof level: reduces records to positions that must be lost, and has those searched.

A win needs the position after its move to be lost, and a loss needs itself to be. Where a stored
record already says what is needed, the proof leans on that record, which is then proved in turn.
Records lean only on later plies, so there is no circle.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from pentodb.game.value import LOSS, WIN
from pentodb.jobs import Runner
from pentodb.jobs.local import LocalRunner
from pentodb.store.record import Record
from pentodb.verify.batches import Check, Verdict, in_batches, search_batch
from pentodb.verify.evidence import Evidence
from pentodb.verify.findings import Findings
from pentodb.verify.journal import Claim, Journal
from pentodb.verify.report import PROOF
from pentodb.verify.solver.root import own_search, promising_first
from pentodb.verify.solver.rules import OwnRules

MOST_MOVES_IN_ONE_SEARCH = 650
"""A position with more moves is proved in parts, which share the cores and are saved apart."""


@dataclass(slots=True)
class _Goal:
    """A position that must be lost, for the sake of `records`."""

    records: list[Record] = field(default_factory=list)
    children: dict[int, int] | None = None
    """If it is proved in parts: by move, each unstored child, which must be won."""


class Proof:
    def __init__(self, rules: OwnRules, evidence: Evidence, findings: Findings) -> None:
        self._rules = rules
        self._evidence = evidence
        self._findings = findings
        self._goals: dict[int, _Goal] = {}
        self._taken: set[int] = set()
        self._leaned_on: set[int] = set()
        self.not_lost: dict[int, int] = {}
        """Goals that turned out to be won, each with a canonical child that is lost."""
        self.claims = self.resumed = 0
        self.cpu_seconds = 0.0

    @property
    def assumed(self) -> set[int]:
        """The stored positions that are leaned on, but have not been given to `add`."""
        return self._leaned_on - self._taken

    def add(self, records: Iterable[Record]) -> None:
        """Takes on records whose states are canonical and whose moves are legal."""
        needs = [(r, self._rules.canonical(r.state | (r.move or 0))) for r in records]
        found = self._evidence.find(lost for record, lost in needs if record.value is WIN)
        for record, lost in needs:
            self._taken.add(record.state)
            item = found.get(lost) if record.value is WIN else None
            if isinstance(item, Record) and item.value is LOSS:
                self._leaned_on.add(lost)
            else:
                self.add_goal(lost).records.append(record)

    def add_goal(self, state: int) -> _Goal:
        if state in self._goals:
            return self._goals[state]
        goal = self._goals[state] = _Goal()
        if len(self._rules.legal(state)) > MOST_MOVES_IN_ONE_SEARCH:
            children = self._rules.children(state)
            found = self._evidence.find(children).items()
            won = {s for s, item in found if isinstance(item, Record) and item.value is WIN}
            self._leaned_on |= won
            goal.children = {move: child for child, move in children.items() if child not in won}
        return goal

    def search(self, runner: Runner, journal: Journal, report: Callable[[int, int], None]) -> None:
        """Searches for each goal what the journal lacks, and adds a fault for each false record."""
        claims = {claim for state in self._goals for claim in self._claims(Check(state, None))}
        unproved = claims - journal.seconds.keys()
        self.resumed = len(claims) - len(unproved)

        if unproved and isinstance(runner, LocalRunner):
            own_search()  # here, where Ctrl-C can interrupt the compiler

        def tick() -> None:
            report(len(claims) - len(unproved), len(claims))

        batches = in_batches(self._rules, self._checks(unproved), runner.batch_seconds)
        for verdicts in runner.run(search_batch, batches, tick):
            proved = [pair for verdict in verdicts for pair in self._take(verdict)]
            journal.add(proved)
            unproved.difference_update(claim for claim, _ in proved)
        self.claims = len(claims) - len(unproved) + len(self.not_lost)
        self.cpu_seconds += sum(journal.seconds[claim] for claim in claims - unproved)

    def _claims(self, check: Check) -> list[Claim]:
        children = self._goals[check.state].children
        if children is None:
            return [(LOSS, check.state)]
        return [(WIN, children[move]) for move in check.moves or children]

    def _checks(self, unproved: set[Claim]) -> Iterator[Check]:
        for state, goal in self._goals.items():
            if goal.children is None:
                if (LOSS, state) in unproved:
                    yield Check(state, None)
                continue
            wanted = {move for move, child in goal.children.items() if (WIN, child) in unproved}
            if not wanted:
                continue
            moves = [move for move in promising_first(self._rules, state) if move in wanted]
            # Each child of a position with far more moves is a long search of its own.
            step = 128 if len(self._rules.legal(state)) < 1100 else 16
            for start in range(0, len(moves), step):
                if state not in self.not_lost:
                    yield Check(state, tuple(moves[start : start + step]))

    def _take(self, verdict: Verdict) -> list[tuple[Claim, float]]:
        """What the verdict proves, with each claim's share of the time."""
        if verdict.winner is None:
            claims = self._claims(verdict.check)
            return [(claim, verdict.cpu_seconds / len(claims)) for claim in claims]
        self.cpu_seconds += verdict.cpu_seconds
        state = verdict.check.state
        self.not_lost[state] = self._rules.canonical(state | verdict.winner)
        for record in self._goals[state].records:
            self._blame(record, self.not_lost[state])
        return []

    def _blame(self, record: Record, lost_child: int) -> None:
        start = record.state | (record.move or 0)
        moves = (self._rules.moves[number] for number in self._rules.legal(start))
        winner = next(move for move in moves if self._rules.canonical(start | move) == lost_child)
        name = self._findings.name_move
        if record.value is LOSS:
            problem = f"it is stored as a loss, but {name(winner)} wins"
        else:
            problem = f"its winning move {name(record.move or 0)} loses to {name(winner)}"
        self._findings.add(PROOF, record.state, problem)
