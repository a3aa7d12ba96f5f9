"""The compiled side of `ArrayRules`, which says what each entry does."""

from pentodb.game.arrays.tables import NO_MOVE, PIECES_WORD, TURNS, Tables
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
    least_image,
    next_cut,
    ply_of,
    start_cuts,
    toggle,
    write_images,
    write_legal,
)
from pentodb.native.arguments import Column, Table
from pentodb.native.bitsets import nth_bit, without_lowest
from pentodb.native.functions import entry
from pentodb.native.intrinsics import lowest_bit, popcount
from pentodb.native.memory import row_of, scratch


@entry
def canonicalize(tables: Tables, rows: Table, turns: Column) -> int:
    images = scratch(IMAGES)
    for row in range(len(rows)):
        state = row_of(rows, row)
        write_images(tables, state, images)
        turns[row] = turn = least_image(images)
        for word in range(WORDS):
            state[word] = images[turn * WORDS + word]
    return 0


@entry
def count_legal(tables: Tables, rows: Table, legal: Column, counts: Column) -> int:
    for row in range(len(rows)):
        counts[row] = write_legal(tables, row_of(rows, row), row_of(legal, 0))
    return 0


@entry
def children(tables: Tables, rows: Table, legal: Column, found: Table) -> int:
    count = 0
    for row in range(len(rows)):
        write_legal(tables, row_of(rows, row), row_of(legal, 0))
        for column in range(len(legal)):
            rest = legal[column]
            while rest:
                move, child = 64 * column + lowest_bit(rest), row_of(found, count)
                copy(row_of(rows, row), child)
                toggle(child, row_of(tables.placements, move))
                child[WORDS], child[WORDS + 1] = move, row
                count += 1
                rest = without_lowest(rest)
    return count


@entry
def parents(tables: Tables, rows: Table, met_in: Column, found: Table) -> int:
    """Counts them all, and writes those that fit."""
    walk, count = scratch(WALK), 0
    for row in range(len(rows)):
        state = row_of(rows, row)
        hand = hand_of(tables, ply_of(state) - 1)
        start_cuts(walk, state)
        while next_cut(tables, walk):
            for depth in range(walk[DEPTH]):
                move = walk[CUT + depth]
                if met_in[move] != row and tables.placements[move, PIECES_WORD] & hand:
                    met_in[move] = row
                    if count < len(found):
                        parent = row_of(found, count)
                        copy(state, parent)
                        toggle(parent, row_of(tables.placements, move))
                        parent[WORDS], parent[WORDS + 1] = move, row
                    count += 1
    return count


@entry
def first_games(tables: Tables, rows: Table, games: Table) -> int:
    """Returns the first row that no game reaches, else -1."""
    walk = scratch(WALK)
    for row in range(len(rows)):
        state = row_of(rows, row)
        start_cuts(walk, state)
        known = tables.pieces == 64 or not state[PIECES_WORD] >> tables.pieces
        if not (known and fits_the_hands(tables, state) and next_cut(tables, walk)):
            return row
        for ply in range(games.shape[1]):
            games[row, ply] = NO_MOVE
        firsts = seconds = 0
        for depth in range(walk[DEPTH]):
            move = walk[CUT + depth]
            if not tables.first_hand:
                games[row, depth] = move
            elif tables.placements[move, PIECES_WORD] & tables.first_hand:
                games[row, 2 * firsts] = move
                firsts += 1
            else:
                games[row, 2 * seconds + 1] = move
                seconds += 1
    return -1


@entry
def play_at_random(
    tables: Tables, rows: Table, chances: Column, legal: Column, counts: Column
) -> int:
    for row in range(len(rows)):
        counts[row] = count = write_legal(tables, row_of(rows, row), row_of(legal, 0))
        if count:
            rank, column = chances[row] % count, 0
            while rank >= popcount(legal[column]):
                rank -= popcount(legal[column])
                column += 1
            move = 64 * column + nth_bit(legal[column], rank)
            toggle(row_of(rows, row), row_of(tables.placements, move))
    return 0


@entry
def count_cuts(tables: Tables, rows: Table, counts: Column) -> int:
    walk, steps = scratch(WALK), 0
    for row in range(len(rows)):
        start_cuts(walk, row_of(rows, row))
        counts[row] = 0
        while next_cut(tables, walk):
            counts[row] += 1
        steps += walk[STEPS]
    return steps


@entry
def count_images(tables: Tables, rows: Table, counts: Column) -> int:
    images = scratch(IMAGES)
    for row in range(len(rows)):
        write_images(tables, row_of(rows, row), images)
        unchanged = 1
        for turn in range(1, TURNS):
            unchanged += compare(images, turn, 0) == 0
        counts[row] = TURNS // unchanged
    return 0
