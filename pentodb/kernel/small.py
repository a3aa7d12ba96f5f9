"""The search of a node with 33 to 128 moves, whose sets are one word or a low and a high one."""

from typing import Any

import numpy as np

from pentodb.compiling import compiled, recursive
from pentodb.kernel.bitsets import gather_bits, nth_bit, shift_down, without_lowest
from pentodb.kernel.intrinsics import highest_bit, lowest_bit, popcount
from pentodb.kernel.layout import (
    HISTORY,
    LOSS,
    MAX_MOVES,
    NODES,
    SETTINGS,
    SETTINGS_SIZE,
    SMALL_IDS,
    SMALL_KEYS,
    SMALL_NODE,
    TINY_ROWS,
)
from pentodb.kernel.memory import floats, halves, shorts, words
from pentodb.kernel.tiny import search_tiny
from pentodb.kernel.tuning import DECAY, GAIN, LEAST_RATE, SMALL_HISTORY
from pentodb.kernel.vectors import blend, convert, lanes_equal, least, load, popcounts, store

HIGH = 128  # in words, from a row's low word to its high one
_NEVER = 0xFFFF


@compiled
def _first(low: int, high: int) -> int:
    return lowest_bit(low) if low else 64 + lowest_bit(high)


@compiled
def _last(low: int, high: int) -> int:
    return 64 + highest_bit(high) if high else highest_bit(low)


@compiled
def _nth(low: int, high: int, n: int) -> int:
    below = popcount(low)
    bits, base = (low, 0) if n < below else (high, 64)
    return base + nth_bit(bits, n if n < below else n - below)


def _make_search(two_words: bool, search_one_word: Any) -> Any:
    """The search, compiled for one size of set. With one word, each `high` folds away as 0."""

    @compiled
    def high_word(node: int, move: int) -> int:
        return words(node)[HIGH + move] if two_words else 0

    @compiled
    def find_ender(node: int, low: int, high: int) -> int:
        """A move in the set that leaves none, or LOSS. A move left by one is not such a move."""
        row = words(node)
        maybe_low, maybe_high = low, high
        while True:
            move = _first(maybe_low, maybe_high) if two_words else lowest_bit(maybe_low)
            left_low, left_high = low & row[move], high & high_word(node, move)
            if not left_low | left_high:
                return move
            near = _first(left_low, left_high) if two_words else lowest_bit(left_low)
            far = _last(left_low, left_high)
            maybe_low &= ~(row[near] | row[far])
            maybe_high &= ~(high_word(node, near) | high_word(node, far))
            if not maybe_low | maybe_high:
                return LOSS

    @compiled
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
    def alike(node: int, block: int, move: int, after_low: int, after_high: int) -> int:
        """The moves of a block of 64 that leave the same part of `after` as `move` does."""
        differ = (load(words(node + 512 * block), 64) ^ words(node)[move]) & after_low
        if two_words:
            highs = load(words(node + 8 * HIGH + 512 * block), 64)
            differ = differ | (highs ^ words(node)[HIGH + move]) & after_high
        return lanes_equal(differ, 0)

    @compiled
    def count_replies(node: int, block: int, low: int, high: int) -> None:
        counts = popcounts(load(words(node + 512 * block), 64) & low)
        if two_words:
            counts = counts + popcounts(load(words(node + 8 * HIGH + 512 * block), 64) & high)
        store(shorts(node + SMALL_KEYS + 128 * block), convert(counts, np.uint16))

    @recursive(5)
    def search(work: int, node: int, low: int, high: int, ply: int) -> int:
        """A winning move in the set, or LOSS. The node's child may be overwritten."""
        if not two_words:
            high = 0
        row = words(node)
        count_replies(node, 0, low, high)
        if two_words:
            count_replies(node, 1, low, high)
        keys_low = load(shorts(node + SMALL_KEYS), 64)
        keys_high = load(shorts(node + SMALL_KEYS + 128), 64)
        weight = floats(work + SETTINGS + SETTINGS_SIZE * min(ply, 12))[SMALL_HISTORY]
        gain = floats(work + SETTINGS + SETTINGS_SIZE * min(ply, 12))[GAIN]
        decay = floats(work + SETTINGS + SETTINGS_SIZE * min(ply, 12))[DECAY]
        history = floats(work + HISTORY + 4 * MAX_MOVES * min(ply, 12))
        ids = shorts(node + SMALL_IDS)
        if weight:
            for i in range(_last(low, high) + 1):
                shorts(node + SMALL_KEYS)[i] *= int(np.float32(255) - weight * history[ids[i]])
            keys_low = load(shorts(node + SMALL_KEYS), 64)
            keys_high = load(shorts(node + SMALL_KEYS + 128), 64)
        open_low, open_high = low, high
        while open_low | open_high:
            words(work)[NODES] += 1
            best = least(blend(open_low, keys_low, _NEVER))
            if two_words:
                best = min(best, least(blend(open_high, keys_high, _NEVER)))
            ties = open_low & lanes_equal(keys_low, best)
            move = _first(ties, open_high & lanes_equal(keys_high, best)) if two_words else lowest_bit(ties)
            child_low, child_high = low & row[move], high & high_word(node, move)
            size = popcount(child_low) + popcount(child_high)
            if not size:
                return move
            reply = find_ender(node, child_low, child_high)
            if reply == LOSS:
                if size <= 32:
                    renumber(node, child_low, child_high, halves(work + TINY_ROWS))
                    reply = search_tiny(work, size)
                    if reply != LOSS:
                        reply = _nth(child_low, child_high, reply)
                elif two_words and size <= 64:
                    renumber(node, child_low, child_high, words(node + SMALL_NODE))
                    reply = search_one_word(work, node + SMALL_NODE, shift_down(-1, 64 - size), 0, 12)
                    if reply != LOSS:
                        reply = _nth(child_low, child_high, reply)
                else:
                    reply = search(work, node, child_low, child_high, np.int64(12))
                if reply == LOSS:
                    if weight:
                        history[ids[move]] += (np.float32(1) - history[ids[move]]) * gain
                    return move
            if weight:
                history[ids[move]] += (np.float32(LEAST_RATE) - history[ids[move]]) * decay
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


@compiled
def _unreachable(work: int, node: int, low: int, high: int, ply: int) -> int:
    return LOSS


search_one_word = _make_search(False, _unreachable)
search_two_words = _make_search(True, search_one_word)
