"""Turns the BOARD argument into puzzles: settles which cells are free, and checks their number."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

from pentodb.drawings.blocks import find_blocks
from pentodb.drawings.cells import MAX_SIDE, Line, halved, lines_of, opened
from pentodb.drawings.grids import Grid, read_grid, split_boards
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


def read_boards(board: AnyPath, request: Request) -> list[Puzzle]:
    if isinstance(board, str) and (size := _SIZE.fullmatch(board)):
        return [_rectangle(int(size[1]), int(size[2]) if size[2] else None, request)]
    if isinstance(board, str) and ("\n" in board or "\r" in board):
        return _drawn_boards(lines_of(board, MAX_CHARACTERS), request)
    name = os.fspath(board)
    if board != STDIN and not os.path.exists(name):
        raise InputError(f"{name!r} is neither a size, such as 6x10, nor a file")
    with opened(name, MAX_CHARACTERS) as lines:
        return _drawn_boards(lines, request)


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


def _drawn_boards(lines: list[Line], request: Request) -> list[Puzzle]:
    """The whole text is one board if the usual meanings of its marks make it one."""
    if not any(text.strip() for _, text in lines):
        raise InputError("the drawing is empty")
    if not request.free:
        with suppress(InputError):
            grid = read_grid(lines)
            if request.leave_out and len(find_blocks(lines)) > 1:
                grid.notes.append("the parts are read as one board; for several, title each")
            return [_drawn_board(request, grid, may_guess=False)]
    return split_boards(lines, partial(_drawn_board, request))


def _drawn_board(request: Request, grid: Grid, may_guess: bool = True) -> Puzzle:
    width, height = (max(axis) + 1 for axis in zip(*grid.marks, strict=True))
    _check_size(width, height)
    cells: dict[str, list[Point]] = {}
    for point, mark in grid.marks.items():
        cells.setdefault(mark.text, []).append(point)
    free = frozenset(point for mark in request.free for point in cells.pop(mark, ()))
    placed, faults = take_drawn_pieces(grid, cells, request.kinds)
    board = Puzzle(width, height, free, (), tuple(placed), tuple(grid.notes), grid.title)
    if request.free:
        if not (free or placed):
            raise InputError(f"--free names {request.free!r}, which the drawing does not have")
        return _completed(board, request)
    unusual = [
        faults.get(text, f"{grid.marks[cells[text][0]]}: unknown character {text!r}")
        for text in sorted(cells, key=lambda text: (len(cells[text]), text not in faults))
        if text not in _USUAL_MARKS
    ]
    may_guess = may_guess and 0 < len(cells) <= 2
    if unusual and not may_guess:
        marks = " ".join(cells)[:40]
        raise InputError(f"{unusual[0]}; the marks are {marks}, and {_NAME_THE_MARK}")
    return _with_free_mark(board, cells, unusual, may_guess, request)


def _with_free_mark(
    board: Puzzle, cells: dict[str, list[Point]], unusual: list[str], may_guess: bool, ask: Request
) -> Puzzle:
    """The free mark is '.', or '#' if it is alone. Failing that, it is the one whose count fits."""
    fitting, errors = {}, {}
    for mark in {FREE, *cells}:
        try:
            fitting[mark] = _completed(replace(board, free=frozenset(cells.get(mark, ()))), ask)
        except InputError as error:
            errors[mark] = str(error)
    kinds = still_to_place(ask.kinds, board.placed)
    area = area_of(kinds)
    if area and list(cells) == [NO_CELL] and NO_CELL in fitting:
        note = "'#' is read as a free cell, since the drawing has no '.'"
        return _noted(fitting[NO_CELL], note * bool(board.placed))
    if FREE in fitting and not unusual:
        note = "'.' is read as a free cell and '#' as none; the reverse would fit too (--free '#')"
        return _noted(fitting[FREE], note * (area > 0 and NO_CELL in fitting and not ask.leave_out))
    if not may_guess:
        raise InputError(errors[FREE])
    first, *others = sorted(cells, key=lambda m: (m in errors, abs(len(cells[m]) - area)))
    if first in fitting and fitting.keys().isdisjoint(others):
        note = "".join(f"{first!r} is read as a free cell and {m!r} as none" for m in others)
        return _noted(fitting[first], note)
    halves = {mark: halved(points) for mark, points in cells.items() if not mark.isascii()}
    if first in errors and all(map(halves.get, cells)) and not board.placed:
        narrow = replace(board, width=board.width // 2)
        with suppress(InputError):
            puzzle = _with_free_mark(narrow, halves, unusual, True, ask)
            return _noted(puzzle, "two characters side by side are read as one cell")
    if first in fitting:
        fault = "both {!r} and {!r} would fit the pieces".format(*cells)
    elif others and not (ask.start or ask.holes):
        counts = " and ".join(f"{len(points)} of {mark!r}" for mark, points in cells.items())
        fault = f"the board has {counts}, but {_cover(kinds)}"
    else:
        fault = f"with {first!r} as a free cell, " * bool(others) + errors[first]
    # Beside dots or pieces, an unusual mark was probably meant as a piece.
    causes = unusual * (FREE in cells or bool(board.placed))
    raise InputError("; ".join([*causes, fault, *[_NAME_THE_MARK] * len(others)]))


def _noted(puzzle: Puzzle, note: str) -> Puzzle:
    return replace(puzzle, notes=(*puzzle.notes, note)) if note else puzzle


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
        advice = [hint] * (bool(free) and not (request.spare or request.leave_out))
        raise InputError("; ".join([f"{has}, but {_cover(kinds)}", *board.notes, *advice]))
    if len(free) > MAX_FREE_CELLS:
        raise InputError(f"the board has {len(free)} free cells; the limit is {MAX_FREE_CELLS}")
    return replace(board, free=frozenset(free), kinds=kinds, placed=tuple(placed))


def _cover(kinds: Sequence[Kind]) -> str:
    count = sum(kind.copies for kind in kinds)
    cover = "1 piece to place covers" if count == 1 else f"{count} pieces to place cover"
    return f"the {cover} {area_of(kinds)}"
