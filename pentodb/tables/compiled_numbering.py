"""The compiled side of `Numbering`."""

from typing import Any

from pentodb.game.arrays import words as state
from pentodb.game.arrays.lookups import TURNS, Lookups
from pentodb.game.arrays.words import CUT, DEPTH, IMAGES, MOST_PIECES, WALK, WORDS
from pentodb.native.arguments import Bytes, Column, Matrix
from pentodb.native.bitsets import without_lowest
from pentodb.native.functions import compiled, entry, inlined
from pentodb.native.intrinsics import lowest_bit, popcount
from pentodb.native.memory import row_of, scratch
from pentodb.tables.numbering import NO_SLOT, Tree


@inlined
def _choices(later: Any, moves: Any, count: int, word: int) -> int:
    """One word of the set of moves that can follow so many."""
    choices = row_of(later, moves[0] if count else len(later) - 1)[word]
    for number in range(1, count):
        choices &= row_of(later, moves[number])[word]
    return choices


@entry
def count_choices(later: Matrix, sets: Matrix, counts: Column) -> int:
    for row in range(len(sets)):
        counts[row] = 0
        for word in range(later.shape[1]):
            counts[row] += popcount(_choices(later, row_of(sets, row), sets.shape[1], word))
    return 0


@entry
def extend(later: Matrix, sets: Matrix, longer: Matrix) -> int:
    count, size = 0, sets.shape[1]
    for row in range(len(sets)):
        for word in range(later.shape[1]):
            rest = _choices(later, row_of(sets, row), size, word)
            while rest:
                for number in range(size):
                    row_of(longer, count)[number] = row_of(sets, row)[number]
                row_of(longer, count)[size] = 64 * word + lowest_bit(rest)
                count += 1
                rest = without_lowest(rest)
    return count


@compiled
def _write_moves(lookups: Any, canonical: Any, moves: Any) -> bool:
    """The set that a state stands for, in order. False if no game reaches the state."""
    walk, turned = scratch(WALK), scratch(MOST_PIECES)
    state.start_cuts(walk, canonical)
    if not (state.fits_the_hands(lookups, canonical) and state.next_cut(lookups, walk)):
        return False
    count = walk[DEPTH]
    # A turn keeps each move's piece, and so the order of the moves.
    for number in range(count):
        rank = 0
        for other in range(count):
            rank += walk[CUT + other] < walk[CUT + number]
        turned[rank] = walk[CUT + number]
    best = 0
    for turn in range(1, TURNS):
        for number in range(count):
            image = row_of(lookups.turned_moves, turn)[turned[number]]
            least = row_of(lookups.turned_moves, best)[turned[number]]
            if image != least:
                best = turn if image < least else best
                break
    for number in range(count):
        moves[number] = row_of(lookups.turned_moves, best)[turned[number]]
    return True


@entry
def number(lookups: Lookups, tree: Tree, states: Matrix, slots: Column) -> int:
    moves = scratch(MOST_PIECES)
    for row in range(len(states)):
        node = NO_SLOT
        if _write_moves(lookups, row_of(states, row), moves):
            node = 0
            for level in range(len(tree.levels) - 1):
                move, node = moves[level], row_of(tree.firsts, tree.levels[level] + node)[0]
                for word in range(moves[level - 1] >> 6 if level else 0, move >> 6):
                    node += popcount(_choices(tree.later, moves, level, word))
                last = _choices(tree.later, moves, level, move >> 6)
                node += popcount(last & ~(-1 << (move & 63)))
        slots[row] = node
    return 0


@entry
def list_states(lookups: Lookups, sets: Matrix, states: Matrix, used: Bytes) -> int:
    images, moves = scratch(IMAGES), scratch(MOST_PIECES)
    for row in range(len(sets)):
        played, canonical = row_of(sets, row), row_of(states, row)
        for at in range(IMAGES):
            images[at] = 0
        for number in range(sets.shape[1]):
            for turn in range(TURNS):
                image = row_of(lookups.turned_moves, turn)[played[number]]
                for word in range(WORDS):
                    images[turn * WORDS + word] |= row_of(lookups.placements, image)[word]
        turn = state.least_image(images)
        for word in range(WORDS):
            canonical[word] = images[turn * WORDS + word]
        same = _write_moves(lookups, canonical, moves)
        for number in range(sets.shape[1]):
            same = same and moves[number] == played[number]
        used[row] = same
    return 0
