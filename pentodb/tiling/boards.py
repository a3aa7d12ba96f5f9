"""Reads the BOARD argument as puzzles: settles which cells are free, and checks their number."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

from pentodb.drawings.grids import Grid, split_boards
from pentodb.drawings.marks import MAX_SIDE, find_drawings, opened
from pentodb.errors import InputError
from pentodb.files import AnyPath
from pentodb.game.board import cell_name
from pentodb.game.pieces import Point
from pentodb.notation.rule_text import check_holes
from pentodb.render.sheet import FREE, NO_CELL
from pentodb.text_input import STDIN
from pentodb.tiling.kinds import MAX_FREE_CELLS, Kind, area_of
from pentodb.tiling.placed import are_in_stock, played, still_to_place, take_drawn_pieces
from pentodb.tiling.puzzle import Puzzle

MAX_CHARACTERS = 500_000

_SIZE = re.compile(r"\s*([0-9]{1,9})\s*(?:[xX×*]\s*([0-9]{1,9})\s*)?")
_USUAL_MARKS = FREE + NO_CELL + "-*"
_NAME_THE_MARK = "--free MARK says which mark is a free cell"


class Request(NamedTuple):
    """The arguments of `pentodb.tile` that apply to each board."""

    kinds: Sequence[Kind]
    holes: Sequence[Point] = ()  # as (file, rank)
    start: str | None = None
    spare: bool = False
    free: str = ""
    leave_out: bool = False

    @property
    def fits_many_sizes(self) -> bool:
        return self.spare or self.leave_out


def read_boards(board: AnyPath, request: Request) -> list[Puzzle]:
    if isinstance(board, str) and (size := _SIZE.fullmatch(board)):
        return [_rectangle(int(size[1]), int(size[2]) if size[2] else None, request)]
    accept = partial(_drawn_board, request)
    if isinstance(board, str) and ("\n" in board or "\r" in board):
        return split_boards(find_drawings(board, MAX_CHARACTERS), accept, request.fits_many_sizes)
    name = os.fspath(board)
    if board != STDIN and not os.path.exists(name):
        raise InputError(f"{name!r} is neither a size, such as 6x10, nor a file")
    with opened(name, MAX_CHARACTERS) as drawings:
        return split_boards(drawings, accept, request.fits_many_sizes)


def _rectangle(width: int, height: int | None, request: Request) -> Puzzle:
    if height is None:
        area = area_of(request.kinds) + len(request.holes)
        if width == 0 or area % width:
            raise InputError(
                f"the pieces {'and holes ' * bool(request.holes)}cover {area} cells, which make no "
                f"rectangle {width} wide; give both sides, as WIDTHxHEIGHT"
            )
        height = area // width
    _check_size(width, height)
    free = frozenset(product(range(width), range(height)))
    return _completed(Puzzle(width, height, free, (), ()), request)


def _check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE:
        raise InputError(f"the board is {width}x{height}; the limit is {MAX_SIDE} cells a side")


def _drawn_board(request: Request, grid: Grid) -> Puzzle:
    width, height = (max(axis) + 1 for axis in zip(*grid.marks, strict=True))
    _check_size(width, height)
    cells: dict[str, list[Point]] = {}
    for point, mark in grid.marks.items():
        cells.setdefault(mark.text, []).append(point)
    free = frozenset(point for mark in request.free for point in cells.pop(mark, ()))
    placed, faults = take_drawn_pieces(grid, cells, request.kinds)
    notes = ("the drawing is read as spaced: its even blanks are not gaps",) * grid.is_spaced
    board = Puzzle(width, height, free, (), tuple(placed), notes, grid.title)
    if request.free:
        if not (free or placed):
            raise InputError(f"--free names {request.free!r}, which the drawing does not have")
        return _completed(board, request)
    unusual = [
        faults.get(text, f"{grid.marks[cells[text][0]]}: unknown character {text!r}")
        for text in sorted(cells, key=lambda text: (len(cells[text]), text not in faults))
        if text not in _USUAL_MARKS
    ]
    if unusual and len(cells) > 2:
        raise InputError(
            f"{unusual[0]}; the marks are {' '.join(cells)[:40]}, and {_NAME_THE_MARK}"
        )
    return _with_free_mark(board, cells, unusual, request)


def _with_free_mark(
    board: Puzzle, cells: dict[str, list[Point]], unusual: list[str], request: Request
) -> Puzzle:
    """The free mark is '.' if that fits. Else it is the only one whose count fits the pieces."""
    fitting, errors = {}, {}
    for mark in dict.fromkeys([*cells, *FREE * (not unusual)]):
        try:
            free = frozenset(cells.get(mark, ()))
            fitting[mark] = _completed(replace(board, free=free), request)
        except InputError as error:
            errors[mark] = str(error)
    kinds = still_to_place(request.kinds, board.placed)
    area = area_of(kinds)
    if not unusual and (FREE in cells or not area or not 0 < len(cells) <= 2):
        if FREE in fitting:
            return fitting[FREE]
        if request.fits_many_sizes or not 0 < len(cells) <= 2:
            raise InputError(errors[FREE])
    if len(fitting) > 1:
        first, second, *_ = fitting
        raise InputError(f"both {first!r} and {second!r} would fit the pieces; {_NAME_THE_MARK}")
    for mark, puzzle in fitting.items():
        if mark not in cells or (len(cells) == 1 and not board.placed):
            return puzzle
        if len(cells) == 1 or not puzzle.leaves_out:  # with --leave-out, any small count fits
            return replace(puzzle, notes=(*puzzle.notes, f"{mark!r} is read as a free cell"))
    if len(cells) > 1 and (fitting or not (request.start or request.holes)):
        counts = " and ".join(f"{len(points)} of {mark!r}" for mark, points in cells.items())
        fault = f"the board has {counts}, but {_cover(kinds)}"
    else:
        nearest = min(cells, key=lambda mark: abs(len(cells[mark]) - area))
        fault = f"with {nearest!r} as a free cell, " * (len(cells) > 1) + errors[nearest]
    # Beside dots or pieces, an unusual mark was probably meant as a piece.
    causes = unusual * (FREE in cells or bool(board.placed))
    raise InputError("; ".join([*causes, fault, *[_NAME_THE_MARK] * (len(cells) > 1)]))


def _completed(board: Puzzle, request: Request) -> Puzzle:
    """Adds the request's holes, moves and pieces to a board. An InputError if they do not fit."""
    free, placed, height = set(board.free), list(board.placed), board.height
    for file, rank in check_holes(request.holes, board.width, height):
        if (file, height - 1 - rank) not in free:
            hole = cell_name((file, rank))
            raise InputError(f"the hole {hole} is not a free cell; a1 is the bottom left corner")
        free.remove((file, height - 1 - rank))
    moves = played(request.start, board.width, height, request.kinds) if request.start else ()
    for number, spot in enumerate(moves, 1):
        placed.append(spot)
        if not are_in_stock(placed, request.kinds):
            name = request.kinds[spot.kind].name
            raise InputError(f"move {number}: the {name} piece is already on the board")
        if taken := [cell_name((x, height - 1 - y)) for x, y in spot.points if (x, y) not in free]:
            raise InputError(f"move {number}: {taken[0]} is not a free cell")
        free.difference_update(spot.points)
    kinds = still_to_place(request.kinds, placed)
    extra = len(free) - area_of(kinds)
    if extra and not (request.spare if extra > 0 else request.leave_out and (free or placed)):
        has = f"the board has {len(free)} free cells{' besides its holes' * bool(request.holes)}"
        hint = "--spare allows uncovered cells" if extra > 0 else "--leave-out allows unused pieces"
        advice = [hint] * (bool(free) and not request.fits_many_sizes)
        raise InputError("; ".join([f"{has}, but {_cover(kinds)}", *board.notes, *advice]))
    if len(free) > MAX_FREE_CELLS:
        raise InputError(f"the board has {len(free)} free cells; the limit is {MAX_FREE_CELLS}")
    return replace(board, free=frozenset(free), kinds=kinds, placed=tuple(placed))


def _cover(kinds: Sequence[Kind]) -> str:
    count = sum(kind.copies for kind in kinds)
    cover = "1 piece to place covers" if count == 1 else f"{count} pieces to place cover"
    return f"the {cover} {area_of(kinds)}"
