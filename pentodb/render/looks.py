"""How the pieces look, as data, so that a graphical program needs no geometry of its own."""

from typing import Any

from pentodb.game.pieces import Piece, Shape, normalize
from pentodb.render.svg import color_of, middle, outline
from pentodb.rules import Rules


def piece_looks(rules: Rules) -> list[dict[str, Any]]:
    """Each piece's `letter`, `color` and `shapes`, fit for JSON."""
    return [
        {
            "letter": piece.name,
            "color": color_of(rules.pieces, piece.name),
            "shapes": _shapes(piece),
        }
        for piece in rules.pieces
    ]


def _size(shape: Shape) -> tuple[int, int]:
    return 1 + max(x for x, _ in shape), 1 + max(y for _, y in shape)


def _shapes(piece: Piece) -> list[dict[str, Any]]:
    """Each orientation, with y downwards. The first lies flat, for the tray."""
    shapes = sorted(piece.orientations, key=lambda shape: _size(shape)[1])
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
