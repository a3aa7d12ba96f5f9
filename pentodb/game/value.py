"""What a position is worth, and how that follows from the positions after it."""

from collections.abc import Iterable
from enum import StrEnum


class Value(StrEnum):
    """For the player to move; or, beside a move, for the player who makes it."""

    WIN = "win"
    LOSS = "loss"
    UNKNOWN = "unknown"

    __repr__ = str.__repr__

    @property
    def opposite(self) -> "Value":
        """The same for the other player."""
        return LOSS if self is WIN else WIN if self is LOSS else self


WIN, LOSS, UNKNOWN = Value.WIN, Value.LOSS, Value.UNKNOWN


def back_up(children: Iterable[tuple[int, Value]]) -> tuple[Value, int | None]:
    """A position's value and winning move, from each move with the value of what it leads to.

    It reads no further than the first winning move.
    """
    value = LOSS
    for move, child in children:
        if child is LOSS:
            return WIN, move
        if child is UNKNOWN:
            value = UNKNOWN
    return value, None
