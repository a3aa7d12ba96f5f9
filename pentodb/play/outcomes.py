"""What is known of each move of one position, and so which of them to play."""

import math
from collections.abc import Iterable
from functools import cache

from pentodb.game.value import UNKNOWN, WIN
from pentodb.records.score import TOP, Score
from pentodb.rules import Position
from pentodb.solve.lookup import NOTHING
from pentodb.store.sources import Known, known_from

_possible = cache(Score.possible)


class Outcomes(dict[int, Score]):
    """What each move scores for its player, with plies counted from the position.

    `best` is the move to play, with its score, and `ideal` is the position's own score. Of equal
    wins, the one that was added first is played. Other ties go to the lowest `promise`.
    """

    best: tuple[int, Score]

    def __init__(self, position: Position) -> None:
        self._limits = 0, position.rules.longest_game - position.ply, position.rules.misere
        self.ideal = NOTHING.score(0)
        self.promise: dict[int, float] = {}

    def __missing__(self, move: int) -> Score:
        return self.leading_to(None)

    def leading_to(self, after: Known | None) -> Score:
        """The score of a move, from what is known of the position after it."""
        return _possible(-(after or NOTHING).score(1), *self._limits)

    def add(self, moves: Iterable[int]) -> None:
        self.update({move: self[move] for move in moves})

    def learn(self, move: int, after: Known | None) -> None:
        self[move] &= self.leading_to(after)

    def learn_position(self, known: Known) -> None:
        """Its own move achieves its score, and no move does better."""
        self.ideal = _possible(known.score(0), *self._limits)
        if known.move:
            self[known.move] &= self.ideal
        capped = cache(Score(-TOP, self.ideal.high).__and__)
        self.update({move: capped(score) for move, score in self.items()})
        self.choose()

    def choose(self) -> None:
        move = min(self, key=self.preference)
        self.best = move, self[move]

    def preference(self, move: int) -> tuple[float, ...]:
        """Lower is better: a win, a draw, an open move, a loss. The last item only breaks ties."""
        (low, high), promise = self[move], self.promise.get(move, math.inf)
        if high >= 0:
            return 0, -low, 0 if low > 0 else promise
        is_outlasted = high < self.ideal.low
        return 1, is_outlasted, -low, -high, promise

    def has_best_value(self) -> bool:
        """Whether no other move can have a better value than `best`."""
        value = known_from(self.best[1]).value
        if value is WIN or value is known_from(self.ideal).value is not UNKNOWN:
            return True
        return all(known_from(score).value is not UNKNOWN for score in self.values())

    def has_best_length(self) -> bool:
        return self.best[1].low >= self.ideal.high

    def unmeasured(self) -> list[int]:
        """The moves that may be the best, and whose length is not known."""
        least = max(self.ideal.low, self.best[1].low)
        return [move for move, (low, high) in self.items() if low < high and high >= least]
