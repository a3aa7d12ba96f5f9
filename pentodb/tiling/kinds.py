"""The pieces of a puzzle, with copies grouped, and the marks that show them in a grid."""

from collections.abc import Iterable, Sequence
from string import ascii_lowercase, ascii_uppercase
from typing import Any, NamedTuple

from pentodb.errors import InputError
from pentodb.files import AnyPath
from pentodb.game.pieces import PENTOMINOES, Piece, Shape, mirrored, rotations
from pentodb.notation.piece_sets import (
    Listed,
    distinct_names,
    face_name,
    list_pieces,
    standard_form,
)

MAX_FREE_CELLS = 1024
MAX_KINDS = 128
MAX_PIECE_SIDE = 16

_DIGITS = "123456789"
_FOREIGN = "".join(map(chr, range(0x100, 0x180)))  # accented letters, for sets past 61 kinds


class Kind(NamedTuple):
    """A piece and its copies. Each copy is drawn with the first mark that no neighbour has."""

    name: str
    shapes: tuple[Shape, ...]  # the ways that it may lie, with y downwards
    copies: int
    marks: str = ""

    @property
    def size(self) -> int:
        return len(self.shapes[0])


def area_of(kinds: Sequence[Kind]) -> int:
    return sum(kind.size * kind.copies for kind in kinds)


def read_kinds(
    pieces: AnyPath | Sequence[str] | None, one_sided: bool, leave_out: bool = False
) -> list[Kind]:
    """Also lists the other pentominoes, with no copies, since a board may show them placed."""
    listed = _listed("pentominoes" if pieces is None else pieces)
    if (area := sum(len(piece.shape) for piece in listed)) > MAX_FREE_CELLS and not leave_out:
        raise InputError(f"the pieces cover {area} cells; the limit is {MAX_FREE_CELLS}")
    found: dict[tuple[Shape, ...], Kind] = {}
    for shape, name, in_set, where in listed:
        if (side := 1 + max(map(max, shape))) > MAX_PIECE_SIDE:
            raise InputError(f"{where}a piece is {side} cells long; the limit is {MAX_PIECE_SIDE}")
        if not one_sided:
            faces = {Piece(name, shape).orientations}
        else:
            faces = {rotations(shape), rotations(mirrored(shape) if in_set else shape)}
        for shapes in sorted(faces):
            kind = found.get(shapes) or Kind(name or _standard_name(shapes, one_sided), shapes, 0)
            found[shapes] = kind._replace(copies=kind.copies + 1)
    if len(found) > MAX_KINDS:
        raise InputError(f"there are {len(found)} different pieces; the limit is {MAX_KINDS}")
    kinds = list(found.values())
    names = distinct_names([k.name for k in kinds], [k.size * (k.size != 5) for k in kinds])
    kinds = [kind._replace(name=name) for kind, name in zip(kinds, names, strict=True)]
    kinds = _with_marks(sorted(kinds, key=lambda kind: (-kind.size, kind.name)))
    taken = {text for kind in kinds for text in (kind.name, kind.marks[0], *kind.shapes)}
    return kinds + [
        Kind(piece.name, piece.orientations, 0, piece.name)
        for piece in PENTOMINOES
        if taken.isdisjoint([piece.name, *piece.orientations])
    ]


def _listed(pieces: Any) -> list[Listed]:
    is_list = isinstance(pieces, Iterable) and not isinstance(pieces, str)
    terms = list(pieces) if is_list else [pieces]
    return [piece for term in terms or [""] for piece in list_pieces(term)]


def _standard_name(shapes: tuple[Shape, ...], one_sided: bool) -> str:
    form = standard_form(shapes[0])
    return face_name(shapes[0]) if one_sided else form.name if form else ""


def _with_marks(kinds: list[Kind]) -> list[Kind]:
    """The mark of F is F. That of F' or 4F is f. Other pieces get characters that are left."""
    marks = {kind.name: kind.name for kind in kinds if len(kind.name) == 1}
    for kind in kinds:
        letter = kind.name.lstrip(_DIGITS).rstrip("'")
        if len(letter) == 1 and letter.lower() not in marks.values():
            marks.setdefault(kind.name, letter.lower())
    every = ascii_uppercase + ascii_lowercase + _DIGITS + _FOREIGN
    unused = (mark for mark in every if mark not in marks.values())
    for kind in kinds:
        marks[kind.name] = marks.get(kind.name) or next(unused)
    spare = "".join(mark for mark in _DIGITS + _FOREIGN if mark not in marks.values())
    marked = []
    for kind in kinds:
        own = marks[kind.name]
        lower = own.lower() if own.isascii() and own.lower() not in marks.values() else ""
        marked.append(kind._replace(marks=own + (lower + spare) * (kind.copies > 1)))
    return marked
