"""The top of the search tree: uses what is known, and spreads the rest over the workers.

plies 0 and 1   each child is proved and recorded as a position of its own
ply 2 onwards   the kernel's; a costly position on its own has its moves dealt out

`within` says what is asked: None for the value, a number for whether the game ends within so many
plies, or EXACTLY for the length. A record here is `Records` of one row.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import lru_cache

import numpy as np

from pentodb.game.arrays.lookups import NO_MOVE
from pentodb.game.arrays.rules import Flags, Numbers, plies_of
from pentodb.jobs import Runner
from pentodb.native.arguments import ByteMatrix
from pentodb.progress import Progress
from pentodb.records.arrays import LOST, OPEN, WON, Records
from pentodb.records.deduction import (
    back_up,
    bound_by_the_rules,
    learn_from_horizon,
    may_end_within,
)
from pentodb.records.record import Origin
from pentodb.solve.buffer import WriteBuffer
from pentodb.solve.kernel import EXACTLY, SearchBatch, kernel_for, search

FIRST_KERNEL_PLY = 2
COSTLY_FREE_CELLS = 45  # with fewer, a search costs little more than handing it to a thread
LARGEST_BATCH = 256
NODES_A_BATCH = 1_000_000  # a twentieth of a second; a clock would make the search unrepeatable
MOST_MOVES_A_BATCH = 32
REFUTATIONS_KEPT = 16

Answered = tuple[Numbers, Records]
"""Some rows of those that were asked about, and their records."""


class ParallelSearch:
    def __init__(
        self,
        buffer: WriteBuffer,
        runner: Runner,
        tick: Callable[[], None],
        progress: Progress | None,
    ) -> None:
        self.nodes = self.searches = 0
        self._rules, self._arrays = buffer.rules, buffer.arrays
        self._buffer, self._runner, self._tick = buffer, runner, tick
        self._progress = progress or (lambda *_: None)
        self._openings = ""
        self._refutations: deque[int] = deque(maxlen=REFUTATIONS_KEPT)
        self._rank = lru_cache(1)(lambda state: kernel_for(self._rules).rank(state, tick))

    def prove(self, state: Numbers, within: int | None = None) -> Records:
        """Answers a question about one state, with all workers, and enters what it found."""
        self._tick()
        if (record := self._buffer.find(state)).value[0] == OPEN:
            self._buffer.add(record := self._expand(record, None))
            self._openings = self._openings if record.ply[0] else ""
        while within is not None and self._is_unanswered(record, within)[0]:
            record = self._expand(record, int(record.least[0]) if within == EXACTLY else within)
            self._buffer.add(record)
            record.nodes[0] = 0
        if within == EXACTLY:
            self._buffer.add(record)  # the rules alone may have settled it
        return record

    def prove_array(
        self, states: Numbers, within: int | None, progress: Progress | None = None
    ) -> Records:
        """`prove_each`, with all the answers at the end."""
        found, count = Records.of(self._rules, states), 0
        with closing(self.prove_each(states, within)) as answers:
            for rows, records in answers:
                found[rows] = records
                if progress:
                    progress("Positions searched", count := count + len(rows), len(states))
        return found

    def longest_defences(self, losses: Records) -> Numbers:
        """For losses of known length, a move that lasts so long; NO_MOVE if the length is false."""
        moves, costly = np.full(len(losses), NO_MOVE), self._is_costly(losses.states)
        children = self._arrays.children(losses.states[brief := np.flatnonzero(losses.most <= 2)])
        moves[brief[children.rows[::-1]]] = children.moves[::-1]  # any will do: take the first
        for row in np.flatnonzero(costly & (losses.most > 2)).tolist():
            moves[row] = self._expand(losses[[row]], int(losses.most[row]) - 2).move[0]
        if len(rows := np.flatnonzero(~costly & (losses.most > 2))):
            # Asked whether the game ends two plies sooner, the search names a move that outlasts.
            asked = losses[rows]
            asked.least, asked.move = asked.most - 2, NO_MOVE
            [done] = self._runner.run(search, [SearchBatch(asked, EXACTLY)], self._tick)
            moves[rows] = done.records.move
        return moves

    def prove_each(
        self, states: Numbers, within: int | None = None
    ) -> Generator[Answered, None, None]:
        """Answers a question about states side by side, and yields each when it is entered."""
        deep, costly = plies_of(states) >= FIRST_KERNEL_PLY, self._is_costly(states)
        if deep.sum() < max(2, self._runner.workers) and costly[deep].all():
            deep[:] = False
        known: deque[Answered] = deque()

        nodes, searches = self.nodes, self.searches

        def groups() -> Iterator[Numbers]:
            """Costly states go singly, until their mean cost is known."""
            rest, cheap = np.flatnonzero(deep & costly), np.flatnonzero(deep & ~costly)
            while len(rest):
                fitting = NODES_A_BATCH * (self.searches - searches) // (self.nodes - nodes + 1)
                share = len(rest) // (2 * max(self._runner.workers, 1))
                most = min(fitting, share, 2 * (self.searches - searches), LARGEST_BATCH)
                group, rest = np.split(rest, [max(most, 1) if within is None else 1])
                yield group
            size = min(1 + len(cheap) // max(self._runner.workers, 1), LARGEST_BATCH)
            yield from (cheap[at : at + size] for at in range(0, len(cheap), size))

        def batches() -> Iterator[SearchBatch]:
            for rows in groups():
                records = self._buffer.find(states[rows])
                asked = self._is_unanswered(records, within)
                if within == EXACTLY:
                    self._buffer.add(records[~asked])
                known.append((rows[~asked], records[~asked]))
                if asked.any():
                    weights = self._hopeful_moves(records, within) if costly[rows[0]] else None
                    yield SearchBatch(records[asked], within, weights, rows[asked])

        with closing(self._runner.run(search, batches(), self._tick)) as run:
            for done in run:
                self.searches += len(done.records)
                self.nodes += int(done.records.nodes.sum())
                self._buffer.add(done.records)
                known.append((done.tag, done.records))
                while known:
                    yield known.popleft()
        yield from known
        for rows in np.flatnonzero(~deep)[:, None]:
            yield rows, self.prove(states[rows], within)

    def _is_unanswered(self, records: Records, within: int | None) -> Flags:
        """For a question of length, it first gives the records the bounds that the rules imply."""
        if within is None:
            return ~records.is_known
        bound_by_the_rules(records)
        return ~records.is_exact if within == EXACTLY else may_end_within(records, within)

    def _is_costly(self, states: Numbers) -> Flags:
        bits = np.bitwise_count(states.view(np.uint64)).sum(axis=1)
        return self._rules.size - (bits.astype(np.int64) - plies_of(states)) >= COSTLY_FREE_CELLS

    def _hopeful_moves(self, record: Records, within: int | None) -> ByteMatrix | None:
        """A move known not to win is not tried for a quick win, and known winners go first."""
        if within is None or record.value[0] != WON:
            return None
        children = self._arrays.children(record.states)
        values = self._buffer.find(children.states).value
        weights = np.zeros((1, len(self._rules.placements)), np.uint8)
        weights[0, children.moves] = np.select([values == LOST, values == OPEN], [255, 1])
        return weights

    def _expand(self, record: Records, within: int | None) -> Records:
        """Answers a question from the children, searching those that leave it open."""
        moves = self._distinct(record, self._candidates(record, within))
        children = self._buffer.find(record.states | self._arrays.lookups.placements[moves])
        sooner = None if within is None else within - 1

        def serves(records: Records) -> Flags:
            """Whether these children give the player to move what the question is about."""
            if sooner is None:
                return records.value == LOST
            if record.value[0] == LOST:
                return records.least > sooner
            return (records.value == LOST) & (records.most <= sooner)

        rows = np.flatnonzero(self._is_unanswered(children, sooner))
        searches, best = not serves(children).any() and len(rows) > 0, None
        if searches and record.ply[0] >= FIRST_KERNEL_PLY:
            best = self._deal_moves(record, moves[rows], within)
        elif searches:
            self._prove_children(record, moves, children, rows, sooner, serves)

        if within is None:
            if best is not None:  # it stands for all the moves that were dealt
                children.value[rows] = WON
                children.value[moves == best.move[0]] = -best.value[0]
            record = back_up(record.states, children, moves, np.zeros_like(moves))
            record.origin[0] = Origin.SEARCH if searches else Origin.RETROGRADE
        else:
            found = [*moves[serves(children)], NO_MOVE if best is None else best.move[0]]
            learn_from_horizon(record := record.copy(), within, np.array(found[:1]))
        record.nodes[0] = 0 if best is None else best.nodes[0]
        return record

    def _candidates(self, record: Records, within: int | None) -> Numbers:
        [ply], [state] = record.ply, self._arrays.states(record.states)
        if within is None and ply >= FIRST_KERNEL_PLY and not self._is_costly(record.states)[0]:
            return self._arrays.children(record.states).moves
        # A reply that is nearly a refutation is also the likeliest to last long.
        if within is not None and (ply != 1 or record.value[0] == WON):
            states, moves, _ = self._arrays.children(record.states)
            return moves[np.lexsort([self._arrays.count_legal(states), moves != record.move[0]])]
        ranked = self._rank(state)
        if ply != 1:
            return ranked
        # What refuted one opening often refutes the next.
        images = self._arrays.lookups.move_images[:, list(self._refutations)].T.ravel()
        return np.concatenate([images[np.isin(images, ranked)], ranked])

    def _distinct(self, record: Records, moves: Numbers) -> Numbers:
        """The first of each set of moves that lead to the same position, up to symmetry."""
        self._arrays.canonicalize(after := record.states | self._arrays.lookups.placements[moves])
        return moves[np.sort(np.unique(after.view(f"V{after[0].nbytes}"), return_index=True)[1])]

    def _prove_children(
        self,
        record: Records,
        moves: Numbers,
        children: Records,
        rows: Numbers,
        within: int | None,
        serves: Callable[[Records], Flags],
    ) -> None:
        """Fills in those rows of `children`, until one serves."""
        at_start, count = not record.ply[0], 0
        if at_start:
            self._refutations.extendleft(children.move[children.value == WON].tolist())
        what = f"Replies to {self._rules.describe(record.at().state)}"
        self._show_openings(record, children)
        with closing(self.prove_each(children.states[rows], within)) as answers:
            for done, records in answers:
                children[rows[done]] = records
                self._show_openings(record, children)
                if len(done) and not at_start:
                    self._progress(self._openings + what, count := count + len(done), len(rows))
                if len(serving := moves[rows[done[serves(records)]]]):
                    self._refutations.extendleft([] if at_start else serving[:1].tolist())
                    return

    def _show_openings(self, record: Records, children: Records) -> None:
        """From the empty board, the count of replies starts again with each opening."""
        if not record.ply[0] and not record.is_known[0]:
            refuted = np.count_nonzero(children.value == WON)
            self._openings = f"Openings refuted: {refuted:,} of {len(children):,}. "

    def _deal_moves(self, record: Records, moves: Numbers, within: int | None) -> Records:
        """The record as if these were the only moves. Its move is the one that serves, if any."""
        costly = self._is_costly(record.states)[0]
        asked, best, tried, nodes = record.copy(), record.copy(), 0, 0
        asked.least[0], best.move[0] = min(asked.least[0], within or 0), NO_MOVE

        def batches() -> Iterator[SearchBatch]:
            for some in _portions(moves.tolist(), self._runner.workers if costly else 1):
                weights = np.zeros((1, len(self._rules.placements)), np.uint8)
                weights[0, some] = 1
                yield SearchBatch(asked, within, weights, len(some))

        with closing(self._runner.run(search, batches(), self._tick)) as run:
            for done in run:
                self.searches += 1
                found, tried = done.records, tried + done.tag
                nodes += found.nodes[0]
                served = found.value[0] == WON
                if within is not None:
                    served = served == (found.most[0] <= within)
                if served or (within is None and found.value[0] > best.value[0]):
                    best = done.records
                if served:
                    break
                if costly:
                    self._progress("Moves tried", tried, len(moves))
        self.nodes += int(nodes)
        best.nodes[0] = nodes
        return best


def _portions(moves: list[int], workers: int) -> Iterator[list[int]]:
    """Small at first, where the winner is likely, and at last, so that workers end together."""
    dealt = 0
    while dealt < len(moves):
        share = min(dealt, len(moves) - dealt) // (2 * max(workers, 1))
        size = len(moves) if workers == 1 else min(1 + share, MOST_MOVES_A_BATCH)
        yield moves[dealt : dealt + size]
        dealt += size
