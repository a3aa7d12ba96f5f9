"""One proved value."""

from enum import IntEnum
from typing import NamedTuple

from pentodb.game.value import Value


class Origin(IntEnum):
    """How a value was found. The numbers are stored."""

    SEARCH = 0
    RETROGRADE = 1
    IMPORT = 2
    TABLE = 3  # never stored: the value was read from a table, which holds no moves


STORED_ORIGINS = Origin.SEARCH, Origin.RETROGRADE, Origin.IMPORT


UNBOUNDED = 255


class Record(NamedTuple):
    """A state's value, and the search's effort.

    `move` achieves a win or a draw, unless the game is over. Best play lasts from `least` to `most`
    plies, and a winning move wins within `most`.
    """

    state: int
    value: Value
    move: int | None
    origin: Origin
    nodes: int = 0
    least: int = 0
    most: int = UNBOUNDED

    def say(self) -> str:
        """Such as "a win in 3 to 7 plies"."""
        if self.most == UNBOUNDED:
            return f"a {self.value}" + f" in {self.least} plies or more" * bool(self.least)
        span = self.most if self.least == self.most else f"{self.least} to {self.most}"
        return f"a {self.value} in {span} plies"
