"""Pieces, their names and their orientations."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from pentodb.errors import InputError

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
CONWAY = {"O": "I", "Q": "L", "R": "F", "S": "N"}


def normalize(points: Iterable[Point]) -> Shape:
    """The points, sorted, and shifted so that the least x and the least y are 0."""
    listed = list(points)
    left, bottom = map(min, zip(*listed, strict=True))
    return tuple(sorted([(x - left, y - bottom) for x, y in listed]))


def mirrored(shape: Shape) -> Shape:
    return normalize((-x, y) for x, y in shape)


@lru_cache(maxsize=4096)
def rotations(shape: Shape) -> tuple[Shape, ...]:
    """Its distinct rotations, sorted."""
    shapes = [normalize((-y, x) for x, y in shape)]
    while len(shapes) < 4:
        shapes.append(normalize((-y, x) for x, y in shapes[-1]))
    return tuple(sorted(set(shapes)))


@dataclass(frozen=True)
class Piece:
    """`shape` is its squares, as (x, y)."""

    name: str
    shape: Shape

    @cached_property
    def orientations(self) -> tuple[Shape, ...]:
        """Its distinct rotations and flips."""
        return tuple(sorted({*rotations(self.shape), *rotations(mirrored(self.shape))}))


def neighbours(point: Point) -> tuple[Point, ...]:
    x, y = point
    return (x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)


def parts_of(points: Iterable[Point]) -> list[list[Point]]:
    """The groups that are joined edge to edge. Each starts with its earliest point in the list."""
    listed = list(points)
    unseen, parts = set(listed), []
    for first in listed:
        if first in unseen:
            unseen.remove(first)
            parts.append(reached := [first])
            for point in reached:
                reached += (joined := unseen.intersection(neighbours(point)))
                unseen -= joined
    return parts


def is_connected(points: Iterable[Point]) -> bool:
    return len(parts_of(points)) == 1


def drawn_shape(rows: str) -> Shape:
    """From rows of # and dots, with spaces between them."""
    return normalize(
        (x, y) for y, row in enumerate(rows.split()) for x, mark in enumerate(row) if mark == "#"
    )


PENTOMINOES = tuple(Piece(name, drawn_shape(rows)) for name, rows in _DRAWINGS.items())


def identify(points: Iterable[Point], pieces: Iterable[Piece]) -> Piece | None:
    """The piece that the points form, if any."""
    shape = normalize(points)
    return next((piece for piece in pieces if shape in piece.orientations), None)


def piece_names(pieces: Sequence[Piece]) -> dict[str, Piece]:
    """By name in upper case. Conway's letters name pentominoes, unless other pieces have them."""
    own = {piece.name.upper(): piece for piece in pieces}
    conway = {alias: own[name] for alias, name in CONWAY.items() if name in own}
    return {alias: piece for alias, piece in conway.items() if piece in PENTOMINOES} | own


def find_piece(name: str, pieces: Sequence[Piece]) -> Piece:
    piece = next((piece for piece in pieces if piece.name == name), None)
    if not (piece := piece or piece_names(pieces).get(name.upper())):
        raise InputError(f"there is no piece {name[:40]!r}; {_listing(pieces)}")
    return piece


def read_pieces(text: str, pieces: Sequence[Piece]) -> list[Piece]:
    """The pieces that "LPY" or "L, P, Y" names, repeats included."""
    known = piece_names(pieces)
    words = re.findall(r"[^\s,;]+", text)
    if not words:
        raise InputError(f"no piece is named; {_listing(pieces)}")
    names = (name for word in words for name in ([word] if word.upper() in known else word))
    return [find_piece(name, pieces) for name in names]


def _listing(pieces: Sequence[Piece]) -> str:
    return f"the pieces are {' '.join(piece.name for piece in pieces)}"
