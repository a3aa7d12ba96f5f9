"""The verifier's compiled search. It knows nothing of boards or shapes.

A move is a set of bits, and playing it removes every move that shares one with it. The game ends
when the player to move has no move, or no plies are left. He has then lost, or in misère won.
The search is exhaustive and has no table of positions; keys and weights only set the order.

It skips a move for one reason. If B wins after A, the position after both is lost. Without hands,
B and then A is that position at the same ply, under any ending: so A wins after B.
"""

from typing import Any

from pentodb.native.arguments import Column, Matrix
from pentodb.native.bitsets import without_lowest
from pentodb.native.functions import compiled, entry, inlined
from pentodb.native.memory import address_of, row_of, scratch
from pentodb.verify.solver.clashes import HIGH, MORE, clashes_of_16, clashes_of_32
from pentodb.verify.solver.endgame import winners_of_16, winners_of_32
from pentodb.verify.solver.lanes import (
    advance,
    count_bits,
    fill,
    first_bit,
    lane_bits,
    lane_numbers,
    load,
    pack_where_zero,
    read,
    read_shared,
    smaller,
    smallest,
    store,
    where_zero,
    words_at,
    zero_lanes,
)
from pentodb.verify.solver.levels import (
    BITS,
    COLUMN,
    COUNT,
    DONE,
    END,
    HANDS,
    KEY,
    LEFT,
    LEVEL_SIZE,
    MAX_MOVES,
    MISERE,
    MOST_WORDS,
    NEEDS,
    NONE,
    OWN,
    PIECES,
    SPAN,
    STALLS,
    TAG,
    WEIGHT,
    WORST_WEIGHT,
    OwnLookups,
)

_NUMBER = SPAN - 1
_SPAN_BITS = _NUMBER.bit_length()
_BEST_WEIGHT = 80
_PATIENCE = 16  # after so many refuted moves a loss is likely, and refuting several at once pays
_EVERY = SPAN
_ENDLESS = 1 << 62
_MOST_BITS = 64 * MOST_WORDS


@inlined
def _first_reply(level: Any) -> int:
    """Where the other player's moves start in the list."""
    return read(level, OWN) if level[HANDS] else 0


@inlined
def _hand_down(level: Any, move: int, start: int, stop: int, count: int) -> int:
    """Adds to the `count` moves one level down those from `start` to `stop` that `move` leaves."""
    below, end = advance(level, LEVEL_SIZE), read(level, END)
    last = fill(stop - 1, 16)
    while start < stop:
        numbers = lane_numbers(16) + start
        clash = clashes_of_16(level, end, start, move) | numbers ^ smaller(numbers, last)
        tags = load(level, TAG + start, 16) & ~_NUMBER | numbers
        low, high = load(level, NEEDS + start, 16), load(level, HIGH + start, 16)
        store(below, TAG + count, pack_where_zero(clash, tags))
        store(below, NEEDS + count, pack_where_zero(clash, low))
        store(below, HIGH + count, pack_where_zero(clash, high))
        column = MORE
        while column < end:
            store(below, column + count, pack_where_zero(clash, load(level, column + start, 16)))
            column += COLUMN
        count += count_bits(zero_lanes(clash))
        start += 16
    return count


@inlined
def _play(level: Any, move: int) -> None:
    """Lists the position after `move` one level down."""
    below = advance(level, LEVEL_SIZE)
    below[OWN] = below[COUNT] = _hand_down(level, move, _first_reply(level), read(level, COUNT), 0)
    if level[HANDS]:
        below[COUNT] = _hand_down(level, move, 0, read(level, OWN), read(below, OWN))


@inlined
def _count_left(level: Any, start: int, first: int, stop: int) -> Any:
    """For 32 moves from `start`: how many they leave of a sample of those from `first` on."""
    counts, end = fill(0, 32), read(level, END)
    while first < stop:
        counts = where_zero(clashes_of_32(level, end, start, first), counts + 1, counts)
        first += 2
    return counts


@compiled
def _rank(level: Any) -> None:
    """Puts first the moves that have won lately, and that leave few replies."""
    own, count = read(level, OWN), read(level, COUNT)
    for move in range(own):
        level[KEY + move] = level[WEIGHT + (level[TAG + move] >> _SPAN_BITS)]
    for start in range(0, own, 32):
        replies = _count_left(level, start, _first_reply(level), count) + 3
        ranks = replies * load(level, KEY + start, 32)
        store(level, KEY + start, ranks * SPAN | lane_numbers(32) + start)
    store(level, KEY + own, fill(DONE, 16))


@inlined
def _next_move(level: Any) -> int:
    keys = load(level, KEY, 16)
    start = 16
    while start < read(level, OWN):
        keys = smaller(keys, load(level, KEY + start, 16))
        start += 16
    key = smallest(keys)
    return NONE if key == DONE else key & _NUMBER


@compiled
def _wins_in_two(level: Any) -> bool:
    """With two plies left, a move wins if it leaves no reply; in misère, if it leaves one."""
    own, count, end = read(level, OWN), read(level, COUNT), read(level, END)
    for start in range(0, own, 32):
        moves = (1 << min(own - start, 32)) - 1
        unanswered, reply = moves, _first_reply(level)
        while unanswered and reply < count:
            unanswered &= ~zero_lanes(clashes_of_32(level, end, start, reply))
            reply += 1
        if unanswered != moves if level[MISERE] else unanswered != 0:
            return True
    return False


@inlined
def _key_above(below: Any, reply: int) -> int:
    """Where the level above keeps the key of the same move."""
    return KEY + (below[TAG + reply] & _NUMBER)


