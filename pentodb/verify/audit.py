"""Runs the checks of each level on the records that are in scope."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from pentodb.errors import PentodbError
from pentodb.game.arrays.rules import Numbers
from pentodb.game.value import OPEN, VALUES, Value
from pentodb.jobs import Runner, open_runner
from pentodb.progress import Progress
from pentodb.records.arrays import Records
from pentodb.records.record import Origin
from pentodb.records.score import Score
from pentodb.rules import Rules
from pentodb.store.shipped.tables import ShippedTables
from pentodb.store.sources import Source
from pentodb.verify.bars import Bars
from pentodb.verify.checks import Logic, check_records
from pentodb.verify.evidence import Evidence
from pentodb.verify.findings import Findings
from pentodb.verify.proof.goals import Goal
from pentodb.verify.proof.prover import Reproof
from pentodb.verify.proof.scratch import open_scratch
from pentodb.verify.proof.settling import Effort
from pentodb.verify.proof.support import records_below
from pentodb.verify.scans import CHUNK, scan
from pentodb.verify.scope import Scope, sample_size
from pentodb.verify.solver.rules import game_of, own_rules, ply


class Audit:
    """Checks the `subject`, which must agree with the `others`, and may rest on them."""

    def __init__(
        self,
        rules: Rules,
        subject: Sequence[Source],
        others: Sequence[Source],
        scope: Scope,
        progress: Progress,
    ) -> None:
        self.rules = own_rules(*game_of(rules))
        if tuple(self.rules.moves) != rules.placements:  # a record has only its move's number
            raise PentodbError(f"the verifier and the solver differ on the moves of {rules}")
        self._subject, self._scope, self._progress = subject, scope, progress
        self._bars = Bars(self.rules, scope.length)
        self.findings = Findings(rules)
        self.evidence = Evidence([*subject, *others], self.findings)
        self._others = Evidence(others, self.findings)
        self._logic = Logic(
            self.rules, self.evidence, others if scope.is_whole else (), self.findings
        )
        self._root: Numbers | None = None
        if scope.position is not None:
            self._root = self.rules.canonical(self.rules.rows([scope.position.state]))
        self.totals = Effort()
        self.records = self.population = self.assumed = self.sampled = 0
        self.has_bounds = False
        self.value: Value | None = None
        self.plies_left: int | None = None

    def run(self, workers: int | None) -> None:
        if not self._scope.proves:
            self._check_scope(None)
            return
        # Connect first, so that a bad scheduler is reported before all the records are read.
        with open_runner(workers, self._scope.scheduler) as runner, open_scratch() as scratch:
            proof = Reproof(
                self.rules, self._bars, self.evidence, self.findings, scratch, self.totals
            )
            self._check_scope(proof)
            if self._scope.only_new and self.findings.faults:
                return
            if self._scope.sample:
                proof.search(runner, self._progress)
                self.assumed = proof.ledger.count_owed()
            elif self._root is None:
                self._finish(proof, runner)
            else:
                self._prove_root(self._root, proof, runner)

    def _tick(self) -> None:
        if self.records >= CHUNK or not self._scope.only_new:  # a small import passes in silence
            self._progress("Checking records", self.records, None)

    def _check_scope(self, proof: Reproof | None) -> None:
        parts: Iterable[Records] = chain(*(scan(source, self.findings) for source in self._subject))
        if self._root is not None:
            parts = records_below(
                self._root, self.rules, self._bars, self.evidence, self.findings, self._tick
            )
        if self._scope.sample:
            self._check(self._draw(parts, self._scope.sample), proof)
        elif self._root is not None:
            self._check(parts, proof)
        else:
            for source in self._subject:
                is_sampled = isinstance(source, ShippedTables)
                self._check(
                    scan(source, self.findings), None if is_sampled else proof, self._scope.only_new
                )
                if proof and isinstance(source, ShippedTables):
                    self._prove_samples(source, proof)

    def _check(
        self, parts: Iterable[Records], proof: Reproof | None, only_new: bool = False
    ) -> None:
        for records in parts:
            self.records += len(records)
            self.has_bounds |= bool(records.has_bounds.any())
            sound = check_records(self.rules, records, self.findings)
            if self._scope.checks_logic:
                sound = self._logic.check(sound)
            if proof and only_new:
                records = sound = self._new(sound)
            if proof:
                proof.ledger.take(records)
                proof.add(sound, self._tick)
            self._tick()

    def _new(self, records: Records) -> Records:
        """Those that say something which the others have not proved, such as another move."""
        held = self._others.find(records.states)
        is_new = (held.origin == Origin.TRUSTED) | records.has_move & (records.move != held.move)
        is_new[held.tighten(records)] = True
        return records[is_new]

    def _prove_samples(self, tables: ShippedTables, proof: Reproof) -> None:
        """Proving all of a shipped table would take weeks, so each part gives a sample."""
        for part in tables.each_part():
            [(depth, totals)] = part.totals().items()
            for records in self._draw(part.records(depth), sample_size(totals.known)):
                self.sampled += len(records)
                proof.ledger.take(records)
                proof.add(records, self._tick)

    def _draw(self, parts: Iterable[Records], count: int) -> Iterator[Records]:
        """A uniform sample of the records."""
        chance = np.random.default_rng(self._scope.seed % 2**64)
        drawn, lots = Records.listed(self.findings.rules), np.zeros(0)
        for records in parts:  # each gets a random lot, and the least lots are kept
            self._progress("Drawing a sample", self.population, None)
            self.population += len(records)
            new = chance.random(len(records))
            if (enters := new < (lots.max() if len(lots) == count else 1)).any():
                drawn, lots = Records.joined([drawn, records[enters]]), np.append(lots, new[enters])
                kept = np.sort(np.argpartition(lots, min(count, len(lots)) - 1)[:count])
                drawn, lots = drawn[kept], lots[kept]
        yield from drawn.chunks(CHUNK)

    def _finish(self, proof: Reproof, runner: Runner) -> set[Goal]:
        """Checks the records out of scope that the proof relies on, then searches all goals."""
        self._check(proof.ledger.collect(self.evidence, self.findings), proof)
        return proof.search(runner, self._progress)

    def _prove_root(self, root: Numbers, proof: Reproof, runner: Runner) -> None:
        record, [state] = self.evidence.find(root), self.rules.states(root)
        proof.ledger.lean_on(record)
        self._finish(proof, runner)
        if self.findings.faults:
            return
        score = Score(*(int(bound[0]) for bound in self._bars.score(record)))

        def beats(bar: int) -> bool:
            if self._bars.plies_to_decide(bar, ply(state)) <= 0:
                return bar < 0
            if not (is_shown := proof.lean_on_a_move(state, bar)):
                proof.add_goals([Goal(state, False, bar)], lambda: None)
            return bool(self._finish(proof, runner)) or is_shown

        if record.value[0] == OPEN:
            score = self._bars.narrow(beats, ply(state))
        if not self.findings.faults:
            self.value = VALUES[score.value]
            if self._scope.length and score.low == score.high != 0:
                self.plies_left = score.lengths(ply(state))[0]
