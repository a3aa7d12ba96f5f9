"""Runs the checks of each level on the records that are in scope, and reports."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from pentodb.errors import PentodbError
from pentodb.game.arrays.rules import Numbers
from pentodb.game.value import VALUES, Value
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
from pentodb.verify.evidence import CHUNK, Evidence
from pentodb.verify.findings import Findings
from pentodb.verify.proof.goals import Goal
from pentodb.verify.proof.prover import Reproof
from pentodb.verify.proof.scratch import open_scratch
from pentodb.verify.proof.settling import Effort
from pentodb.verify.proof.support import Support
from pentodb.verify.report import PROOF, RECORDS, VerifyReport
from pentodb.verify.scope import Scope, sample_size
from pentodb.verify.solver.rules import own_rules, ply, setup_of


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
        self.rules = own_rules(*setup_of(rules))
        if tuple(self.rules.moves) != rules.placements:  # a record has only its move's number
            raise PentodbError(f"the verifier and the solver differ on the moves of {rules}")
        self._subject, self._scope, self._progress = subject, scope, progress
        self._bars = Bars(self.rules, scope.length)
        self.findings = Findings(rules)
        self._evidence = Evidence([*subject, *others], self.findings)
        self._others = Evidence(others, self.findings)
        self._logic = Logic(
            self.rules, self._evidence, others if scope.is_whole else (), scope.only_new
        )
        self._root: Numbers | None = None
        if scope.position is not None:
            self._root = self.rules.canonical(self.rules.rows([scope.position.state]))
        self._effort = Effort()
        self._records = self._population = self._assumed = self._sampled = 0
        self._has_bounds = self.is_finished = False
        self._value: Value | None = None
        self._plies_left: int | None = None

    def run(self, workers: int | None) -> None:
        if self._scope.level == PROOF:
            # Connect first, so that a bad scheduler is reported before all the records are read.
            with open_runner(workers, self._scope.scheduler) as runner, open_scratch() as scratch:
                self._prove(Reproof(self._bars, self._evidence, scratch, self._effort), runner)
        else:
            self._check_scope(None)
        self.is_finished = True

    def _prove(self, prover: Reproof, runner: Runner) -> None:
        self._check_scope(prover)
        if self._scope.only_new and self.findings.faults:
            return
        if self._scope.sample:
            prover.search(runner, self._progress)
            self._assumed = prover.support.count_owed()
        elif self._root is None:
            self._finish(prover, runner)
        else:
            self._prove_root(self._root, prover, runner)

    def _tick(self) -> None:
        if self._records >= CHUNK or not self._scope.only_new:  # a small import passes in silence
            self._progress("Checking records", self._records, None)

    def _check_scope(self, prover: Reproof | None) -> None:
        if self._scope.is_whole:
            for source in self._subject:
                if prover and isinstance(source, ShippedTables):
                    self._check(self._evidence.scan(source), None)
                    self._prove_samples(source, prover)
                else:
                    self._check(self._evidence.scan(source), prover, self._scope.only_new)
            return
        parts: Iterable[Records] = chain(*map(self._evidence.scan, self._subject))
        with open_scratch() as scratch:
            if self._root is not None:
                support = Support(self._bars, self._evidence, scratch)
                parts = support.records_below(self._root, self._tick)
            sample = self._scope.sample
            self._check(self._draw(parts, sample) if sample else parts, prover)

    def _check(
        self, parts: Iterable[Records], prover: Reproof | None, only_new: bool = False
    ) -> None:
        for records in parts:
            self._records += len(records)
            self._has_bounds |= bool(records.has_bounds.any())
            # Staging has made an import's positions canonical, and checked that games reach them.
            sound = records if only_new else check_records(self.rules, records, self.findings)
            if self._scope.level != RECORDS:
                sound = self._logic.check(sound)
            if prover:
                if only_new:
                    records = sound = self._new(sound)
                prover.support.cover(records)  # a faulty one too, or it would be checked again
                prover.add(sound, self._tick)
            self._tick()

    def _new(self, records: Records) -> Records:
        """Those that say something which the others have not proved, such as another move."""
        held = self._others.find(records.states)
        is_new = (held.origin == Origin.TRUSTED) | records.has_move & (records.move != held.move)
        is_new[held.tighten(records)] = True
        return records[is_new]

    def _prove_samples(self, tables: ShippedTables, prover: Reproof) -> None:
        """Proving all of a shipped table would take weeks, so each part gives a sample."""
        for part in tables.each_part():
            [(depth, totals)] = part.totals().items()
            for records in self._draw(part.records(depth), sample_size(totals.known)):
                self._sampled += len(records)
                prover.support.cover(records)
                prover.add(records, self._tick)

    def _draw(self, parts: Iterable[Records], count: int) -> Iterator[Records]:
        """A uniform sample of the records."""
        chance = np.random.default_rng(self._scope.seed % 2**64)
        drawn, lots = Records.listed(self.findings.rules), np.zeros(0)
        for records in parts:  # each gets a random lot, and the least lots are kept
            self._progress("Drawing a sample", self._population, None)
            self._population += len(records)
            new = chance.random(len(records))
            if (enters := new < (lots.max() if len(lots) == count else 1)).any():
                drawn, lots = Records.joined([drawn, records[enters]]), np.append(lots, new[enters])
                kept = np.sort(np.argpartition(lots, min(count, len(lots)) - 1)[:count])
                drawn, lots = drawn[kept], lots[kept]
        yield from drawn.chunks(CHUNK)

    def _finish(self, prover: Reproof, runner: Runner) -> set[Goal]:
        """Checks the records out of scope that the proof relies on, then searches all goals."""
        self._check(prover.support.owed(), prover)
        return prover.search(runner, self._progress)

    def _prove_root(self, root: Numbers, prover: Reproof, runner: Runner) -> None:
        record, [state] = self._evidence.find(root), self.rules.states(root)
        prover.support.rely_on(record)
        self._finish(prover, runner)
        if self.findings.faults:
            return
        score = Score(*(int(bound[0]) for bound in self._bars.score(record)))

        def beats(bar: int) -> bool:
            if self._bars.plies_to_decide(bar, ply(state)) <= 0:
                return bar < 0
            is_shown = prover.add_question(state, bar)
            return bool(self._finish(prover, runner)) or is_shown

        if not record.is_known[0]:
            score = self._bars.narrow(beats, ply(state))
        if not self.findings.faults:
            self._value = VALUES[score.value]
            if self._scope.length and score.low == score.high != 0:
                self._plies_left = score.lengths(ply(state))[0]

    def report(self, source: str) -> VerifyReport:
        scope = self._scope
        return VerifyReport(
            ok=not self.findings.faults,
            source=source,
            level=scope.level,
            position=None if scope.position is None else str(scope.position),
            value=self._value,
            digest=None,
            records=self._records + len(self.findings.unreadable),
            claims=self._effort.claims,
            resumed=self._effort.resumed,
            assumed=self._assumed,
            cpu_seconds=round(self._effort.cpu_seconds, 3),
            removed=0,
            faults=self.findings.faults,
            checked=scope.checked() if self.is_finished else (),
            not_checked=tuple(self._not_checked()),
            plies_left=self._plies_left,
        )

    def _not_checked(self) -> Iterator[str]:
        scope = self._scope
        if not self.is_finished:
            yield "anything past the fault that ended it"
            return
        yield from scope.levels_left_out()
        if self._has_bounds and not scope.length:
            yield "whether the stored lengths are true (--length does)"
        if scope.position is not None:
            yield "records that the value of this position does not rest on"
        if scope.sample is not None and scope.sample < self._population:
            rest = f"{self._population - scope.sample:,} of {self._population:,}"
            yield f"the records outside the sample with seed {scope.seed} ({rest})"
        if self._assumed:
            yield f"stored values that the proofs rest on, assumed true ({self._assumed:,})"
        if count := self.findings.too_crowded:
            yield f"whether a game reaches positions too crowded to cut up ({count:,})"
        if self._sampled:
            yield (
                "whether the shipped table's values are true, but for those that the book rests on "
                f"and a sample of {self._sampled:,} with seed {scope.seed}"
            )
