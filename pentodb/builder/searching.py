"""Deals the open positions of each span out to the workers, whose jobs run the kernel.

A win is proved by a lost child, and that child proves all its parents won. Most of those lie in the
same span, so a job searches in rounds, and skips what has been settled meanwhile.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pentodb.builder.lister import Span
from pentodb.builder.sharing import Sharing, can_share
from pentodb.builder.sinks import Sink
from pentodb.game.arrays.rules import Flags, Numbers
from pentodb.jobs import Runner
from pentodb.records.arrays import WON, Records
from pentodb.solve.kernel import EXACTLY, kernel_for
from pentodb.stop import Stop
from pentodb.tables.numbering import NO_SLOT, Numbering, numbering

JOB_SECONDS, LARGEST_JOB = 0.4, 1 << 16
WORKERS_A_SECOND = 100  # with more workers than one writer can serve so often, jobs get longer
SLOW_SECONDS = 3e-4  # a quicker search gains less from `Sharing` than that costs
_ROUNDS_A_SPAN, _LONGEST_ROUND = 64, 2000

_sharing = lru_cache(2)(Sharing)  # one for all the threads of a process


class OpenSlots(NamedTuple):
    """The slots of a span, from `first` on, in the `numbering` of `depth` moves after `start`.

    Threads all read and clear the same flags; a cluster's worker gets a copy.
    """

    start: int
    depth: int
    first: int
    flags: Flags  # as in `Sharing`

    def close(self, slots: Numbers) -> None:
        within = (self.first <= slots) & (slots < self.first + len(self.flags))
        self.flags[slots[within] - self.first] = False


class Job(NamedTuple):
    records: Records
    slots: Numbers
    length: bool
    span: OpenSlots | None  # without it, the job takes no retrograde steps
    shares: bool
    ticket: int


class Searched(NamedTuple):
    records: Records
    slots: Numbers
    won: Numbers  # other slots, anywhere in the ply
    asked: int
    seconds: float
    ticket: int


def search_spans(
    spans: Iterator[Span], sink: Sink, runner: Runner, tick: Callable[[], None], steps: bool
) -> None:
    """With `steps`, it takes retrograde steps where it can."""
    walk, counts, numbers = sink.walk, sink.counts, sink.walk.lister.numbers
    size, seconds_each, open_slots = 1, SLOW_SECONDS, None

    def jobs() -> Iterator[Job]:
        nonlocal open_slots
        for (first, *_), end, states, slots in spans:
            records, slots = sink.unknown(states, slots)
            if steps and walk.lister.is_numbered and not sink.length:
                flags = np.zeros(end - first + 1, np.bool_)
                flags[slots - first] = True
                open_slots = OpenSlots(walk.lister.start, numbers.ply, first, flags)
            may_share = bool(open_slots) and can_share(records.arrays, numbers, first, end)
            # In random order, so that short runs do not all end on the same hard positions.
            queue, ticket = np.random.default_rng().permutation(len(slots)), len(walk.begun) - 1
            while len(queue):
                share = max(len(queue) // runner.workers, 1 + size // 16)  # so that all get some
                rows, queue = np.split(queue, [min(size, share)])
                rows = rows[sink.is_open(slots[rows])]
                asked = records[rows], slots[rows]
                if (
                    is_slow := seconds_each > SLOW_SECONDS
                ):  # another build may have got there meanwhile
                    asked = sink.unknown(asked[0].states, asked[1])
                if len(asked[1]):
                    walk.jobs_out[ticket] += 1
                    span = open_slots if is_slow or seconds_each > sink.steps_pay_from else None
                    yield Job(*asked, sink.length, span, may_share and is_slow, ticket)

    positions = seconds = 0.0  # of the last few jobs
    with closing(runner.run(search, jobs(), tick)) as results:
        for done in results:
            sink.keep(done.records)
            counts.searched += len(sink.enter(done.slots, done.records.value))
            counts.retrograde += sink.enter_wins(done.won)
            counts.nodes += int(done.records.nodes.sum())
            if open_slots:
                open_slots.close(np.concatenate([done.slots, done.won]))
            walk.jobs_out[done.ticket] -= 1
            walk.move_bookmark()
            positions, seconds = 0.8 * positions + done.asked, 0.8 * seconds + done.seconds + 1e-6
            aim = max(JOB_SECONDS, runner.workers / WORKERS_A_SECOND)
            seconds_each = seconds / positions
            size = int(min(1 + aim / seconds_each, 4 * positions, LARGEST_JOB))


def search(job: Job, stop: Stop) -> Searched:
    """Runs on a worker."""
    (kernel := kernel_for(job.records.rules)).prepare(job.length)
    started, records, slots, won = time.perf_counter(), job.records, job.slots, job.slots[:0]
    if job.span:
        parts, *others = zip(*_rounds(job, job.span, stop), strict=True)
        records, (slots, won) = Records.joined(parts), map(np.concatenate, others)
    else:
        kernel.answer(records, stop, EXACTLY if job.length else None)
    return Searched(records, slots, won, len(job.slots), time.perf_counter() - started, job.ticket)


def _rounds(job: Job, span: OpenSlots, stop: Stop) -> Iterator[tuple[Records, Numbers, Numbers]]:
    rules, end = job.records.rules, span.first + len(span.flags) - 1
    kernel, numbers = kernel_for(rules), numbering(rules, span.depth, span.start)
    sharing = _sharing(job.records.arrays, numbers, span.first, end) if job.shares else None
    size = min(1 + len(span.flags) // _ROUNDS_A_SPAN, _LONGEST_ROUND)
    for at in range(0, len(job.slots), size):
        rows = at + np.flatnonzero(span.flags[job.slots[at : at + size] - span.first])
        records, offsets = job.records[rows], job.slots[rows] - span.first
        if sharing:
            records = Records.of(rules, sharing.states(offsets))
            weights = sharing.weights(offsets, span.flags)
            refutations = kernel.answer_with_refutations(records, stop, weights)
            sharing.learn(offsets, refutations, span.flags)
        else:
            kernel.answer(records, stop)
        span.close(np.concatenate([job.slots[rows], won := _other_parents(numbers, records)]))
        yield records, job.slots[rows], won


def _other_parents(numbers: Numbering, records: Records) -> Numbers:
    """The slots that the lost child of each win proves won as well."""
    wins = records[(records.value == WON) & records.has_move]
    parents, moves, rows = records.arrays.parents(wins.after_moves())
    records.arrays.canonicalize(parents := parents[moves != wins.move[rows]])
    slots = numbers.slots_of(parents)
    return slots[slots != NO_SLOT]
