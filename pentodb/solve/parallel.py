"""The top of the search tree: uses what is known, and spreads the rest over the workers.

plies 0 and 1   each child is proved and recorded as a position of its own
ply 2 onwards   the kernel's; a costly position on its own has its moves dealt out
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing

from pentodb.game.bits import CELLS, ply_of
from pentodb.game.value import LOSS, UNKNOWN, WIN, Value, back_up
from pentodb.jobs import Runner
from pentodb.progress import Progress
from pentodb.solve.batches import SearchBatch, search
from pentodb.solve.buffer import WriteBuffer
from pentodb.solve.kernel import kernel_for
from pentodb.store.record import Origin, Record
from pentodb.store.store import Known, value_of

Proved = tuple[int, Known]
"""A state, with what is now known of it."""

FIRST_KERNEL_PLY = 2
COSTLY_FREE_CELLS = 45  # with fewer, a search costs little more than handing it to a thread
CHEAP_BATCH = 32
MOST_MOVES_PER_HAND = 32
REFUTATIONS_KEPT = 16


class ParallelSearch:
    def __init__(
        self,
        buffer: WriteBuffer,
        runner: Runner,
        tick: Callable[[], None],
        progress: Progress | None,
    ) -> None:
        self.nodes = 0
        self.searches = 0
        self._rules = buffer.rules
        self._symmetry = self._rules.symmetry
        self._buffer = buffer
        self._runner = runner
        self._tick = tick
        self._progress = progress or (lambda *_: None)
        self._refutations: deque[int] = deque(maxlen=REFUTATIONS_KEPT)
        # A first compilation belongs in the caller's thread, where Ctrl-C can end it.
        kernel_for(self._rules)

    def prove(self, state: int) -> Known:
        """A state's value, found with all workers and entered."""
        self._tick()
        if known := self._buffer.get(state):
            return known
        ply = ply_of(state)
        moves = self._distinct(state, self._candidates(state))
        children = {move: self._buffer.get(state | move) for move in moves}
        value, move = back_up((move, value_of(child)) for move, child in children.items())
        record = Record(state, value, move, Origin.RETROGRADE)
        if value is UNKNOWN:
            open_moves = [move for move, child in children.items() if child is None]
            if ply >= FIRST_KERNEL_PLY:
                record = self._deal_moves(state, open_moves)
            else:
                values = self._replies(state, open_moves) if ply else self._openings(children)
                with closing(values):
                    record = Record(state, *back_up(values), Origin.SEARCH)
        self._buffer.add(record)
        return _searched(record)

    def prove_each(self, states: Sequence[int]) -> Generator[Proved, None, None]:
        """Proves and enters states side by side, and yields each when it is done."""
        deep = [state for state in states if ply_of(state) >= FIRST_KERNEL_PLY]
        singly = [state for state in states if ply_of(state) < FIRST_KERNEL_PLY]
        if len(deep) < max(2, self._runner.workers) and all(map(self._is_costly, deep)):
            singly, deep = deep + singly, []
        settled: deque[Proved] = deque()
        with closing(self._runner.run(search, self._batches(deep, settled), self._tick)) as run:
            for done in run:
                self.searches += len(done.records)
                for record in done.records:
                    self.nodes += record.nodes
                    self._buffer.add(record)
                    settled.append((record.state, _searched(record)))
                while settled:
                    yield settled.popleft()
        yield from settled
        for state in singly:
            yield state, self.prove(state)

    def _batches(self, states: list[int], settled: deque[Proved]) -> Iterator[SearchBatch]:
        """Batches of the states, but for those that have become known: they go to `settled`."""
        cheap: list[int] = []
        for state in states:
            if known := self._buffer.get(state):
                settled.append((state, known))
            elif self._is_costly(state):
                yield SearchBatch(self._rules, [state])
            else:
                cheap.append(state)
                if len(cheap) == CHEAP_BATCH:
                    yield SearchBatch(self._rules, cheap)
                    cheap = []
        if cheap:
            yield SearchBatch(self._rules, cheap)

    def _is_costly(self, state: int) -> bool:
        return self._rules.size - (state & CELLS).bit_count() >= COSTLY_FREE_CELLS

    def _candidates(self, state: int) -> list[int]:
        if ply_of(state) >= FIRST_KERNEL_PLY and not self._is_costly(state):
            return self._rules.legal(state)
        ranked = kernel_for(self._rules).rank(state)
        if ply_of(state) != 1:
            return ranked
        # What refuted one opening often refutes the next.
        images = [image for move in self._refutations for image in self._symmetry.images(move)]
        return [move for move in images if not move & state] + ranked

    def _distinct(self, state: int, moves: Iterable[int]) -> Iterable[int]:
        """The first of each set of moves that lead to the same position, up to symmetry."""
        first: dict[int, int] = {}
        for move in moves:
            first.setdefault(self._symmetry.canonical(state | move), move)
        return first.values()

    def _openings(self, known: dict[int, Known | None]) -> Generator[tuple[int, Value], None, None]:
        self._refutations.extendleft(child.move for child in known.values() if child and child.move)
        return ((move, self.prove(move).value) for move, child in known.items() if child is None)

    def _replies(self, opening: int, moves: list[int]) -> Generator[tuple[int, Value], None, None]:
        what = f"Replies to {self._rules.move_of(opening)}"
        self._progress(what, 0, len(moves))
        with closing(self.prove_each([opening | move for move in moves])) as results:
            for count, (child, known) in enumerate(results, 1):
                self._progress(what, count, len(moves))
                if known.value is LOSS:
                    self._refutations.appendleft(child ^ opening)
                yield child ^ opening, known.value

    def _deal_moves(self, state: int, moves: list[int]) -> Record:
        costly = self._is_costly(state)
        workers = self._runner.workers if costly else 1
        hands = (SearchBatch(self._rules, [state], hand) for hand in _hands(moves, workers))
        value, winner = LOSS, None
        tried = nodes = 0
        with closing(self._runner.run(search, hands, self._tick)) as run:
            for done in run:
                [record] = done.records
                self.searches += 1
                nodes += record.nodes
                if record.value is WIN:
                    value, winner = WIN, record.move
                    break
                tried += done.moves_tried
                if costly:
                    self._progress("Moves tried", tried, len(moves))
        self.nodes += nodes
        return Record(state, value, winner, Origin.SEARCH, nodes)


def _searched(record: Record) -> Known:
    return Known(record.value, record.move, "search")


def _hands(moves: list[int], workers: int) -> Iterator[list[int]]:
    """Small hands first, where the winner is likely, and last, so that workers end together."""
    dealt = 0
    while dealt < len(moves):
        share = min(dealt, len(moves) - dealt) // (2 * max(workers, 1))
        size = len(moves) if workers == 1 else min(1 + share, MOST_MOVES_PER_HAND)
        yield moves[dealt : dealt + size]
        dealt += size
