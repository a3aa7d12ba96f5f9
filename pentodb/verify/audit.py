"""Takes the chosen records through the levels."""

import random
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from pentodb.game.rules import Rules
from pentodb.game.value import LOSS, WIN, Value
from pentodb.jobs import open_runner
from pentodb.progress import Progress
from pentodb.store.record import Record
from pentodb.verify.checks import check_logic, check_records
from pentodb.verify.evidence import Evidence
from pentodb.verify.findings import Findings
from pentodb.verify.journal import Journal
from pentodb.verify.report import PROOF
from pentodb.verify.scope import Scope
from pentodb.verify.solver.rules import own_rules
from pentodb.verify.sources import CHUNK, Item, scan_book

if TYPE_CHECKING:
    from pentodb.verify.proof import Proof


class Audit:
    def __init__(self, rules: Rules, evidence: Evidence, scope: Scope, progress: Progress) -> None:
        self._board = rules.board
        self._evidence = evidence
        self._scope = scope
        self._progress = progress
        self.rules = own_rules(rules.width, rules.height)
        self.findings = Findings(rules)
        self.records = self.population = 0
        self.value: Value | None = None
        self.proof: Proof | None = None
        if scope.proves:
            from pentodb.verify import proof

            self.proof = proof.Proof(self.rules, evidence, self.findings)

    def run(self, workers: int | None) -> None:
        position, sample = self._scope.position, self._scope.sample
        root = None if position is None else self.rules.canonical(position.state)
        if root is not None:
            items = self._evidence.proof_of(self.rules, root)
        elif self._scope.book and self._evidence.book:
            items = scan_book(self._evidence.book)
        else:
            items = self._evidence.scan_database()
        if self.proof is None:
            self._check(items if sample is None else self._draw(items, sample))
            return
        # An unreachable scheduler should not wait for the reading to end.
        with open_runner(workers, self._scope.scheduler) as runner:
            self._check(items if sample is None else self._draw(items, sample))
            claimed = None
            if sample is None:
                claimed = None if root is None else self._claimed_value(self.proof, root)
                self._follow(self.proof)
            journal = Journal(self._board)
            self.proof.search(runner, journal, lambda *count: self._progress("Proving", *count))
        if claimed and not self.findings.faults:
            self.value = WIN if root in self.proof.not_lost else claimed

    def _check(self, items: Iterable[Item]) -> None:
        source = iter(items)
        while chunk := list(islice(source, CHUNK)):
            self.records += sum(isinstance(i, Record) or i.state is not None for i in chunk)
            records = check_records(self.rules, chunk, self.findings)
            if self._scope.checks_logic:
                records = check_logic(self.rules, self._evidence, records, self.findings)
            if self.proof:
                self.proof.add(records)
            self._progress("Checking records", self.records, None)

    def _draw(self, items: Iterable[Item], count: int) -> Iterator[Item]:
        """A uniform sample of the records, and whatever was unreadable on the way."""
        chance = random.Random(self._scope.seed)
        drawn: list[Record] = []
        for item in items:
            if not isinstance(item, Record):
                yield item
                continue
            if self.population % CHUNK == 0:
                self._progress("Drawing a sample", self.population, None)
            self.population += 1
            if len(drawn) < count:
                drawn.append(item)
            elif (place := chance.randrange(self.population)) < count:
                drawn[place] = item
        yield from drawn

    def _follow(self, proof: "Proof") -> None:
        """Also checks what is leaned on elsewhere: the book, or what a build has just added."""
        tried: set[int] = set()
        while states := proof.assumed - tried:
            tried |= states
            found = self._evidence.find(sorted(states))
            for state in states - found.keys():
                self.findings.add(PROOF, state, "it was removed while the check ran")
            self._check(found.values())

    def _claimed_value(self, proof: "Proof", root: int) -> Value:
        """The value to prove. An unstored position counts as lost until a search says otherwise."""
        item = self._evidence.find([root]).get(root)
        if isinstance(item, Record):
            return item.value
        children = self._evidence.find(self.rules.children(root)).values()
        if any(isinstance(child, Record) and child.value is LOSS for child in children):
            return WIN
        proof.add_goal(root)
        return LOSS
