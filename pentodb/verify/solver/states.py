"""The compiled side of `OwnRules`."""

from typing import Any

import numpy as np

from pentodb.native.arguments import Column, Table
from pentodb.native.bitsets import without_lowest
from pentodb.native.functions import compiled, entry
from pentodb.native.intrinsics import lowest_bit, popcount
from pentodb.native.memory import row_of, scratch
from pentodb.verify.solver.layout import MOST_PIECES, MOST_WORDS, PIECES, Tables

_EMPTY = -1


@compiled
def _is_less(one: Any, other: Any, words: int) -> bool:
    """As unsigned numbers."""
    for word in range(words - 1, -1, -1):
        if one[word] != other[word]:
            return (one[word] < other[word]) == ((one[word] < 0) == (other[word] < 0))
    return False


@entry
def turn_to_least(tables: Tables, rows: Table) -> int:
    words, given, image = rows.shape[1], scratch(MOST_WORDS), scratch(MOST_WORDS)
    for row in range(len(rows)):
        least = row_of(rows, row)
        for word in range(words):
            given[word] = least[word]
        for turn in range(len(tables.symmetries)):
            goes_to = row_of(tables.symmetries, turn)
            for word in range(MOST_WORDS):
                image[word] = 0
            for word in range(words):
                rest = given[word]
                while rest:
                    bit = goes_to[64 * word + lowest_bit(rest)]
                    image[bit >> 6] |= 1 << (bit & 63)
                    rest = without_lowest(rest)
            if _is_less(image, least, words):
                for word in range(words):
                    least[word] = image[word]
    return 0


@entry
def list_moves(
    tables: Tables, rows: Table, both_hands: int, enough: int, counts: Column, found: Column
) -> int:
    """Counts each row's moves, and lists as many of them all as there is room for."""
    total = 0
    for row in range(len(rows)):
        state, before = row_of(rows, row), total
        hand = -1 if both_hands else tables.hands[popcount(state[PIECES]) & 1]
        for number in range(len(tables.moves)):
            move = row_of(tables.moves, number)
            clash = move[PIECES] & ~hand
            for word in range(rows.shape[1]):
                clash |= move[word] & state[word]
            if total < len(found):
                found[total] = number
            total += not clash
            if total - before == enough:
                break
        counts[row] = total - before
    return total


@compiled
def _first_cell(state: Any, words: int) -> int:
    for word in range(words):
        if word != PIECES and state[word]:
            return 64 * word + lowest_bit(state[word])
    return _EMPTY


@compiled
def _flip(state: Any, move: Any, words: int) -> None:
    for word in range(words):
        state[word] ^= move[word]


@compiled
def _next_cut(tables: Any, rest: Any, taken: Any, depth: int) -> int:
    """Takes moves out of `rest` until nothing is left. Returns how many, or 0 if there is no way.

    `taken` has their places in `by_corner`. From a `depth` that it returned, it finds another way.
    """
    words, backs_up = tables.moves.shape[1], depth > 0
    while True:
        if backs_up:
            if not depth:
                return 0
            depth -= 1
            _flip(rest, row_of(tables.moves, tables.by_corner[taken[depth]]), words)
        cell = _first_cell(rest, words)
        if cell == _EMPTY and not rest[PIECES]:
            return depth
        start = end = 0
        if cell != _EMPTY:
            start = taken[depth] + 1 if backs_up else tables.corners[cell]
            end = tables.corners[cell + 1]
        backs_up = True
        for place in range(start, end):
            move = row_of(tables.moves, tables.by_corner[place])
            if not move[PIECES] & rest[PIECES]:
                continue
            missing = 0
            for word in range(words):
                missing |= move[word] & ~rest[word]
            if not missing:
                _flip(rest, move, words)
                taken[depth], backs_up = place, False
                depth += 1
                break


@entry
def are_tiled(tables: Tables, rows: Table, tiled: Column) -> int:
    """Spoils the rows."""
    taken = scratch(MOST_PIECES)
    for row in range(len(rows)):
        rest = row_of(rows, row)
        is_empty = _first_cell(rest, rows.shape[1]) == _EMPTY and not rest[PIECES]
        tiled[row] = is_empty or _next_cut(tables, rest, taken, np.int64(0)) > 0
    return 0


@entry
def list_cut_moves(tables: Tables, rows: Table, met: Column, found: Table) -> int:
    """Each row with each move that some cut of it has. Returns how many, even if too many."""
    taken, count = scratch(MOST_PIECES), 0
    for row in range(len(rows)):
        depth = np.int64(0)
        while True:
            depth = _next_cut(tables, row_of(rows, row), taken, depth)
            if not depth:
                break
            for at in range(depth):
                move = tables.by_corner[taken[at]]
                if met[move] != row:
                    met[move] = row
                    if count < len(found):
                        found[count, 0], found[count, 1] = row, move
                    count += 1
    return count
