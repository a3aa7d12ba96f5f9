"""Values every legal move of a position."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from pentodb.game.notation import format_move
from pentodb.game.position import Position
from pentodb.solve.answers import LOSS, UNKNOWN, WIN, Answer, MoveValue
from pentodb.solve.lookup import look_up, make_answer
from pentodb.solve.solver import Solver
from pentodb.stop import Stop


def analyze(
    solver: Solver,
    position: Position,
    stop: Stop | None = None,
    report: Callable[[MoveValue], None] = lambda _: None,
) -> Answer:
    """Searches and stores what is unknown. `report` gets each value that had to be found."""
    known = look_up(solver.knowledge, position, moves=True)
    values = {entry.move: entry for entry in known.moves or ()}
    state = position.state
    moves = {format_move(position.board, m): m for m in position.board.legal_moves(state)}
    # The lookup lists moves with few replies first, and most winning moves are among those.
    unknown = {state | moves[name]: name for name in values if values[name].value == UNKNOWN}
    own = look_up(solver.knowledge, position)  # without what follows from its moves
    if not unknown and own.value != UNKNOWN:
        return known

    with closing(solver.prove_all(unknown, stop)) as proofs:
        for done, (child, reply) in enumerate(proofs, len(values) - len(unknown) + 1):
            name = unknown[child]
            values[name] = replace(values[name], value=WIN if reply is None else LOSS)
            report(values[name])
            if solver.progress:
                solver.progress("Moves valued", done, len(values))

    # With its children known, this costs no search. It stores the position's own value.
    solved = solver.solve(position, stop)
    move = moves[solved.move] if solved.move else None
    source = "search" if own.value == UNKNOWN else own.source
    listed = sorted(values.values(), key=lambda entry: (entry.replies, moves[entry.move]))
    return make_answer(position, solved.value, move, source, listed)
