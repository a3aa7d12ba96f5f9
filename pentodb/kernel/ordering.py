"""The order in which a wide node tries its moves, and what a refutation says about the others."""

import math

import numpy as np

from pentodb.compiling import compiled
from pentodb.kernel.history import history_at, settings_at
from pentodb.kernel.intrinsics import lowest_bit
from pentodb.kernel.layout import (
    CHANCES,
    IDS,
    KEYS,
    LOGARITHMS,
    LOSS,
    MOVES,
    NETWORK,
    NETWORKS,
    OPEN,
    PLY,
    REPLIES,
    VISITS,
)
from pentodb.kernel.memory import floats, octets, shorts, words
from pentodb.kernel.network import describe, evaluate
from pentodb.kernel.nodes import column, columns_of
from pentodb.kernel.tuning import HISTORY_WEIGHT, LIKENESS, NETWORK_WEIGHT, REACH
from pentodb.kernel.vectors import (
    blend,
    convert,
    lanes_equal,
    larger,
    least,
    load,
    popcounts,
    store,
)

_NEVER = np.float32(1e30)


@compiled
def set_keys(work: int, node: int) -> None:
    """Counts each move's REPLIES and gives it a key."""
    for block in range(columns_of(node)):
        counts = popcounts(load(words(column(node, 0) + 512 * block), 64))
        for number in range(1, columns_of(node)):
            counts = counts + popcounts(load(words(column(node, number) + 512 * block), 64))
        store(shorts(node + REPLIES + 128 * block), convert(counts, np.uint16))
    ply = words(node)[PLY]
    settings, history, keys = settings_at(work, ply), history_at(work, ply), floats(node + KEYS)
    for move in range(words(node)[MOVES]):
        size = floats(work + LOGARITHMS)[shorts(node + REPLIES)[move]]
        keys[move] = size - settings[HISTORY_WEIGHT] * history[shorts(node + IDS)[move]]
        octets(node + VISITS)[move] = 0
    if settings[NETWORK_WEIGHT]:
        for move in range(words(node)[MOVES]):
            describe(work, node, move)
            chance = evaluate(work, work + NETWORKS + NETWORK * ply)
            floats(node + CHANCES)[move] = chance
            keys[move] -= settings[NETWORK_WEIGHT] * chance


@compiled
def expected_wins(node: int) -> np.float32:
    """How many of the node's moves win, by the network's guesses."""
    wins = np.float32(0)
    for move in range(words(node)[MOVES]):
        wins += np.float32(1) / (np.float32(1) + math.exp(-floats(node + CHANCES)[move]))
    return wins


@compiled
def next_move(node: int) -> int:
    """The open move with the least key, or LOSS if none is open."""
    best, best_key = LOSS, _NEVER
    for block in range(columns_of(node)):
        candidates = words(node + OPEN)[block]
        keys = load(floats(node + KEYS + 256 * block), 64)
        key = least(blend(candidates, keys, _NEVER))
        # Whatever the keys are, an open move is found if there is one.
        if candidates and (key < best_key or best == LOSS):
            ties = candidates & lanes_equal(keys, key)
            best, best_key = 64 * block + lowest_bit(ties if ties else candidates), key
    return best


@compiled
def learn_from_reply(work: int, node: int, move: int, reply: int, left: int, proved: bool) -> None:
    """Puts off the moves that give nearly the same position with `reply` as `move` does.

    `left` counts that position's moves. If it is `proved` lost, closes every move that gives
    exactly it, `move` included, and the reply too, which `move` refutes.
    """
    settings = settings_at(work, words(node)[PLY])
    slope = settings[LIKENESS] / (settings[REACH] * np.float32(left + 1))
    for block in range(columns_of(node)):
        distance = load(words(column(node, 0)), 64) & 0
        for number in range(columns_of(node)):
            rows = column(node, number)
            differences = load(words(rows + 512 * block), 64) ^ words(rows)[move]
            distance = distance + popcounts(differences & words(rows)[reply])
        allowing = words(column(node, block))[reply]
        if proved:
            words(node + OPEN)[block] &= ~(allowing & lanes_equal(distance, 0))
        keys = load(floats(node + KEYS + 256 * block), 64)
        penalty = larger(convert(distance, np.float32) * -slope + settings[LIKENESS], 0)
        store(floats(node + KEYS + 256 * block), blend(allowing, keys + penalty, keys))
    if proved:
        words(node + OPEN)[reply >> 6] &= ~(1 << (reply & 63))
