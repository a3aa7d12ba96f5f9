"""What a position is worth, and how that follows from the positions after it."""

from collections.abc import Iterable
from enum import StrEnum


class Value(StrEnum):
    """For the player to move; or, beside a move, for the player who makes it."""

    WIN = "win"
    LOSS = "loss"
    DRAW = "draw"
    UNKNOWN = "unknown"

    __repr__ = str.__repr__

    @property
    def opposite(self) -> "Value":
        """The value for the other player."""
        return LOSS if self is WIN else WIN if self is LOSS else self


WIN, LOSS, DRAW, UNKNOWN = Value.WIN, Value.LOSS, Value.DRAW, Value.UNKNOWN

CODES = {WIN: 1, LOSS: -1, DRAW: 0, UNKNOWN: -128}
"""The values in arrays. Negating an int8 gives the opposite value, since -128 stays -128."""

ILLEGAL = -127
"""In an array of action values, a move that cannot be made."""


def back_up(children: Iterable[tuple[int, Value]]) -> tuple[Value, int | None]:
    """A position's value and best move, from pairs of a move and the next position's value.

    It reads no further than the first winning move.
    """
    drawing, unknown = None, False
    for move, child in children:
        if child is LOSS:
            return WIN, move
        unknown |= child is UNKNOWN
        if child is DRAW:
            drawing = drawing or move
    return (UNKNOWN, None) if unknown else (DRAW if drawing else LOSS, drawing)
