"""The twelve free pentominoes and their orientations."""

from collections.abc import Iterable
from functools import cache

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
LETTERS = "".join(_DRAWINGS)


def normalize(points: Iterable[Point]) -> Shape:
    """The points moved against both axes, sorted."""
    listed = list(points)
    left, bottom = min(x for x, _ in listed), min(y for _, y in listed)
    return tuple(sorted((x - left, y - bottom) for x, y in listed))


@cache
def orientations(piece: int) -> tuple[Shape, ...]:
    """The distinct turns and flips of `LETTERS[piece]`."""
    rows = _DRAWINGS[LETTERS[piece]].split()
    points = [(x, y) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark == "#"]
    shapes = set()
    for _ in range(4):
        points = [(-y, x) for x, y in points]
        shapes |= {normalize(points), normalize((-x, y) for x, y in points)}
    return tuple(sorted(shapes))


def identify(points: Iterable[Point]) -> int | None:
    """The piece that the points form, if any."""
    shape = normalize(points)
    return next((piece for piece in range(len(LETTERS)) if shape in orientations(piece)), None)
