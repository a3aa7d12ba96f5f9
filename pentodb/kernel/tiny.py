"""The search once at most 32 moves are left: the whole matrix fits in a vector."""

import numpy as np

from pentodb.kernel.interface import LOSS
from pentodb.kernel.layout import ALIKE, MUTUAL, NODES, NUMBERS, TINY_EVENS, TINY_ROWS
from pentodb.kernel.nodes import differences, movers
from pentodb.kernel.variant import HANDS, LIMITED, MISERE
from pentodb.native.bitsets import without_lowest
from pentodb.native.functions import compiled, inlined, recursive
from pentodb.native.intrinsics import lowest_bit
from pentodb.native.memory import halves, shorts, words
from pentodb.native.vectors import blend, convert, lanes_equal, least, load, popcounts

_ALL_WIN = 1 << 32  # set beside candidates that need no search
_UNPAIRED = 96 * (1 - HANDS)


@inlined
def _movers(work: int, left: int) -> int:
    return movers(words(work)[TINY_EVENS], left)


@compiled
def _candidates(work: int, live: int, left: int) -> int:
    """The moves that may win, as far as the replies show. The player to move has a move.

    A reply leaves me a move if one of my moves leaves that reply legal. All moves are tested
    together: lane i gathers what my moves after move i leave legal.
    """
    words(work)[NODES] += 1
    mine, theirs = live & _movers(work, left), live & _movers(work, left - 1)
    if LIMITED and left == 1:
        return 0 if MISERE else mine | _ALL_WIN
    replies_low = load(halves(work + TINY_ROWS), 16) & theirs
    replies_high = load(halves(work + TINY_ROWS + 64), 16) & theirs
    enders = mine & (lanes_equal(replies_low, 0) | lanes_equal(replies_high, 0) << 16)
    if LIMITED and left == 2:
        wins = mine & ~enders if MISERE else enders
        return wins | _ALL_WIN if wins else 0
    low = high = replies_low & 0
    rest = mine
    while True:
        at = work + TINY_ROWS + 4 * lowest_bit(rest)
        row = halves(at)[0]
        low = blend(shorts(at)[0], low | row, low)
        high = blend(shorts(at)[1], high | row, high)
        rest = without_lowest(rest)
        if not rest:
            break
    last = LIMITED and left == 3
    if MISERE:
        # A move wins if it leaves a reply, and no reply leaves me a move.
        stuck = lanes_equal(replies_low & low, 0) | lanes_equal(replies_high & high, 0) << 16
        wins = mine & ~enders & stuck
        return wins | _ALL_WIN if wins else 0 if last else mine & ~enders
    # A move is safe if every reply leaves me a move.
    safe_low, safe_high = replies_low & (low ^ -1), replies_high & (high ^ -1)
    safe = mine & (lanes_equal(safe_low, 0) | lanes_equal(safe_high, 0) << 16)
    return safe | _ALL_WIN if last and safe else safe


@recursive
def _try_moves(work: int, live: int, candidates: int, above: int, left: int) -> int:
    if (MISERE or LIMITED) and candidates & _ALL_WIN:
        return lowest_bit(candidates)
    row = halves(work + TINY_ROWS)
    mine, theirs = _movers(work, left), _movers(work, left - 1)
    counts = popcounts(load(row, 32) & (live & theirs))
    if HANDS:
        counts = counts + counts + 32 - popcounts(load(row, 32) & (live & mine))
    keys = convert(counts, np.uint16) << 6 | load(shorts(work + NUMBERS), 32)
    keys = blend(above, keys, keys + _UNPAIRED)
    while candidates:
        move = least(blend(candidates, keys, 0xFFFF)) & 31
        child = live & row[move]
        if not child & theirs:
            return move
        replies = _candidates(work, child, left - 1)
        if not replies:
            return move
        reply = _try_moves(work, child, replies, candidates, left - 1)
        if reply == LOSS:
            return move
        # The reply also refutes each move that gives the same position with it, and is itself
        # refuted by the move.
        after = live & row[reply]
        alike = after & lanes_equal(differences(load(row, 32), child, mine) & after, 0)
        candidates &= ~(1 << move | alike & words(work)[ALIKE] | 1 << reply & words(work)[MUTUAL])
    return LOSS


@compiled
def search_tiny(work: int, moves: int, above: int, left: int) -> int:
    """A winning move among the first `moves` rows at TINY_ROWS, or LOSS. The mover has one."""
    live = (1 << moves) - 1
    candidates = _candidates(work, live, left)
    return _try_moves(work, live, candidates, above, left) if candidates else LOSS
