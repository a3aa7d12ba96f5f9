"""An answer to every reply, to play from."""

from contextlib import closing
from dataclasses import dataclass

from pentodb.analysis.steps import Steps
from pentodb.game.move import Move
from pentodb.game.position import Position
from pentodb.results import Result
from pentodb.solve.lookup import find
from pentodb.solve.solver import Solver


@dataclass(frozen=True)
class AnsweredReply(Result):
    """`answer` wins after `reply`, on the board as it lies. It is None if the reply itself wins."""

    reply: Move
    answer: Move | None


def strategy(solver: Solver, opening: Position) -> list[AnsweredReply]:
    """In alphabetical order, in which a person can find a reply."""
    replies = {opening.state | reply.state: reply for reply in sorted(opening.legal_moves())}
    answers = {state: known.move for state in replies if (known := find(solver.store, state))}
    unknown = [state for state in replies if state not in answers]
    steps = Steps(solver, "Replies answered", len(replies), len(answers))
    with closing(steps.solver.prove_all(unknown)) as proofs:
        for state, known in proofs:
            answers[state] = known.move
            steps.advance()
    return [
        AnsweredReply(reply, opening.rules.move_of(move) if (move := answers[state]) else None)
        for state, reply in replies.items()
    ]
