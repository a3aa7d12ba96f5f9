"""Compiled operations on one state, given as a pointer to its words."""

from typing import Any

import numpy as np

from pentodb.game.arrays.lookups import (
    AT_A_SEAM,
    NOT_LEFTMOST,
    NOT_RIGHTMOST,
    PIECE_BYTES,
    PIECES_WORD,
    RUNS,
    SYMMETRIES,
)
from pentodb.native.bitsets import shift_down, without_lowest
from pentodb.native.functions import CONSTANTS, compiled, inlined
from pentodb.native.intrinsics import lowest_bit, popcount
from pentodb.native.memory import row_of

WORDS = CONSTANTS["words"]
IMAGES = SYMMETRIES * WORDS
MOST_PIECES = 64

# A "cut" is a way to split a state into moves. A "walk" is the memory of a depth-first search for
# them. It holds the part of the state that is left, the depth, a count of the moves considered, and
# -1 if the cuts may come in any order. Then, for each depth: the move taken, the group of forms
# that it came from, and that group's forms still to try.
DEPTH, STEPS, _ANY_ORDER = WORDS, WORDS + 1, WORDS + 2
CUT, _GROUP, _UNTRIED = (WORDS + 3 + column * MOST_PIECES for column in range(3))
WALK = _UNTRIED + MOST_PIECES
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
            of_byte = row_of(
                lookups.byte_images, (8 * word + byte) * 256 + (state[word] >> 8 * byte & 255)
            )
            for at in range(IMAGES):
                images[at] |= of_byte[at]


@inlined
def least_image(images: Any) -> int:
    least = 0
    for symmetry in range(1, SYMMETRIES):
        if compare(images, symmetry, least) < 0:
            least = symmetry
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
    walk[DEPTH], walk[STEPS], walk[_ANY_ORDER] = _FRESH, 0, 0


@inlined
def _lowest_cell(state: Any) -> int:
    for word in range(WORDS):
        if word != PIECES_WORD and state[word]:
            return 64 * word + lowest_bit(state[word])
    return -1


@inlined
def _shifted(lookups: Any, word: int, cells: int) -> tuple[int, int, int, int]:
    """One word's cells, moved a step to the right, the left, up and down."""
    borders, width = row_of(lookups.borders, word), lookups.width
    right, left = cells << 1 & borders[NOT_LEFTMOST], shift_down(cells, 1) & borders[NOT_RIGHTMOST]
    return right, left, cells << width, shift_down(cells, width)


@inlined
def _beside(lookups: Any, word: int, cells: int) -> int:
    right, left, up, down = _shifted(lookups, word, cells)
    return right | left | up | down


@inlined
def _has_a_scrap(lookups: Any, word: int, cells: int) -> bool:
    """Whether one word's cells have a part of three or fewer that touches no other cell.

    A larger part has a core that all its other cells touch: those with three neighbours, and those
    with two that touch another with two. A cell at a seam is taken to have three.
    """
    right, left, up, down = _shifted(lookups, word, cells)
    three = right & left & (up | down) | up & down & (right | left)
    three |= row_of(lookups.borders, word)[AT_A_SEAM]
    two = cells & (three | right & left | up & down | (right | left) & (up | down))
    core = two & (three | _beside(lookups, word, two))
    return cells & ~(core | _beside(lookups, word, core)) != 0


@inlined
def _cells_from(state: Any, word: int, place: int) -> int:
    """The 64 cells from a place in a word, which may lie past its end. Past the last come any."""
    if WORDS == 2:
        return state[0] >> (place & 63)
    first = max(word - 1, 0) + (place >> 6)  # counting only the words of cells
    low, high = state[min(first + (first > 0), WORDS - 1)], state[min(first + 2, WORDS - 1)]
    return shift_down(low, place & 63) | high << 1 << (~place & 63)


