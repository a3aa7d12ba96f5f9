"""The functions of the compiled search that Python calls. `Workspace` is their only caller."""

import math
from typing import Any

import numpy as np

from pentodb.game.arrays.lookups import Lookups
from pentodb.kernel.interface import DESCRIBE, ENTER, GO_ON, STOPPED
from pentodb.kernel.layout import (
    BIT_LISTS,
    CHANCES,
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
from pentodb.kernel.network import cover_block, describe
from pentodb.kernel.nodes import columns_of
from pentodb.kernel.root import make_root
from pentodb.kernel.tuning import SHARING
from pentodb.kernel.wide import UNLIMITED, search_wide
from pentodb.native.arguments import ByteMatrix, Column, Matrix
from pentodb.native.functions import compiled, entry
from pentodb.native.memory import floats, halves, row_of, shorts, words


@entry
def offsets(found: Column) -> int:
    """Fills in the fields of `Offsets`, and returns the size of a workspace in bytes."""
    found[0], found[1], found[2], found[3] = TUNINGS, NETWORKS, LOGARITHMS, INPUTS
    found[4], found[5], found[6] = PLACEMENTS, ROOT_NODE + KEYS, ROOT_NODE + CHANCES
    found[7] = 8 * MUTUAL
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
def _search(work: int, found: Any) -> int:
    words(work)[NODES] = 1
    move = search_wide(work, work + ROOT_NODE, UNLIMITED, 0, 0)
    found[0], found[1] = words(work + PLACEMENTS)[move] if move >= 0 else move, words(work)[NODES]
    return move


@entry
def run(
    task: int,
    work: int,
    lookups: Lookups,
    free: Column,
    states: Matrix,
    horizons: Column,
    by_placement: ByteMatrix,
    found: Matrix,
    refutations: Matrix,
    stop: int,
) -> int:
    """Does one of the tasks of `interface`. A search writes a move and its effort to `found`.

    Returns STOPPED, or how many placements fit the last state. `by_placement` and `refutations`
    are as in `Workspace.search`, and `free` is room for a set of placements.
    """
    root, placements = work + ROOT_NODE, words(work + PLACEMENTS)
    words(work)[STOP_ADDRESS] = stop
    if task == DESCRIBE:
        cover_block(work, root, horizons[0] >> 6)
        describe(work, root, horizons[0])
        return 0
    count = words(root)[MOVES]
    for row in range(len(states)):
        if task != GO_ON:
            count = make_root(work, lookups, row_of(states, row), horizons[row], row_of(free, 0))
            if count > MAX_MOVES or task == ENTER:
                return count
        if len(by_placement):
            for number in range(columns_of(root)):
                words(root + WANTED)[number] = 0
            for move in range(count):
                weight = by_placement[row, placements[move]]
                words(root + WANTED)[move >> 6] |= (weight != 0) << (move & 63)
                if weight > 1:
                    floats(root + KEYS)[move] -= np.float32(SHARING) * math.log(np.float32(weight))
        listed = count if len(refutations) else 0
        for move in range(listed):
            shorts(root + REFUTERS)[move] = 0
        if _search(work, row_of(found, row)) == STOPPED:
            return STOPPED
        for move in range(listed):
            if shorts(root + REFUTERS)[move]:
                reply = placements[shorts(root + REFUTERS)[move] - 1]
                row_of(refutations, row)[placements[move]] = reply
    return count
