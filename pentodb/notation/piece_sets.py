"""What `--pieces` names, and how a set of pieces is spelt so that it reads back the same."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count, groupby, islice
from typing import NamedTuple

from pentodb.errors import InputError
from pentodb.game.board import CELL, cell_name, cell_point
from pentodb.game.pieces import (
    CONWAY,
    PENTOMINOES,
    Piece,
    Shape,
    drawn_shape,
    is_connected,
    mirrored,
    neighbours,
    normalize,
    rotations,
)

MAX_PIECES = 64
MAX_PIECE_CELLS = 8
MAX_COPIES = 1024  # of all pieces together
SETS = {
    "monominoes": 1,
    "dominoes": 2,
    "trominoes": 3,
    "tetrominoes": 4,
    "pentominoes": 5,
    "hexominoes": 6,
}
_SMALL = {
    1: {"O": "#"},
    2: {"I": "##"},
    3: {"I": "###", "L": "#. ##"},
    4: {"I": "####", "L": "#. #. ##", "O": "## ##", "S": ".## ##.", "T": "### .#."},
}
_OTHER_LETTERS = {3: {"V": "L"}, 5: CONWAY}
_MIRRORED = {(4, "J"): "L", (4, "Z"): "S"}
_STORED_FLIPPED = {(5, "L"), (5, "Y")}  # their shapes are the mirror images of their letters
_HELP = (
    f"give a set ({', '.join(SETS)}), pentomino letters such as FILNP, a size and letters such as "
    "4:IOTLS, or a file of drawn pieces"
)


class Listed(NamedTuple):
    """A piece as it was asked for: its `shape` is the face named or drawn, with y downwards."""

    shape: Shape
    name: str = ""  # the user's own, if any
    in_set: bool = False  # by the name of its whole set, which favours neither face
    where: str = ""  # a file and line, for messages


@cache
def standard_pieces(size: int) -> tuple[Piece, ...]:
    """Hexominoes have no agreed letters, so they are numbered in the order of their squares."""
    if size == 5:
        return PENTOMINOES
    if size != 6:
        return tuple(Piece(name, drawn_shape(rows)) for name, rows in _SMALL.get(size, {}).items())
    shapes = {
        Piece("", normalize([*piece.shape, extra])).orientations[0]
        for piece in PENTOMINOES
        for point in piece.shape
        for extra in neighbours(point)
        if extra not in piece.shape
    }
    return tuple(Piece(f"H{number:02}", shape) for number, shape in enumerate(sorted(shapes), 1))


def standard_form(shape: Shape) -> Piece | None:
    return next((p for p in standard_pieces(len(shape)) if shape in p.orientations), None)


def list_pieces(text: str | os.PathLike[str], *, files: bool = True) -> list[Listed]:
    """Every piece that the terms name, repeats included."""
    if not isinstance(text, str | os.PathLike):
        raise InputError(f"pieces are given as text, not as {type(text).__name__}: {_HELP}")
    text = os.fspath(text)
    whole = files and "," in text and os.path.isfile(text)
    listed: list[Listed] = []
    for term in filter(None, map(str.strip, [text] if whole else text.split(","))):
        try:
            words = re.sub(r"\s(?=[x×*][0-9])", "", term).replace(";", " ").split()
            is_file = files and os.path.isfile(term)
            listed += [p for word in words for p in (_read_term if is_file else _with_copies)(word)]
        except InputError:
            if not (files and (os.path.exists(term) or re.search(r"[./\\]", term))):
                raise
            from pentodb.drawings.pieces import read_drawn_pieces

            drawn = read_drawn_pieces(os.path.expanduser(term))
            listed += [Listed(shape, name, where=where) for shape, name, where in drawn]
        if len(listed) > MAX_COPIES:
            raise InputError(f"counting copies, there are over {MAX_COPIES} pieces, the limit")
    if not listed:
        raise InputError(f"no piece is named; {_HELP}")
    return listed


def _with_copies(term: str) -> list[Listed]:
    """Yx45 is 45 copies. In A=w2x2, x2 is a cell, so a term is first read as a whole."""
    try:
        return list(_read_term(term))
    except InputError:
        if not (copied := re.fullmatch(r"(.+)[xX×*]([0-9]{1,9})", term)):
            raise
    if not 0 < int(copied[2]) <= MAX_COPIES:
        raise InputError(f"{term[:40]!r}: the number of copies must be from 1 to {MAX_COPIES}")
    return list(islice(_read_term(copied[1]), MAX_COPIES + 1)) * int(copied[2])


def _read_term(term: str) -> Iterator[Listed]:
    word = term.upper()
    if size := next((n for name, n in SETS.items() if term.lower() in (name, name[:-2])), 0):
        yield from (Listed(piece.shape, in_set=True) for piece in standard_pieces(size))
    elif spelt := re.fullmatch(r"([A-Z][0-9]{0,2})=((?:[A-Z][0-9]{1,2})+)", word):
        points = {cell_point(cell.lower()) for cell in CELL.findall(spelt[2])}
        if not is_connected(points):
            raise InputError(f"the cells of the piece {spelt[1]} are not joined edge to edge")
        yield Listed(normalize((x, -y) for x, y in points), spelt[1])
    elif numbered := re.fullmatch(r"(?:6:)?((?:H[0-9]{1,2}'?)+)", word):
        for number in numbered[1].split("H")[1:]:
            yield _lettered(6, "H" + number.zfill(2 + number.count("'")))
    elif lettered := re.fullmatch(r"(?:([0-9]):?)?((?:[A-Z]'?)+)", word):
        try:
            for letter in re.findall(".'?", lettered[2]):
                yield _lettered(int(lettered[1] or 5), letter)
        except InputError as error:
            raise InputError(f"{term[:40]!r}: {error}" + f"; {_HELP}" * (not lettered[1])) from None
    else:
        raise InputError(f"{term[:40]!r} names no pieces; {_HELP}")


def _lettered(size: int, letter: str) -> Listed:
    """The face that the letter looks like. A prime after it names the other."""
    pieces = {piece.name: piece.shape for piece in standard_pieces(size)}
    if other := letter[:-1] if letter.endswith("'") else _MIRRORED.get((size, letter)):
        return Listed(mirrored(_lettered(size, other).shape))
    letter = _OTHER_LETTERS.get(size, {}).get(letter, letter)
    if shape := pieces.get(letter):
        return Listed(mirrored(shape) if (size, letter) in _STORED_FLIPPED else shape)
    if not pieces:
        raise InputError(f"pieces of {size} cells have no letters; draw them in a file")
    names = "H01 to H35" if size == 6 else " ".join(pieces)
    raise InputError(f"no piece of {size} cells is called {letter}; they are {names}")


def face_name(shape: Shape) -> str:
    """The standard name of a piece that may not be flipped, if it has one."""
    if not (form := standard_form(shape)):
        return ""
    if shape in rotations(_lettered(len(shape), form.name).shape):
        return form.name
    letters = {(size, name): other for (size, other), name in _MIRRORED.items()}
    return letters.get((len(shape), form.name), f"{form.name}'")


def game_pieces(text: str, *, files: bool = True) -> tuple[Piece, ...]:
    """By size and then by name, so that one set always makes the same game."""
    if text == "pentominoes":
        return PENTOMINOES
    listed = list_pieces(text, files=files)
    if len(listed) > MAX_PIECES:
        raise InputError(f"there are {len(listed)} pieces; the limit is {MAX_PIECES}")
    pieces: dict[Shape, Piece] = {}
    for shape, name, _, where in listed:
        if len(shape) > MAX_PIECE_CELLS:
            raise InputError(
                f"{where}a piece has {len(shape)} cells; the limit is {MAX_PIECE_CELLS}"
            )
        form = standard_form(shape) or Piece("", Piece("", shape).orientations[0])
        if form.shape in pieces:
            called = pieces[form.shape].name
            raise InputError(
                f"{where}{f'the piece {called}' if called else 'a piece'} of {len(shape)} cells is "
                "given twice, perhaps rotated or flipped; a game has one of each"
            )
        pieces[form.shape] = Piece(name or form.name, form.shape)
    found = sorted(pieces.values(), key=lambda piece: (len(piece.shape), piece.shape))
    sizes = [n * (n < 5 and p in standard_pieces(n)) for p in found for n in [len(p.shape)]]
    named = map(Piece, distinct_names([p.name for p in found], sizes), (p.shape for p in found))
    return tuple(sorted(named, key=lambda piece: (len(piece.shape), piece.name)))


def distinct_names(names: Sequence[str], sizes: Sequence[int]) -> list[str]:
    """A shared name takes its piece's size, as in 4L, unless that is 0. No name becomes D01."""
    spare = (name for number in count(1) if (name := f"D{number:02}") not in names)
    distinct = [
        f"{size}{name}" if name and size and names.count(name) > 1 else name or next(spare)
        for name, size in zip(names, sizes, strict=True)
    ]
    if shared := [old for old, new in zip(names, distinct, strict=True) if distinct.count(new) > 1]:
        raise InputError(f"two pieces are called {shared[0]}; draw one with another letter")
    return distinct


def spell_pieces(pieces: Sequence[Piece]) -> str:
    """As terms that need no file."""
    terms = []
    for size, group in groupby(pieces, lambda piece: len(piece.shape)):
        plain = [Piece(piece.name.removeprefix(str(size)), piece.shape) for piece in group]
        standard = [piece.name for piece in plain if piece in standard_pieces(size)]
        if standard and len(standard) == len(standard_pieces(size)):
            terms.append(next(name for name, cells in SETS.items() if cells == size))
        elif standard:
            terms.append(f"{size}:" * (size < 5) + "".join(standard))
        terms += [
            f"{piece.name}={''.join(map(cell_name, normalize((x, -y) for x, y in piece.shape)))}"
            for piece in plain
            if piece.name not in standard
        ]
    return ",".join(terms)
