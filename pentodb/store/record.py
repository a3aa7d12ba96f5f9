"""One proved value."""

from enum import IntEnum
from typing import NamedTuple


class Origin(IntEnum):
    """How a value was found. The numbers are stored."""

    SEARCH = 0
    RETROGRADE = 1
    IMPORT = 2


class Record(NamedTuple):
    """`move` wins from `state`; None means that `state` is lost. `nodes` is the search effort."""

    state: int
    move: int | None
    origin: Origin
    nodes: int = 0
