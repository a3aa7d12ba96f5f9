"""A small learned guess at whether a move wins, on the 8x8 board. It only orders moves.

It is a library of its own, so that a search that has no use for it need not compile it.

Its inputs describe the position after the move through its coverage, the number of legal moves on
each cell. They are the same under every symmetry. Most positions that are lost early have fallen,
or nearly fallen, into two regions of like size, so most inputs describe regions.
"""

import math
from typing import Any

import numpy as np

from pentodb.kernel.history import settings_at
from pentodb.kernel.interface import (
    FEATURES,
    FIRST_LAYER,
    HIDDEN,
    NETWORK,
    OUTPUT_LAYER,
    SECOND_HIDDEN,
    SECOND_LAYER,
)
from pentodb.kernel.layout import (
    ACTIVATIONS,
    CELLS,
    CHANCES,
    COVERAGE,
    COVERAGES,
    INPUTS,
    KEYS,
    MOVES,
    NETWORKS,
    PLY,
    REPLIES,
    ROOT_NODE,
    WINS,
)
from pentodb.kernel.nodes import column
from pentodb.kernel.tuning import NETWORK_WEIGHT
from pentodb.native.bitsets import shift_down, without_lowest
from pentodb.native.functions import compiled, entry
from pentodb.native.intrinsics import lowest_bit, popcount
from pentodb.native.memory import floats, octets, shorts, words
from pentodb.native.vectors import blend, convert, greatest, lanes_above, larger, load, store, total

_NOT_FILE_A = ~0x0101010101010101
_NOT_FILE_H = 0x7F7F7F7F7F7F7F7F


@compiled
def _grown(cells: int) -> int:
    sideways = cells << 1 & _NOT_FILE_A | shift_down(cells, 1) & _NOT_FILE_H
    return cells | sideways | cells << 8 | shift_down(cells, 8)


@compiled
def _squares(cells: int) -> int:
    """The lower left corners of the 2x2 squares within the cells."""
    pairs = cells & shift_down(cells, 1) & _NOT_FILE_H
    return pairs & shift_down(pairs, 8)


@compiled
def _largest_regions(cells: int) -> tuple[int, int, int, int]:
    """The three largest connected parts, and how many parts have at least three cells."""
    first = second = third = count = 0
    while cells:
        region, before = cells & ~without_lowest(cells), 0
        while region != before:
            before = region
            region = _grown(_grown(region) & cells) & cells
        cells &= ~region
        size = popcount(region)
        count += size >= 3
        if size > popcount(first):
            first, second, third = region, first, second
        elif size > popcount(second):
            second, third = region, second
        elif size > popcount(third):
            third = region
    return first, second, third, count


@compiled
def _describe_region(work: int, region: int, into: Any) -> None:
    coverage = blend(region, load(octets(work + COVERAGE), 64), 0)
    covered = np.float32(total(convert(coverage, np.uint16)))
    into[0] = popcount(region)
    into[1] = math.sqrt(covered)
    into[2] = np.float32(greatest(coverage)) / (covered + np.float32(1))
    into[3] = popcount(_squares(region))


@compiled
def _cover_block(work: int, node: int, block: int) -> None:
    """Writes the COVERAGES after each of a block of 64 moves, which `_describe` needs."""
    nothing = load(octets(work + COVERAGES), 64) & 0
    for cell in range(64):
        store(octets(work + COVERAGES + 64 * cell), nothing)
    allowing = words(column(node, block))
    for reply in range(words(node)[MOVES]):
        ones, cells = blend(allowing[reply], nothing + 1, 0), words(node + CELLS)[reply]
        for _ in range(5):
            counts = octets(work + COVERAGES + 64 * lowest_bit(cells))
            store(counts, load(counts, 64) + ones)
            cells = without_lowest(cells)


@compiled
def _describe(work: int, node: int, move: int) -> None:
    """Writes the INPUTS for the position after a move of the block last covered."""
    for cell in range(64):
        octets(work + COVERAGE)[cell] = octets(work + COVERAGES + (move & 63))[64 * cell]
    coverage = load(octets(work + COVERAGE), 64)
    replies = shorts(node + REPLIES)[move]
    inputs = floats(work + INPUTS)
    inputs[0] = math.sqrt(np.float32(replies))
    for level in range(6):
        inputs[1 + level] = popcount(lanes_above(coverage, replies * (1 + level) >> 5))
    live = lanes_above(coverage, 0)
    inputs[7] = popcount(live & shift_down(live, 8)) + popcount(live & live << 1 & _NOT_FILE_A)
    # Three views: all live cells; the well covered ones; and those in 2x2 squares, which drops
    # corridors and so shows a board that has nearly fallen apart.
    corners = _squares(live)
    for view in range(3):
        cells = live if view == 0 else lanes_above(coverage, replies * 3 >> 5)
        first, second, third, count = _largest_regions(corners if view == 2 else cells)
        inputs[8 + view] = count
        for rank in range(3):
            region = first if rank == 0 else second if rank == 1 else third
            if view == 2:
                region |= region << 1
                region |= region << 8
            _describe_region(work, region, floats(work + INPUTS + 4 * (12 + 12 * view + 4 * rank)))
    inputs[11] = abs(inputs[13] - inputs[17])


@compiled
def _evaluate(work: int, network: int) -> float:
    """The network's output for the INPUTS."""
    hidden = load(floats(network + FIRST_LAYER + 4 * FEATURES * HIDDEN), HIDDEN)
    for i in range(FEATURES):
        weights = load(floats(network + FIRST_LAYER + 4 * i * HIDDEN), HIDDEN)
        hidden = hidden + weights * floats(work + INPUTS)[i]
    store(floats(work + ACTIVATIONS), larger(hidden, 0))
    second = load(floats(network + SECOND_LAYER + 4 * HIDDEN * SECOND_HIDDEN), SECOND_HIDDEN)
    for i in range(HIDDEN):
        row = load(floats(network + SECOND_LAYER + 4 * i * SECOND_HIDDEN), SECOND_HIDDEN)
        second = second + row * floats(work + ACTIVATIONS)[i]
    output = floats(network + OUTPUT_LAYER)
    return total(larger(second, 0) * load(output, SECOND_HIDDEN)) + output[SECOND_HIDDEN]


@entry
def guess(work: int, node: int) -> int:
    """Writes the node's CHANCES, takes them into its keys, and adds up its expected WINS."""
    ply, wins = words(node)[PLY], np.float32(0)
    for move in range(words(node)[MOVES]):
        if not move & 63:
            _cover_block(work, node, move >> 6)
        _describe(work, node, move)
        floats(node + CHANCES)[move] = chance = _evaluate(work, work + NETWORKS + NETWORK * ply)
        floats(node + KEYS)[move] -= settings_at(work, ply)[NETWORK_WEIGHT] * chance
        wins += np.float32(1) / (np.float32(1) + math.exp(-chance))
    floats(node + WINS)[0] = wins
    return 0


@entry
def describe(work: int, move: int) -> int:
    """Writes the INPUTS for a move of the root."""
    _cover_block(work, work + ROOT_NODE, move >> 6)
    _describe(work, work + ROOT_NODE, move)
    return 0
