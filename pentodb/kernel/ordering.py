"""The order in which a wide node tries its moves, and what a refutation says about the others."""

from typing import Any

import numpy as np

from pentodb.kernel.history import history_at, settings_at
from pentodb.kernel.interface import LOSS
from pentodb.kernel.layout import (
    ALIKE,
    EVENS,
    GATHERED,
    GUESS_ADDRESS,
    IDS,
    KEYS,
    LOGARITHMS,
    MOVES,
    MUTUAL,
    OPEN,
    PICKED,
    PLY,
    REPLIES,
    ROWS,
    VISITS,
    WANTED,
)
from pentodb.kernel.nodes import column, columns_of, differences, first_moves, movers, moves_left
from pentodb.kernel.tuning import FREEDOM, HISTORY_WEIGHT, LIKENESS, NETWORK_WEIGHT, PAIRING, REACH
from pentodb.kernel.variant import DOMINATED, HANDS, LANES
from pentodb.native.functions import compiled, inlined
from pentodb.native.intrinsics import call_entry, highest_bit, lowest_bit, popcount
from pentodb.native.memory import floats, octets, scratch, shorts, words
from pentodb.native.vectors import (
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
_FOLD = 5  # columns whose differences are counted as one word


@inlined
def _open_span(node: int) -> tuple[int, int]:
    """The first open move, and the one after the last."""
    start = end = 0
    for number in range(columns_of(node)):
        moves = words(node + OPEN)[number]
        if moves:
            start = start if end else 64 * number + lowest_bit(moves)
            end = 64 * number + highest_bit(moves) + 1
    return start, end


@inlined
def _count_moves(node: int, start: int, end: int, left: int, into: int) -> None:
    """After each move of a span, how many moves the player has who moves with `left` to go."""
    for first in range(start & -LANES, end, LANES):
        counts = load(words(node + ROWS), LANES) & 0
        for number in range(columns_of(node)):
            own = movers(words(node + EVENS)[number], left)
            if own:
                rows = load(words(column(node, number) + 8 * first), LANES)
                counts = counts + popcounts(rows & own)
        store(shorts(into + 2 * first), convert(counts, np.uint16))


@compiled
def set_keys(work: int, node: int) -> None:
    """Counts each open move's REPLIES and gives it a key."""
    left, (start, end) = moves_left(work, node), _open_span(node)
    if HANDS:
        _count_moves(node, start, end, left, node + GATHERED)
    _count_moves(node, start, end, left - 1, node + REPLIES)
    ply = words(node)[PLY]
    settings, history, keys = settings_at(work, ply), history_at(work, ply), floats(node + KEYS)
    for move in range(start, end):
        size = floats(work + LOGARITHMS)[shorts(node + REPLIES)[move]]
        if HANDS:
            size -= settings[FREEDOM] * floats(work + LOGARITHMS)[shorts(node + GATHERED)[move]]
        keys[move] = size - settings[HISTORY_WEIGHT] * history[shorts(node + IDS)[move]]
        octets(node + VISITS)[move] = 0
    if settings[NETWORK_WEIGHT]:
        arguments = scratch(2)
        arguments[0], arguments[1] = work, node
        call_entry(words(work)[GUESS_ADDRESS], arguments)


@inlined
def favour_open_replies(work: int, node: int, child: int) -> None:
    """A reply that wins is itself refuted as a move of the parent, which spares a search there."""
    pairing = settings_at(work, words(child)[PLY])[PAIRING]
    for reply in range(words(child)[MOVES] if pairing else 0):
        move = shorts(node + PICKED)[reply]
        floats(child + KEYS)[reply] -= pairing * (words(node + OPEN)[move >> 6] >> (move & 63) & 1)


@inlined
def untried(node: int, block: int) -> int:
    """The moves of a block that are both open and wanted."""
    return words(node + OPEN)[block] & words(node + WANTED)[block]


@compiled
def next_move(node: int) -> int:
    """The open and wanted move with the least key, or LOSS if there is none."""
    best, best_key = LOSS, _NEVER
    for block in range(columns_of(node)):
        candidates = untried(node, block)
        if HANDS and not candidates:
            continue
        keys = load(floats(node + KEYS + 256 * block), 64)
        key = least(blend(candidates, keys, _NEVER))
        # Whatever the keys are, an open move is found if there is one.
        if candidates and (key < best_key or best == LOSS):
            ties = candidates & lanes_equal(keys, key)
            best, best_key = 64 * block + lowest_bit(ties if ties else candidates), key
    return best


@inlined
def _differences(
    node: int, first: int, move: int, reply: int, left: int, start: int, end: int
) -> Any:
    """Where the moves from `first` on differ from `move` after `reply`. Columns are ORed."""
    folded = load(words(node + ROWS), LANES) & 0
    for number in range(start, end):
        rows = column(node, number)
        mine = movers(words(node + EVENS)[number], left)
        differ = differences(load(words(rows + 8 * first), LANES), words(rows)[move], mine)
        folded = folded | differ & words(rows)[reply]
    return folded


@inlined
def _put_off_similar(
    node: int, first: int, some: int, move: int, reply: int, left: int, most: float, slope: float
) -> int:
    """Raises the keys of `some` moves from `first` on. Returns those that do not differ at all."""
    columns = columns_of(node)
    distance = load(words(node + ROWS), LANES) & 0
    for start in range(0, columns, _FOLD):
        # Merging columns hides some differences, but hardly any where they are few.
        end = min(start + _FOLD, columns)
        distance = distance + popcounts(_differences(node, first, move, reply, left, start, end))
    narrow, keys = convert(distance, np.uint32), load(floats(node + KEYS + 4 * first), LANES)
    penalty = larger(convert(narrow, np.float32) * -slope + most, 0)
    store(floats(node + KEYS + 4 * first), blend(some, keys + penalty, keys))
    return lanes_equal(narrow, 0)


@compiled
def learn_from_reply(work: int, node: int, move: int, reply: int, proved: bool) -> None:
    """Puts off the moves that give nearly the same position with `reply` as `move` does.

    If that position is `proved` lost, closes every move that gives exactly it, `move` included,
    and the reply too, which `move` refutes.
    """
    settings, columns = settings_at(work, words(node)[PLY]), columns_of(node)
    left, remaining, near, far = moves_left(work, node), 1, reply, reply
    for number in range(columns):
        kept = words(column(node, number))[move] & words(column(node, number))[reply]
        remaining += popcount(kept)
        kept &= ~movers(words(node + EVENS)[number], left) if DOMINATED else -1
        near = 64 * number + lowest_bit(kept) if kept and near == reply else near
        far = 64 * number + highest_bit(kept) if kept else far
    likeness, closes = settings[LIKENESS], words(work)[ALIKE] if proved else 0
    slope = likeness / (settings[REACH] * np.float32(remaining))
    for block in range(columns):
        rows = words(column(node, block))
        suspects = rows[reply] & words(node + OPEN)[block]
        if not likeness:
            # A move that gives exactly that position clashes with `move`, and allows the same
            # moves. Testing two of those leaves few suspects.
            suspects &= ~rows[move] & rows[near] & rows[far]
        while suspects:
            lane = lowest_bit(suspects) & -LANES
            first, some = 64 * block + lane, suspects >> lane & first_moves(LANES)
            suspects ^= some << lane
            if likeness:
                same = _put_off_similar(node, first, some, move, reply, left, likeness, slope)
            else:
                differ = _differences(node, first, move, reply, left, np.int64(0), columns)
                same = lanes_equal(differ, 0)
            words(node + OPEN)[block] &= ~((same & some & closes) << lane)
    if proved:
        close_both(work, node, move, reply)


@inlined
def close_both(work: int, node: int, move: int, reply: int) -> None:
    close(node, move)
    if words(work)[MUTUAL]:
        close(node, reply)


@inlined
def close(node: int, move: int) -> None:
    words(node + OPEN)[move >> 6] &= ~(1 << (move & 63))
