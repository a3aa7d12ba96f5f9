"""The verifier's compiled search. It knows nothing of pentominoes.

A move is a nonzero 64-bit word, and playing it removes every move that shares a bit with it.
A player without a move loses. The search is exhaustive and has no table of positions; keys and
weights only set the order of the moves.
"""

from typing import Any

from pentodb.native.functions import compiled, entry
from pentodb.verify.solver.endgame import winners_of_16, winners_of_32
from pentodb.verify.solver.lanes import (
    advance,
    count_bits,
    fill,
    first_bit,
    lane_numbers,
    load,
    pack_where_zero,
    read_shared,
    smaller,
    smallest,
    store,
    where_zero,
    words_at,
    zero_lanes,
)
from pentodb.verify.solver.layout import (
    DONE,
    HIGH,
    KEY,
    LEVEL_SIZE,
    LOW,
    NONE,
    ONES,
    SPAN,
    TAG,
    WEIGHT,
    WORST_WEIGHT,
)

_NUMBER = SPAN - 1
_SPAN_BITS = _NUMBER.bit_length()
_BEST_WEIGHT = 80
_PATIENCE = 16  # after so many refuted moves a loss is likely, and refuting several at once pays


@compiled
def _play(level: Any, count: int, move: int) -> int:
    """Lists the replies to `move` one level down, and counts them."""
    below = advance(level, LEVEL_SIZE)
    move_low, move_high = level[LOW + move], level[HIGH + move]
    end = start = 0
    while start < count:
        low, high = load(level, LOW + start, 16), load(level, HIGH + start, 16)
        tags = load(level, TAG + start, 16) & ~_NUMBER | lane_numbers(16) + start
        clash = low & move_low | high & move_high
        store(below, LOW + end, pack_where_zero(clash, low))
        store(below, HIGH + end, pack_where_zero(clash, high))
        store(below, TAG + end, pack_where_zero(clash, tags))
        end += count_bits(zero_lanes(clash))
        start += 16
    store(below, LOW + end, fill(ONES, 16))
    store(below, HIGH + end, fill(ONES, 16))
    return end


@compiled
def _rank(level: Any, count: int) -> None:
    """Puts first the moves that have won lately, and that leave few of a sample of replies."""
    for move in range(count):
        level[KEY + move] = level[WEIGHT + (level[TAG + move] >> _SPAN_BITS)]
    for start in range(0, count, 32):
        low, high = load(level, LOW + start, 32), load(level, HIGH + start, 32)
        replies = fill(3, 32)
        for reply in range(0, count, 2):
            clash = low & level[LOW + reply] | high & level[HIGH + reply]
            replies = where_zero(clash, replies + 1, replies)
        ranks = replies * load(level, KEY + start, 32)
        store(level, KEY + start, ranks * SPAN | lane_numbers(32) + start)
    store(level, KEY + count, fill(DONE, 16))


@compiled
def _next_move(level: Any, count: int) -> int:
    keys = load(level, KEY, 16)
    start = 16
    while start < count:
        keys = smaller(keys, load(level, KEY + start, 16))
        start += 16
    key = smallest(keys)
    return NONE if key == DONE else key & _NUMBER


@compiled
def _key_above(below: Any, reply: int) -> int:
    """Where the level above keeps the key of the same move."""
    return KEY + (below[TAG + reply] & _NUMBER)


@compiled
def _refute_small(level: Any, replies: int, eager: bool) -> bool:
    """Whether one of the few replies on the level below wins. Marks those found as DONE here."""
    below = advance(level, LEVEL_SIZE)
    wanted = 0
    if eager:
        for reply in range(replies):
            wanted |= (level[_key_above(below, reply)] != DONE) << reply
    if replies > 16:
        found = winners_of_32(below, replies, wanted)
    else:
        found = winners_of_16(below, replies, wanted)
    refuted = found != 0
    while found:
        level[_key_above(below, first_bit(found))] = DONE
        found &= found - 1
    return refuted


@compiled
def _winner(level: Any, count: int, stop: int) -> int:
    """A winning move among those not DONE, or NONE. The answer is void if `stop` gets set."""
    below = advance(level, LEVEL_SIZE)
    tried = 0
    while not read_shared(stop):
        move = _next_move(level, count)
        if move == NONE:
            break
        level[KEY + move] = DONE
        tried += 1
        replies = _play(level, count, move)
        if replies <= 32:
            refuted = _refute_small(level, replies, tried > _PATIENCE)
        else:
            _rank(below, replies)
            reply = _winner(below, replies, stop)
            refuted = reply != NONE
            if refuted:
                level[_key_above(below, reply)] = DONE
        weight = WEIGHT + (level[TAG + move] >> _SPAN_BITS)
        if not refuted:
            level[weight] -= (level[weight] - _BEST_WEIGHT) * 3 >> 3
            return move
        level[weight] += (WORST_WEIGHT - level[weight]) * 3 >> 4
    return NONE


@entry
def search(address: int, count: int, candidates: int, stop: int) -> int:
    """Which of the first `candidates` moves wins. The level at `address` lists `count` moves."""
    level = words_at(address)
    _rank(level, count)
    for move in range(candidates, count):
        level[KEY + move] = DONE
    return _winner(level, count, stop)
