"""All that is known of a position, as an interval of scores.

A game's score, for one player, is 0 if it is drawn. Otherwise it is TOP less the ply at which the
game ends, and is negative if he loses. So a quicker win and a slower loss both score more, and one
player's score is the negative of the other's. Three rules are then all that there is:

    two facts about one position      a & b          the intersection; an empty one is a conflict
    a position, seen from its parent  -score
    a choice between moves            best_of(...)   the greatest low, and the greatest high

Everything here works on plain numbers, for a lookup, and on NumPy arrays, which it never imports.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from pentodb.game.value import DRAWN, LOST, OPEN, WON

TOP = 1000
"""Even, and far more plies than any game has. A win that may take any time scores 1 or more."""

UNBOUNDED = 255
"""In place of the most plies that best play lasts, if nothing limits them."""


class Score(NamedTuple):
    """The true score of the player to move is from `low` to `high`."""

    low: Any
    high: Any

    @staticmethod
    def of(value: Any, least: Any = 0, most: Any = UNBOUNDED, ply: Any = 0) -> "Score":
        """For a position at a `ply`, from which best play lasts from `least` to `most` plies."""
        soonest, latest = TOP - ply - least, _choose(most == UNBOUNDED, 1, TOP - ply - most)
        may_lose, may_win = (value == LOST) | (value == OPEN), (value == WON) | (value == OPEN)
        return Score(
            (value == WON) * latest - may_lose * soonest,
            may_win * soonest - (value == LOST) * latest,
        )

    def __and__(self, other: "Score") -> "Score":
        return Score(_greater(self.low, other.low), _lesser(self.high, other.high))

    def __neg__(self) -> "Score":
        return Score(-self.high, -self.low)

    @property
    def is_empty(self) -> Any:
        return self.low > self.high

    @property
    def value(self) -> Any:
        undecided = _choose((self.low == 0) & (self.high == 0), DRAWN, OPEN)
        return _choose(self.low > 0, WON, _choose(self.high < 0, LOST, undecided))

    def lengths(self, ply: Any = 0) -> tuple[Any, Any]:
        """The `least` and the `most`. A draw has neither."""
        soonest, latest = _greater(self.high, -self.low), _greater(self.low, -self.high)
        least = (soonest != 0) * _greater(TOP - ply - soonest, 0)
        return least, _lesser(_greater(TOP - ply - latest, 0), UNBOUNDED)

    def possible(self, ply: Any, last: int, misere: bool) -> "Score":
        """Less the wins and losses that no game can have.

        Nobody wins after the ply `last`, and who wins says who was to move at the end.
        """

        def has_wrong_parity(score: Any) -> Any:
            return (score != 0) * ((score + ply + misere + (score > 0)) % 2)

        low = _choose(self.low > 0, _greater(self.low, TOP - last), self.low)
        high = _choose(self.high < 0, _lesser(self.high, last - TOP), self.high)
        return Score(low + has_wrong_parity(low), high - has_wrong_parity(high))


def best_of(options: Iterable[Score]) -> Score:
    """A position's score, from the negatives of all its children's."""
    return Score(*map(max, zip(*options, strict=True)))


def _choose(condition: Any, chosen: Any, otherwise: Any) -> Any:
    return otherwise + condition * (chosen - otherwise)


def _greater(one: Any, other: Any) -> Any:
    return _choose(one > other, one, other)


def _lesser(one: Any, other: Any) -> Any:
    return _choose(one < other, one, other)
