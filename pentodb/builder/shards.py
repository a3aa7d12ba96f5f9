"""Which positions belong to one shard of a build of records."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from pentodb.builder.run import Order
from pentodb.game.arrays.rules import Flags, Numbers
from pentodb.tables.numbering import TooLarge, numbering

_SCATTER = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio


def shard_filter(order: Order) -> Callable[[Numbers], Flags]:
    """The part is that of the ply's table, whose positions share moves and so share proofs.

    Where there can be no table, the states are scattered over the shards.
    """
    number, parts = order.shard
    if parts == 1:
        return lambda states: np.ones(len(states), np.bool_)
    with suppress(TooLarge):
        if not order.start.ply:
            numbers = numbering(order.start.rules, order.ply)
            start, end = numbers.pages[list(numbers.part(number, parts))]
            return lambda states: ((slots := numbers.slots_of(states)) >= start) & (slots < end)

    def scattered(states: Numbers) -> Flags:
        mixed = np.bitwise_xor.reduce(states.view(np.uint64), axis=1) * _SCATTER
        return (mixed >> np.uint64(32)) % np.uint64(parts) == number - 1

    return scattered
