"""Where a game was won and lost."""

from collections.abc import Callable
from dataclasses import dataclass, field

from pentodb.game.move import Move
from pentodb.game.position import PLAYERS, Position
from pentodb.game.value import LOSS, UNKNOWN, WIN, Value
from pentodb.render.svg import Panel, panels_svg
from pentodb.results import Result
from pentodb.solve.answers import Answer
from pentodb.solve.lookup import look_up
from pentodb.solve.solver import Solver


@dataclass(frozen=True)
class ReviewedMove(Result):
    """`value` is for `player`. A mistake threw away a win, and `better` would have kept it."""

    number: int
    player: str
    move: Move
    value: Value
    mistake: bool | None
    better: Move | None


@dataclass(frozen=True)
class Review(Result):
    """`winner` has won if the game is `finished`, and otherwise wins from here with best play."""

    position: str
    finished: bool
    winner: str | None
    moves: tuple[ReviewedMove, ...]
    _position: Position = field(repr=False, compare=False)

    def to_svg(self) -> str:
        """The game with its moves numbered, then each mistake's position with a better move."""
        positions = _positions(self._position)
        labels = {m.move: f"{m.number}{'?' if m.mistake else ''}" for m in self.moves}
        result = "won" if self.finished else "wins with best play"
        caption = f"The {self.winner} player {result}"
        panels = [Panel(self._position, None, caption, labels)]
        for reviewed in self.moves:
            if reviewed.mistake:
                before = positions[reviewed.number - 1]
                caption = f"Move {reviewed.number}: {reviewed.better} wins"
                panels.append(Panel(before, reviewed.better, caption, labels))
        return panels_svg(panels)

    _repr_svg_ = to_svg


def review(solver: Solver, game: Position, report: Callable[[Review], None] | None) -> Review:
    """Solves each position of the game. `report` gets the review so far before each search."""
    positions = _positions(game)
    answers = [look_up(solver.store, position) for position in positions]
    # Backwards: late positions are cheap, and a lost one settles the one before it.
    for position in reversed(positions):
        if answers[position.ply].value == UNKNOWN:
            if report:
                report(_judge(game, answers))
            answers[position.ply] = solver.solve(position)
    return _judge(game, answers)


def _positions(game: Position) -> list[Position]:
    """From the start to the end."""
    return [*_positions(game.undo()), game] if game.moves else [game]


def _judge(game: Position, answers: list[Answer]) -> Review:
    moves = []
    for ply, move in enumerate(game.moves):
        before, value = answers[ply], answers[ply + 1].value.opposite
        mistake: bool | None = before.value == WIN and value == LOSS
        if UNKNOWN in (before.value, value) and before.value != LOSS and value != WIN:
            mistake = None
        better = before.move if mistake else None
        moves.append(ReviewedMove(ply + 1, PLAYERS[ply % 2], move, value, mistake, better))
    last = answers[-1]
    return Review(str(game), last.legal_moves == 0, last.winner, tuple(moves), game)
