"""The records that one position's value rests on."""

from collections.abc import Callable, Iterator

from pentodb.game.arrays.rules import Numbers
from pentodb.records.arrays import OPEN, Records
from pentodb.verify.bars import Bars
from pentodb.verify.evidence import Evidence
from pentodb.verify.findings import Findings
from pentodb.verify.proof.goals import Goal, Reduction
from pentodb.verify.proof.ledger import Ledger
from pentodb.verify.proof.scratch import open_scratch
from pentodb.verify.solver.rules import OwnRules


def records_below(
    root: Numbers,
    rules: OwnRules,
    bars: Bars,
    evidence: Evidence,
    findings: Findings,
    tick: Callable[[], None],
) -> Iterator[Records]:
    """Yields the root's record, and those that its proof relies on.

    The walk goes on through one unstored position, as the search of it would use what follows.
    """
    reduction = Reduction(rules, bars, evidence)
    with open_scratch() as scratch:
        ledger = Ledger(scratch, bars)

        def lean_on_children(goal: Goal) -> None:
            tick()
            _, records, serve = reduction.children(goal)
            ledger.lean_on(records[serve][:1] if goal.beats else records[records.is_known])

        ledger.lean_on(own := evidence.find(root))
        if own.value[0] == OPEN:
            lean_on_children(Goal(rules.states(root)[0], False, 0))
        for records in ledger.collect(evidence, findings):
            yield records
            playable = ~records.has_move
            playable[~playable] = rules.are_legal(
                records.states[~playable], records.move[~playable]
            )
            needs = reduction.needs(records[playable])
            ledger.lean_on(needs.leaned_on)
            for goal in dict.fromkeys(needs.goals):
                lean_on_children(goal)
