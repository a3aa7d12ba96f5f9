"""Answers positions from what is known, else by search, and stores what it proved."""

import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pentodb.errors import CorruptionError
from pentodb.game.bits import ply_of
from pentodb.game.move import Move
from pentodb.progress import Progress
from pentodb.rules import Position
from pentodb.solve.answers import Answer, lacks_move, make_answer
from pentodb.solve.lookup import Lookup, stored_play
from pentodb.solve.many import in_groups
from pentodb.stop import Deadline, OutOfTime, Stop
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

    @property
    def lookup(self) -> Lookup:
        """Whoever names a cluster wants it to do the work."""
        return Lookup(self.store, self.length, self.stop, self.workers, self.scheduler is None)

    def completed(self, answer: Answer) -> Answer:
        """The answer with its move, which takes a search if the value came from a table."""
        if not (lacks_move(answer) and answer.legal_moves):
            return answer
        position = answer._position
        move = self.with_move(position.state, Known(answer.value, None, "table")).move
        return replace(answer, move=position.rules.move_of(move) if move else None)

    def what_is_known(self, position: Position) -> Answer:
        return self.completed(Lookup(self.store, self.length, may_probe=False).answer(position))

    def with_move(self, state: int, known: Known) -> Known:
        """Searches for the move of a win or a draw that is known without one. It stores nothing."""
        rules = self.store.rules
        if not (lacks_move(known) and rules.count_legal(state)):
            return known
        if self.lookup.probes(ply_of(state) + 1):  # threads would cost more than the search
            from pentodb.solve.probe import probe_states

            [found] = probe_states(rules, [state], False, self.stop)
        else:
            with replace(self, length=False).searching(save=False, needs_moves=True) as searching:
                found = searching.prove(state)
        if found.value is not known.value:
            raise CorruptionError(
                f"{rules.describe(state)} is stored as a {known.value}, but is found to be a "
                f"{found.value}; check the database with `pentodb verify --level proof`"
            )
        return known._replace(move=found.move)

    def solve(self, position: Position) -> Answer:
        self.store.create_if_named()
        if not (known := self._if_enough(position.state, self.lookup.one(position.state)[0])):
            with self.searching() as searching:
                known = searching.prove(position.state)
        return self._answers([(position, known)])[0]

    def solve_many(
        self, positions: Iterable[Position], seconds: float | None = None
    ) -> Iterator[Answer]:
        """Answers in order, each once it is stored. Those before a bad position still come.

        After so many `seconds` of search in all, the answers are whatever is known.
        """
        self.store.create_if_named()
        limited = self if seconds is None else replace(self, stop=Deadline(seconds, self.stop))
        for group in in_groups(positions, READ_AHEAD):
            waiting = deque(group)
            try:
                for answer in limited._solve_group(group):
                    waiting.popleft()
                    yield answer
            except OutOfTime:
                if seconds is None:
                    raise  # the caller's own deadline
                yield from map(self.what_is_known, waiting)

    def prove_all(self, states: Iterable[int], save: bool = True) -> Generator[Proved, None, None]:
        """Each state once: known ones first, then as they finish."""
        found = self._look_up(states)
        yield from ((state, known) for state, known in found.items() if known)
        if unknown := [state for state, known in found.items() if not known]:
            with self.searching(save) as searching:
                yield from searching.prove_all(unknown)

    def _solve_group(self, group: list[Position]) -> Iterator[Answer]:
        found = self._look_up(position.state for position in group)
        unknown = [state for state, known in found.items() if not known]
        waiting = deque(group)

        def ready() -> list[Answer]:
            answered = []
            while waiting and (known := found[waiting[0].state]):
                answered.append((waiting.popleft(), known))
            return self._answers(answered)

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

    def _answers(self, found: list[tuple[Position, Known]]) -> list[Answer]:
        """With their lines, if lengths are asked for. It searches for those that are not stored."""
        answers = [make_answer(at, self.with_move(at.state, known)) for at, known in found]
        if not self.length:
            return answers
        measured = {at.state: known for at, known in found if known.plies_left is not None}
        lines = {state: self.lookup.line(state, known) for state, known in measured.items()}
        if lacking := {state: measured[state] for state, line in lines.items() if line is None}:
            lines.update(self._proved_lines(lacking))
        return [replace(a, line=lines.get(a._position.state)) for a in answers]

    def _proved_lines(self, measured: dict[int, Known]) -> Iterator[tuple[int, tuple[Move, ...]]]:
        """Each line goes on from where its stored part ends, so that a lookup finds it again."""
        begun = {state: stored_play(self.store, state, known) for state, known in measured.items()}
        with self.searching() as searching:
            hints = searching.prove_lines([state | sum(part) for state, (part, _) in begun.items()])
        for state, (part, known) in begun.items():
            rest, last = stored_play(self.store, state | sum(part), known, hints)
            if not last.plies_left:
                yield state, tuple(map(self.store.rules.move_of, part + rest))

    def _look_up(self, states: Iterable[int]) -> dict[int, Known | None]:
        found, _ = self.lookup.each(distinct := list(dict.fromkeys(states)))
        return dict(zip(distinct, map(self._if_enough, distinct, found), strict=True))

    def _if_enough(self, state: int, known: Known) -> Known | None:
        """None unless it is all that is asked. A cheap start is proved again, for its proof."""
        again = not state and known.source == "book" and self.store.is_start_worth_proving()
        return None if again or known.lacks(self.length) else known

    def searching(
        self, save: bool = True, needs_moves: bool = False, least_nodes: int = 0
    ) -> "Searching":
        # Imported here, so that an answer that is already known never waits for NumPy.
        from pentodb.solve.buffer import WriteBuffer
        from pentodb.solve.searching import Searching

        buffer = WriteBuffer(
            self.store, save=save, needs_moves=needs_moves or self.length, least_nodes=least_nodes
        )
        how = self.workers, self.scheduler, self.progress, self.stop
        return Searching(buffer, *how, self.length)
