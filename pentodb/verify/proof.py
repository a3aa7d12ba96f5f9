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
from pentodb.verify.batches import Outcome, Task, in_batches, search_batch
from pentodb.verify.findings import Findings
from pentodb.verify.journal import Fact, Journal
from pentodb.verify.report import PROOF
from pentodb.verify.solver.root import promising_first
from pentodb.verify.solver.rules import Rules
from pentodb.verify.solver.search import compiled_search
from pentodb.verify.stored import Stored

MOST_MOVES_IN_ONE_SEARCH = 650
"""A position with more moves is proved in parts, which share the cores and are saved apart."""


@dataclass(slots=True)
class _Goal:
    """A position that must be lost, for the sake of `records`."""

    records: list[Record] = field(default_factory=list)
    children: dict[int, int] | None = None
    """If it is proved in parts: by move, each unstored child, which must be won."""


class Proof:
    def __init__(self, rules: Rules, stored: Stored, findings: Findings) -> None:
        self._rules = rules
        self._stored = stored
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
        found = self._stored.find(lost for record, lost in needs if record.move is not None)
        for record, lost in needs:
            self._taken.add(record.state)
            item = None if record.move is None else found.get(lost)
            if isinstance(item, Record) and item.move is None:
                self._leaned_on.add(lost)
            else:
                self.add_goal(lost).records.append(record)

    def add_goal(self, state: int) -> _Goal:
        if state in self._goals:
            return self._goals[state]
        goal = self._goals[state] = _Goal()
        if len(self._rules.legal(state)) > MOST_MOVES_IN_ONE_SEARCH:
            children = self._rules.children(state)
            found = self._stored.find(children).items()
            won = {s for s, item in found if isinstance(item, Record) and item.move is not None}
            self._leaned_on |= won
            goal.children = {move: child for child, move in children.items() if child not in won}
        return goal

    def search(self, runner: Runner, journal: Journal, report: Callable[[int, int], None]) -> None:
        """Searches for each goal what the journal lacks, and adds a fault for each false record."""
        facts = {fact for state in self._goals for fact in self._facts(Task(state, None))}
        unproved = facts - journal.seconds.keys()
        self.resumed = len(facts) - len(unproved)

        if unproved and isinstance(runner, LocalRunner):
            compiled_search()  # here, where Ctrl-C can interrupt the compiler

        def tick() -> None:
            report(len(facts) - len(unproved), len(facts))

        batches = in_batches(self._rules, self._tasks(unproved), runner.batch_seconds)
        for outcomes in runner.run(search_batch, batches, tick):
            proved = [pair for outcome in outcomes for pair in self._take(outcome)]
            journal.add(proved)
            unproved.difference_update(fact for fact, _ in proved)
        self.claims = len(facts) - len(unproved) + len(self.not_lost)
        self.cpu_seconds += sum(journal.seconds[fact] for fact in facts - unproved)

    def _facts(self, task: Task) -> list[Fact]:
        children = self._goals[task.state].children
        if children is None:
            return [(LOSS, task.state)]
        return [(WIN, children[move]) for move in task.moves or children]

    def _tasks(self, unproved: set[Fact]) -> Iterator[Task]:
        for state, goal in self._goals.items():
            if goal.children is None:
                if (LOSS, state) in unproved:
                    yield Task(state, None)
                continue
            wanted = {move for move, child in goal.children.items() if (WIN, child) in unproved}
            if not wanted:
                continue
            moves = [move for move in promising_first(self._rules, state) if move in wanted]
            # Each child of a position with far more moves is a long search of its own.
            step = 128 if len(self._rules.legal(state)) < 1100 else 16
            for start in range(0, len(moves), step):
                if state not in self.not_lost:
                    yield Task(state, tuple(moves[start : start + step]))

    def _take(self, outcome: Outcome) -> list[tuple[Fact, float]]:
        """What the outcome proves, with each fact's share of the time."""
        if outcome.winner is None:
            facts = self._facts(outcome.task)
            return [(fact, outcome.cpu_seconds / len(facts)) for fact in facts]
        self.cpu_seconds += outcome.cpu_seconds
        state = outcome.task.state
        self.not_lost[state] = self._rules.canonical(state | outcome.winner)
        for record in self._goals[state].records:
            self._blame(record, self.not_lost[state])
        return []

    def _blame(self, record: Record, lost_child: int) -> None:
        start = record.state | (record.move or 0)
        moves = (self._rules.moves[number] for number in self._rules.legal(start))
        winner = next(move for move in moves if self._rules.canonical(start | move) == lost_child)
        name = self._findings.name_move
        if record.move is None:
            problem = f"it is stored as a loss, but {name(winner)} wins"
        else:
            problem = f"its winning move {name(record.move)} loses to {name(winner)}"
        self._findings.add(PROOF, record.state, problem)
