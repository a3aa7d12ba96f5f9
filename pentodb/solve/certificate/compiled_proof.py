"""Walks a lost position's proof on the kernel's nodes, and picks answers that keep it small.

A `node` here is a lost position, and its OPEN moves are those that still need an answer. The node
behind it holds the replies to one of them. Only the kernel says that a reply wins: this file
chooses among those that do.
"""

import math

import numpy as np

from pentodb.kernel.interface import LOSS, STOPPED
from pentodb.kernel.layout import (
    EVENS,
    GATHERED,
    KEYS,
    MOVES,
    OPEN,
    PICKED,
    ROOT_NODE,
    STOP_ADDRESS,
    WIDE_NODE,
)
from pentodb.kernel.nodes import (
    choose_child,
    column,
    columns_of,
    list_chosen,
    make_wide,
    movers,
    moves_left,
)
from pentodb.kernel.ordering import close, set_keys
from pentodb.kernel.variant import MISERE
from pentodb.kernel.wide import UNLIMITED, search_wide
from pentodb.native.arguments import Column
from pentodb.native.bitsets import without_lowest
from pentodb.native.functions import compiled, entry, recursive
from pentodb.native.intrinsics import atomic_load, lowest_bit, popcount
from pentodb.native.memory import floats, shorts, words

# Measured on the standard game.
_CLOSING_BONUS = 0.7  # off a reply's key, times the log of the number of moves that it would close
_MANY_REPLIES = 64  # among fewer, the first win is nearly as good as the best
_TRIES = 50  # the search for one more win to compare ends after this many failures


@compiled
def _first_open(node: int) -> int:
    for block in range(columns_of(node)):
        if words(node + OPEN)[block]:
            return 64 * block + lowest_bit(words(node + OPEN)[block])
    return LOSS


@compiled
def _play(work: int, node: int, move: int) -> int:
    """Makes the node after a move, right behind its parent."""
    choose_child(node, move)
    make_wide(node, list_chosen(work, node), node + WIDE_NODE, moves_left(work, node))
    return node + WIDE_NODE


@compiled
def _leave_the_same(node: int, move: int, answer: int, other: int, reply: int) -> bool:
    for block in range(columns_of(node)):
        rows = words(column(node, block))
        if rows[move] & rows[answer] != rows[other] & rows[reply]:
            return False
    return True


@compiled
def _transpositions(work: int, node: int, move: int, reply: int, closing: bool) -> int:
    """Counts the open moves after which some reply leaves what `move` and its `reply` leave."""
    answer, columns = np.int64(shorts(node + PICKED)[reply]), columns_of(node)
    # Both moves of such a pair are clear of all that is left.
    clear = words(node + GATHERED)
    for block in range(columns):
        clear[block] = -1
    for number in range(columns):
        left = words(column(node, number))[move] & words(column(node, number))[answer]
        while left:
            for block in range(columns):
                clear[block] &= words(column(node, block))[64 * number + lowest_bit(left)]
            left = without_lowest(left)
    count = 0
    for number in range(columns):
        others = words(node + OPEN)[number] & clear[number]
        while others:
            other, others = 64 * number + lowest_bit(others), without_lowest(others)
            if _has_reply_like(work, node, move, answer, other):
                count += 1
                if closing:
                    close(node, other)
    return count


@compiled
def _has_reply_like(work: int, node: int, move: int, answer: int, other: int) -> bool:
    for block in range(columns_of(node)):
        winners = movers(words(node + EVENS)[block], moves_left(work, node) - 1)
        replies = words(node + GATHERED)[block] & words(column(node, block))[other] & winners
        while replies:
            if _leave_the_same(node, move, answer, other, 64 * block + lowest_bit(replies)):
                return True
            replies = without_lowest(replies)
    return False


@compiled
def _next_move(work: int, node: int) -> int:
    """The first open move, with the node of its replies made; or LOSS if none is open."""
    while True:
        move = _first_open(node)
        if move == LOSS or _first_open(_play(work, node, move)) != LOSS or not MISERE:
            return move
        close(node, move)  # it leaves the winner no move, so it needs no answer


@compiled
def _first_win(work: int, node: int, move: int) -> int:
    """A winning reply that leaves few moves and closes many; else LOSS or STOPPED."""
    replies = node + WIDE_NODE
    set_keys(work, replies)
    for reply in range(words(replies)[MOVES]):
        if words(replies + OPEN)[reply >> 6] >> (reply & 63) & 1:
            closed = _transpositions(work, node, move, reply, False)
            floats(replies + KEYS)[reply] -= _CLOSING_BONUS * math.log(closed)
    return search_wide(work, replies, UNLIMITED, 0, 0)


@recursive
def _size_after(work: int, replies: int, winning: int, enough: int) -> int:
    """Counts a winning reply and the first wins that follow it, until there are `enough`."""
    node, size = _play(work, replies, winning), 1
    while size < enough:
        move = _next_move(work, node)
        reply = LOSS if move == LOSS else _first_win(work, node, move)
        if reply < 0:
            break
        _transpositions(work, node, move, reply, True)
        size += _size_after(work, node + WIDE_NODE, reply, enough - size)
    return size


@compiled
def _best_win(work: int, node: int, move: int, wins: int) -> int:
    """Of the first few `wins`, that with the smallest proof for each move that it closes."""
    replies = node + WIDE_NODE
    best = reply = _first_win(work, node, move)
    if wins == 1 or words(replies)[MOVES] < _MANY_REPLIES:
        return best
    least = 1e12
    while reply >= 0:
        closed = _transpositions(work, node, move, reply, False)
        cost = _size_after(work, replies, reply, math.ceil(least * closed)) / closed
        if cost < least:
            best, least = reply, cost
        close(replies, reply)
        wins -= 1
        reply = search_wide(work, replies, _TRIES, 0, 0) if wins else LOSS
    return best


@entry
def keep_open(work: int, moves: Column) -> int:
    """Closes the root's moves but for those in a set. Returns how many stay open."""
    root, count = work + ROOT_NODE, 0
    for block in range(columns_of(root)):
        words(root + OPEN)[block] &= moves[block]
        count += popcount(words(root + OPEN)[block])
    return count


@entry
def go_on(work: int, depth: Column, wins: int, ranks: Column, stop: int) -> int:
    """Writes the next answers of the root's proof. `depth` starts at 0, and keeps the place.

    Returns how many it wrote, which is 0 at the end; or STOPPED; or LOSS, if a move has no answer.
    """
    words(work)[STOP_ADDRESS] = stop
    written = 0
    while written < len(ranks):
        if atomic_load(stop):
            return STOPPED
        node = work + ROOT_NODE + WIDE_NODE * depth[0]
        move = _next_move(work, node)
        if move == LOSS:
            if not depth[0]:
                break
            depth[0] -= 2
            continue
        replies = node + WIDE_NODE
        first = _first_open(replies)  # with hands, the winner's moves are numbered from here
        reply = _best_win(work, node, move, wins)
        if reply < 0:
            return reply
        _transpositions(work, node, move, reply, True)
        _play(work, replies, reply)
        ranks[written] = reply - first
        written += 1
        depth[0] += 2
    return written
