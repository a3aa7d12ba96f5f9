"""Answers positions from what is known, else by search, and stores what it proved."""

import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

from pentodb.errors import InputError
from pentodb.game.value import Value
from pentodb.progress import Progress
from pentodb.rules import Position
from pentodb.solve.answers import Answer
from pentodb.solve.lookup import best_play, find, make_answer
from pentodb.stop import Stop
from pentodb.store.sources import Known
from pentodb.store.store import Store

if TYPE_CHECKING:
    from pentodb.solve.searching import Searching

READ_AHEAD = 4096
ANSWER_SECONDS = 0.2

Proved = tuple[int, Known]
"""A state, with what is now known of it."""


@dataclass
class Solver:
    """`stop` cancels any of its searches. With `length`, an answer needs its length too."""

    store: Store
    workers: int | None = None
    progress: Progress | None = None
    stop: Stop | None = None
    length: bool = False
    scheduler: str | None = None

    def solve(self, position: Position) -> Answer:
        self.store.create_if_named()
        if not (known := self._find(position.state)):
            with self.searching() as searching:
                known = searching.prove(position.state)
        return self._answer(position, known)

    def solve_many(self, positions: Iterable[Position]) -> Iterator[Answer]:
        """Answers in order, each once it is stored. Those before a bad position still come."""
        self.store.create_if_named()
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
            if known := self._find(state):
                yield state, known
            else:
                unknown.append(state)
        if unknown:
            with self.searching(save) as searching:
                yield from searching.prove_all(unknown)

    def _solve_group(self, group: list[Position]) -> Iterator[Answer]:
        found = {position.state: self._find(position.state) for position in group}
        unknown = [state for state, known in found.items() if not known]
        waiting = deque(group)

        def ready() -> Iterator[Answer]:
            while waiting and (known := found[waiting[0].state]):
                yield self._answer(waiting.popleft(), known)

        yield from ready()
        if unknown:
            answered_at = time.monotonic()
            quiet = replace(self, progress=None)  # one count is shown, and it only advances
            with quiet.searching() as searching, closing(searching.prove_all(unknown)) as results:
                for count, (state, known) in enumerate(results, 1):
                    found[state] = known
                    if self.progress:
                        self.progress("Positions searched", count, len(unknown))
                    if time.monotonic() - answered_at > ANSWER_SECONDS:
                        searching.commit()
                        yield from ready()
                        answered_at = time.monotonic()
            yield from ready()

    def _answer(self, position: Position, known: Known) -> Answer:
        answer = make_answer(position, known)
        if not self.length:
            return answer
        with ExitStack() as stack:
            searching = cache(lambda: stack.enter_context(self.searching()))
            return replace(answer, line=best_play(self.store, position.state, known, searching))

    def _find(self, state: int) -> Known | None:
        """What is known, if that is all that is asked."""
        known = find(self.store, state)
        if known and self.length and known.least != known.most and known.value is not Value.DRAW:
            return None
        return known

    def searching(self, save: bool = True) -> "Searching":
        # Imported here, so that an answer that is already known never waits for NumPy.
        from pentodb.solve.searching import Searching

        return Searching(
            self.store, self.workers, self.scheduler, self.progress, self.stop, self.length, save
        )
