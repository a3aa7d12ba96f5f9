"""What pentodb says about a position. The fields are those of the JSON output."""

from dataclasses import dataclass, field
from typing import Any

from pentodb.game.position import Position

WIN, LOSS, UNKNOWN = "win", "loss", "unknown"


@dataclass(frozen=True)
class MoveValue:
    """A legal move. `value` is for the player who makes it."""

    move: str
    value: str
    replies: int

    def to_dict(self) -> dict[str, Any]:
        return {"move": self.move, "value": self.value, "replies": self.replies}


@dataclass(frozen=True)
class Answer:
    """A position's value for the player to move, and a winning move if there is one."""

    position: str
    ply: int
    to_move: str
    value: str
    winner: str | None
    move: str | None
    legal_moves: int
    source: str | None
    moves: tuple[MoveValue, ...] | None
    _position: Position = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        if self.moves is None:
            del fields["moves"]
        else:
            fields["moves"] = [move.to_dict() for move in self.moves]
        return fields

    def to_svg(self) -> str:
        """A picture of the position, with the winning move marked."""
        from pentodb.render.svg import position_svg

        return position_svg(self._position, self.move)

    _repr_svg_ = to_svg
