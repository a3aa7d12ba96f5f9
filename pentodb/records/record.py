"""One proved value."""

from enum import IntEnum
from typing import NamedTuple

from pentodb.game.value import Value
from pentodb.records.score import UNBOUNDED


class Origin(IntEnum):
    """How a value was found. The numbers are stored."""

    SEARCH = 0
    RETROGRADE = 1
    TRUSTED = 2  # taken in without a proof
    IMPORT = 3  # proved as it was imported, or merged from a database that had proved it
    TABLE = 4  # never stored: a table does not say how it found a value


STORED_ORIGINS = tuple(Origin)[: Origin.TABLE]


class Record(NamedTuple):
    """A state's value, and the search's effort.

    `move` achieves a win or a draw, unless the game is over or the value came from a table. Best
    play lasts from `least` to `most` plies, and a winning move wins within `most`.
    """

    state: int
    value: Value
    move: int | None
    origin: Origin
    nodes: int = 0
    least: int = 0
    most: int = UNBOUNDED

    def say(self) -> str:
        return say(self.value, self.least, self.most)


def say(value: Value, least: int, most: int) -> str:
    """Such as "a win in 3 to 7 plies"."""
    if most == UNBOUNDED:
        return f"a {value}" + f" in {least} plies or more" * bool(least)
    return f"a {value} in {most if least == most else f'{least} to {most}'} plies"
