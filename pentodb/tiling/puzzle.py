"""A tiling puzzle: free cells, the pieces that must go on them, and those already placed."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from pentodb.errors import InputError
from pentodb.files import AnyPath
from pentodb.game.board import cell_name
from pentodb.game.notation import read_placements
from pentodb.game.pieces import PENTOMINOES, Point, read_pieces
from pentodb.game.rules import STANDARD
from pentodb.text_input import STDIN, display_name, read_text
from pentodb.tiling.drawing import (
    FREE,
    LETTERS,
    MAX_CHARACTERS,
    NO_CELL,
    Drawing,
    check_size,
    read_drawing,
)

DEFAULT_BOARD = "6x10"
MAX_FREE_CELLS = 1024

_SIZE = re.compile(r"\s*([0-9]{1,9})\s*(?:[xX×*]\s*([0-9]{1,9})\s*)?")


@dataclass(frozen=True)
class Puzzle:
    rows: tuple[str, ...]  # the board from the top: '.', '#' and the placed pieces' letters
    cells: tuple[Point, ...]  # the free ones, in reading order
    pieces: str  # those still to place
    notes: tuple[str, ...]

    @property
    def spare(self) -> int:
        """How many cells a tiling leaves uncovered."""
        return len(self.cells) - 5 * len(self.pieces)

    def symmetries(self) -> list[list[int]]:
        """The turns and flips that map the board, and each placed piece, onto itself.

        Each says where every free cell goes, by its index in `cells`. The identity is first.
        """
        shown = {
            (x, y): mark
            for y, row in enumerate(self.rows)
            for x, mark in enumerate(row)
            if mark != NO_CELL
        }
        xs, ys = zip(*shown, strict=True)
        left, right, top, bottom = min(xs), max(xs), min(ys), max(ys)
        index = {point: number for number, point in enumerate(self.cells)}
        found = []
        for swap, flip_x, flip_y in product((False, True), repeat=3):
            image = {}
            for x, y in shown:
                u, v = right - x if flip_x else x - left, bottom - y if flip_y else y - top
                image[x, y] = (left + v, top + u) if swap else (left + u, top + v)
            if all(shown.get(image[point]) == mark for point, mark in shown.items()):
                turn = [index[image[point]] for point in self.cells]
                if turn not in found:
                    found.append(turn)
        return found


def read_puzzle(
    board: AnyPath | None,
    pieces: Sequence[str] | None = None,
    start: str | None = None,
    spare: bool = False,
) -> Puzzle:
    """Checks a request for tilings. The arguments are those of `pentodb.tile`."""
    chosen = LETTERS if pieces is None else _read_pieces("".join(pieces))
    if board is None:
        board = DEFAULT_BOARD if start is None else STANDARD.board
    drawing = _read_board(board, chosen)
    if start is not None:
        _play(drawing, start)
    left = "".join(letter for letter in chosen if letter not in drawing.placed)
    _check_area(drawing, len(left), spare)
    rows = [[NO_CELL] * drawing.width for _ in range(drawing.height)]
    for mark, points in [(FREE, drawing.free), *drawing.placed.items()]:
        for x, y in points:
            rows[y][x] = mark
    cells = sorted(drawing.free, key=lambda point: point[::-1])
    return Puzzle(tuple(map("".join, rows)), tuple(cells), left, tuple(drawing.notes))


def _read_pieces(text: str) -> str:
    chosen: list[str] = []
    for piece in read_pieces(text, PENTOMINOES):
        if piece.name in chosen:
            raise InputError(f"the {piece.name} piece is named twice; each is used once")
        chosen.append(piece.name)
    return "".join(sorted(chosen))


def _read_board(board: AnyPath, pieces: str) -> Drawing:
    if isinstance(board, str):
        if size := _SIZE.fullmatch(board):
            return _rectangle(int(size[1]), int(size[2]) if size[2] else None, 5 * len(pieces))
        if "\n" in board or "\r" in board:
            return read_drawing(board, pieces)
    name = os.fspath(board)
    if board != STDIN and not os.path.exists(name):
        raise InputError(f"{name!r} is neither a size, such as 6x10, nor a file")
    text = read_text(name, MAX_CHARACTERS + 1)
    try:
        return read_drawing(text, pieces)
    except InputError as error:
        raise InputError(f"{display_name(name)}: {error}") from None


def _rectangle(width: int, height: int | None, area: int) -> Drawing:
    if height is None:
        if width == 0 or area % width:
            raise InputError(
                f"the pieces cover {area} cells, which make no rectangle {width} wide; "
                "give both sides, as WIDTHxHEIGHT"
            )
        height = area // width
    check_size(width, height)
    return Drawing(width, height, set(product(range(width), range(height))))


def _play(drawing: Drawing, position: str) -> None:
    """Places the moves of a game. Its a1 is the drawing's bottom left corner."""
    moves = read_placements(drawing.width, drawing.height, PENTOMINOES, position)
    for number, (piece, squares) in enumerate(moves, 1):
        letter = piece.name
        if letter in drawing.placed:
            raise InputError(f"move {number}: the {letter} piece is already on the board")
        drawing.placed[letter] = set()
        for file, rank in squares:
            point = file, drawing.height - 1 - rank
            if point not in drawing.free:
                raise InputError(f"move {number}: {cell_name((file, rank))} is not a free cell")
            drawing.free.remove(point)
            drawing.placed[letter].add(point)


def _check_area(drawing: Drawing, pieces: int, spare: bool) -> None:
    def fits(cells: int) -> bool:
        return cells == 5 * pieces or (spare and cells > 5 * pieces)

    free, notes = len(drawing.free), drawing.notes
    swapped = pieces and fits(drawing.hashes)
    if not fits(free):
        if swapped:
            notes.append(f"its {drawing.hashes} '#' would fit, but only '.' is a free cell here")
        elif free > 5 * pieces:
            notes.append("--spare allows uncovered cells")
        cover = "1 piece to place covers" if pieces == 1 else f"{pieces} pieces to place cover"
        fault = f"the board has {free} free cells, but the {cover} {5 * pieces}"
        raise InputError("; ".join([fault, *notes]))
    if free > MAX_FREE_CELLS:
        raise InputError(f"the board has {free} free cells; the limit is {MAX_FREE_CELLS}")
    if swapped:
        notes.append("'.' is read as a free cell and '#' as none; the reverse would fit too")
