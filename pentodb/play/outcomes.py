"""What is known of each move of one position, and so which of them to play."""

import math
from collections.abc import Iterable

from pentodb.game.value import DRAW, LOSS, UNKNOWN, WIN
from pentodb.solve.lookup import NOTHING
from pentodb.store.sources import Known, known_from

Outcome = Known
"""What a move achieves for its player. Its plies include the move."""


def leading_to(after: Known | None) -> Outcome:
    """The outcome of a move, from what is known of the position after it."""
    return known_from(-(after or NOTHING).score(1))


class Outcomes(dict[int, Outcome]):
    """By move. `best` is the move to play, and `ideal` what the best of all moves achieves.

    Of equal wins, the one that was added first is played. Other ties go to the lowest `promise`.
    """

    def __init__(self, first_choice: tuple[int, Outcome], most_plies: int) -> None:
        self.best, self.ideal, self._most_plies = first_choice, NOTHING, most_plies
        self.promise: dict[int, float] = {}

    def add(self, moves: Iterable[int]) -> None:
        for move in moves:
            self.setdefault(move, NOTHING)

    def learn(self, move: int, new: Outcome) -> None:
        self[move] = known_from(self.get(move, NOTHING).score(0) & new.score(0))

    def learn_position(self, known: Known) -> None:
        self.ideal = known
        if known.move:
            self.learn(known.move, self.ideal)
        elif known.value is LOSS:
            for move in self:
                self.learn(move, known._replace(least=0))
        self.choose()

    def choose(self) -> None:
        move = min(self, key=self.preference)
        self.best = move, self[move]

    def preference(self, move: int) -> tuple[float, ...]:
        """Lower is better. The last item only breaks ties."""
        value, _, _, least, most = self[move]
        if value is WIN:
            return 0, min(most, self._most_plies), 0
        promise = self.promise.get(move, math.inf)
        if value is not LOSS:
            return 1 if value is DRAW else 2, promise
        # The loss that is proved to last longest. A bound of 2 plies is no better than none.
        is_outlasted = most < self.ideal.least
        return 3, is_outlasted, -max(least, 2), -min(most, self._most_plies), promise

    def has_best_value(self) -> bool:
        """Whether no other move can have a better value than `best`."""
        value = self.best[1].value
        if value is WIN or (value is self.ideal.value and value is not UNKNOWN):
            return True
        return all(outcome.value is not UNKNOWN for outcome in self.values())

    def has_best_length(self) -> bool:
        return (
            self.ideal.plies_left is not None and self.ideal.plies_left == self.best[1].plies_left
        )
