"""The search once at most 32 moves are left: the whole matrix fits in a vector."""

import numpy as np

from pentodb.kernel.layout import LOSS, NODES, TINY_ROWS
from pentodb.native.bitsets import without_lowest
from pentodb.native.compiling import compiled, recursive
from pentodb.native.intrinsics import lowest_bit
from pentodb.native.memory import halves, shorts, words
from pentodb.native.vectors import blend, convert, lanes_equal, least, load, popcounts


@compiled
def _safe_moves(work: int, live: int) -> int:
    """The moves after which the opponent cannot end the game at once. `live` is not empty.

    A reply ends the game unless some other reply leaves it legal. All moves are tested together:
    lane i gathers what the replies to move i leave legal.
    """
    words(work)[NODES] += 1
    low = high = load(halves(work + TINY_ROWS), 16) & 0
    rest = live
    while True:
        at = work + TINY_ROWS + 4 * lowest_bit(rest)
        row = halves(at)[0]
        low = blend(shorts(at)[0], low | row, low)
        high = blend(shorts(at)[1], high | row, high)
        rest = without_lowest(rest)
        if not rest:
            break
    enders_low = load(halves(work + TINY_ROWS), 16) & (low ^ -1) & live
    enders_high = load(halves(work + TINY_ROWS + 64), 16) & (high ^ -1) & live
    return live & (lanes_equal(enders_low, 0) | lanes_equal(enders_high, 0) << 16)


@recursive(3)
def _try_moves(work: int, live: int, candidates: int) -> int:
    row = halves(work + TINY_ROWS)
    replies = convert(popcounts(load(row, 32) & live), np.uint8)
    while candidates:
        fewest = least(blend(candidates, replies, 255))
        move = lowest_bit(candidates & lanes_equal(replies, fewest))
        child = live & row[move]
        if not child:
            return move
        safe = _safe_moves(work, child)
        if not safe:
            return move
        reply = _try_moves(work, child, safe)
        if reply == LOSS:
            return move
        # The reply also refutes each move that gives the same position with it, and is itself
        # refuted by the move.
        after = live & row[reply]
        candidates &= ~(after & lanes_equal(load(row, 32) & after, after & child) | 1 << reply)
    return LOSS


@compiled
def search_tiny(work: int, moves: int) -> int:
    """A winning move among the first `moves` rows at TINY_ROWS, or LOSS. `moves` is not 0."""
    live = (1 << moves) - 1
    safe = _safe_moves(work, live)
    return _try_moves(work, live, safe) if safe else LOSS
