"""The board and the pieces as the page needs them, so that it has no geometry of its own."""

from typing import Any

from pentodb.analysis.difficulty import LEVELS
from pentodb.game.board import Board
from pentodb.game.pieces import LETTERS, Shape, normalize, orientations
from pentodb.render.svg import COLORS, middle, outline
from pentodb.web.limits import Limits


def page_setup(board: Board, limits: Limits) -> dict[str, Any]:
    return {
        "width": board.width,
        "height": board.height,
        "pieces": [
            {"letter": letter, "color": COLORS[letter], "shapes": _shapes(piece)}
            for piece, letter in enumerate(LETTERS)
        ],
        "levels": list(LEVELS),
        "longest_request": limits.query_bytes,
    }


def _size(shape: Shape) -> tuple[int, int]:
    return 1 + max(x for x, _ in shape), 1 + max(y for _, y in shape)


def _shapes(piece: int) -> list[dict[str, Any]]:
    """Each orientation, with y downwards. The first lies flat, for the tray."""
    shapes = sorted(orientations(piece), key=lambda shape: _size(shape)[1])
    return [
        {
            "squares": shape,
            "size": _size(shape),
            "middle": middle(shape),
            "outline": outline(shape),
            "turned": shapes.index(normalize((-y, x) for x, y in shape)),
            "flipped": shapes.index(normalize((-x, y) for x, y in shape)),
        }
        for shape in shapes
    ]
