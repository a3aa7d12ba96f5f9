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
from pentodb.kernel.variant import HANDS, LANES, LIMITED, MISERE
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
# An ender is a move that leaves no move at all.
_MOST_FOR_ENDERS = 12  # among more moves, one is too rare to look for first
_HAS_ENDERS = 1 - (MISERE | HANDS)  # whether just those moves win at once
_NO_HISTORY = -1  # passed as the ply below the first small node, where history does not pay


@compiled
def _first(low: int, high: int) -> int:
    return lowest_bit(low) if low else 64 + lowest_bit(high)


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


@inlined
def twins(work: int, node: int, block: int, count: int) -> int:
    """The moves of a block of 64 whose row repeats one shortly before it.

    Such twins are legal together and have the same effect to the end, so one can stand for both.
    Most are placements of one piece in one nook, which have numbers close together.
    """
    found, evens = 0, words(node + SMALL_EVENS)[block]
    for lane in range(0, min(count - 64 * block, 64), LANES):
        low, high = node + 8 * (64 * block + lane), node + 8 * (64 * block + lane + HIGH)
        for back in range(1, _TWIN_REACH + 1):
            differ = load(words(low), LANES) ^ load(words(low - 8 * back), LANES)
            if count > 64:
                differ = differ | load(words(high), LANES) ^ load(words(high - 8 * back), LANES)
            same_owner = ~(evens ^ evens << back) if HANDS else -1
            comparable = -1 if block and not HANDS else -1 << back  # the first have none before
            found |= lanes_equal(differ, 0) << lane & same_owner & comparable
    return found & words(work)[TWINS]


