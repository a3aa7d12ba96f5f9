"""The compiled search for tilings.

Cells are numbered line by line, with a wall after each line, and the search always fills the first
empty one. A *slot* is one orientation of one kind of piece, so copies are never told apart. A node
holds only a *window*: the cells from the first empty one on, a bit each. Mostly that is one word.

In plain backtracking, the processor guesses an `if` wrongly at nearly every step. So each level of
the tree holds a batch of nodes, and `_expand` makes the next level's batch with hardly any `if`: it
writes every child, and keeps one by moving the end of the batch past it. Tilings still come in the
order of plain backtracking.

If pieces may be left out, a board can be full before the last level. Its node then takes the last
slot, which covers nothing, at each level that remains.
"""

from typing import Any

import numpy as np

from pentodb.native.bitsets import shift_down, without_lowest
from pentodb.native.functions import CONSTANTS, compiled, entry, inlined
from pentodb.native.intrinsics import lowest_bit, popcount
from pentodb.native.memory import address_of, row_of, scratch
from pentodb.native.memory import words as words_at
from pentodb.tiling import node_format
from pentodb.tiling.node_format import (
    DISTINCT,
    END,
    LARGEST_BATCH,
    LEAST_PROBES,
    LEVEL,
    MADE,
    NEXT,
    PLACE,
    SLOT_BITS,
    TOTAL,
    TRAIL,
    NodeLookups,
    Room,
    State,
)

WORDS = CONSTANTS["words"]
NODE = node_format.node_words(WORDS)
# A node's sets: the window's covered cells, the slots of pieces that have copies left, the numbers
# of those copies, and the slots that fit and are still to be tried.
COVERED, UNUSED, COUNTS, UNTRIED = (node_format.SETS + part * WORDS for part in range(4))
# A slot's sets: its cells, the slots of other pieces, and the lowest bit and all the bits of its
# piece's number in COUNTS.
CELLS, OTHERS, ONE_COPY, ALL_COPIES = (part * WORDS for part in range(4))
PADDED = WORDS + 1

_TOP, _LOW, _SLOT = -(1 << 63), (1 << 32) - 1, (1 << SLOT_BITS) - 1


@inlined
def _at(pointer: Any, index: Any) -> Any:
    return words_at(address_of(pointer) + 8 * index)


@inlined
def _lowest(bits: Any) -> Any:
    return lowest_bit(np.uint64(bits))


@inlined
def _across(low: Any, high: Any, places: Any) -> Any:
    """The word that starts `places` bits into `low`, from 0 to 63."""
    return shift_down(low, places) | high << 1 << 63 - places


@inlined
def _slide(window: Any, cell: Any, walls: Any) -> Any:
    """Moves the window on to its first empty cell, which it returns."""
    while True:
        places = _lowest(~window[0] | _TOP)
        cell += places
        near = _at(walls, cell >> 6)
        for word in range(WORDS):
            seen = _across(near[word], near[word + 1], cell & 63)
            window[word] = _across(window[word], window[word + 1], places) | seen
        if window[0] & 1 == 0:
            return cell


@inlined
def _sealed(covered: Any, stride: Any, lone_only: Any) -> Any:
    """Some of the cells of a window's first word that lie in regions of up to three cells.

    Such a region has a cell whose free neighbours touch no other free cell. Cells past the word
    are taken to be free.
    """
    free = ~covered
    up, down = free << 1, ~shift_down(covered, 1)
    left, right = free << stride, ~shift_down(covered, stride)
    linked = free & ((up & down) | (left & right) | ((up | down) & (left | right)) | lone_only)
    forks = (up & down & (left | right)) | (left & right & (up | down))
    lonely = shift_down(~linked, 1) & shift_down(~linked, stride)
    return free & lonely & ~(linked << 1 | linked << stride | forks)


@inlined
def _narrow(slots: Any, window: Any, start: Any, fits: Any) -> None:
    word = start >> 6 if WORDS > 1 else 0
    byte = shift_down(window[word], start & 63) & 255
    for index in range(WORDS):
        slots[index] &= fits[byte * WORDS + index]


