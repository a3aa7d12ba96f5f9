"""One piece on its cells."""

from typing import Any, Self

from pentodb.game.board import cell_name
from pentodb.game.pieces import Point

START = "start"
"""The name of the empty board."""


class Move(str):
    """A move is its own notation, such as "N:d4e4f4c5d5", so it serves wherever text does.

    `piece` is the piece's name. `points` are its cells as (file, rank), counted from 0 at a1.
    """

    piece: str
    points: tuple[Point, ...]
    state: int

    def __new__(cls, piece: str, points: tuple[Point, ...], state: int) -> Self:
        move = super().__new__(cls, f"{piece}:{''.join(map(cell_name, points))}")
        vars(move).update(piece=piece, points=points, state=state)
        return move

    def __reduce__(self) -> tuple[Any, ...]:
        return Move, (self.piece, self.points, self.state)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a move cannot be changed")

    @property
    def cells(self) -> tuple[str, ...]:
        """Their names, such as "d4"."""
        return tuple(map(cell_name, self.points))
