"""The search of a node with at most 128 moves, whose sets are one word, or a low and a high one."""

from typing import Any

import numpy as np

from pentodb.kernel.history import remember, settings_at
from pentodb.kernel.layout import (
    HIGH,
    LOSS,
    NODES,
    SMALL_IDS,
    SMALL_KEYS,
    SMALL_NODE,
    SMALL_RATES,
    TINY_ROWS,
)
from pentodb.kernel.tiny import search_tiny
from pentodb.kernel.tuning import SMALL_HISTORY
from pentodb.native.bitsets import gather_bits, nth_bit, shift_down, without_lowest
from pentodb.native.compiling import compiled, inlined, recursive
from pentodb.native.intrinsics import highest_bit, lowest_bit, popcount
from pentodb.native.memory import floats, halves, shorts, words
from pentodb.native.vectors import blend, convert, lanes_equal, least, load, popcounts, store

_NEVER = 0xFFFF
_TWIN_REACH = 3
_MOST_FOR_ENDERS = 12  # among more moves, one that ends the game is too rare to look for first
_NO_HISTORY = -1  # in place of a ply, below the first small node, where history does not pay


@compiled
def _first(low: int, high: int) -> int:
    return lowest_bit(low) if low else 64 + lowest_bit(high)


@compiled
def _last(low: int, high: int) -> int:
    return 64 + highest_bit(high) if high else highest_bit(low)


@compiled
def _before_renumbering(low: int, high: int, found: int) -> int:
    if found == LOSS:
        return LOSS
    below = popcount(low)
    bits, base, rank = (low, 0, found) if found < below else (high, 64, found - below)
    return base + nth_bit(bits, rank)


@inlined
def twins(node: int, block: int, two_words: bool) -> int:
    """The moves of a block of 64 whose row repeats one shortly before it.

    Such twins are legal together and have the same effect to the end, so one can stand for both.
    Most are placements of one piece in one nook, which have numbers close together.
    """
    low, high = node + 512 * block, node + 512 * block + 8 * HIGH
    found = 0
    for back in range(1, _TWIN_REACH + 1):
        differ = load(words(low), 64) ^ load(words(low - 8 * back), 64)
        if two_words:
            differ = differ | load(words(high), 64) ^ load(words(high - 8 * back), 64)
        # What lies before the first row is no row.
        found |= lanes_equal(differ, 0) & (-1 if block else -1 << back)
    return found


def _make_search(search_one_word: Any) -> Any:
    """The search for one word, or given that, for two. With one, each `high` folds away as 0."""
    two_words = search_one_word is not None

    @compiled
    def high_word(node: int, move: int) -> int:
        return words(node)[HIGH + move] if two_words else 0

    @compiled
    def first(low: int, high: int) -> int:
        return _first(low, high) if two_words else lowest_bit(low)

    @compiled
    def find_ender(node: int, low: int, high: int) -> int:
        """A move in the set that leaves none, or LOSS. A move that another leaves is not one."""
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

    @compiled
    def alike(node: int, block: int, move: int, low: int, high: int) -> int:
        """The moves of a block of 64 that leave the same part of the set as `move` does."""
        differ = (load(words(node + 512 * block), 64) ^ words(node)[move]) & low
        if two_words:
            highs = load(words(node + 8 * HIGH + 512 * block), 64)
            differ = differ | (highs ^ words(node)[HIGH + move]) & high
        return lanes_equal(differ, 0)

    @inlined
    def set_keys(work: int, node: int, low: int, high: int, ply: int) -> None:
        for block in range(2 if two_words else 1):
            counts = popcounts(load(words(node + 512 * block), 64) & low)
            if two_words:
                counts = counts + popcounts(load(words(node + 8 * HIGH + 512 * block), 64) & high)
            keys = convert(counts, np.uint16)
            if ply != _NO_HISTORY:
                weight = settings_at(work, ply)[SMALL_HISTORY]
                shares = load(floats(node + SMALL_RATES + 256 * block), 64) * (-255 * weight) + 255
                keys = keys * convert(shares, np.uint16)
            store(shorts(node + SMALL_KEYS + 128 * block), keys)

    @recursive(5)
    def search(work: int, node: int, low: int, high: int, ply: int) -> int:
        """A winning move in the set, or LOSS."""
        if not two_words:
            high = 0
        row = words(node)
        set_keys(work, node, low, high, ply)
        keys_low = load(shorts(node + SMALL_KEYS), 64)
        keys_high = load(shorts(node + SMALL_KEYS + 128), 64)
        open_low, open_high = low, high
        while open_low | open_high:
            words(work)[NODES] += 1
            best = least(blend(open_low, keys_low, _NEVER))
            if two_words:
                best = min(best, least(blend(open_high, keys_high, _NEVER)))
            move = first(
                open_low & lanes_equal(keys_low, best), open_high & lanes_equal(keys_high, best)
            )
            child_low, child_high = low & row[move], high & high_word(node, move)
            size = popcount(child_low) + popcount(child_high)
            if not size:
                return move
            reply = find_ender(node, child_low, child_high) if size <= _MOST_FOR_ENDERS else LOSS
            if reply == LOSS:
                if size <= 32:
                    renumber(node, child_low, child_high, halves(work + TINY_ROWS))
                    reply = _before_renumbering(child_low, child_high, search_tiny(work, size))
                elif search_one_word is not None and size <= 64:
                    child, every = node + SMALL_NODE, shift_down(-1, 64 - size)
                    renumber(node, child_low, child_high, words(child))
                    reply = search_one_word(work, child, every, 0, _NO_HISTORY)
                    reply = _before_renumbering(child_low, child_high, reply)
                else:
                    reply = search(work, node, child_low, child_high, np.int64(_NO_HISTORY))
            if ply != _NO_HISTORY:
                remember(work, ply, shorts(node + SMALL_IDS)[move], reply == LOSS)
            if reply == LOSS:
                return move
            # The reply also refutes each move that gives the same position with it, and is itself
            # refuted by the move.
            after_low, after_high = low & row[reply], high & high_word(node, reply)
            open_low &= ~(after_low & alike(node, 0, move, after_low, after_high))
            if two_words:
                open_high &= ~(after_high & alike(node, 1, move, after_low, after_high))
            if reply < 64:
                open_low &= ~(1 << reply)
            else:
                open_high &= ~(1 << reply - 64)
        return LOSS

    return search


search_one_word = _make_search(None)
search_two_words = _make_search(search_one_word)
