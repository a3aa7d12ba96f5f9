"""The search of a node with at most 128 moves, where a set is one word, or a low and a high one."""

from typing import Any

import numpy as np

from pentodb.kernel.history import remember, settings_at
from pentodb.kernel.interface import LOSS
from pentodb.kernel.layout import (
    ALIKE,
    HIGH,
    MUTUAL,
    NODES,
    NUMBERS,
    SMALL_EVENS,
    SMALL_IDS,
    SMALL_KEYS,
    SMALL_NODE,
    SMALL_RATES,
    TINY_EVENS,
    TINY_ROWS,
    TWINS,
)
from pentodb.kernel.nodes import differences, movers
from pentodb.kernel.tiny import search_tiny
from pentodb.kernel.tuning import SMALL_HISTORY
from pentodb.kernel.variant import HANDS, HAS_ENDERS, LANES, LIMITED, MISERE
from pentodb.native.bitsets import gather_bits, nth_bit, shift_down, without_lowest
from pentodb.native.functions import compiled, inlined, recursive
from pentodb.native.intrinsics import highest_bit, lowest_bit, popcount
from pentodb.native.memory import floats, halves, shorts, words
from pentodb.native.vectors import (
    blend,
    convert,
    lanes_equal,
    least,
    load,
    popcounts,
    smaller,
    store,
)

_NEVER = 0xFFFF
_TWIN_REACH = 3  # how many rows back a twin is looked for
_MOST_FOR_ENDERS = 12  # among more moves, one is too rare to look for first
_NO_HISTORY = -1  # passed as the ply below the first small node, where history does not pay


@compiled
def _first(low: int, high: int) -> int:
    return 64 + lowest_bit(high) if high and not low else lowest_bit(low)


@compiled
def _last(low: int, high: int) -> int:
    return 64 + highest_bit(high) if high else highest_bit(low)


@inlined
def _without(low: int, high: int, move: int) -> tuple[int, int]:
    bit = 1 << (move & 63)
    return (low & ~bit, high) if move < 64 else (low, high & ~bit)


@compiled
def _before_renumbering(low: int, high: int, found: int) -> int:
    """The parent's number for a move of the child that was made from this set."""
    if found == LOSS:
        return LOSS
    below = popcount(low)
    bits, base, rank = (low, 0, found) if found < below else (high, 64, found - below)
    return base + nth_bit(bits, rank)


@compiled
def _same_rows(node: int, at: int, other: int, count: int) -> int:
    """Compares LANES rows from `at` on with as many from `other` on, pair by pair."""
    differ = load(words(node + 8 * at), LANES) ^ load(words(node + 8 * other), LANES)
    if count > 64:
        high = node + 8 * HIGH
        differ = differ | load(words(high + 8 * at), LANES) ^ load(words(high + 8 * other), LANES)
    return lanes_equal(differ, 0)


@compiled
def twins(work: int, node: int, count: int) -> tuple[int, int]:
    """The moves whose row repeats one shortly before it.

    Such twins are legal together and have the same effect to the end, so one can stand for both.
    Most are placements of one piece in one nook, which have numbers close together.
    """
    found_low = found_high = 0
    for at in range(0, count, LANES):
        found, evens = 0, words(node + SMALL_EVENS)[at >> 6]
        for back in range(1, _TWIN_REACH + 1):
            same_owner = ~(evens ^ evens << back) if HANDS else -1
            comparable = -1 if at >= 64 and not HANDS else -1 << back  # the first have none before
            found |= _same_rows(node, at, at - back, count) << (at & 63) & same_owner & comparable
        found_low |= found if at < 64 else 0
        found_high |= 0 if at < 64 else found
    return found_low & words(work)[TWINS], found_high & words(work)[TWINS]


@inlined
def _movers(node: int, left: int) -> tuple[int, int]:
    """The moves of the player who moves with `left` to go."""
    evens = words(node + SMALL_EVENS)
    return movers(evens[0], left), movers(evens[1], left)


@inlined
def _kept(node: int, move: int, low: int, high: int) -> tuple[int, int]:
    """The part of the set that stays legal after a move."""
    return low & words(node)[move], high & words(node)[HIGH + move]


@inlined
def _renumbered(some_low: int, some_high: int, low: int, high: int) -> int:
    """Some moves, as numbered within a set that fits one word."""
    return gather_bits(some_low, low) | gather_bits(some_high, high) << (popcount(low) & 63)


@inlined
def _find_ender(node: int, low: int, high: int) -> int:
    """An ender in the set, or LOSS. A move that some other move leaves legal is no ender."""
    row = words(node)
    maybe_low, maybe_high = low, high
    while maybe_low | maybe_high:
        move = _first(maybe_low, maybe_high)
        left_low, left_high = _kept(node, move, low, high)
        if not left_low | left_high:
            return move
        near, far = _first(left_low, left_high), _last(left_low, left_high)
        maybe_low &= ~(row[near] | row[far])
        maybe_high &= ~(row[HIGH + near] | row[HIGH + far])
    return LOSS


@inlined
def _renumber(node: int, low: int, high: int, into: Any) -> int:
    """Writes the rows of the moves in the set, cut down to that set. Returns the set's evens."""
    count = 0
    for half in range(2):
        row, rest = words(node + 512 * half), high if half else low
        while rest:
            into[count] = _renumbered(
                row[lowest_bit(rest)], row[HIGH + lowest_bit(rest)], low, high
            )
            count += 1
            rest = without_lowest(rest)
    return _renumbered(words(node + SMALL_EVENS)[0], words(node + SMALL_EVENS)[1], low, high)


