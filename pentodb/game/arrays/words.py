"""Compiled operations on one state, given as a pointer to its words."""

from typing import Any

import numpy as np

from pentodb.game.arrays.lookups import PIECES_WORD, TURNS
from pentodb.native.bitsets import without_lowest
from pentodb.native.functions import CONSTANTS, compiled, inlined
from pentodb.native.intrinsics import lowest_bit, popcount
from pentodb.native.memory import row_of

WORDS = CONSTANTS["words"]
IMAGES = TURNS * WORDS
MOST_PIECES = 64

# A "cut" is a way to split a state into moves. A "walk" is the memory of a depth-first search for
# them. It holds the part of the state that is left, the depth, and a count of steps. Then, for each
# depth: the move taken, the pieces not yet tried, and the range of `by_corner` still to try.
DEPTH, STEPS = WORDS, WORDS + 1
CUT, _UNTRIED, _AT, _END = (WORDS + 2 + column * (MOST_PIECES + 1) for column in range(4))
WALK = _END + MOST_PIECES + 1
_FRESH = -1


@inlined
def copy(state: Any, into: Any) -> None:
    for word in range(WORDS):
        into[word] = state[word]


@inlined
def toggle(state: Any, move: Any) -> None:
    for word in range(WORDS):
        state[word] ^= move[word]


@inlined
def contains(state: Any, part: Any) -> bool:
    outside = 0
    for word in range(WORDS):
        outside |= part[word] & ~state[word]
    return outside == 0


@inlined
def clashes(state: Any, move: Any) -> bool:
    shared = 0
    for word in range(WORDS):
        shared |= state[word] & move[word]
    return shared != 0


@inlined
def ply_of(state: Any) -> int:
    return popcount(state[PIECES_WORD])


@inlined
def compare(images: Any, one: int, other: int) -> int:
    """-1, 0 or 1 if image `one`, as a number, is less than, equal to or more than `other`."""
    for word in range(WORDS - 1, -1, -1):
        left, right = images[one * WORDS + word], images[other * WORDS + word]
        if left != right:
            return -1 if np.uint64(left) < np.uint64(right) else 1
    return 0


@inlined
def write_images(lookups: Any, state: Any, images: Any) -> None:
    for at in range(IMAGES):
        images[at] = 0
    for word in range(WORDS):
        for byte in range(8 if state[word] else 0):
            turned = row_of(
                lookups.turned_bytes, (8 * word + byte) * 256 + (state[word] >> 8 * byte & 255)
            )
            for at in range(IMAGES):
                images[at] |= turned[at]


@inlined
def least_image(images: Any) -> int:
    least = 0
    for turn in range(1, TURNS):
        if compare(images, turn, least) < 0:
            least = turn
    return least


@inlined
def hand_of(lookups: Any, ply: int) -> int:
    """The pieces that may be placed at a ply."""
    if not lookups.first_hand:
        return -1
    return ~lookups.first_hand if ply & 1 else lookups.first_hand


@compiled
def write_free(lookups: Any, state: Any, barred: int, into: Any) -> int:
    """Writes the set of placements that fit and are of no `barred` piece. Returns its size."""
    count, columns = len(lookups.placements), lookups.needing.shape[1]
    for column in range(columns):
        into[column] = -1
    if count & 63:
        into[columns - 1] = (1 << (count & 63)) - 1
    for word in range(WORDS):
        rest = state[word] | (barred if word == PIECES_WORD else 0)
        while rest:
            needing = row_of(lookups.needing, 64 * word + lowest_bit(rest))
            for column in range(columns):
                into[column] &= ~needing[column]
            rest = without_lowest(rest)
    free = 0
    for column in range(columns):
        free += popcount(into[column])
    return free


@inlined
def write_legal(lookups: Any, state: Any, into: Any) -> int:
    return write_free(lookups, state, ~hand_of(lookups, ply_of(state)), into)


@inlined
def start_cuts(walk: Any, state: Any) -> None:
    copy(state, walk)
    walk[DEPTH], walk[STEPS] = _FRESH, 0


@inlined
def _lowest_cell(state: Any) -> int:
    for word in range(WORDS):
        if word != PIECES_WORD and state[word]:
            return 64 * word + lowest_bit(state[word])
    return -1


@compiled
def next_cut(lookups: Any, walk: Any) -> bool:
    """Finds the next of `Game.cuts`, if any. It has walk[DEPTH] moves, from walk[CUT] on."""
    descending = walk[DEPTH] == _FRESH
    depth = max(walk[DEPTH], 0)
    while True:
        if descending:
            walk[_UNTRIED + depth], walk[_AT + depth], walk[_END + depth] = walk[PIECES_WORD], 0, 0
        elif depth:
            depth -= 1
            toggle(walk, row_of(lookups.placements, walk[CUT + depth]))
        else:
            return False
        cell = _lowest_cell(walk)
        if cell < 0 and not walk[PIECES_WORD]:
            walk[DEPTH] = depth
            return True
        untried, at, end = walk[_UNTRIED + depth], walk[_AT + depth], walk[_END + depth]
        descending = False
        while cell >= 0 and not descending and (untried or at < end):
            if at == end:
                corner = row_of(lookups.corners, cell * lookups.pieces + lowest_bit(untried))
                untried, at, end = without_lowest(untried), corner[0], corner[1]
                continue
            move = row_of(lookups.by_corner, at)[0]
            at += 1
            if contains(walk, row_of(lookups.placements, move)):
                toggle(walk, row_of(lookups.placements, move))
                walk[CUT + depth], walk[_UNTRIED + depth] = move, untried
                walk[_AT + depth], walk[_END + depth] = at, end
                walk[STEPS] += 1
                depth += 1
                descending = True


@inlined
def fits_the_hands(lookups: Any, state: Any) -> bool:
    """Whether the players have placed their pieces in turn."""
    firsts = popcount(state[PIECES_WORD] & lookups.first_hand)
    return not lookups.first_hand or firsts == (ply_of(state) + 1) // 2
