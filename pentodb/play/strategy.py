"""A strategy for a position: the best answer to each move of the opponent."""

from dataclasses import dataclass

from pentodb.game.move import Move
from pentodb.game.value import Value
from pentodb.results import Result
from pentodb.rules import Position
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
    replies = sorted(opening.legal_moves())
    answers = solver.solve_many(map(opening.play, replies))
    return [
        AnsweredReply(reply, answer.move, answer.value, answer.plies_left)
        for reply, answer in zip(replies, answers, strict=True)
    ]
