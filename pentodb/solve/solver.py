"""Answers positions from what is known, else by search, and stores what it proved."""

import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice

from pentodb.errors import InputError, Stopped
from pentodb.game.position import Position
from pentodb.game.symmetry import symmetry_of
from pentodb.jobs import open_runner
from pentodb.progress import Progress
from pentodb.solve.answers import LOSS, UNKNOWN, WIN, Answer
from pentodb.solve.buffer import Ledger
from pentodb.solve.lookup import count_moves, look_up, make_answer
from pentodb.solve.parallel import Prover
from pentodb.stop import Stop
from pentodb.store.store import Knowledge

RETROGRADE_TO = 3  # so that every value at plies 0 to 2 that follows from a loss is kept
READ_AHEAD = 4096
ANSWER_SECONDS = 0.2


class Solver:
    def __init__(
        self,
        knowledge: Knowledge,
        workers: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.knowledge = knowledge
        self.workers = workers
        self.progress = progress

    def solve(self, position: Position, stop: Stop | None = None) -> Answer:
        self._create_database()
        known = look_up(self.knowledge, position)
        if known.value != UNKNOWN:
            return known
        ledger = Ledger(self.knowledge, retrograde_to=RETROGRADE_TO)
        with self._prover(ledger, stop) as prover:
            move = prover.prove(position.state)
        return _searched(position, move)

    def solve_many(self, positions: Iterable[Position]) -> Iterator[Answer]:
        """Answers in order, each once it is stored. Those before a bad position still come."""
        self._create_database()
        source = iter(positions)
        while True:
            group: list[Position] = []
            try:
                for position in islice(source, READ_AHEAD):
                    group.append(position)
            except InputError:
                yield from self._solve_group(group)
                raise
            if not group:
                return
            yield from self._solve_group(group)

    def prove_all(
        self, states: Iterable[int], stop: Stop | None = None, store: bool = True
    ) -> Generator[tuple[int, int | None], None, None]:
        """Each state once, with a winning move or None: known ones first, then as they finish."""
        unknown = []
        for state in dict.fromkeys(states):
            if fact := self.knowledge.get(state):
                yield state, fact.move
            elif self._has_move(state):
                unknown.append(state)
            else:
                yield state, None
        ledger = Ledger(self.knowledge, retrograde_to=RETROGRADE_TO, store=store)
        yield from self._search(ledger, unknown, stop)

    def _solve_group(self, group: list[Position]) -> Iterator[Answer]:
        states = dict.fromkeys(position.state for position in group)
        unknown = [s for s in states if self.knowledge.get(s) is None and self._has_move(s)]
        open_states = set(unknown)
        found: dict[int, int | None] = {}
        waiting = deque(group)

        def ready() -> Iterator[Answer]:
            while waiting and waiting[0].state not in open_states:
                position = waiting.popleft()
                if position.state in found:
                    yield _searched(position, found[position.state])
                else:
                    yield look_up(self.knowledge, position)

        yield from ready()
        ledger = Ledger(self.knowledge, retrograde_to=RETROGRADE_TO)
        answered_at = time.monotonic()
        with closing(self._search(ledger, unknown, None)) as results:
            for state, move in results:
                found[state] = move
                open_states.remove(state)
                if self.progress:
                    self.progress("Positions searched", len(found), len(unknown))
                if time.monotonic() - answered_at > ANSWER_SECONDS:
                    ledger.commit()
                    yield from ready()
                    answered_at = time.monotonic()
        yield from ready()

    def _search(
        self, ledger: Ledger, states: list[int], stop: Stop | None
    ) -> Generator[tuple[int, int | None], None, None]:
        """Searches one state of each class, and turns its move to fit the others."""
        if not states:
            return
        symmetry = symmetry_of(self.knowledge.board)
        classes: dict[int, list[tuple[int, int]]] = {}
        for state in states:
            canonical, turn = symmetry.orient(state)
            classes.setdefault(canonical, []).append((state, turn))
        with self._prover(ledger, stop) as prover, closing(prover.prove_each([*classes])) as proofs:
            for canonical, move in proofs:
                for state, turn in classes[canonical]:
                    yield state, move and symmetry.undo(turn, move)

    @contextmanager
    def _prover(self, ledger: Ledger, stop: Stop | None) -> Iterator[Prover]:
        def tick() -> None:
            if stop is not None and stop.is_set():
                raise Stopped("the search was stopped")
            if ledger.is_commit_due():
                ledger.commit()

        if ledger.stores:
            self.knowledge.create()  # fail now, not after a long search, if it cannot be written
        with open_runner(self.workers) as runner:
            try:
                yield Prover(ledger, runner, tick, self.progress)
            finally:
                ledger.commit()

    def _create_database(self) -> None:
        # One that exists is not opened for writing yet: a read-only database still answers.
        if self.knowledge.database is None:
            self.knowledge.create()

    def _has_move(self, state: int) -> bool:
        return count_moves(self.knowledge.board, state) > 0


def _searched(position: Position, move: int | None) -> Answer:
    return make_answer(position, LOSS if move is None else WIN, move, "search")
