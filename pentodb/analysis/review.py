"""Where a game was won and lost."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from pentodb.game.notation import format_move
from pentodb.game.position import PLAYERS, Position
from pentodb.render.svg import Panel, panels_svg
from pentodb.solve.answers import LOSS, UNKNOWN, WIN, Answer
from pentodb.solve.lookup import look_up
from pentodb.solve.solver import Solver
from pentodb.stop import Stop

_FOR_THE_MOVER = {WIN: LOSS, LOSS: WIN, UNKNOWN: UNKNOWN}


@dataclass(frozen=True)
class ReviewedMove:
    """`value` is for `player`. A mistake threw away a win, and `better` would have kept it."""

    number: int
    player: str
    move: str
    value: str
    mistake: bool | None
    better: str | None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Review:
    """`winner` has won if the game is `finished`, and otherwise wins from here with best play."""

    position: str
    finished: bool
    winner: str | None
    moves: tuple[ReviewedMove, ...]
    _position: Position = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        return {
            "position": self.position,
            "finished": self.finished,
            "winner": self.winner,
            "moves": [move.to_dict() for move in self.moves],
        }

    def to_svg(self) -> str:
        """The game with its moves numbered, then each mistake's position with a better move."""
        board, moves = self._position.board, self._position.moves
        labels = {
            move: f"{reviewed.number}{'?' if reviewed.mistake else ''}"
            for move, reviewed in zip(moves, self.moves, strict=True)
        }
        result = "won" if self.finished else "wins with best play"
        caption = f"The {self.winner} player {result}"
        panels = [Panel(self._position, None, caption, labels)]
        for reviewed in self.moves:
            if reviewed.mistake:
                before = Position(board, moves[: reviewed.number - 1])
                caption = f"Move {reviewed.number}: {reviewed.better} wins"
                panels.append(Panel(before, reviewed.better, caption, labels))
        return panels_svg(panels)

    _repr_svg_ = to_svg


def review(
    solver: Solver,
    game: Position,
    stop: Stop | None = None,
    report: Callable[[Review], None] = lambda _: None,
) -> Review:
    """Solves each position of the game. `report` gets the review so far before each search."""
    positions = [Position(game.board, game.moves[:ply]) for ply in range(game.ply + 1)]
    answers = [look_up(solver.knowledge, position) for position in positions]
    # Backwards: late positions are cheap, and a lost one settles the one before it.
    for position in reversed(positions):
        if answers[position.ply].value == UNKNOWN:
            report(_judge(game, answers))
            answers[position.ply] = solver.solve(position, stop)
    return _judge(game, answers)


def _judge(game: Position, answers: list[Answer]) -> Review:
    moves = []
    for ply, move in enumerate(game.moves):
        before, value = answers[ply], _FOR_THE_MOVER[answers[ply + 1].value]
        mistake: bool | None = before.value == WIN and value == LOSS
        if UNKNOWN in (before.value, value) and before.value != LOSS and value != WIN:
            mistake = None
        better = before.move if mistake else None
        written = format_move(game.board, move)
        moves.append(ReviewedMove(ply + 1, PLAYERS[ply % 2], written, value, mistake, better))
    last = answers[-1]
    return Review(str(game), last.legal_moves == 0, last.winner, tuple(moves), game)
