"""The boards that a BOARD argument gives: a size, or a text with one drawing or several."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product

from pentodb.drawings.blocks import Block, find_blocks
from pentodb.drawings.cells import lines_of
from pentodb.errors import InputError
from pentodb.files import AnyPath
from pentodb.game.board import CELL, cell_point
from pentodb.game.pieces import Point
from pentodb.render.sheet import FREE
from pentodb.text_input import STDIN, display_name, read_text
from pentodb.tiling.drawing import Drawing, check_size, read_drawing
from pentodb.tiling.kinds import area_of
from pentodb.tiling.puzzle import Puzzle
from pentodb.tiling.reading import Request, any_reading, usual_reading

MAX_CHARACTERS = 500_000
MAX_BOARDS = 1000
MAX_PARTS = 12  # of one board among several

_SIZE = re.compile(r"\s*([0-9]{1,9})\s*(?:[xX×*]\s*([0-9]{1,9})\s*)?")


def read_boards(board: AnyPath, request: Request) -> list[Puzzle]:
    if isinstance(board, str):
        if size := _SIZE.fullmatch(board):
            return [_rectangle(int(size[1]), int(size[2]) if size[2] else None, request)]
        if "\n" in board or "\r" in board:
            return _drawn_boards(board, request)
    name = os.fspath(board)
    if board != STDIN and not os.path.exists(name):
        raise InputError(f"{name!r} is neither a size, such as 6x10, nor a file")
    text = read_text(name, MAX_CHARACTERS + 1)
    try:
        return _drawn_boards(text, request)
    except InputError as error:
        raise InputError(f"{display_name(name)}: {error}") from None


def read_holes(holes: str | Iterable[str]) -> list[Point]:
    """As (file, rank). A drawn board may be taller than a game's, so they are checked later."""
    text = holes if isinstance(holes, str) else ",".join(map(str, holes))
    if unread := re.findall(r"[^\s,;]+", CELL.sub(" ", text)):
        raise InputError(f"cannot read the hole {unread[0][:40]!r}; write cells, such as d4,e4")
    return list(dict.fromkeys(map(cell_point, CELL.findall(text.lower()))))


def _rectangle(width: int, height: int | None, request: Request) -> Puzzle:
    if height is None:
        area = area_of(request.kinds) + len(request.holes)
        if width == 0 or area % width:
            raise InputError(
                f"the pieces {'and holes ' * bool(request.holes)}cover {area} cells, which make no "
                f"rectangle {width} wide; give both sides, as WIDTHxHEIGHT"
            )
        height = area // width
    check_size(width, height)
    drawing = Drawing(width, height, {FREE: list(product(range(width), range(height)))})
    return usual_reading(drawing, replace(request, free=""))


def _drawn_boards(text: str, request: Request) -> list[Puzzle]:
    """The whole text is one board if it plainly can be. Else the areas say where each one ends."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the drawing is longer than the limit of {MAX_CHARACTERS} characters")
    lines = lines_of(text)
    if not any(text.strip() for _, text in lines):
        raise InputError("the drawing is empty")
    if not request.free:
        with suppress(InputError):
            puzzle = usual_reading(read_drawing(lines, request.kinds), request)
            if request.leave_out and len(find_blocks(lines)) > 1:
                note = "the parts are read as one board; to solve them in turn, title each"
                puzzle = replace(puzzle, notes=(*puzzle.notes, note))
            return [puzzle]
    blocks = find_blocks(lines) or [Block(lines)]
    if len(blocks) > MAX_BOARDS:
        raise InputError(f"there are {len(blocks)} drawings; the limit is {MAX_BOARDS}")
    if all(len(block.rows) == 1 and not block.labels for block in blocks[1:]):
        with suppress(InputError):
            return [_one_board(blocks, request)]
    puzzles: list[Puzzle] = []
    try:
        _one_by_one(blocks, request, puzzles)
    except InputError as fault:
        try:
            return [_one_board(blocks, request)]
        except InputError as error:
            if len(blocks) == 1:
                raise
            if puzzles or any(block.labels for block in blocks[1:]):
                raise fault from None
            raise InputError(f"as one board, {error}. As {len(blocks)} boards, {fault}") from None
    return puzzles


def _one_by_one(blocks: list[Block], request: Request, puzzles: list[Puzzle]) -> None:
    """Adds to `puzzles` up to the first fault. A block that is no board may be part of one."""
    while blocks:
        parts = 1
        try:
            puzzles.append(_one_board(blocks[:1], request))
        except InputError as error:
            for parts in range(2, min(len(blocks), MAX_PARTS) + 1):
                with suppress(InputError):
                    if not any(block.labels for block in blocks[1:parts]):
                        puzzles.append(_one_board(blocks[:parts], request))
                        break
            else:
                title = f" ({blocks[0].title[:40]!r})" if blocks[0].title else ""
                raise InputError(
                    f"in the one at line {blocks[0].rows[0][0]}{title}, {error}"
                ) from None
        blocks = blocks[parts:]


def _one_board(blocks: Sequence[Block], request: Request) -> Puzzle:
    """Blank lines between the blocks are gaps in it; lines of text are left out."""
    rows = dict(row for block in blocks for row in block.rows)
    text = {number for block in blocks for number, _ in block.labels} - rows.keys()
    lines = [(n, rows.get(n, "")) for n in range(min(rows), max(rows) + 1) if n not in text]
    puzzle = any_reading(read_drawing(lines, request.kinds, request.free), request)
    return replace(puzzle, title=blocks[0].title)
