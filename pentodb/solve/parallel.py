"""The top of the search tree: uses what is known, and spreads the rest over the workers.

plies 0 and 1   each child is proved and recorded as a position of its own
ply 2 onwards   the kernel's; a costly position on its own has its moves dealt out
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing

from pentodb.game.bits import CELLS, ply_of
from pentodb.game.notation import format_move
from pentodb.game.symmetry import symmetry_of
from pentodb.jobs import Runner
from pentodb.progress import Progress
from pentodb.solve.batches import Finding, Task, search
from pentodb.solve.buffer import Ledger
from pentodb.solve.kernel import engine_for
from pentodb.store.record import Origin

FIRST_KERNEL_PLY = 2
COSTLY_FREE_CELLS = 45  # with fewer, a search costs little more than handing it to a thread
CHEAP_BATCH = 32
MOST_MOVES_PER_TASK = 32
REFUTATIONS_KEPT = 16


class Prover:
    def __init__(
        self,
        ledger: Ledger,
        runner: Runner,
        tick: Callable[[], None],
        progress: Progress | None,
    ) -> None:
        self.nodes = 0
        self.searches = 0
        self._board = ledger.board
        self._symmetry = symmetry_of(self._board)
        self._ledger = ledger
        self._runner = runner
        self._tick = tick
        self._progress = progress or (lambda *_: None)
        self._refutations: deque[int] = deque(maxlen=REFUTATIONS_KEPT)
        # A first compilation belongs in the caller's thread, where Ctrl-C can end it.
        engine_for(self._board)

    def prove(self, state: int) -> int | None:
        """A winning move, or None for a loss, found with all workers and recorded."""
        self._tick()
        if fact := self._ledger.get(state):
            return fact.move
        ply = ply_of(state)
        open_moves = []
        for move in self._distinct(state, self._candidates(state)):
            child = self._ledger.get(state | move)
            if child is None:
                open_moves.append(move)
            elif child.move is None:
                self._ledger.record(Finding(state, move, 0), Origin.RETROGRADE)
                return move
            elif ply == 0:
                self._refutations.appendleft(child.move)
        if ply == 0:
            finding = Finding(state, self._find_opening(open_moves), 0)
        elif ply == 1:
            finding = Finding(state, self._find_refutation(state, open_moves), 0)
        else:
            finding = self._deal_moves(state, open_moves)
        self._ledger.record(finding, Origin.SEARCH if open_moves else Origin.RETROGRADE)
        return finding.move

    def prove_each(self, states: Sequence[int]) -> Generator[tuple[int, int | None], None, None]:
        """Proves and records states side by side, and yields each with its move when it is done."""
        deep = [state for state in states if ply_of(state) >= FIRST_KERNEL_PLY]
        singly = [state for state in states if ply_of(state) < FIRST_KERNEL_PLY]
        if len(deep) < max(2, self._runner.workers) and all(map(self._is_costly, deep)):
            singly, deep = deep + singly, []
        settled: deque[tuple[int, int | None]] = deque()
        with closing(self._runner.run(search, self._batches(deep, settled), self._tick)) as run:
            for done in run:
                self.searches += len(done.findings)
                for finding in done.findings:
                    self.nodes += finding.nodes
                    self._ledger.record(finding)
                    settled.append((finding.state, finding.move))
                while settled:
                    yield settled.popleft()
        yield from settled
        for state in singly:
            yield state, self.prove(state)

    def _batches(self, states: list[int], settled: deque[tuple[int, int | None]]) -> Iterator[Task]:
        """Tasks for the states, but for those that have become known: they go to `settled`."""
        cheap: list[int] = []
        for state in states:
            if fact := self._ledger.get(state):
                settled.append((state, fact.move))
            elif self._is_costly(state):
                yield Task(self._board, [state])
            else:
                cheap.append(state)
                if len(cheap) == CHEAP_BATCH:
                    yield Task(self._board, cheap)
                    cheap = []
        if cheap:
            yield Task(self._board, cheap)

    def _is_costly(self, state: int) -> bool:
        return self._board.size - (state & CELLS).bit_count() >= COSTLY_FREE_CELLS

    def _candidates(self, state: int) -> list[int]:
        if ply_of(state) >= FIRST_KERNEL_PLY and not self._is_costly(state):
            return self._board.legal_moves(state)
        ranked = engine_for(self._board).rank(state)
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

    def _find_opening(self, moves: list[int]) -> int | None:
        return next((move for move in moves if self.prove(move) is None), None)

    def _find_refutation(self, opening: int, replies: list[int]) -> int | None:
        what = f"Replies to {format_move(self._board, opening)}"
        self._progress(what, 0, len(replies))
        with closing(self.prove_each([opening | reply for reply in replies])) as results:
            for count, (child, answer) in enumerate(results, 1):
                self._progress(what, count, len(replies))
                if answer is None:
                    self._refutations.appendleft(child ^ opening)
                    return child ^ opening
        return None

    def _deal_moves(self, state: int, moves: list[int]) -> Finding:
        costly = self._is_costly(state)
        workers = self._runner.workers if costly else 1
        tasks = (Task(self._board, [state], hand) for hand in _hands(moves, workers))
        winner = None
        tried = nodes = 0
        with closing(self._runner.run(search, tasks, self._tick)) as run:
            for done in run:
                _, winner, spent = done.findings[0]
                self.searches += 1
                nodes += spent
                if winner is not None:
                    break
                tried += len(done.task.moves or ())
                if costly:
                    self._progress("Moves tried", tried, len(moves))
        self.nodes += nodes
        return Finding(state, winner, nodes)


def _hands(moves: list[int], workers: int) -> Iterator[list[int]]:
    """Small hands first, where the winner is likely, and last, so that workers end together."""
    dealt = 0
    while dealt < len(moves):
        share = min(dealt, len(moves) - dealt) // (2 * max(workers, 1))
        size = len(moves) if workers == 1 else min(1 + share, MOST_MOVES_PER_TASK)
        yield moves[dealt : dealt + size]
        dealt += size