@inlined
def _step(lookups: Any, walls: Any, parent: Any, slot: Any, skips: Any, child: Any) -> Any:
    """Fills the parent's first empty cell. Returns 1 if the child has slots to try, else 0."""
    piece, probes = _at(row_of(lookups.slots, 0), slot * 4 * WORDS), row_of(lookups.probes, 0)
    window, slots = scratch(PADDED), scratch(WORDS)
    spare, copies = (parent[PLACE] >> 32) - skips, 0
    for word in range(WORDS):
        window[word] = parent[COVERED + word] | piece[CELLS + word]
        child[COUNTS + word] = counts = parent[COUNTS + word] - piece[ONE_COPY + word]
        copies |= counts & piece[ALL_COPIES + word]
    window[WORDS] = 0
    child[PLACE] = spare << 32 | _slide(window, parent[PLACE] & _LOW, walls)
    for word in range(WORDS):
        slots[word] = parent[UNUSED + word] & (piece[OTHERS + word] | -(copies != 0))
        child[COVERED + word], child[UNUSED + word] = window[word], slots[word]
    fits = row_of(lookups.fits, 0)
    # A loop of fixed length is unrolled, and most puzzles need no more.
    for probe in range(LEAST_PROBES):
        _narrow(slots, window, probes[probe], _at(fits, probe * 256 * WORDS))
    for probe in range(LEAST_PROBES, len(lookups.probes)):
        _narrow(slots, window, probes[probe], _at(fits, probe * 256 * WORDS))
    for word in range(WORDS):
        child[UNTRIED + word] = slots[word]
    return 1 - _is_spent(child)


@inlined
def _take_slot(node: Any) -> Any:
    word = 0
    while word < WORDS - 1 and node[UNTRIED + word] == 0:
        word += 1
    untried = node[UNTRIED + word]
    node[UNTRIED + word] = without_lowest(untried)
    return 64 * word + _lowest(untried)


@inlined
def _is_spent(node: Any) -> Any:
    untried = 0
    for word in range(WORDS):
        untried |= node[UNTRIED + word]
    return np.int64(untried == 0)


@inlined
def _is_full(lookups: Any, node: Any) -> Any:
    """If the board is full, also leaves the node only the slot that covers nothing."""
    if node[PLACE] != lookups.end:
        return 0
    last = len(lookups.slots) - 1
    for word in range(WORDS):
        node[UNTRIED + word] = np.int64(word == last >> 6) << (last & 63)
    return 1


@inlined
def _sift(lookups: Any, parents: Any, trails: Any, windows: Any, count: Any) -> Any:
    """Keeps the placements that wall in no more cells than may stay empty. Returns their number."""
    stride, lone_only, kept = lookups.stride & 63, lookups.lone_only, 0
    for index in range(count):
        windows[index] = _sealed(windows[index], stride, lone_only)
    for index in range(count):
        trails[kept] = trail = trails[index]
        spare = parents[(trail >> 32) * NODE + PLACE] >> 32
        kept += popcount(np.uint64(windows[index])) <= spare + lookups.slack
    return kept


@compiled
def _expand(lookups: Any, state: Any, level: Any) -> None:
    """Makes the next level's batch. Of a child at the last level, only TRAIL is needed."""
    spans, parents, children = (
        state.spans,
        row_of(state.nodes, level),
        row_of(state.nodes, level + 1),
    )
    slots, walls = row_of(lookups.slots, 0), row_of(state.walls, 0)
    trails, windows = scratch(LARGEST_BATCH), scratch(LARGEST_BATCH)
    index, end, kept, room = spans[level, NEXT], spans[level, END], 0, state.nodes.shape[1] // NODE
    is_last = level + 2 == len(spans)
    while room and index < end:
        count, slot = 0, 0
        while count < room and index < end:
            parent = _at(parents, index * NODE)
            slot = _take_slot(parent)
            if slot == lookups.skip:
                break
            trails[count] = index << 32 | (parent[PLACE] & _LOW) << SLOT_BITS | slot
            windows[count] = parent[COVERED] | slots[slot * 4 * WORDS + CELLS]
            count += 1
            index += _is_spent(parent)
        room -= count + (slot == lookups.skip)
        for each in range(_sift(lookups, parents, trails, windows, count)):
            child, trail = _at(children, kept * NODE), trails[each]
            child[TRAIL] = trail
            goes_on = 1
            if lookups.end or not is_last:
                parent = _at(parents, (trail >> 32) * NODE)
                goes_on = _step(lookups, walls, parent, trail & _SLOT, 0, child)
            if lookups.end:
                goes_on = _is_full(lookups, child) | (goes_on & (not is_last))
            kept += goes_on
        # Skipping a cell changes the node itself, so that each level still adds one piece.
        if slot == lookups.skip:
            parent = _at(parents, index * NODE)
            index += 1 - _step(lookups, walls, parent, slot, 1, parent)
    spans[level, NEXT] = index
    spans[level + 1, NEXT], spans[level + 1, END] = 0, kept
    spans[level + 1, MADE] += kept


