"""The compiled loops behind `ArrayRules`, whose methods say what each one does."""

from pentodb.game.arrays.lookups import NO_MOVE, PIECES_WORD, SYMMETRIES, Lookups
from pentodb.game.arrays.words import (
    CUT,
    DEPTH,
    IMAGES,
    STEPS,
    WALK,
    WORDS,
    compare,
    copy,
    fits_the_hands,
    hand_of,
    has_a_cut,
    least_image,
    next_cut,
    ply_of,
    start_cuts,
    toggle,
    write_images,
    write_legal,
)
from pentodb.native.arguments import Column, Matrix
from pentodb.native.bitsets import nth_bit, without_lowest
from pentodb.native.functions import entry
from pentodb.native.intrinsics import lowest_bit, popcount
from pentodb.native.memory import row_of, scratch


@entry
def canonicalize(lookups: Lookups, rows: Matrix, symmetries: Column) -> int:
    images = scratch(IMAGES)
    for row in range(len(rows)):
        state = row_of(rows, row)
        write_images(lookups, state, images)
        symmetries[row] = symmetry = least_image(images)
        for word in range(WORDS):
            state[word] = images[symmetry * WORDS + word]
    return 0


@entry
def count_legal(lookups: Lookups, rows: Matrix, legal: Column, counts: Column) -> int:
    for row in range(len(rows)):
        counts[row] = write_legal(lookups, row_of(rows, row), row_of(legal, 0))
    return 0


@entry
def legal_sets(lookups: Lookups, rows: Matrix, sets: Matrix) -> int:
    for row in range(len(rows)):
        write_legal(lookups, row_of(rows, row), row_of(sets, row))
    return 0


@entry
def children(lookups: Lookups, rows: Matrix, legal: Column, found: Matrix, links: Matrix) -> int:
    count = 0
    for row in range(len(rows)):
        write_legal(lookups, row_of(rows, row), row_of(legal, 0))
        for column in range(len(legal)):
            rest = legal[column]
            while rest:
                move, child = 64 * column + lowest_bit(rest), row_of(found, count)
                copy(row_of(rows, row), child)
                toggle(child, row_of(lookups.placements, move))
                links[0, count], links[1, count] = move, row
                count += 1
                rest = without_lowest(rest)
    return count


@entry
def parents(lookups: Lookups, rows: Matrix, met_in: Column, found: Matrix, links: Matrix) -> int:
    """Returns how many parents there are, but writes only as many as `found` has room for.

    `met_in` has, for each move, the last row that had it, so that no parent is listed twice.
    """
    walk, count = scratch(WALK), 0
    for row in range(len(rows)):
        state = row_of(rows, row)
        hand = hand_of(lookups, ply_of(state) - 1)
        start_cuts(walk, state)
        while next_cut(lookups, walk):
            for depth in range(walk[DEPTH]):
                move = walk[CUT + depth]
                if met_in[move] != row and lookups.placements[move, PIECES_WORD] & hand:
                    met_in[move] = row
                    if count < len(found):
                        parent = row_of(found, count)
                        copy(state, parent)
                        toggle(parent, row_of(lookups.placements, move))
                        links[0, count], links[1, count] = move, row
                    count += 1
    return count


@entry
def first_games(lookups: Lookups, rows: Matrix, games: Matrix) -> int:
    """Returns the first row that no game reaches, else -1."""
    walk = scratch(WALK)
    for row in range(len(rows)):
        state = row_of(rows, row)
        start_cuts(walk, state)
        if not (fits_the_hands(lookups, state) and next_cut(lookups, walk)):
            return row
        for ply in range(games.shape[1]):
            games[row, ply] = NO_MOVE
        firsts = seconds = 0
        for depth in range(walk[DEPTH]):
            move = walk[CUT + depth]
            if not lookups.first_hand:
                games[row, depth] = move
            elif lookups.placements[move, PIECES_WORD] & lookups.first_hand:
                games[row, 2 * firsts] = move
                firsts += 1
            else:
                games[row, 2 * seconds + 1] = move
                seconds += 1
    return -1


@entry
def first_unreachable(lookups: Lookups, rows: Matrix) -> int:
    walk, images = scratch(WALK), scratch(IMAGES)
    for row in range(len(rows)):
        state = row_of(rows, row)
        if not (fits_the_hands(lookups, state) and has_a_cut(lookups, state, walk, images)):
            return row
    return -1


@entry
def play_at_random(
    lookups: Lookups, rows: Matrix, chances: Column, legal: Column, counts: Column
) -> int:
    for row in range(len(rows)):
        counts[row] = count = write_legal(lookups, row_of(rows, row), row_of(legal, 0))
        if count:
            rank, column = chances[row] % count, 0
            while rank >= popcount(legal[column]):
                rank -= popcount(legal[column])
                column += 1
            move = 64 * column + nth_bit(legal[column], rank)
            toggle(row_of(rows, row), row_of(lookups.placements, move))
    return 0


@entry
def count_cuts(lookups: Lookups, rows: Matrix, counts: Column) -> int:
    walk, steps = scratch(WALK), 0
    for row in range(len(rows)):
        start_cuts(walk, row_of(rows, row))
        counts[row] = 0
        while next_cut(lookups, walk):
            counts[row] += 1
        steps += walk[STEPS]
    return steps


@entry
def count_images(lookups: Lookups, rows: Matrix, counts: Column) -> int:
    images = scratch(IMAGES)
    for row in range(len(rows)):
        write_images(lookups, row_of(rows, row), images)
        unchanged = 1
        for symmetry in range(1, SYMMETRIES):
            unchanged += compare(images, symmetry, 0) == 0
        counts[row] = SYMMETRIES // unchanged
    return 0