@inlined
def _refute_small(level: Any, eager: bool) -> bool:
    """Whether one of the few replies on the level below wins."""
    below, mutual = advance(level, LEVEL_SIZE), not level[HANDS]
    wanted = 0
    if eager and mutual:
        for reply in range(read(below, OWN)):
            wanted |= (level[_key_above(below, reply)] != DONE) << reply
    found = (
        winners_of_32(below, wanted) if read(below, COUNT) > 16 else winners_of_16(below, wanted)
    )
    refuted = found != 0
    while found and mutual:
        level[_key_above(below, first_bit(found))] = DONE
        found &= found - 1
    return refuted


@compiled
def _winner(level: Any, tries: int, stop: int, effort: Any) -> int:
    """A winning move, or NONE, among the first `tries` that are not DONE.

    All that are then DONE lose, except the winner. Each move counts `effort[0]` down. The answer
    is void if that falls below 0, or if `stop` gets set.
    """
    below = advance(level, LEVEL_SIZE)
    for tried in range(tries):
        move = _next_move(level)
        effort[0] -= 1
        if move == NONE or effort[0] < 0 or read_shared(stop):
            break
        level[KEY + move] = DONE
        _play(level, move)
        if not read(below, OWN) or not read(below, LEFT):
            refuted = level[MISERE] != 0
        elif read(below, LEFT) == 1:
            refuted = level[MISERE] == 0
        elif read(below, COUNT) <= 32:
            refuted = _refute_small(level, tried >= _PATIENCE)
        elif read(below, LEFT) == 2:
            refuted = _wins_in_two(below)
        else:
            _rank(below)
            reply = _winner(below, tries | _EVERY, stop, effort)
            refuted = reply != NONE
            if refuted and not level[HANDS]:
                level[_key_above(below, reply)] = DONE
        weight = WEIGHT + (level[TAG + move] >> _SPAN_BITS)
        if not refuted:
            level[weight] -= (level[weight] - _BEST_WEIGHT) * 3 >> 3
            return move
        level[weight] += (WORST_WEIGHT - level[weight]) * 3 >> 4
    return NONE


@compiled
def _list_moves(lookups: Any, state: Any, hand: int, listed: Any, count: int) -> int:
    """Adds to `listed` the moves of a hand that fit."""
    for number in range(len(lookups.moves)):
        move = row_of(lookups.moves, number)
        clash = move[PIECES] & ~hand
        for word in range(lookups.moves.shape[1]):
            clash |= move[word] & state[word]
        listed[count] = number
        count += not clash
    return count


@compiled
def _write_needs(level: Any, lookups: Any, listed: Any) -> int:
    """Numbers afresh the cells and pieces that the moves need. Returns where their columns end."""
    words, renumbered, used = lookups.moves.shape[1], scratch(_MOST_BITS), 0
    for bit in range(64 * words):
        renumbered[bit] = NONE
    for place in range(read(level, COUNT)):
        for column in range(2 * words):
            level[NEEDS + column * COLUMN + place] = 0
        for word in range(words):
            rest = lookups.moves[listed[place], word]
            while rest:
                bit = 64 * word + first_bit(rest)
                if renumbered[bit] == NONE:
                    renumbered[bit] = used
                    used += 1
                bit = renumbered[bit]
                level[NEEDS + (bit >> 5) * COLUMN + place] |= 1 << (bit & 31)
                rest = without_lowest(rest)
    return NEEDS + (used + 31 >> 5) * COLUMN


@entry
def enter(
    address: int,
    lookups: OwnLookups,
    state: Column,
    left: int,
    misere: int,
    stalling: int,
    forgets: int,
    listed: Column,
) -> int:
    """Makes a state the root, and has its moves `listed`. Returns how many, even if too many."""
    level, turn = words_at(address), count_bits(state[PIECES]) & 1
    hands = lookups.hands[0] != lookups.hands[1]
    count = own = _list_moves(lookups, state, lookups.hands[turn], listed, left - left)
    if hands:
        count = _list_moves(lookups, state, lookups.hands[1 - turn], listed, own)
    level[COUNT], level[OWN] = count, own
    if count > MAX_MOVES:
        return count
    end = _write_needs(level, lookups, listed)
    for place in range(count):
        level[TAG + place] = place * SPAN
    for depth in range(left + 1):
        each = advance(level, depth * LEVEL_SIZE)
        each[LEFT], each[HANDS], each[MISERE], each[END] = left - depth, hands, misere, end
        each[STALLS] = stalling and (left - depth) & 1 != misere
        store(each, BITS, lane_bits(32))
        for place in range(count if forgets else 0):
            each[WEIGHT + place] = WORST_WEIGHT
    _rank(level)
    return count


@entry
def search(address: int, tries: int, stop: int) -> int:
    effort = scratch(1)
    effort[0] = _ENDLESS
    return _winner(words_at(address), tries, stop, effort)


@entry
def search_each(
    address: int,
    lookups: OwnLookups,
    states: Matrix,
    lefts: Column,
    misere: int,
    most_effort: int,
    listed: Column,
    outcomes: Column,
) -> int:
    """Sets a state's outcome to 1 if the mover wins, and to 0 if not; or gives up and leaves it."""
    level, effort, no_stop = words_at(address), scratch(1), scratch(1)
    no_stop[0] = 0
    for row in range(len(states)):
        count = enter(address, lookups, row_of(states, row), lefts[row], misere, 0, 1, listed)
        if not read(level, OWN):
            outcomes[row] = misere
        elif count <= MAX_MOVES:
            effort[0] = most_effort
            winner = _winner(level, count, address_of(no_stop), effort)
            if effort[0] >= 0:
                outcomes[row] = winner != NONE
    return 0