@inlined
def _forms_to_try(lookups: Any, walk: Any, cell: int, group: int) -> int:
    """Of a group's forms, all that can cover the lowest cell in some cut, and a few that cannot."""
    word, place = cell >> 6, cell & 63
    forms, within = row_of(lookups.forms_at, cell)[group], row_of(lookups.forms_within, group)
    pieces = walk[PIECES_WORD] >> row_of(lookups.first_pieces, group)[0]
    for byte in range(PIECE_BYTES):
        forms &= within[256 * byte + (pieces >> 8 * byte & 255)]
    for run in range(RUNS if WORDS > 2 else 4):  # on a small board, few forms reach further
        cells = _cells_from(walk, word, place + row_of(lookups.runs, run)[0])
        forms &= within[256 * (PIECE_BYTES + run) + (cells & 255)]
    walk[STEPS] += popcount(forms)
    rest = 0 if walk[PIECES_WORD] & lookups.scrap_pieces else forms
    while rest:
        left = walk[word] ^ row_of(lookups.form_cells, 64 * group + lowest_bit(rest))[0] << place
        forms ^= _has_a_scrap(lookups, word, left) << lowest_bit(rest)
        rest = without_lowest(rest)
    return forms


@compiled
def next_cut(lookups: Any, walk: Any) -> bool:
    """Finds the next of `Game.cuts`, if any. It has walk[DEPTH] moves, from walk[CUT] on."""
    descending = walk[DEPTH] == _FRESH
    depth = max(walk[DEPTH], 0)
    while True:
        if descending:
            group, untried = -1, 0
        elif depth:
            depth -= 1
            toggle(walk, row_of(lookups.placements, walk[CUT + depth]))
            group, untried = walk[_GROUP + depth], walk[_UNTRIED + depth]
        else:
            return False
        cell = _lowest_cell(walk)
        if cell < 0 and not walk[PIECES_WORD]:
            walk[DEPTH] = depth
            return True
        descending = False
        while cell >= 0 and not descending and (untried or group + 1 < len(lookups.first_pieces)):
            if not untried:
                group += 1
                untried = _forms_to_try(lookups, walk, cell, group)
                continue
            preferred = untried & row_of(lookups.awkward, group)[0] & walk[_ANY_ORDER]
            form = lowest_bit(preferred if preferred else untried)
            untried ^= 1 << form
            move = row_of(lookups.moves_at, cell)[64 * group + form]
            if contains(walk, row_of(lookups.placements, move)):  # the key may not have told
                toggle(walk, row_of(lookups.placements, move))
                walk[CUT + depth] = move
                walk[_GROUP + depth], walk[_UNTRIED + depth] = group, untried
                depth += 1
                descending = True


@inlined
def _easiest_image(lookups: Any, images: Any) -> int:
    """A guess at the quickest to cut up: the one whose full 2x2 squares lie highest.

    Those leave the most choice, and a search that meets its choices last has fewer branches.
    """
    easiest = highest = 0
    for symmetry in range(SYMMETRIES):
        height = 0
        for word in range(WORDS):
            cells = images[symmetry * WORDS + word] if word != PIECES_WORD else 0
            pairs = cells & shift_down(cells, 1) & row_of(lookups.borders, word)[NOT_RIGHTMOST]
            squares = pairs & shift_down(pairs, lookups.width)
            while squares:
                height += 64 * word + lowest_bit(squares)
                squares = without_lowest(squares)
        if height > highest:
            easiest, highest = symmetry, height
    return easiest


@inlined
def has_a_cut(lookups: Any, state: Any, walk: Any, images: Any) -> bool:
    """Quicker than finding the first cut, since any cut of any image will do."""
    write_images(lookups, state, images)
    easiest = _easiest_image(lookups, images)
    for word in range(WORDS):
        walk[word] = images[easiest * WORDS + word]
    walk[DEPTH], walk[STEPS], walk[_ANY_ORDER] = _FRESH, 0, -1
    on_board = contains(images, state)  # images lack any cells beyond the board
    return on_board and next_cut(lookups, walk)


@inlined
def fits_the_hands(lookups: Any, state: Any) -> bool:
    """Whether the players have placed their pieces alternately."""
    firsts = popcount(state[PIECES_WORD] & lookups.first_hand)
    return not lookups.first_hand or firsts == (ply_of(state) + 1) // 2
