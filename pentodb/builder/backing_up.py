"""Decides a ply from the one after it."""

from collections.abc import Callable, Iterator

import numpy as np

from pentodb.records.arrays import WON, Records
from pentodb.records.deduction import back_up, bound_by_the_rules, settle_endings
from pentodb.records.record import UNBOUNDED, Origin
from pentodb.solve.buffer import WriteBuffer

_CHILDREN_AT_ONCE = 200_000
_FIRST_LOOK = 16  # one child in so many is enough to show most wins


def decide(
    buffer: WriteBuffer, records: Records, length: bool, tick: Callable[[], None]
) -> Iterator[Records]:
    """What their children, or the end of the game, say of some positions. That may be OPEN."""
    arrays, counts = buffer.arrays, buffer.arrays.count_legal(records.states)
    settle_endings(over := records[counts == 0])
    over.origin, over.nodes = Origin.RETROGRADE, 0
    if length:
        bound_by_the_rules(over)
    yield over
    playing = records.states[counts > 0]
    cuts = np.flatnonzero(np.diff(np.cumsum(counts[counts > 0]) // _CHILDREN_AT_ONCE)) + 1
    for states in np.split(playing, cuts) if len(playing) else ():
        tick()
        if not length:
            children, moves, parents = arrays.children(states)
            some = (np.arange(len(moves)) % _FIRST_LOOK == 0) | (np.diff(parents, prepend=-1) > 0)
            guessed = back_up(states, buffer.find(children[some]), moves[some], parents[some])
            guessed.least, guessed.most = 0, UNBOUNDED  # another child may be quicker
            yield guessed[guessed.value == WON]
            states = states[guessed.value != WON]
        if len(states):
            children, moves, parents = arrays.children(states)
            found = buffer.find(children)
            if length:
                bound_by_the_rules(found)
            yield back_up(states, found, moves, parents)
