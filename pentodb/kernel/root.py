"""Makes a position the root of the search."""

from typing import Any

from pentodb.game.arrays.lookups import PIECES_WORD
from pentodb.game.arrays.words import WORDS, hand_of, ply_of, write_free
from pentodb.kernel.history import history_at
from pentodb.kernel.interface import SETTINGS_SIZE
from pentodb.kernel.layout import (
    CELLS,
    EVENS,
    HORIZON,
    IDS,
    MAX_MOVES,
    MOVES,
    PLACEMENTS,
    PLY,
    ROOT_NODE,
    SETTINGS,
    TUNINGS,
)
from pentodb.kernel.nodes import column, columns_of, first_moves, open_all
from pentodb.kernel.ordering import set_keys
from pentodb.kernel.tuning import HURRIED_LEFT, ROOMY_MOVES, ROOMY_PLY
from pentodb.kernel.variant import HANDS, HAS_ENDERS, LIMITED, MAX_PLY
from pentodb.native.bitsets import without_lowest
from pentodb.native.functions import compiled
from pentodb.native.intrinsics import lowest_bit
from pentodb.native.memory import address_of, floats, row_of, scratch, shorts, words
from pentodb.native.vectors import load, store

_BITS = 64 * WORDS
_NEEDING = 4 * _BITS
TUNING_FLOATS = SETTINGS_SIZE // 4 * (MAX_PLY + 1)


@compiled
def make_root(work: int, lookups: Any, state: Any, horizon: int, free: Any) -> int:
    """Returns how many placements fit. If that is over MAX_MOVES, there is no root."""
    root, ply = work + ROOT_NODE, ply_of(state)
    count = write_free(lookups, state, 0, free)
    if count > MAX_MOVES:
        return count
    words(work)[HORIZON], words(root)[MOVES], words(root)[PLY] = horizon, count, ply
    _list_moves(work, lookups.placements, free, hand_of(lookups, horizon))
    _write_rows(work, lookups.bits)
    open_all(root, horizon - ply)

    is_hurried = LIMITED and HAS_ENDERS and horizon - ply <= HURRIED_LEFT
    kind = 2 if is_hurried else 1 if ply == ROOMY_PLY and count > ROOMY_MOVES else 0
    tuning = floats(work + TUNINGS + 4 * TUNING_FLOATS * kind)
    for at in range(TUNING_FLOATS):
        floats(work + SETTINGS)[at] = tuning[at]
    # Forget the history, so that a search does not depend on those before it.
    for later in range(ply, min(lookups.pieces, MAX_PLY) + 1):
        history = history_at(work, later)
        for move in range(count):
            history[move] = 0
    set_keys(work, root)
    return count


@compiled
def _list_moves(work: int, placements: Any, free: Any, even_pieces: int) -> None:
    """With hands, each player's moves are listed together, so that a loop can skip the other's."""
    root, move = work + ROOT_NODE, 0
    for number in range(columns_of(root)):
        words(root + EVENS)[number] = 0
    for even in range(1 + HANDS):
        for number in range(len(placements) + 63 >> 6):
            rest = free[number]
            while rest:
                which = 64 * number + lowest_bit(rest)
                placement, rest = row_of(placements, which), without_lowest(rest)
                if not HANDS or even == (placement[PIECES_WORD] & even_pieces != 0):
                    words(work + PLACEMENTS)[move] = which
                    shorts(root + IDS)[move], words(root + CELLS)[move] = move, placement[0]
                    words(root + EVENS)[move >> 6] |= even << (move & 63)
                    move += 1


@compiled
def _write_rows(work: int, bits_of: Any) -> None:
    """Writes the root's matrix. Two moves clash if they need the same cell or piece."""
    root, placements = work + ROOT_NODE, words(work + PLACEMENTS)
    count, width, columns = words(root)[MOVES], bits_of.shape[1], columns_of(root)
    # For each bit of a state, the moves that need it, among those of four columns.
    needing, row = scratch(_NEEDING), scratch(4)
    for first in range(0, columns, 4):
        for at in range(4 * _BITS):
            needing[at] = 0
        for move in range(64 * first, min(64 * first + 256, count)):
            bits = row_of(bits_of, placements[move])
            for at in range(width):
                needing[4 * bits[at] + (move >> 6 & 3)] |= 1 << (move & 63)
        for number in range(4):
            row[number] = first_moves(count - 64 * (first + number))
        every = load(row, 4)
        for move in range(count):
            bits, allowed = row_of(bits_of, placements[move]), every
            for at in range(width):
                allowed = allowed & (load(words(address_of(needing) + 32 * bits[at]), 4) ^ -1)
            store(row, allowed)
            for number in range(4):
                if first + number < columns:
                    words(column(root, first + number))[move] = row[number]
