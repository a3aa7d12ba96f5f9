"""Decides a ply from the one after it."""

from collections.abc import Callable, Iterator

import numpy as np

from pentodb.builder.sinks import Sink
from pentodb.game.arrays.rules import Numbers
from pentodb.records.arrays import WON, Records
from pentodb.records.deduction import back_up, bound_by_the_rules, settle_endings
from pentodb.records.record import UNBOUNDED, Origin
from pentodb.solve.buffer import WriteBuffer

_CHILDREN_AT_ONCE = 200_000
_FIRST_LOOK = 16  # one child in so many is enough to show most wins


def back_up_span(sink: Sink, records: Records, slots: Numbers, tick: Callable[[], None]) -> bool:
    """Returns whether the children decided all of them."""
    parts, decided = [records[:0]], True
    try:
        for rows, part in _decide(sink.buffer, records, sink.length, tick):
            parts.append(part[part.is_known])
            is_done = part.is_exact if sink.length else part.is_known
            sink.counts.retrograde += len(sink.enter(slots[rows[is_done]], part.value[is_done]))
            decided &= bool(is_done.all())
    finally:  # all at once, since each commit of scattered records copies the file's pages
        sink.keep(Records.joined(parts))
    return decided


def _decide(
    buffer: WriteBuffer, records: Records, length: bool, tick: Callable[[], None]
) -> Iterator[tuple[Numbers, Records]]:
    """Some rows at a time, with what their children or the end of the game say. It may be OPEN."""
    arrays, counts = buffer.arrays, buffer.arrays.count_legal(records.states)
    settle_endings(over := records[counts == 0])
    over.origin, over.nodes = Origin.RETROGRADE, 0
    if length:
        bound_by_the_rules(over)
    yield np.flatnonzero(counts == 0), over
    playing = np.flatnonzero(counts)
    cuts = np.flatnonzero(np.diff(np.cumsum(counts[playing]) // _CHILDREN_AT_ONCE)) + 1
    for rows in np.split(playing, cuts) if len(playing) else ():
        tick()
        if not length:
            children, moves, parents = arrays.children(states := records.states[rows])
            some = (np.arange(len(moves)) % _FIRST_LOOK == 0) | (np.diff(parents, prepend=-1) > 0)
            guessed = back_up(states, buffer.find(children[some]), moves[some], parents[some])
            guessed.least, guessed.most = 0, UNBOUNDED  # another child may be quicker
            yield rows[guessed.value == WON], guessed[guessed.value == WON]
            rows = rows[guessed.value != WON]
        if len(rows):
            children, moves, parents = arrays.children(states := records.states[rows])
            found = buffer.find(children)
            if length:
                bound_by_the_rules(found)
            yield rows, back_up(states, found, moves, parents)
