"""Values every legal move of a position."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace

from pentodb.errors import Stopped
from pentodb.game.value import DRAW, LOSS, UNKNOWN
from pentodb.rules import Position
from pentodb.solve.answers import Answer, MoveValue, in_listing_order, move_value
from pentodb.solve.lookup import Lookup
from pentodb.solve.solver import Proved, Solver


class Analysis(Iterator[MoveValue]):
    """Yields each legal move with its value: those already known, then the rest as they are proved.

    `known` is the answer from before the search. With `pieces`, only their moves are valued.
    """

    def __init__(self, solver: Solver, position: Position, pieces: str | None = None) -> None:
        wanted = None if pieces is None else set(position.legal_moves(pieces))
        self.known = (lookup := Lookup(solver.store, stop=solver.stop)).answer(position, moves=True)
        self._solver, self._position = solver, position
        self._own = lookup.answer(position)  # without what follows from its moves
        self._listed = [e for e in self.known.moves or () if wanted is None or e.move in wanted]
        self._open = {
            entry.move: n for n, entry in enumerate(self._listed) if not self._is_done(entry)
        }
        self._coming = self._value_moves()

    def __next__(self) -> MoveValue:
        return next(self._coming)

    def close(self) -> None:
        """Ends the search early. What it proved is kept."""
        self._coming.close()

    def answer(self) -> Answer:
        """Finishes the search, and gives what `Pentodb.analyze` would."""
        for _ in self:
            pass
        if self._open:
            raise Stopped("this analysis was ended before every move had a value")
        own = self._own
        if not self._is_done(own):  # solving stores its value, and with every move known is quick
            own = replace(self._solver.solve(self._position), source="search")
        elif self._solver.length:
            own = self._solver.solve(self._position)  # for its line
        moves = in_listing_order(self._listed)
        # A table holds values without their moves.
        if moves and not own.move and moves[0].value is own.value is not LOSS:
            own = replace(own, move=moves[0].move)
        return replace(self._solver.completed(own), moves=moves)

    def _is_done(self, entry: MoveValue | Answer) -> bool:
        measured = not self._solver.length or entry.value is DRAW or entry.plies_left is not None
        return entry.value is not UNKNOWN and measured

    def _value_moves(self) -> Generator[MoveValue, None, None]:
        listed, state = self._listed, self._position.state
        yield from (entry for entry in listed if entry.move not in self._open)
        # The lookup lists moves with few replies first, and most winning moves are among those.
        unknown = {state | move.state: move for move in self._open}
        done, total = len(listed) - len(unknown), len(listed)
        with closing(prove_counting(self._solver, unknown, "Moves valued", done, total)) as proofs:
            for child, known in proofs:
                row = self._open.pop(move := unknown[child])
                listed[row] = move_value(
                    self._position.rules, move.state, known, listed[row].replies
                )
                yield listed[row]


def prove_counting(
    solver: Solver, states: Iterable[int], doing: str, done: int, total: int
) -> Generator[Proved, None, None]:
    """`Solver.prove_all` with one count of progress in all, and none for each search."""

    def report(*inner: object) -> None:
        if solver.progress:
            solver.progress(doing, done, total)

    with closing(replace(solver, progress=report).prove_all(states)) as proofs:
        for proof in proofs:
            done += 1
            report()
            yield proof
