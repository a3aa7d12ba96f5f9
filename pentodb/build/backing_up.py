"""Decides a ply from the one after it."""

from collections.abc import Callable

import numpy as np

from pentodb.records.arrays import Records
from pentodb.records.deduction import (
    back_up,
    bound_by_the_rules,
    settle_endings,
)
from pentodb.records.record import Origin
from pentodb.solve.buffer import WriteBuffer

_CHILDREN_AT_ONCE = 200_000


def decide(buffer: WriteBuffer, records: Records, length: bool, tick: Callable[[], None]) -> bool:
    """Enters what the children say of some stored records. True if that finishes them all."""
    arrays, counts = buffer.arrays, buffer.arrays.count_legal(records.states)
    settle_endings(over := records[counts == 0])
    over.origin, over.nodes = Origin.RETROGRADE, 0
    if length:
        bound_by_the_rules(over)
    buffer.add(over)
    finished, records = True, records[counts > 0]
    cuts = np.flatnonzero(np.diff(np.cumsum(counts[counts > 0]) // _CHILDREN_AT_ONCE)) + 1
    for rows in np.split(np.arange(len(records)), cuts) if records else ():
        tick()
        states, moves, parents = arrays.children(records.states[rows])
        children = buffer.find(states)
        if length:
            bound_by_the_rules(children)
        decided = back_up(records.states[rows], children, moves, parents)
        buffer.add(decided[decided.is_known])
        finished &= bool((decided.is_exact if length else decided.is_known).all())
    return finished
