"""What a position is worth."""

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

WON, LOST, DRAWN, OPEN = 1, -1, 0, -128
"""The values in arrays. Negating an int8 gives the opposite value, since -128 stays -128."""

CODES = {WIN: WON, LOSS: LOST, DRAW: DRAWN, UNKNOWN: OPEN}
VALUES = {code: value for value, code in CODES.items()}

ILLEGAL = -127
"""In an array of action values, a move that cannot be made."""
