"""A position as text for a terminal."""

from pentodb.game.bits import CELLS, each_bit, piece_of
from pentodb.game.pieces import LETTERS
from pentodb.game.position import Position

# Light entries of the 256-colour palette, so that black letters can be read on each.
_COLORS = dict(
    zip(LETTERS, (210, 117, 215, 150, 219, 80, 227, 147, 180, 250, 121, 175), strict=True)
)


def draw(position: Position, mark: int | None = None, color: bool = False) -> str:
    """The board with a letter on each covered cell, and the move `mark` in brackets."""
    board = position.board
    cells = {cell: f" {letter} " for cell, letter in position.letters().items()}
    if mark is not None:
        cells |= {cell: f"[{LETTERS[piece_of(mark)]}]" for cell in each_bit(mark & CELLS)}
    if color:
        cells = {c: f"\x1b[30;48;5;{_COLORS[text[1]]}m{text}\x1b[0m" for c, text in cells.items()}
    margin = len(str(board.height))
    lines = [
        f"{rank + 1:>{margin}} "
        + "".join(cells.get(rank * board.width + file, " . ") for file in range(board.width))
        for rank in reversed(range(board.height))
    ]
    lines.append(" " * (margin + 2) + "  ".join(chr(ord("a") + f) for f in range(board.width)))
    return "\n".join(line.rstrip() for line in lines)
