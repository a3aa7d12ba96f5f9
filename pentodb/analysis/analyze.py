"""Values every legal move of a position."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace

from pentodb.analysis.steps import Steps
from pentodb.errors import Stopped
from pentodb.game.position import Position
from pentodb.game.value import UNKNOWN
from pentodb.solve.answers import Answer, MoveValue
from pentodb.solve.lookup import look_up, make_answer
from pentodb.solve.solver import Solver


class Analysis(Iterator[MoveValue]):
    """Yields each legal move with its value: those already known, then the rest as they are proved.

    `known` is what `query` said at the outset. With `pieces`, only their moves are valued.
    """

    def __init__(self, solver: Solver, position: Position, pieces: str | None = None) -> None:
        wanted = set(position.legal_moves(pieces))
        self.known = look_up(solver.store, position, moves=True)
        self._own = look_up(solver.store, position)  # without what follows from its moves
        self._solver, self._position = solver, position
        self._values = {
            entry.move: entry for entry in self.known.moves or () if entry.move in wanted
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
        listed = sorted(self._values.values(), key=lambda entry: (entry.replies, entry.move.state))
        if any(entry.value is UNKNOWN for entry in listed):
            raise Stopped("this analysis was ended before every move had a value")
        # With all its children known, this costs no search. It stores the position's own value.
        own = self._own
        if own.value is UNKNOWN:
            own = replace(self._solver.solve(self._position), source="search")
        move = own.move.state if own.move else None
        return make_answer(self._position, own.value, move, own.source, listed)

    def _value_moves(self) -> Generator[MoveValue, None, None]:
        values, state = self._values, self._position.state
        yield from (entry for entry in values.values() if entry.value is not UNKNOWN)
        # The lookup lists moves with few replies first, and most winning moves are among those.
        unknown = {state | move.state: move for move in values if values[move].value is UNKNOWN}
        steps = Steps(self._solver, "Moves valued", len(values), len(values) - len(unknown))
        with closing(steps.solver.prove_all(unknown)) as proofs:
            for child, known in proofs:
                move = unknown[child]
                values[move] = replace(values[move], value=known.value.opposite)
                steps.advance()
                yield values[move]
