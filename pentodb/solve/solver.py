"""Answers positions from what is known, else by search, and stores what it proved."""

import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import islice

from pentodb.errors import InputError
from pentodb.game.position import Position
from pentodb.jobs import open_runner
from pentodb.progress import Progress
from pentodb.solve.answers import Answer
from pentodb.solve.buffer import WriteBuffer
from pentodb.solve.lookup import find, look_up, make_answer
from pentodb.solve.parallel import ParallelSearch, Proved
from pentodb.stop import Stop
from pentodb.store.store import Known, Store

RETROGRADE_TO = 3  # so that every value at plies 0 to 2 that follows from a loss is kept
READ_AHEAD = 4096
ANSWER_SECONDS = 0.2


@dataclass
class Solver:
    """`stop` cancels any of its searches."""

    store: Store
    workers: int | None = None
    progress: Progress | None = None
    stop: Stop | None = None

    def solve(self, position: Position) -> Answer:
        self._create_database()
        if not (known := find(self.store, position.state)):
            with self._searching(self._buffer()) as search:
                known = search.prove(position.state)
        return make_answer(position, *known)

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

    def prove_all(self, states: Iterable[int], save: bool = True) -> Generator[Proved, None, None]:
        """Each state once: known ones first, then as they finish."""
        unknown = []
        for state in dict.fromkeys(states):
            if known := find(self.store, state):
                yield state, known
            else:
                unknown.append(state)
        yield from self._prove_classes(self._buffer(save), unknown)

    def _solve_group(self, group: list[Position]) -> Iterator[Answer]:
        states = dict.fromkeys(position.state for position in group)
        unknown = [state for state in states if not find(self.store, state)]
        open_states = set(unknown)
        found: dict[int, Known] = {}
        waiting = deque(group)

        def ready() -> Iterator[Answer]:
            while waiting and waiting[0].state not in open_states:
                position = waiting.popleft()
                if position.state in found:
                    yield make_answer(position, *found[position.state])
                else:
                    yield look_up(self.store, position)

        yield from ready()
        buffer = self._buffer()
        answered_at = time.monotonic()
        with closing(self._prove_classes(buffer, unknown)) as results:
            for state, known in results:
                found[state] = known
                open_states.remove(state)
                if self.progress:
                    self.progress("Positions searched", len(found), len(unknown))
                if time.monotonic() - answered_at > ANSWER_SECONDS:
                    buffer.commit(self.stop)
                    yield from ready()
                    answered_at = time.monotonic()
        yield from ready()

    def _prove_classes(
        self, buffer: WriteBuffer, states: list[int]
    ) -> Generator[Proved, None, None]:
        """Searches one state of each class, and turns its move to fit the others."""
        if not states:
            return
        symmetry = self.store.rules.symmetry
        classes: dict[int, list[tuple[int, int]]] = {}
        for state in states:
            canonical, turn = symmetry.orient(state)
            classes.setdefault(canonical, []).append((state, turn))
        with self._searching(buffer) as search, closing(search.prove_each([*classes])) as proofs:
            for canonical, (value, move, _) in proofs:
                for state, turn in classes[canonical]:
                    yield state, Known(value, move and symmetry.undo(turn, move), "search")

    def _buffer(self, save: bool = True) -> WriteBuffer:
        return WriteBuffer(self.store, retrograde_to=RETROGRADE_TO, save=save)

    @contextmanager
    def _searching(self, buffer: WriteBuffer) -> Iterator[ParallelSearch]:
        def tick() -> None:
            if self.stop:
                self.stop.check()
            if buffer.is_commit_due():
                buffer.commit(self.stop)

        if buffer.saves:
            self.store.create()  # fail now, not after a long search, if it cannot be written
        with open_runner(self.workers) as runner:
            try:
                yield ParallelSearch(buffer, runner, tick, self.progress)
            finally:
                buffer.commit(self.stop)

    def _create_database(self) -> None:
        # One that exists is not opened for writing yet: a read-only database still answers.
        if self.store.database is None:
            self.store.create()