@inlined
def _image(symmetry: Any, slots: Any, placement: Any) -> Any:
    return symmetry[placement & _SLOT] + symmetry[slots + (placement >> SLOT_BITS)]


@inlined
def _equal_images(lookups: Any, state: Any, path: Any, pieces: Any, ranks: Any) -> Any:
    """How many images of a tiling equal it, or 0 if the search meets one of them before it.

    Keeping the first image means that the first tiling found is never thrown away.
    """
    equal, slots, fixing = 1, len(lookups.slots), state.fixing
    while fixing:
        symmetry = row_of(state.symmetries, _lowest(fixing))
        back = row_of(state.symmetries, symmetry[state.symmetries.shape[1] - 1])
        fixing = without_lowest(fixing)
        shared = 0  # how many of the first placements are the image's too
        while shared < pieces:
            source = _image(back, slots, path[shared])
            if path[ranks[source >> SLOT_BITS]] != source:
                break
            shared += 1
        if shared == pieces:
            equal += 1
            continue
        earlier = 0
        for rank in range(pieces):
            earlier += _image(symmetry, slots, path[rank]) < path[shared]
        if earlier > shared:
            return 0
    return equal


@compiled
def _harvest(lookups: Any, state: Any, room: Any, rows: Any, lists: Any) -> Any:
    """Counts the last level's tilings, and if `lists`, adds them to `found`. Returns its rows."""
    spans, pieces, symmetries = state.spans, len(state.spans) - 1, lookups.symmetries
    path, ancestors, ranks = row_of(room.path, 0), row_of(room.path, 1), row_of(room.ranks, 0)
    for leaf in range(spans[pieces, END]):
        equal, level, index = 1, pieces, leaf
        # Reads the path backwards, until it joins that of the leaf before.
        while (lists or state.fixing) and level and (leaf == 0 or ancestors[level] != index):
            trail = row_of(state.nodes, level)[index * NODE + TRAIL]
            ancestors[level], index, level = index, trail >> 32, level - 1
            path[level], ranks[(trail & _LOW) >> SLOT_BITS] = trail & _LOW, level
        if state.fixing:
            equal = _equal_images(lookups, state, path, pieces, ranks)
        if equal:
            path[pieces] = copies = symmetries >> _lowest(equal)
            state.tally[DISTINCT] += 1
            state.tally[TOTAL] += copies
            for column in range(lists * (pieces + 1)):
                room.found[rows, column] = path[column]
            rows += lists
    spans[pieces, NEXT] = spans[pieces, END]
    return rows


@entry
def advance(lookups: NodeLookups, state: State, room: Room, lists: int, batches: int) -> int:
    """Searches on for `batches` steps, or until `found` is nearly full. LEVEL is -1 at the end.

    Returns how many rows of `found` it filled.
    """
    spans, level, rows = state.spans, state.tally[LEVEL], 0
    while level >= 0 and batches > 0 and rows + state.nodes.shape[1] // NODE < len(room.found):
        if spans[level, NEXT] == spans[level, END]:
            level -= 1
        elif level == len(spans) - 1:
            rows = _harvest(lookups, state, room, rows, lists)
            batches -= level // 4 if state.fixing else 0
        else:
            _expand(lookups, state, level)
            level += 1
            batches -= 1
    state.tally[LEVEL] = level
    return rows
