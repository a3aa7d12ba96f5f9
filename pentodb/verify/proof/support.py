"""The records that one position's value rests on."""

from collections.abc import Callable, Iterator

from pentodb.game.arrays.lookups import NO_MOVE
from pentodb.native.arguments import Matrix
from pentodb.records.arrays import MOVE, OPEN, VALUE
from pentodb.verify.evidence import Evidence
from pentodb.verify.findings import Findings
from pentodb.verify.proof.goals import Goal, Reduction
from pentodb.verify.proof.ledger import Ledger
from pentodb.verify.proof.scratch import open_scratch
from pentodb.verify.scores import Scores
from pentodb.verify.solver.rules import OwnRules


def records_below(
    root: Matrix,
    rules: OwnRules,
    scores: Scores,
    evidence: Evidence,
    findings: Findings,
    tick: Callable[[], None],
) -> Iterator[Matrix]:
    """The root's own record too.

    The walk goes on through one unstored position, as the search of it would use what follows.
    """
    reduction = Reduction(rules, scores, evidence)
    with open_scratch() as scratch:
        ledger = Ledger(scratch, scores)

        def lean_on_children(goal: Goal) -> None:
            tick()
            _, records, serve = reduction.children(goal)
            ledger.lean_on(records[serve][:1] if goal.beats else records[records[:, VALUE] != OPEN])

        ledger.lean_on(own := evidence.find(root))
        if own[0, VALUE] == OPEN:
            lean_on_children(Goal(rules.states(root)[0], False, 0))
        for table in ledger.collect(evidence, findings):
            yield table
            playable = table[:, MOVE] == NO_MOVE
            playable[~playable] = rules.are_legal(table[~playable], table[~playable, MOVE])
            needs = reduction.needs(table[playable])
            ledger.lean_on(needs.leaned_on)
            for goal in dict.fromkeys(needs.goals):
                lean_on_children(goal)
