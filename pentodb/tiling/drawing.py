"""Reads a board that someone has drawn in text."""

import os
import re
from dataclasses import dataclass, field
from math import gcd

from pentodb.errors import InputError
from pentodb.game.pieces import PENTOMINOES, Point, identify, piece_names
from pentodb.render.sheet import FREE, NO_CELL

LETTERS = "".join(piece.name for piece in PENTOMINOES)
MAX_SIDE = 256
MAX_CHARACTERS = 500_000

_OTHER_GAPS = "-*"
_PIECE_NAMES = {name: piece.name for name, piece in piece_names(PENTOMINOES).items()}
_PIECE_NAMES |= {name.lower(): letter for name, letter in _PIECE_NAMES.items()}


@dataclass
class Drawing:
    """A board. Point (0, 0) is its top left. `notes` say which reading was taken, if in doubt."""

    width: int
    height: int
    free: set[Point]
    placed: dict[str, set[Point]] = field(default_factory=dict)
    hashes: int = 0  # how many '#' were read as no cell
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Mark:
    character: str
    line: int
    column: int
    x: int  # differs from the column only where there are tabs

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}"


def check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE:
        raise InputError(f"the board is {width}x{height}; the limit is {MAX_SIDE} cells a side")


def read_drawing(text: str, pieces: str = LETTERS) -> Drawing:
    """The board that `text` shows. `pieces` are those in play, whether drawn or not."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the drawing is longer than the limit of {MAX_CHARACTERS} characters")
    lines = re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff"))
    notes: list[str] = []
    marks = _lay_out(_find_marks(lines), notes)
    width, height = (max(axis) + 1 for axis in zip(*marks, strict=True))
    check_size(width, height)
    placed = _placed_pieces(marks)

    def showing(characters: str) -> set[Point]:
        return {point for point, mark in marks.items() if mark.character in characters}

    free, hashes = showing(FREE), showing(NO_CELL)
    if not free and set(pieces) - set(placed):
        if hashes and not showing(_OTHER_GAPS):
            free, hashes = hashes, set()
            if placed:
                notes.append("'#' is read as a free cell, since the drawing has no '.'")
        else:
            notes.append("'.' is a free cell; '#' draws the board only where it is the only mark")
    return Drawing(width, height, free, placed, len(hashes), notes)


def _find_marks(lines: list[str]) -> list[_Mark]:
    drawn = {number: line.rstrip() for number, line in enumerate(lines, 1) if line.strip()}
    if not drawn:
        raise InputError("the drawing is empty")
    # A spreadsheet's rows: a field for each cell, and an empty field for none.
    fields = any("\t" in line.lstrip() for line in drawn.values()) and all(
        len(cell.strip()) <= 1 for line in drawn.values() for cell in line.split("\t")
    )
    indent = len(os.path.commonprefix([line[: -len(line.lstrip())] for line in drawn.values()]))
    marks = []
    for number, line in drawn.items():
        if max(len(drawn), len("".join(line.split()))) > MAX_SIDE:
            raise InputError(f"the drawing is past the limit of {MAX_SIDE} cells a side")
        tabs = 0
        for index, character in enumerate(line):
            mark = _Mark(character, number, index + 1, tabs if fields else index)
            if character == "\t":
                tabs += 1
                if not fields and index >= indent:
                    raise InputError(f"{mark}: a tab could be any width; use spaces")
            elif character in _PIECE_NAMES or character in FREE + NO_CELL + _OTHER_GAPS:
                marks.append(mark)
            elif not character.isspace():
                raise InputError(
                    f"{mark}: unknown character {character!r}; a free cell is '.', no cell is "
                    "'#', '-', '*' or a space, and a placed piece is its letter"
                )
    return marks


def _lay_out(marks: list[_Mark], notes: list[str]) -> dict[Point, _Mark]:
    """Takes out the margins, and blanks that part every column or every row."""
    left, top = min(mark.x for mark in marks), marks[0].line
    across = gcd(*(mark.x - left for mark in marks)) or 1
    down = gcd(*(mark.line - top for mark in marks)) or 1
    if across > 1:
        notes.append("the drawing is read as spaced: the blank columns are not gaps in the board")
    else:
        _check_packed(marks, notes)
    if down > 1:
        notes.append("the drawing is read as spaced: the blank lines are not gaps in the board")
    return {((mark.x - left) // across, (mark.line - top) // down): mark for mark in marks}


def _check_packed(marks: list[_Mark], notes: list[str]) -> None:
    """Catches a spaced drawing with a slip in it, which would pass for a packed one."""
    steps: dict[int, list[int]] = {}
    for before, mark in zip(marks, marks[1:], strict=False):
        if before.line == mark.line:
            steps.setdefault(mark.line, []).append(mark.x - before.x)
    packed = [line for line, gaps in steps.items() if 1 in gaps]
    spaced = [line for line, gaps in steps.items() if gaps.count(2) >= 3 and 1 not in gaps]
    if not packed and any(2 in gaps for gaps in steps.values()):
        odd = next(mark for mark in marks if (mark.x - marks[0].x) % 2)
        raise InputError(
            f"{odd}: the drawing looks spaced, but this mark is out of step with the one at "
            f"{marks[0]}; line the columns up, or draw gaps as '#'"
        )
    if packed and spaced:
        notes.append(
            f"line {spaced[0]} looks spaced but line {packed[0]} is packed, "
            "so every space is read as a gap in the board"
        )


def _placed_pieces(marks: dict[Point, _Mark]) -> dict[str, set[Point]]:
    placed: dict[str, list[Point]] = {}
    for point, mark in marks.items():
        if mark.character in _PIECE_NAMES:
            placed.setdefault(_PIECE_NAMES[mark.character], []).append(point)
    for letter, points in placed.items():
        first = marks[points[0]]
        name = first.character.upper()
        name += "" if name == letter else f" (Conway's {letter})"
        if len(points) != 5:
            raise InputError(
                f"{first}: the piece {name} is drawn on {len(points)} "
                f"{'cell' if len(points) == 1 else 'cells'}, not 5; a free cell is '.'"
            )
        piece = identify(points, PENTOMINOES)
        if piece is None or piece.name != letter:
            shape = "no pentomino" if piece is None else f"the {piece.name} piece"
            raise InputError(f"{first}: the cells marked {name} form {shape}, not {letter}")
    return {letter: set(points) for letter, points in placed.items()}
