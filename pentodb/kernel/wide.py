"""The search of a node of any size.

A position is won if some move leads to a lost one. A move is closed only when a reply is proved
to refute it, and a node is lost only when no move is open. Everything else here is about order.

Near the root it is costly to refute a bad candidate, and needless if a later one wins. There a
candidate is vetted: it is visited up to three times, and may be put off after the first two.

1. It is weighed, by the number of refutations that the network expects.
2. It is searched, but given up if one of the first replies finds no quick answer.
3. It is searched to the end.
"""

import math

import numpy as np

from pentodb.kernel.history import history_at, remember, settings_at
from pentodb.kernel.horizon import search_near_horizon
from pentodb.kernel.interface import LOSS, STOPPED, UNSURE
from pentodb.kernel.layout import (
    CHANCES,
    HIGH,
    IDS,
    KEYS,
    LAST_TRIED,
    NODES,
    PICKED,
    PLY,
    REFUTERS,
    REPLIES,
    SMALL_EVENS,
    SMALL_IDS,
    SMALL_NODES,
    SMALL_RATES,
    STOP_ADDRESS,
    TINY_EVENS,
    TINY_ROWS,
    VISITS,
    WIDE_NODE,
    WINS,
)
from pentodb.kernel.nodes import (
    choose_child,
    cut_evens,
    cut_rows,
    first_moves,
    list_chosen,
    make_wide,
    moves_left,
)
from pentodb.kernel.ordering import (
    close,
    favour_open_replies,
    learn_from_reply,
    next_move,
    set_keys,
)
from pentodb.kernel.small import search_one_word, search_two_words, twins
from pentodb.kernel.tiny import search_tiny
from pentodb.kernel.tuning import HAZARD, MARGIN, NETWORK_WEIGHT, PATIENCE, PROBES, SETBACK
from pentodb.kernel.variant import HANDS, HAS_ENDERS, LIMITED, MISERE
from pentodb.native.functions import compiled, recursive
from pentodb.native.intrinsics import atomic_load
from pentodb.native.memory import floats, halves, octets, shorts, words
from pentodb.native.vectors import convert, load, store

UNLIMITED = 1 << 62


@compiled
def _search_small(work: int, node: int, count: int) -> int:
    child, ply, left = work + SMALL_NODES, words(node)[PLY] + 1, moves_left(work, node) - 1
    cut_rows(node, count, child, 8 * HIGH)
    if HANDS:
        cut_evens(node, child + SMALL_EVENS)
    if count <= 32:
        words(work)[TINY_EVENS] = words(child + SMALL_EVENS)[0]
        store(halves(work + TINY_ROWS), convert(load(words(child), 32), np.uint32))
        return search_tiny(work, count, np.int64(0), left)
    for i in range(count):
        placement = shorts(node + IDS)[shorts(node + PICKED)[i]]
        shorts(child + SMALL_IDS)[i] = placement
        floats(child + SMALL_RATES)[i] = history_at(work, ply)[placement]
    low, high = twins(work, child, count)
    low, high = first_moves(count) & ~low, first_moves(count - 64) & ~high
    if count <= 64:
        return search_one_word(work, child, low, ply, left)
    return search_two_words(work, child, low, high, ply, left)


@recursive
def search_wide(work: int, node: int, tries: int, probes: int, patience: int) -> int:
    """A winning move among the wanted ones, LOSS, STOPPED or UNSURE. The keys must be set.

    UNSURE comes after `tries` moves, or when a child among the first `probes` has tried
    `patience` moves in vain.
    """
    ply, left = words(node)[PLY], moves_left(work, node)
    if LIMITED and HAS_ENDERS and left == 4:
        return search_near_horizon(work, node)
    settings, keys, child = settings_at(work, ply), floats(node + KEYS), node + WIDE_NODE
    vets = settings[PROBES] > 0
    tried = 0
    while True:
        move = next_move(node)
        if move == LOSS:
            return LOSS
        if atomic_load(words(work)[STOP_ADDRESS]):
            return STOPPED
        if tried == tries:
            return UNSURE
        words(work)[NODES] += 1
        words(node)[LAST_TRIED] = move
        # Within two moves of the horizon, it only matters who makes the last one.
        ends = not shorts(node + REPLIES)[move] or (LIMITED and left == 1)
        if ends or (LIMITED and left == 2):
            if ends != MISERE:
                remember(work, ply, shorts(node + IDS)[move], np.bool_(True))
                return move
            close(node, move)
            continue
        choose_child(node, move)
        count = list_chosen(work, node)
        if count <= 128:
            answer = _search_small(work, node, count)
        else:
            make_wide(node, count, child, left)
            set_keys(work, child)
            favour_open_replies(work, node, child)
            visit = octets(node + VISITS)[move] if vets else 2
            if visit == 0:
                # Replace the network's guess at this move by its guesses at all the replies.
                keys[move] += settings[NETWORK_WEIGHT] * floats(node + CHANCES)[move]
                keys[move] += settings[HAZARD] * math.log(floats(child + WINS)[0] + np.float32(0.1))
                keys[move] -= settings[MARGIN]
                octets(node + VISITS)[move] = visit = 1
                if next_move(node) != move:
                    continue
            octets(node + VISITS)[move] = 2
            child_tries = patience if tried < probes else UNLIMITED
            child_probes = np.int64(settings[PROBES]) if visit == 1 else 0
            answer = search_wide(work, child, child_tries, child_probes, int(settings[PATIENCE]))
        if answer == STOPPED:
            return STOPPED
        # Below a vetted candidate, a move that finds no answer in time looks like a win.
        looks_won = answer == LOSS or (answer == UNSURE and not vets)
        remember(work, ply, shorts(node + IDS)[move], looks_won)
        if looks_won:
            return move if answer == LOSS else UNSURE
        proved = answer != UNSURE
        reply = np.int64(shorts(node + PICKED)[answer if proved else words(child)[LAST_TRIED]])
        shorts(node + REFUTERS)[move] = reply + 1 if proved else 0
        learn_from_reply(work, node, move, reply, proved)
        keys[move] += settings[SETBACK]  # matters only if it is still open
        tried += 1
