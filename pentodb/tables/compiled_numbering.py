"""The compiled side of `Numbering`."""

from typing import Any

from pentodb.game.arrays import words as state
from pentodb.game.arrays.lookups import SYMMETRIES, Lookups
from pentodb.game.arrays.words import CUT, DEPTH, IMAGES, MOST_PIECES, WALK, WORDS
from pentodb.native.arguments import Bytes, Column, Matrix
from pentodb.native.bitsets import without_lowest
from pentodb.native.functions import compiled, entry, inlined
from pentodb.native.intrinsics import lowest_bit, popcount
from pentodb.native.memory import address_of, row_of, scratch, words
from pentodb.tables.numbering import GAP, NO_SLOT, USED, SetTree


@inlined
def _choices(later: Any, moves: Any, count: int, word: int) -> int:
    """One word of the set of moves that can follow so many."""
    choices = row_of(later, moves[0] if count else len(later) - 1)[word]
    for number in range(1, count):
        choices &= row_of(later, moves[number])[word]
    return choices


@inlined
def _first_word(moves: Any, count: int) -> int:
    """No move in an earlier word can follow so many."""
    return moves[count - 1] >> 6 if count else 0


@entry
def count_choices(later: Matrix, sets: Matrix, counts: Column) -> int:
    for row in range(len(sets)):
        moves, size, count = row_of(sets, row), sets.shape[1], 0
        for word in range(_first_word(moves, size), later.shape[1]):
            count += popcount(_choices(later, moves, size, word))
        counts[row] = count
    return 0


@entry
def extend(later: Matrix, sets: Matrix, longer: Matrix) -> int:
    count, size = 0, sets.shape[1]
    for row in range(len(sets)):
        for word in range(_first_word(row_of(sets, row), size), later.shape[1]):
            rest = _choices(later, row_of(sets, row), size, word)
            while rest:
                for number in range(size):
                    row_of(longer, count)[number] = row_of(sets, row)[number]
                row_of(longer, count)[size] = 64 * word + lowest_bit(rest)
                count += 1
                rest = without_lowest(rest)
    return count


@inlined
def _image(images: Any, symmetry: int) -> Any:
    return words(address_of(images) + 8 * WORDS * symmetry)


@inlined
def _cut_from(lookups: Any, start: Any, image: Any, walk: Any) -> bool:
    """Whether moves lead from the start to a state. `walk` then holds the first such cut."""
    state.start_cuts(walk, image)
    state.toggle(walk, start)
    return state.contains(image, start) and state.next_cut(lookups, walk)


@compiled
def _write_moves(lookups: Any, tree: Any, canonical: Any, moves: Any) -> bool:
    """The set that a state stands for, in order. False if no game reaches the state."""
    walk, cut, start = scratch(WALK), scratch(MOST_PIECES), row_of(tree.start, 0)
    if not state.fits_the_hands(lookups, canonical):
        return False
    if not _cut_from(lookups, start, canonical, walk):
        # From a start other than the empty board, games may reach only some of its images.
        images, symmetry = scratch(IMAGES), 1
        state.write_images(lookups, canonical, images)
        while not _cut_from(lookups, start, _image(images, symmetry), walk):
            symmetry += 1
            if symmetry == SYMMETRIES:
                return False
    count = walk[DEPTH]
    for number in range(count):
        rank = 0
        for other in range(count):
            rank += walk[CUT + other] < walk[CUT + number]
        cut[rank] = walk[CUT + number]
    # A symmetry keeps each move's piece, and so the order of the moves.
    least = row_of(lookups.move_images, 0)
    for at in range(1, len(tree.symmetries)):
        image = row_of(lookups.move_images, tree.symmetries[at])
        for number in range(count):
            if image[cut[number]] != least[cut[number]]:
                least = image if image[cut[number]] < least[cut[number]] else least
                break
    for number in range(count):
        moves[number] = least[cut[number]]
    return True


@entry
def number(lookups: Lookups, tree: SetTree, states: Matrix, slots: Column) -> int:
    moves = scratch(MOST_PIECES)
    for row in range(len(states)):
        node = NO_SLOT
        if _write_moves(lookups, tree, row_of(states, row), moves):
            node = 0
            for level in range(len(tree.levels) - 1):
                move, node = moves[level], row_of(tree.firsts, tree.levels[level] + node)[0]
                for word in range(_first_word(moves, level), move >> 6):
                    node += popcount(_choices(tree.later, moves, level, word))
                last = _choices(tree.later, moves, level, move >> 6)
                node += popcount(last & ~(-1 << (move & 63)))
        slots[row] = node
    return 0


@entry
def list_states(lookups: Lookups, tree: SetTree, sets: Matrix, states: Matrix, kinds: Bytes) -> int:
    """It fills in those `kinds` that are still 0."""
    before, images, moves = scratch(IMAGES), scratch(IMAGES), scratch(MOST_PIECES)
    state.write_images(lookups, row_of(tree.start, 0), before)
    for row in range(len(sets)):
        played, canonical = row_of(sets, row), row_of(states, row)
        for symmetry in range(SYMMETRIES):
            image, moved = _image(images, symmetry), row_of(lookups.move_images, symmetry)
            state.copy(_image(before, symmetry), image)
            for number in range(sets.shape[1]):
                state.toggle(image, row_of(lookups.placements, moved[played[number]]))
        state.copy(_image(images, state.least_image(images)), canonical)
        if not kinds[row]:
            same = _write_moves(lookups, tree, canonical, moves)
            for number in range(sets.shape[1]):
                same = same and moves[number] == played[number]
            kinds[row] = USED if same else GAP
    return 0