@inlined
def _alike(
    node: int, start: int, end: int, move: int, low: int, high: int, left: int
) -> tuple[int, int]:
    """The moves from `start` to `end` that leave the same part of the set as `move` does."""
    row, (mine_low, mine_high) = words(node), _movers(node, left)
    found_low = found_high = 0
    for at in range(start, end, LANES):
        lows, highs = load(words(node + 8 * at), LANES), load(words(node + 8 * (HIGH + at)), LANES)
        differ = differences(lows, row[move], mine_low) & low
        differ = differ | differences(highs, row[HIGH + move], mine_high) & high
        found = lanes_equal(differ, 0) << (at & 63)
        found_low |= found if at < 64 else 0
        found_high |= 0 if at < 64 else found
    return found_low, found_high


@inlined
def _count_after(node: int, move: int, low: int, high: int, left: int) -> Any:
    """For each move from `move` on, how many it leaves the player with `left` to go."""
    own_low, own_high = _movers(node, left)
    lows = load(words(node + 8 * move), LANES) & (low & own_low)
    highs = load(words(node + 8 * (HIGH + move)), LANES) & (high & own_high)
    return convert(popcounts(lows) + popcounts(highs), np.uint16)


@inlined
def _set_keys(
    work: int, node: int, start: int, end: int, low: int, high: int, ply: int, left: int
) -> None:
    for move in range(start, end, LANES):
        keys = _count_after(node, move, low, high, left - 1)
        if HANDS:
            keys = keys + 64 - (_count_after(node, move, low, high, left) >> 1)
        if ply != _NO_HISTORY:
            weight = settings_at(work, ply)[SMALL_HISTORY]
            shares = load(floats(node + SMALL_RATES + 4 * move), LANES) * (-255 * weight) + 255
            keys = keys * convert(shares, np.uint16) >> (7 if HANDS else 6)
        keys = keys << 7 | load(shorts(work + NUMBERS + 2 * move), LANES)
        store(shorts(node + SMALL_KEYS + 2 * move), keys)


@inlined
def _search(work: int, node: int, low: int, high: int, ply: int, left: int, two_words: int) -> int:
    """A winning move in the set, or LOSS. The player to move has one."""
    mine_low, mine_high = _movers(node, left)
    their_low, their_high = _movers(node, left - 1)
    open_low, open_high = low & mine_low, high & mine_high
    if LIMITED and left == 1:
        return LOSS if MISERE else _first(open_low, open_high)
    if LIMITED and left == 2 and HAS_ENDERS:
        return _find_ender(node, low, high)
    start = _first(open_low, open_high) & -LANES if HANDS else 0
    end = _last(open_low, open_high) + 1
    _set_keys(work, node, start, end, low, high, ply, left)
    keys_low = load(shorts(node + SMALL_KEYS), 64)
    keys_high = load(shorts(node + SMALL_KEYS + 128), 64)
    while open_low | open_high:
        words(work)[NODES] += 1
        keys = smaller(blend(open_low, keys_low, _NEVER), blend(open_high, keys_high, _NEVER))
        move = least(keys) & (127 if two_words else 63)
        child_low, child_high = _kept(node, move, low, high)
        size = popcount(child_low) + popcount(child_high)
        open_low, open_high = _without(open_low, open_high, move)
        if not child_low & their_low | child_high & their_high:
            if MISERE:
                continue
            return move
        reply = LOSS
        if HAS_ENDERS and size <= _MOST_FOR_ENDERS:
            reply = _find_ender(node, child_low, child_high)
        if reply == LOSS:
            renumbers = not LIMITED or left > 3  # nearer the horizon, it does not pay
            if renumbers and size <= 32:
                evens = _renumber(node, child_low, child_high, halves(work + TINY_ROWS))
                if HANDS:
                    words(work)[TINY_EVENS] = evens
                paired = _renumbered(open_low, open_high, child_low, child_high)
                reply = search_tiny(work, size, paired, left - 1)
                reply = _before_renumbering(child_low, child_high, reply)
            elif not two_words:
                reply = search_one_word(work, node, child_low, _NO_HISTORY, left - 1)
            elif renumbers and size <= 64:
                child, every = node + SMALL_NODE, shift_down(-1, 64 - size)
                evens = _renumber(node, child_low, child_high, words(child))
                if HANDS:
                    words(child + SMALL_EVENS)[0] = evens
                reply = search_one_word(work, child, every, _NO_HISTORY, left - 1)
                reply = _before_renumbering(child_low, child_high, reply)
            else:
                reply = search_two_words(work, node, child_low, child_high, _NO_HISTORY, left - 1)
        if ply != _NO_HISTORY:
            remember(work, ply, shorts(node + SMALL_IDS)[move], reply == LOSS)
        if reply == LOSS:
            return move
        # The reply also refutes each move that gives the same position with it, and is itself
        # refuted by the move.
        after_low, after_high = _kept(node, reply, low, high)
        if words(work)[ALIKE]:
            same_low, same_high = _alike(node, start, end, move, after_low, after_high, left)
            open_low &= ~(after_low & same_low)
            open_high &= ~(after_high & same_high)
        if words(work)[MUTUAL]:
            open_low, open_high = _without(open_low, open_high, reply)
    return LOSS


@recursive
def search_one_word(work: int, node: int, low: int, ply: int, left: int) -> int:
    """As the high word is 0, LLVM drops all the work on it."""
    return _search(work, node, low, np.int64(0), ply, left, np.int64(False))


@recursive
def search_two_words(work: int, node: int, low: int, high: int, ply: int, left: int) -> int:
    return _search(work, node, low, high, ply, left, np.int64(True))
