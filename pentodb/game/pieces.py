"""Pieces and their orientations."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

Point = tuple[int, int]
Shape = tuple[Point, ...]

_DRAWINGS = {
    "F": ".## ##. .#.",
    "I": "#####",
    "L": "#... ####",
    "N": "##.. .###",
    "P": "## ## #.",
    "T": "### .#. .#.",
    "U": "#.# ###",
    "V": "#.. #.. ###",
    "W": "#.. ##. .##",
    "X": ".#. ### .#.",
    "Y": ".#.. ####",
    "Z": "##. .#. .##",
}


def normalize(points: Iterable[Point]) -> Shape:
    """The points moved against both axes, sorted."""
    listed = list(points)
    left, bottom = min(x for x, _ in listed), min(y for _, y in listed)
    return tuple(sorted((x - left, y - bottom) for x, y in listed))


@dataclass(frozen=True)
class Piece:
    """`shape` is its squares, as (x, y)."""

    name: str
    shape: Shape

    @cached_property
    def orientations(self) -> tuple[Shape, ...]:
        """Its distinct turns and flips."""
        points, shapes = list(self.shape), set()
        for _ in range(4):
            points = [(-y, x) for x, y in points]
            shapes |= {normalize(points), normalize((-x, y) for x, y in points)}
        return tuple(sorted(shapes))


def _squares(rows: list[str]) -> Shape:
    return normalize((x, y) for y, row in enumerate(rows) for x, c in enumerate(row) if c == "#")


PENTOMINOES = tuple(Piece(name, _squares(rows.split())) for name, rows in _DRAWINGS.items())


def identify(points: Iterable[Point], pieces: Iterable[Piece]) -> Piece | None:
    """The piece that the points form, if any."""
    shape = normalize(points)
    return next((piece for piece in pieces if shape in piece.orientations), None)
