"""Solves a position of at most 32 moves, with a set of moves as the bits of one word.

`mine` are the moves of the player to move, and `theirs` the other's. `left` is at least 1.
"""

from typing import Any

from pentodb.native.functions import compiled, inlined
from pentodb.verify.solver.clashes import clashes_of_16, clashes_of_32
from pentodb.verify.solver.lanes import (
    count_bits,
    fill,
    first_bit,
    lane_bits,
    lane_numbers,
    load,
    read,
    smaller,
    smallest,
    store,
    where_zero,
    zero_lanes,
)
from pentodb.verify.solver.levels import (
    BITS,
    COUNT,
    END,
    HANDS,
    LEFT,
    MISERE,
    ONES,
    OWN,
    OWN_ROWS,
    ROWS,
)


def _solver_for(width: int, clashes: Any) -> Any:
    @inlined
    def hopeful(level: Any, mine: int, theirs: int, left: int) -> int:
        """My moves, less some that lose. With one or two plies left, all the rest win."""
        rows = load(level, ROWS, width)
        if level[MISERE]:
            return 0 if left == 1 else mine & ~zero_lanes(rows & theirs)
        if left <= 2:
            return mine if left == 1 else mine & zero_lanes(rows & theirs)
        after = rows & (mine | theirs)
        least = fill(ONES, width)
        while theirs:
            reply = first_bit(theirs)
            theirs &= theirs - 1
            # Zero exactly where the reply is legal (the XOR clears its bit) and leaves me no move.
            matter = level[OWN_ROWS + reply] & (mine | level[BITS + reply])
            least = smaller(least, (after ^ level[BITS + reply]) & matter)
        return mine & ~zero_lanes(least)

    @compiled
    def winner(level: Any, mine: int, theirs: int, left: int, candidates: int) -> int:
        """The bit of one of the hopeful `candidates` that wins, or 0."""
        if left <= 2:
            return candidates & -candidates
        rows = load(level, ROWS, width)
        keys = count_bits(rows & theirs)
        if level[HANDS]:
            keys = keys * 2 + count_bits((rows ^ ONES) & mine)
        keys = keys * 32 | lane_numbers(width)
        while candidates:
            move = smallest(where_zero(lane_bits(width) & candidates, ONES, keys)) & 31
            replies, mine_after = theirs & level[ROWS + move], mine & level[ROWS + move]
            threats = hopeful(level, replies, mine_after, left - 1)
            refutation = winner(level, replies, mine_after, left - 1, threats) if threats else 0
            if not refutation:
                return 1 << move
            candidates &= ~(1 << move | refutation)  # with hands, that is none of my moves
        return 0

    @compiled
    def winners(level: Any, wanted: int) -> int:
        """Some winning moves, or 0. The mover has a move. Includes quick wins among `wanted`."""
        count, left, end = read(level, COUNT), read(level, LEFT), read(level, END)
        rows = fill(0, width)
        for move in range(count):
            rows = where_zero(clashes(level, end, 0, move), rows | level[BITS + move], rows)
        store(level, ROWS, rows)
        store(level, OWN_ROWS, rows | lane_bits(width))

        mine = (1 << read(level, OWN)) - 1
        theirs = (1 << count) - 1 - (mine if level[HANDS] else 0)
        candidates = hopeful(level, mine, theirs, left)
        if left <= 2 or not candidates:
            return candidates
        wanted &= candidates
        found = 0
        while wanted:
            move = first_bit(wanted)
            wanted &= wanted - 1
            row = level[ROWS + move]
            found |= (hopeful(level, theirs & row, mine & row, left - 1) == 0) << move
        return found if found else winner(level, mine, theirs, left, candidates)

    return winners


winners_of_16 = _solver_for(16, clashes_of_16)
winners_of_32 = _solver_for(32, clashes_of_32)
