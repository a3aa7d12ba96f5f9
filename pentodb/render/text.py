"""A position as text for a terminal."""

from pentodb.game.board import LAST_MOVE
from pentodb.game.position import Position

# Light entries of the 256-colour palette, so that black letters can be read on each.
_COLORS = (210, 117, 215, 150, 219, 80, 227, 147, 180, 250, 121, 175)


def draw(position: Position, mark: str | None = None, *, color: bool = False) -> str:
    """The board with a letter on each covered cell, and the move `mark` in brackets."""
    rules = position.rules
    marked = rules.parse(mark).moves if mark else ()
    moves = position.moves + marked
    colors = dict(zip((piece.name for piece in rules.pieces), _COLORS, strict=True))
    cells: dict[tuple[int, int], str] = {}
    for number, move in enumerate(moves):
        text = f" {move.piece} " if number < position.ply else f"[{move.piece}]"
        if color:
            text = f"\x1b[30;48;5;{colors[move.piece]}m{text}\x1b[0m"
        cells |= dict.fromkeys(move.points, text)
    margin = len(str(rules.height))
    lines = [
        f"{rank + 1:>{margin}} "
        + "".join(cells.get((file, rank), " . ") for file in range(rules.width))
        for rank in reversed(range(rules.height))
    ]
    if marked and marked == position.moves[-1:]:
        top = rules.height - 1 - max(rank for _, rank in marked[0].points)
        lines[top] += f"  {LAST_MOVE}"
    lines.append(" " * (margin + 2) + "  ".join(chr(ord("a") + f) for f in range(rules.width)))
    return "\n".join(line.rstrip() for line in lines)
