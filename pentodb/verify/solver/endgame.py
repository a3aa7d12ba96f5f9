"""Solves a position of at most 32 moves, with a set of moves as the bits of one word.

A move and its refutation refute each other: if B wins after A, the position after both is lost,
so A wins after B. Here and in `search`, a move refuted in that way is not searched.
"""

from typing import Any

from pentodb.native.functions import compiled
from pentodb.verify.solver.lanes import (
    count_bits,
    fill,
    first_bit,
    lane_bits,
    lane_numbers,
    load,
    smaller,
    smallest,
    store,
    where_zero,
    zero_lanes,
)
from pentodb.verify.solver.layout import BITS, HIGH, LOW, ONES, OWN_ROWS, ROWS


def _solver_for(width: int) -> Any:
    @compiled
    def unanswered(level: Any, live: int) -> int:
        """The moves of `live` to which no reply ends the game."""
        after = load(level, ROWS, width) & live
        left = fill(ONES, width)
        replies = live
        while replies:
            reply = first_bit(replies)
            replies &= replies - 1
            # Zero exactly where the reply is legal (the XOR clears its bit) and leaves no move.
            left = smaller(left, (after ^ level[BITS + reply]) & level[OWN_ROWS + reply])
        return live & ~zero_lanes(left)

    @compiled
    def winner(level: Any, live: int, candidates: int) -> int:
        """The bit of a candidate that wins, or 0. Tries those with few replies first."""
        keys = count_bits(load(level, ROWS, width) & live) * 32 | lane_numbers(width)
        while candidates:
            move = smallest(where_zero(lane_bits(width) & candidates, ONES, keys)) & 31
            after = live & level[ROWS + move]
            replies = unanswered(level, after)
            refutation = winner(level, after, replies) if replies else 0
            if not refutation:
                return 1 << move
            candidates &= ~(1 << move | refutation)
        return 0

    @compiled
    def winners(level: Any, count: int, wanted: int) -> int:
        """Some winning moves, or 0 for a loss. Includes all of `wanted` that win in three plies."""
        low, high = load(level, LOW, width), load(level, HIGH, width)
        rows = fill(0, width)
        for move in range(count):
            clash = low & level[LOW + move] | high & level[HIGH + move]
            rows = where_zero(clash, rows | level[BITS + move], rows)
        store(level, ROWS, rows)
        store(level, OWN_ROWS, rows | lane_bits(width))

        live = (1 << count) - 1
        candidates = unanswered(level, live)
        wanted &= candidates
        found = 0
        while wanted:
            move = first_bit(wanted)
            wanted &= wanted - 1
            found |= (unanswered(level, live & level[ROWS + move]) == 0) << move
        return found if found or not candidates else winner(level, live, candidates)

    return winners


winners_of_16 = _solver_for(16)
winners_of_32 = _solver_for(32)