def _make_search(search_one_word: Any) -> Any:
    """Makes the search for sets of one word if given None, else that for sets of two."""
    two_words = search_one_word is not None

    @compiled
    def high_word(node: int, move: int) -> int:
        return words(node)[HIGH + move] if two_words else 0

    @inlined
    def moves_of(node: int, left: int) -> tuple[int, int]:
        """The moves of the player who moves with `left` to go."""
        evens = words(node + SMALL_EVENS)
        return movers(evens[0], left), movers(evens[1], left)

    @inlined
    def renumber_evens(node: int, low: int, high: int) -> int:
        evens = words(node + SMALL_EVENS)
        return gather_bits(evens[0], low) | gather_bits(evens[1], high) << (popcount(low) & 63)

    @compiled
    def first(low: int, high: int) -> int:
        return _first(low, high) if two_words else lowest_bit(low)

    @compiled
    def find_ender(node: int, low: int, high: int) -> int:
        """An ender in the set, or LOSS. A move that some other move leaves legal is no ender."""
        row = words(node)
        maybe_low, maybe_high = low, high
        while True:
            move = first(maybe_low, maybe_high)
            left_low, left_high = low & row[move], high & high_word(node, move)
            if not left_low | left_high:
                return move
            near, far = first(left_low, left_high), _last(left_low, left_high)
            maybe_low &= ~(row[near] | row[far])
            maybe_high &= ~(high_word(node, near) | high_word(node, far))
            if not maybe_low | maybe_high:
                return LOSS

    @inlined
    def renumber(node: int, low: int, high: int, into: Any) -> None:
        """Writes the rows of the moves in the set, cut down to that set, which fits one word."""
        row = words(node)
        below = popcount(low) & 63
        count = 0
        for half in range(2 if two_words else 1):
            rest = high if half else low
            while rest:
                move = 64 * half + lowest_bit(rest)
                kept = gather_bits(row[move], low)
                if two_words:
                    kept |= gather_bits(row[HIGH + move], high) << below
                into[count] = kept
                count += 1
                rest = without_lowest(rest)

    @inlined
    def alike(
        node: int, start: int, end: int, move: int, low: int, high: int, left: int
    ) -> tuple[int, int]:
        """The moves from `start` to `end` that leave the same part of the set as `move` does."""
        row, (mine_low, mine_high) = words(node), moves_of(node, left)
        found_low = found_high = 0
        for at in range(start, end, LANES):
            differ = differences(load(words(node + 8 * at), LANES), row[move], mine_low) & low
            if two_words:
                highs = load(words(node + 8 * (HIGH + at)), LANES)
                differ = differ | differences(highs, row[HIGH + move], mine_high) & high
            found = lanes_equal(differ, 0) << (at & 63)
            found_low |= 0 if two_words and at >= 64 else found
            found_high |= found if two_words and at >= 64 else 0
        return found_low, found_high

    @inlined
    def count_after(node: int, move: int, low: int, high: int, left: int) -> Any:
        """For each move from `move` on, how many it leaves the player with `left` to go."""
        own_low, own_high = moves_of(node, left)
        counts = popcounts(load(words(node + 8 * move), LANES) & (low & own_low))
        if two_words:
            highs = load(words(node + 8 * (HIGH + move)), LANES)
            counts = counts + popcounts(highs & (high & own_high))
        return convert(counts, np.uint16)

    @inlined
    def set_keys(
        work: int, node: int, start: int, end: int, low: int, high: int, ply: int, left: int
    ) -> None:
        for move in range(start, end, LANES):
            keys = count_after(node, move, low, high, left - 1)
            if HANDS:
                keys = keys + 64 - (count_after(node, move, low, high, left) >> 1)
            if ply != _NO_HISTORY:
                weight = settings_at(work, ply)[SMALL_HISTORY]
                shares = load(floats(node + SMALL_RATES + 4 * move), LANES) * (-255 * weight) + 255
                keys = keys * convert(shares, np.uint16) >> (7 if HANDS else 6)
            keys = keys << 7 | load(shorts(work + NUMBERS + 2 * move), LANES)
            store(shorts(node + SMALL_KEYS + 2 * move), keys)

    @recursive
    def search(work: int, node: int, low: int, high: int, ply: int, left: int) -> int:
        """A winning move in the set, or LOSS. The player to move has one."""
        if not two_words:
            high &= 0
        row = words(node)
        mine_low, mine_high = moves_of(node, left)
        their_low, their_high = moves_of(node, left - 1)
        open_low, open_high = low & mine_low, high & mine_high
        if LIMITED and left == 1:
            return LOSS if MISERE else first(open_low, open_high)
        if LIMITED and left == 2 and _HAS_ENDERS:
            return find_ender(node, low, high)
        start = first(open_low, open_high) & -LANES if HANDS else 0
        end = _last(open_low, open_high) + 1
        set_keys(work, node, start, end, low, high, ply, left)
        keys_low = load(shorts(node + SMALL_KEYS), 64)
        keys_high = load(shorts(node + SMALL_KEYS + 128), 64)
        while open_low | open_high:
            words(work)[NODES] += 1
            keys = blend(open_low, keys_low, _NEVER)
            if two_words:
                keys = smaller(keys, blend(open_high, keys_high, _NEVER))
            move = least(keys) & 127
            child_low, child_high = low & row[move], high & high_word(node, move)
            size = popcount(child_low) + popcount(child_high)
            open_low, open_high = _without(open_low, open_high, move)
            if not child_low & their_low | child_high & their_high:
                if MISERE:
                    continue
                return move
            reply = LOSS
            if _HAS_ENDERS and size <= _MOST_FOR_ENDERS:
                reply = find_ender(node, child_low, child_high)
            if reply == LOSS:
                if LIMITED and left <= 3:  # too shallow for renumbering to pay
                    reply = search(
                        work, node, child_low, child_high, np.int64(_NO_HISTORY), left - 1
                    )
                elif size <= 32:
                    renumber(node, child_low, child_high, halves(work + TINY_ROWS))
                    if HANDS:
                        words(work)[TINY_EVENS] = renumber_evens(node, child_low, child_high)
                    paired = gather_bits(open_low, child_low) | gather_bits(
                        open_high, child_high
                    ) << (popcount(child_low) & 63)
                    reply = search_tiny(work, size, paired, left - 1)
                    reply = _before_renumbering(child_low, child_high, reply)
                elif search_one_word is not None and size <= 64:
                    child, every = node + SMALL_NODE, shift_down(-1, 64 - size)
                    renumber(node, child_low, child_high, words(child))
                    if HANDS:
                        words(child + SMALL_EVENS)[0] = renumber_evens(node, child_low, child_high)
                    reply = search_one_word(work, child, every, 0, _NO_HISTORY, left - 1)
                    reply = _before_renumbering(child_low, child_high, reply)
                else:
                    reply = search(
                        work, node, child_low, child_high, np.int64(_NO_HISTORY), left - 1
                    )
            if ply != _NO_HISTORY:
                remember(work, ply, shorts(node + SMALL_IDS)[move], reply == LOSS)
            if reply == LOSS:
                return move
            # The reply also refutes each move that gives the same position with it, and is itself
            # refuted by the move.
            after_low, after_high = low & row[reply], high & high_word(node, reply)
            if words(work)[ALIKE]:
                same_low, same_high = alike(node, start, end, move, after_low, after_high, left)
                open_low &= ~(after_low & same_low)
                open_high &= ~(after_high & same_high)
            if words(work)[MUTUAL]:
                open_low, open_high = _without(open_low, open_high, reply)
        return LOSS

    return search


search_one_word = _make_search(None)
search_two_words = _make_search(search_one_word)
