"""Decides a ply from the one after it."""

from collections.abc import Callable

import numpy as np

from pentodb.native.arguments import Matrix
from pentodb.records.arrays import NODES, OPEN, ORIGIN, VALUE
from pentodb.records.deduction import back_up_table, bound_by_the_rules, is_exact, settle_endings
from pentodb.records.record import Origin
from pentodb.solve.buffer import WriteBuffer

_CHILDREN_AT_ONCE = 200_000


def back_up(buffer: WriteBuffer, table: Matrix, length: bool, tick: Callable[[], None]) -> bool:
    """Enters what the children say of some stored records. True if that finishes them all."""
    arrays, counts = buffer.arrays, buffer.arrays.count_legal(table)
    settle_endings(arrays, over := table[counts == 0])
    over[:, ORIGIN], over[:, NODES] = Origin.RETROGRADE, 0
    if length:
        bound_by_the_rules(arrays, over)
    buffer.add(over)
    finished, table = True, table[counts > 0]
    cuts = np.flatnonzero(np.diff(np.cumsum(counts[counts > 0]) // _CHILDREN_AT_ONCE)) + 1
    for part in np.split(table, cuts) if len(table) else ():
        tick()
        children = buffer.find(steps := arrays.children(part))
        if length:
            bound_by_the_rules(arrays, children)
        decided = back_up_table(part[:, :VALUE], steps, children)
        buffer.add(decided[decided[:, VALUE] != OPEN])
        finished &= bool((is_exact(decided) if length else decided[:, VALUE] != OPEN).all())
    return finished
