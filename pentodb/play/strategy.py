"""A strategy for a position: the best answer to each move of the opponent."""

from dataclasses import dataclass

from pentodb.game.move import Move
from pentodb.game.value import Value
from pentodb.play.analyze import prove_counting
from pentodb.results import Result
from pentodb.rules import Position
from pentodb.solve.lookup import find
from pentodb.solve.solver import Solver


@dataclass(frozen=True)
class AnsweredReply(Result):
    """`answer` achieves `value` after `reply`. Both fit the board as it was given.

    It is None if the reply wins or ends the game. `plies_left` includes the answer.
    """

    reply: Move
    answer: Move | None
    value: Value
    plies_left: int | None


def strategy(solver: Solver, opening: Position) -> list[AnsweredReply]:
    """In alphabetical order, so that a person can look a reply up."""
    replies = {opening.state | reply.state: reply for reply in sorted(opening.legal_moves())}
    found = {state: known for state in replies if (known := find(solver.store, state))}
    unknown = [state for state in replies if state not in found]
    found.update(prove_counting(solver, unknown, "Replies answered", len(found), len(replies)))
    rows = []
    for state, reply in replies.items():
        known = solver.with_move(state, found[state])
        answer = opening.rules.move_of(known.move) if known.move else None
        rows.append(AnsweredReply(reply, answer, known.value, known.plies_left))
    return rows
