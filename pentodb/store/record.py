"""One proved value."""

from enum import IntEnum
from typing import NamedTuple

from pentodb.game.value import Value


class Origin(IntEnum):
    """How a value was found. The numbers are stored."""

    SEARCH = 0
    RETROGRADE = 1
    IMPORT = 2


class Record(NamedTuple):
    """A state's value, the move that achieves it if it is a win, and the search's effort."""

    state: int
    value: Value
    move: int | None
    origin: Origin
    nodes: int = 0
