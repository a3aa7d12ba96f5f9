"""The tiling search for boards of up to 64 free cells.

Free cells are numbered along a scan, so the board is one word whatever its shape. The search
always fills the first empty cell. The twelve pieces have 63 orientations, so the ways to fill it
are one word too, of *slots*; slot 63 leaves the cell uncovered. A placement is `cell * 64 + slot`.

Backtracking would mispredict a branch at nearly every step. So each level of the tree holds a
batch of nodes, and `_expand` makes the next level's batch in a loop that does not branch on the
board: every child is written, and kept only by moving the end of the batch past it.
"""

from typing import Annotated, Any

import numpy as np
from numba import njit

from pentodb.native.arguments import Column, Table
from pentodb.native.functions import compiled, entry
from pentodb.native.intrinsics import lowest_bit, popcount
from pentodb.tiling.layout import (
    BATCH,
    COVERED,
    END,
    LEAST_BYTES,
    NEXT,
    SKIP,
    TRAIL,
    UNTRIED,
    UNUSED,
)

Words = Annotated[Any, "uint64", 1]
WordTable = Annotated[Any, "uint64", 2]

_ZERO, _ONE, _SKIP = np.uint64(0), np.uint64(1), np.uint64(SKIP)
_EIGHT, _BYTE = np.uint64(8), np.uint64(255)


@compiled
def wasted(free: Any, joins: Any) -> Any:
    """A lower bound on the cells that must stay uncovered: those with no free neighbour.

    `joins` holds the cells joined to the next one; the usual distance to the next line of the
    scan; the cells joined that far ahead; and those with any other join, which are let off.
    """
    has_next, line, has_ahead, irregular = joins
    along = free & (free >> _ONE) & has_next
    across = free & (free >> line) & has_ahead
    return popcount(free & ~(along | along << _ONE | across | across << line | irregular))


@njit(inline="always")
def _fitting(covered: Any, fits: Any) -> Any:
    """The slots that fit at the first empty cell, by a lookup for each byte of cells after it."""
    cell = np.uint64(lowest_bit(~covered))
    ahead = covered >> cell >> _ONE
    slots = ~_ZERO
    # A loop of fixed length is unrolled, and most boards need no more.
    for byte in range(LEAST_BYTES):
        slots &= fits[byte, cell << _EIGHT | ahead & _BYTE]
        ahead >>= _EIGHT
    for byte in range(LEAST_BYTES, len(fits)):
        slots &= fits[byte, cell << _EIGHT | ahead & _BYTE]
        ahead >>= _EIGHT
    return slots


@compiled
def _expand(
    masks: Any, others: Any, fits: Any, joins: Any, nodes: Any, spans: Any, level: Any, ends: Any
) -> Any:
    """Tries a batch of placements. Returns how many were last ones; their trails are in `ends`."""
    parents, children = nodes[level], nodes[level + 1]
    parent, last = np.uint64(spans[level, NEXT]), np.uint64(spans[level, END])
    kept = finished = _ZERO
    for _ in range(BATCH):
        untried = parents[parent, UNTRIED]
        slot = np.uint64(lowest_bit(untried))
        covered = parents[parent, COVERED]
        placement = np.uint64(lowest_bit(~covered)) << np.uint64(6) | slot
        covered |= masks[placement]
        unused = parents[parent, UNUSED] & others[slot]
        spare = (parents[parent, TRAIL] >> np.uint64(32)) - np.uint64(slot == _SKIP)
        trail = spare << np.uint64(32) | parent << np.uint64(12) | placement
        if unused == _ZERO:
            ends[finished] = trail
            finished += _ONE
        else:
            slots = _fitting(covered, fits) & (unused | np.uint64(spare != _ZERO) << _SKIP)
            children[kept, COVERED], children[kept, UNUSED] = covered, unused
            children[kept, UNTRIED], children[kept, TRAIL] = slots, trail
            roomy = wasted(~covered, joins) <= np.int64(spare)
            kept += np.uint64(slots != _ZERO) & np.uint64(roomy)
        untried &= untried - _ONE
        parents[parent, UNTRIED] = untried
        parent += np.uint64(untried == _ZERO)
        if parent == last:
            break
    spans[level, NEXT] = parent
    spans[level + 1, NEXT], spans[level + 1, END] = 0, kept
    return np.int64(finished)


@entry
def advance(
    masks: Words,
    others: Words,
    fits: WordTable,
    joined: Words,
    nodes: Annotated[Any, "uint64", 3],
    spans: Table,
    ends: Words,
    resume: Column,
    found: Annotated[Any, "int32", 2],
    batches: int,
) -> int:
    """Searches on from the level in `resume` for `batches` steps, or until `found` is nearly full.

    Leaves the level to go on from there (-1 at the end). Returns how many rows of `found` it
    filled, each with the placements of one tiling. Where it pauses has no effect on their order.
    """
    count, level, joins = 0, resume[0], (joined[0], joined[1], joined[2], joined[3])
    while level >= 0 and batches > 0 and count + BATCH <= len(found):
        if spans[level, NEXT] == spans[level, END]:
            level -= 1
            continue
        for end in range(_expand(masks, others, fits, joins, nodes, spans, level, ends)):
            trail, column = np.int64(ends[end]), 0
            for above in range(level, -1, -1):
                if trail & 63 != SKIP:
                    found[count, column] = trail & 4095
                    column += 1
                trail = np.int64(nodes[above, trail >> 12 & 0xFFFFF, TRAIL])
            count += 1
        level += 1
        batches -= 1
    resume[0] = level
    return count
