"""A worker's job in the build of a table: it gets slots and open bits, and returns values.

A win is proved by a lost child, and that child proves all its parents won. Most of those are in the
same block, so the job skips what it has settled already. `Block` shares more, if searches are slow.
"""

import time
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pentodb.builder.block import Block
from pentodb.game.arrays.rules import Numbers, array_rules
from pentodb.records.arrays import WON, Records
from pentodb.rules import Rules
from pentodb.solve.kernel import kernel_for
from pentodb.stop import Stop
from pentodb.tables.numbering import NO_SLOT, Numbering, numbering
from pentodb.tables.page_arrays import Values

ROUNDS = 64  # a job looks at what is still open each time it has searched such a share of its span
_MOST_A_ROUND = 2000


class TableJob(NamedTuple):
    """The span of slots from `start` to before `end`, of which it is to settle those `asked`."""

    rules: Rules
    ply: int
    start: int
    end: int
    open_bits: NDArray[np.uint8]
    asked: NDArray[np.int32]  # counted from `start`
    shares: bool  # only if the span lies in one block


class TableResult(NamedTuple):
    searched: NDArray[np.int32]
    values: Values
    won: NDArray[np.int32]  # other slots, anywhere in the ply
    asked: int
    nodes: int
    seconds: float


def search_slots(job: TableJob, stop: Stop) -> TableResult:
    (kernel := kernel_for(job.rules)).prepare()
    started, numbers = time.perf_counter(), numbering(job.rules, job.ply)
    moves = _moves_of(numbers, job.start, job.end)
    placements = array_rules(job.rules).lookups.placements
    is_open = np.unpackbits(job.open_bits, count=len(moves) + 1).view(np.bool_)  # see `Block`
    block = _block_of(numbers, len(placements), job.start, job.end) if job.shares else None
    searched, values, won, nodes = [], [], [], 0
    size = min(1 + len(is_open) // ROUNDS, _MOST_A_ROUND)
    for at in range(0, len(job.asked), size):
        slots = job.asked[at : at + size]
        slots = slots[is_open[slots]]
        played = placements[moves[slots]]
        records = Records.of(job.rules, np.bitwise_or.reduce(played, axis=1))
        if block:
            refutations = kernel.answer_with_refutations(
                records, stop, block.weights(slots, is_open)
            )
            block.learn(slots, refutations, is_open)
        else:
            kernel.answer(records, stop)
        parents = _other_parents(numbers, records, played)
        settled = np.concatenate(
            [slots, parents[(job.start <= parents) & (parents < job.end)] - job.start]
        )
        is_open[settled] = False
        searched.append(slots + job.start)
        values.append(records.value)
        won.append(parents)
        nodes += int(records.nodes.sum())
    return TableResult(
        np.concatenate(searched, dtype=np.int32),
        np.concatenate(values, dtype=np.int8),
        np.concatenate(won, dtype=np.int32),
        len(job.asked),
        nodes,
        time.perf_counter() - started,
    )


_moves_of = lru_cache(2)(Numbering.moves_of)


@lru_cache(2)
def _block_of(numbers: Numbering, placements: int, start: int, end: int) -> Block:
    """One for all the threads of a process, so that each gains from the others' searches."""
    return Block(_moves_of(numbers, start, end), placements)


def _other_parents(numbers: Numbering, records: Records, played: Numbers) -> Numbers:
    """The slots of each win's lost child, less one of the moves that were `played`."""
    wins = (records.value == WON) & records.has_move
    parents = (records[wins].after_moves()[:, None] ^ played[wins]).reshape(-1, played.shape[2])
    records.arrays.canonicalize(parents)
    slots = numbers.slots_of(parents)
    return slots[slots != NO_SLOT]  # with hands, a move of the other player cannot be the last
