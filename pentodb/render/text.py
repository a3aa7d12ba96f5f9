"""A position as text for a terminal."""

from contextlib import suppress
from itertools import cycle

from pentodb.errors import InputError
from pentodb.game.board import LAST_MOVE, cell_point
from pentodb.game.move import Move
from pentodb.rules import Position

# Light entries of the 256-colour palette, so that black letters can be read on each.
_COLORS = (
    *(210, 117, 215, 150, 219, 80, 227, 147, 180, 250, 121, 175),
    *(216, 111, 186, 114, 183, 87, 222, 141, 174, 152, 157, 213),
)
_HOLE = "#"


def draw(position: Position, mark: str | None = None, *, color: bool = False) -> str:
    """The board with a name on each covered cell, # on each hole, and the move `mark` in brackets.

    `mark` is a legal move, or the last one played.
    """
    rules = position.rules
    marked = _marked(position, mark) if mark else None
    colors = dict(zip((piece.name for piece in rules.pieces), cycle(_COLORS)))
    width = 2 + max(map(len, colors))
    cells = {cell_point(hole): f"{_HOLE:^{width}}" for hole in rules.holes}
    for move in (*position.moves, marked) if marked else position.moves:
        name = f"[{move.piece}]" if move == marked else move.piece
        text = f"{name:^{width}}"
        if color:
            text = f"\x1b[30;48;5;{colors[move.piece]}m{text}\x1b[0m"
        cells |= dict.fromkeys(move.points, text)
    margin, free = len(str(rules.height)), f"{'.':^{width}}"
    lines = [
        f"{rank + 1:>{margin}} "
        + "".join(cells.get((file, rank), free) for file in range(rules.width))
        for rank in reversed(range(rules.height))
    ]
    if marked and marked in position.moves[-1:]:
        top = rules.height - 1 - max(rank for _, rank in marked.points)
        lines[top] += f"  {LAST_MOVE}"
    files = "".join(f"{chr(ord('a') + file):^{width}}" for file in range(rules.width))
    return "\n".join(line.rstrip() for line in [*lines, f"{'':{margin}} {files}"])


def _marked(position: Position, mark: str) -> Move:
    """The last move is read as its own player's: with hands, the other could not make it."""
    if position.moves:
        with suppress(InputError):
            if (again := position.undo().play(mark)) == position:
                return again.moves[-1]
    return position.play(mark).moves[-1]
