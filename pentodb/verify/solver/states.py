"""The compiled side of `OwnRules`."""

from typing import Any

import numpy as np

from pentodb.native.arguments import Column, Matrix
from pentodb.native.bitsets import without_lowest
from pentodb.native.functions import compiled, entry, inlined
from pentodb.native.intrinsics import lowest_bit, popcount
from pentodb.native.memory import address_of, row_of, scratch
from pentodb.native.memory import words as words_at
from pentodb.verify.solver.levels import MOST_WORDS, PIECES, OwnLookups

_NONE = -1
_MOST_BITS = 64 * MOST_WORDS


@inlined
def _shared(move: Any, state: Any, flip: int, words: int) -> int:
    """Not 0 if the move has a bit that the state has; or, with a `flip` of -1, that it lacks."""
    shared = move[0] & (state[0] ^ flip) | move[1] & (state[1] ^ flip)
    if words > 2:
        for word in range(2, words):
            shared |= move[word] & (state[word] ^ flip)
    return shared


@compiled
def _is_less(one: Any, other: Any, words: int) -> bool:
    """As unsigned numbers."""
    for word in range(words - 1, -1, -1):
        if one[word] != other[word]:
            return (one[word] < other[word]) == ((one[word] < 0) == (other[word] < 0))
    return False


@entry
def make_canonical(lookups: OwnLookups, rows: Matrix) -> int:
    words, given, image = rows.shape[1], scratch(MOST_WORDS), scratch(MOST_WORDS)
    for row in range(len(rows)):
        least = row_of(rows, row)
        for word in range(words):
            given[word] = least[word]
        for symmetry in range(len(lookups.symmetries)):
            goes_to = row_of(lookups.symmetries, symmetry)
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
    lookups: OwnLookups, rows: Matrix, both_hands: int, enough: int, counts: Column, found: Column
) -> int:
    """Counts each row's moves, and lists as many of them all as there is room for."""
    total = 0
    for row in range(len(rows)):
        state, before = row_of(rows, row), total
        hand = -1 if both_hands else lookups.hands[popcount(state[PIECES]) & 1]
        for piece in range(len(lookups.starts) - 1):
            if total - before == enough or not (hand & ~state[PIECES]) >> piece & 1:
                continue
            for number in range(lookups.starts[piece], lookups.starts[piece + 1]):
                move = row_of(lookups.moves, number)
                if move[0] & state[0] or _shared(move, state, 0, rows.shape[1]):
                    continue  # most fail on the first word
                if total < len(found):
                    found[total] = number
                total += 1
                if total - before == enough:
                    break
        counts[row] = total - before
    return total


@compiled
def _scarcest(moves: Any, rest: Any, listed: Any, count: int) -> int:
    """The bit of `rest` that the fewest listed moves have, or _NONE if it has no bit."""
    words, having = moves.shape[1], scratch(_MOST_BITS)
    for word in range(words):
        bits = rest[word]
        while bits:
            having[64 * word + lowest_bit(bits)] = 0
            bits = without_lowest(bits)
    for place in range(count):
        for word in range(words):
            bits = row_of(moves, listed[place])[word]
            while bits:
                having[64 * word + lowest_bit(bits)] += 1
                bits = without_lowest(bits)
    best, fewest = _NONE, count + 1
    for word in range(words):
        bits = rest[word]
        while bits:
            if having[64 * word + lowest_bit(bits)] < fewest:
                best = 64 * word + lowest_bit(bits)
                fewest = having[best]
            bits = without_lowest(bits)
    return best


@compiled
def _cut(
    moves: Any, rest: Any, listed: Any, count: int, every: int, marks: Any, effort: Any
) -> bool:
    """Whether some of the listed moves, which lie within `rest`, make it up exactly.

    It marks those of one such cut, or of `every` one. There must be room after the list. It
    counts `effort[0]` down, and gives up below 0.
    """
    bit, words = _scarcest(moves, rest, listed, count), moves.shape[1]
    if bit == _NONE:
        return True
    is_cut, below = False, words_at(address_of(listed) + 8 * count)
    for place in range(count):
        move, kept = row_of(moves, listed[place]), np.int64(0)
        if not move[bit >> 6] >> (bit & 63) & 1:
            continue
        effort[0] -= count
        if effort[0] < 0:
            break
        for other in range(count):
            below[kept] = listed[other]
            kept += not _shared(row_of(moves, listed[other]), move, 0, words)
        for word in range(words):
            rest[word] ^= move[word]
        if _cut(moves, rest, below, kept, every, marks, effort):
            marks[listed[place]], is_cut = 1, True
        for word in range(words):
            rest[word] ^= move[word]
        if is_cut and not every:
            break
    return is_cut


@entry
def list_cuts(
    lookups: OwnLookups, rows: Matrix, every: int, efforts: Column, room: Matrix, found: Matrix
) -> int:
    """Each row with each move of one cut of it, or of `every` cut; with all that lie within it, if
    its effort runs out. Returns how many, even if more than `found` holds.

    `room` is zeros: a row of marks, and one for each ply's list and a spare.
    """
    total, marks, listed = 0, row_of(room, 0), row_of(room, 1)
    for row in range(len(rows)):
        state, count = row_of(rows, row), np.int64(0)
        for piece in range(len(lookups.starts) - 1):
            if state[PIECES] >> piece & 1:
                for number in range(lookups.starts[piece], lookups.starts[piece + 1]):
                    listed[count] = number
                    count += not _shared(row_of(lookups.moves, number), state, -1, rows.shape[1])
        _cut(lookups.moves, state, listed, count, every, marks, row_of(efforts, row))
        for place in range(count):
            if marks[listed[place]] or efforts[row] < 0:
                if total < len(found):
                    found[total, 0], found[total, 1] = row, listed[place]
                marks[listed[place]] = 0
                total += 1
    return total
