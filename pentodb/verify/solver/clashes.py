"""Which moves of a level exclude each other."""

from typing import Any

from pentodb.native.functions import inlined
from pentodb.verify.solver.lanes import load
from pentodb.verify.solver.levels import COLUMN, NEEDS

HIGH, MORE = NEEDS + COLUMN, NEEDS + 2 * COLUMN


def _clashes_of(width: int) -> Any:
    @inlined
    def clashes(level: Any, end: int, start: int, move: int) -> Any:
        """For the moves from `start` on: zero if it can be played beside `move`."""
        clash = load(level, NEEDS + start, width) & level[NEEDS + move]
        clash = clash | load(level, HIGH + start, width) & level[HIGH + move]
        column = MORE
        while column < end:
            clash = clash | load(level, column + start, width) & level[column + move]
            column += COLUMN
        return clash

    return clashes


clashes_of_16, clashes_of_32 = _clashes_of(16), _clashes_of(32)
