"""What pentodb says about a position. The fields are those of the JSON output."""

from dataclasses import dataclass, field
from typing import Any

from pentodb.game.move import Move
from pentodb.game.value import Value
from pentodb.results import Result
from pentodb.rules import Position


@dataclass(frozen=True)
class MoveValue(Result):
    """A legal move. `value` is for the player who makes it, and `plies_left` includes it."""

    move: Move
    value: Value
    replies: int
    plies_left: int | None = None


@dataclass(frozen=True)
class Answer(Result):
    """A position's value for the player to move, and a move that wins or draws if there is one.

    `plies_left` is the length of best play, if known, and `line` such play, if it was asked for.
    """

    position: str
    ply: int
    to_move: str
    value: Value
    winner: str | None
    move: Move | None
    legal_moves: int
    source: str | None
    moves: tuple[MoveValue, ...] | None
    _position: Position = field(repr=False, compare=False)
    plies_left: int | None = None
    line: tuple[Move, ...] | None = None

    def to_dict(self) -> dict[str, Any]:
        fields = super().to_dict()
        for optional in ("moves", "line"):
            if fields[optional] is None:
                del fields[optional]
        return fields

    def to_svg(self) -> str:
        """A picture of the position, with its `move` marked."""
        from pentodb.render.svg import position_svg

        return position_svg(self._position, self.move)

    _repr_svg_ = to_svg
