"""The search once at most 32 moves are left: the whole matrix fits in a vector."""

import numpy as np

from pentodb.kernel.interface import LOSS
from pentodb.kernel.layout import (
    ALIKE,
    MUTUAL,
    NODES,
    NUMBERS,
    TINY_ANSWERS,
    TINY_BITS,
    TINY_EVENS,
    TINY_ROWS,
)
from pentodb.kernel.nodes import differences, movers
from pentodb.kernel.variant import HANDS, LIMITED, MISERE
from pentodb.native.bitsets import without_lowest
from pentodb.native.functions import compiled, inlined, recursive
from pentodb.native.intrinsics import lowest_bit
from pentodb.native.memory import halves, shorts, words
from pentodb.native.vectors import (
    blend,
    convert,
    lanes_equal,
    least,
    load,
    popcounts,
    smaller,
    store,
)

_ALL_WIN = 1 << 32  # a flag on a set of candidates: each is proved to win
_UNPAIRED = 96 * (1 - HANDS)  # added to the key of a move that is not `paired`


@inlined
def _movers(work: int, left: int) -> int:
    return movers(words(work)[TINY_EVENS], left)


@inlined
def _safe_moves(work: int, mine: int, theirs: int) -> int:
    """The moves after which every reply leaves me a move."""
    rows = load(halves(work + TINY_ROWS), 32) & (mine | theirs)
    fewest = rows | -1
    while theirs:
        reply = lowest_bit(theirs)
        # Zero just where the reply is legal, and none of my moves is legal after both.
        left_over = (rows ^ halves(work + TINY_BITS)[reply]) & halves(work + TINY_ANSWERS)[reply]
        fewest = smaller(fewest, left_over)
        theirs = without_lowest(theirs)
    return mine & ~lanes_equal(fewest, 0)


@inlined
def _last_moves(work: int, mine: int, theirs: int) -> int:
    """The moves after which no reply leaves me a move."""
    replies = load(halves(work + TINY_ROWS), 32) & theirs
    reach, rest = replies & 0, mine
    while rest:
        row = halves(work + TINY_ROWS)[lowest_bit(rest)]
        reach = blend(row, reach | row, reach)
        rest = without_lowest(rest)
    return mine & lanes_equal(replies & reach, 0)


@compiled
def _candidates(work: int, live: int, left: int) -> int:
    """The moves that may win, as far as the replies show. The player to move has a move."""
    words(work)[NODES] += 1
    mine, theirs = live & _movers(work, left), live & _movers(work, left - 1)
    if LIMITED and left == 1:
        return 0 if MISERE else mine | _ALL_WIN
    enders = mine & lanes_equal(load(halves(work + TINY_ROWS), 32) & theirs, 0)
    if LIMITED and left == 2:
        wins = mine & ~enders if MISERE else enders
        return wins | _ALL_WIN if wins else 0
    last = LIMITED and left == 3
    if MISERE:
        # A move wins if it leaves a reply, and no reply leaves me a move.
        wins = ~enders & _last_moves(work, mine, theirs)
        return wins | _ALL_WIN if wins else 0 if last else mine & ~enders
    safe = _safe_moves(work, mine, theirs)
    return safe | _ALL_WIN if last and safe else safe


@recursive
def _try_moves(work: int, live: int, candidates: int, paired: int, left: int) -> int:
    """A candidate that wins among the `live` moves, or LOSS.

    A `paired` move is also untried in the parent. It goes earlier: a win here refutes it there.
    """
    if (MISERE or LIMITED) and candidates & _ALL_WIN:
        return lowest_bit(candidates)
    row = halves(work + TINY_ROWS)
    mine, theirs = _movers(work, left), _movers(work, left - 1)
    counts = popcounts(load(row, 32) & (live & theirs))
    if HANDS:
        counts = counts + counts + 32 - popcounts(load(row, 32) & (live & mine))
    keys = convert(counts, np.uint16) << 6 | load(shorts(work + NUMBERS), 32)
    keys = blend(paired, keys, keys + _UNPAIRED)
    while candidates:
        move = least(blend(candidates, keys, 0xFFFF)) & 31
        child = live & row[move]
        if not child & theirs:
            return move
        replies = _candidates(work, child, left - 1)
        if not replies:
            return move
        if MISERE and not HANDS and replies & _ALL_WIN and words(work)[MUTUAL]:
            # Each reply refutes the move, and so is refuted by it. Played first, the reply
            # may have other such quick answers, and then refutes them too.
            candidates &= ~(1 << move | replies)
            after = live & row[lowest_bit(replies)]
            if candidates & after:
                others = _candidates(work, after, left - 1)
                candidates &= ~others if others & _ALL_WIN else -1
            continue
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
def search_tiny(work: int, moves: int, paired: int, left: int) -> int:
    """A winning move among the first `moves` rows at TINY_ROWS, or LOSS. The mover has one."""
    live = (1 << moves) - 1
    if not MISERE:
        rows, evens = load(halves(work + TINY_ROWS), 32), words(work)[TINY_EVENS]
        if HANDS:
            rows = blend(evens, rows & ~evens, rows & evens)
        store(halves(work + TINY_ANSWERS), rows | load(halves(work + TINY_BITS), 32))
    candidates = _candidates(work, live, left)
    return _try_moves(work, live, candidates, paired, left) if candidates else LOSS
