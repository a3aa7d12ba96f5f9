"""The functions of the compiled search that Python calls. `Workspace` is their only caller."""

import math
from typing import Any

import numpy as np

from pentodb.game.arrays.lookups import Lookups
from pentodb.kernel.interface import ENTER, GO_ON, STOPPED, Buffers, ByPlacement
from pentodb.kernel.layout import (
    BIT_LISTS,
    CHANCES,
    GUESS_ADDRESS,
    INPUTS,
    KEYS,
    LOGARITHMS,
    MAX_MOVES,
    MOVES,
    MUTUAL,
    NETWORKS,
    NODES,
    NUMBERS,
    PLACEMENTS,
    REFUTERS,
    ROOT_NODE,
    STOP_ADDRESS,
    TINY_BITS,
    TUNINGS,
    WANTED,
    WORKSPACE,
)
from pentodb.kernel.nodes import columns_of
from pentodb.kernel.root import make_root
from pentodb.kernel.tuning import SHARING
from pentodb.kernel.wide import UNLIMITED, search_wide
from pentodb.native.arguments import Column
from pentodb.native.functions import compiled, entry
from pentodb.native.intrinsics import atomic_load
from pentodb.native.memory import floats, halves, row_of, shorts, words


@entry
def offsets(found: Column) -> int:
    """Fills in the fields of `Offsets`, and returns the size of a workspace in bytes."""
    found[0], found[1], found[2], found[3] = TUNINGS, NETWORKS, LOGARITHMS, INPUTS
    found[4], found[5], found[6] = PLACEMENTS, ROOT_NODE + KEYS, ROOT_NODE + CHANCES
    found[7], found[8] = 8 * MUTUAL, 8 * GUESS_ADDRESS
    return WORKSPACE


@entry
def set_up(work: int) -> int:
    """Fills in the parts of a new workspace that never change."""
    for number in range(128):
        shorts(work + NUMBERS)[number] = number
    for bit in range(32):
        halves(work + TINY_BITS)[bit] = 1 << bit
    for byte in range(256):
        count = 0
        for bit in range(8):
            shorts(work + BIT_LISTS)[8 * byte + count] = bit
            count += byte >> bit & 1
    return 0


@compiled
def _take_weights(work: int, weights: Any) -> None:
    root = work + ROOT_NODE
    for number in range(columns_of(root)):
        words(root + WANTED)[number] = 0
    for move in range(words(root)[MOVES]):
        weight = weights[words(work + PLACEMENTS)[move]]
        words(root + WANTED)[move >> 6] |= (weight != 0) << (move & 63)
        if weight > 1:
            floats(root + KEYS)[move] -= np.float32(SHARING) * math.log(np.float32(weight))


@entry
def run(
    task: int,
    work: int,
    lookups: Lookups,
    buffers: Buffers,
    rows: int,
    by_placement: ByPlacement,
    stop: int,
) -> int:
    """Does one of the tasks of `interface`, on the first rows of the buffers.

    Returns STOPPED, or how many placements fit the last state.
    """
    root, placements = work + ROOT_NODE, words(work + PLACEMENTS)
    states, horizons, found, free = buffers
    weights, refutations = by_placement
    words(work)[STOP_ADDRESS] = stop
    count = words(root)[MOVES]
    for row in range(rows):
        if atomic_load(stop):
            return STOPPED
        if task != GO_ON:
            state, horizon = row_of(states, row), row_of(horizons, row)[0]
            count = make_root(work, lookups, state, horizon, row_of(free, 0))
            if count > MAX_MOVES or task == ENTER:
                return count
        if len(weights):
            _take_weights(work, row_of(weights, row))
        listed = count if len(refutations) else 0
        for move in range(listed):
            shorts(root + REFUTERS)[move] = 0
        words(work)[NODES] = 1
        winner = search_wide(work, root, UNLIMITED, 0, 0)
        if winner == STOPPED:
            return STOPPED
        row_of(found, 0)[row] = placements[winner] if winner >= 0 else winner
        row_of(found, 1)[row] = words(work)[NODES]
        for move in range(listed):
            if shorts(root + REFUTERS)[move]:
                reply = placements[shorts(root + REFUTERS)[move] - 1]
                row_of(refutations, row)[placements[move]] = reply
    return count
