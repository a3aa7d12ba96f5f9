"""The search of a wide node four plies before the horizon, which makes no children.

A move there wins only if an ender, a move that leaves no move at all, answers every reply.
Nearly any reply rules that out, so cutting a matrix for the child would be most of the work.
"""

from pentodb.kernel.interface import LOSS
from pentodb.kernel.layout import CHOSEN, GATHERED, NODES, OPEN
from pentodb.kernel.nodes import column, columns_of
from pentodb.kernel.ordering import close_both, untried
from pentodb.native.bitsets import without_lowest
from pentodb.native.functions import compiled, inlined
from pentodb.native.intrinsics import highest_bit, lowest_bit
from pentodb.native.memory import words


@inlined
def _has_ender(node: int, move: int, reply: int) -> bool:
    """After both moves. A move that some other move leaves legal is no ender."""
    legal, maybe, columns = words(node + CHOSEN), words(node + GATHERED), columns_of(node)
    for number in range(columns):
        rows = words(column(node, number))
        legal[number] = maybe[number] = rows[move] & rows[reply]
    for block in range(columns):
        while maybe[block]:
            tried, near, far = 64 * block + lowest_bit(maybe[block]), LOSS, LOSS
            for number in range(columns):
                kept = legal[number] & words(column(node, number))[tried]
                near = 64 * number + lowest_bit(kept) if kept and near == LOSS else near
                far = 64 * number + highest_bit(kept) if kept else far
            if near == LOSS:
                return True
            for number in range(block, columns):
                rows = words(column(node, number))
                maybe[number] &= ~(rows[near] | rows[far])
    return False


@inlined
def _lasting_reply(node: int, move: int) -> int:
    """A reply that no ender answers, or LOSS. Open moves go first: `move` then refutes them too."""
    for flip in range(2):
        for number in range(columns_of(node)):
            replies = words(column(node, number))[move] & (words(node + OPEN)[number] ^ -flip)
            while replies:
                reply = 64 * number + lowest_bit(replies)
                if not _has_ender(node, move, reply):
                    return reply
                replies = without_lowest(replies)
    return LOSS


@compiled
def search_near_horizon(work: int, node: int) -> int:
    """A winning move among the wanted ones, or LOSS."""
    for number in range(columns_of(node)):
        while untried(node, number):
            words(work)[NODES] += 1
            move = 64 * number + lowest_bit(untried(node, number))
            reply = _lasting_reply(node, move)
            if reply == LOSS:
                return move
            close_both(work, node, move, reply)
    return LOSS
