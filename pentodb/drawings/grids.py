"""Reads drawn boards as grids of marks. The caller says what the marks mean."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import gcd
from typing import NamedTuple, TypeVar

from pentodb.drawings.marks import Drawing, DrawnMark, find_marks
from pentodb.errors import InputError
from pentodb.game.pieces import Point

MAX_BOARDS = 1000
MAX_PARTS = 12  # of one board among several

Board = TypeVar("Board")


class Grid(NamedTuple):
    marks: dict[Point, DrawnMark]  # (0, 0) is the top left corner
    title: str
    is_spaced: bool


def _grid_of(parts: Sequence[Drawing]) -> Grid:
    """Leaves out the margins, and blanks that part every column or every row evenly."""
    marks, in_fields = find_marks([row for part in parts for row in part.rows])
    if not marks:
        raise InputError(f"line {parts[0].rows[0][0]}: put a mark in each box that is a cell")
    left, top = min(mark.x for mark in marks), marks[0].line
    across = gcd(*(mark.x - left for mark in marks)) or 1
    down = gcd(*(mark.line - top for mark in marks)) or 1
    if across == 1 and not in_fields:
        _check_spacing(marks)
    title = (
        " ".join(parts[0].titles[-1][1].split()).strip(" #/%;,:=*-[]") if parts[0].titles else ""
    )
    points = {((mark.x - left) // across, (mark.line - top) // down): mark for mark in marks}
    return Grid(points, title, across * down > 1)


def _check_spacing(marks: list[DrawnMark]) -> None:
    """A spaced drawing with one mark out of line must not pass for a packed one."""
    steps: dict[int, list[int]] = {}
    for before, mark in pairwise(marks):
        if before.line == mark.line:
            steps.setdefault(mark.line, []).append(mark.x - before.x)
    packed = [line for line, gaps in steps.items() if 1 in gaps]
    spaced = [line for line, gaps in steps.items() if gaps.count(2) >= 3 and 1 not in gaps]
    advice = "line the columns up, or draw each gap with a mark, such as '#'"
    if packed and spaced:
        raise InputError(f"line {spaced[0]} looks spaced, but line {packed[0]} is packed; {advice}")
    if not packed and any(2 in gaps for gaps in steps.values()):
        odd = next(mark for mark in marks if (mark.x - marks[0].x) % 2)
        raise InputError(
            f"{odd}: the drawing looks spaced, but this mark is out of step with the one at "
            f"{marks[0]}; {advice}"
        )


def split_boards(
    drawings: Sequence[Drawing], accept: Callable[[Grid], Board], any_size: bool
) -> list[Board]:
    """A title starts a board. A blank line ends one that `accept` takes, else it is a gap.

    `accept` refuses a grid with an InputError. If it takes `any_size`, both readings may fit.
    """
    if not drawings:
        raise InputError("the drawing is empty, or has only text")
    if len(drawings) > MAX_BOARDS:
        raise InputError(f"there are {len(drawings)} drawings; the limit is {MAX_BOARDS}")

    def attempt(parts: Sequence[Drawing]) -> Board | InputError:
        try:
            return accept(_grid_of(parts))
        except InputError as error:
            return error

    boards: list[Board] = []
    starts = [n for n, drawing in enumerate(drawings) if drawing.titles or not n]
    for start, end in pairwise([*starts, len(drawings)]):
        parts = drawings[start:end]
        several, rest = _each_that_fits(parts, attempt)
        if rest or (any_size and len(several) > 1):
            whole = attempt(parts)
            if not isinstance(whole, InputError):
                if not rest:
                    raise InputError(
                        f"line {parts[0].rows[0][0]}: the parts may be one board or several; "
                        "give each board a title, or draw the gap as a row of '#'"
                    )
                several = [whole]
            elif rest:
                fault = f"in the one at line {rest[0].rows[0][0]}, {attempt(rest[:1])}"
                if len(parts) > 1 and not several:
                    fault = f"as one board, {whole}. As {len(parts)} boards, {fault}"
                raise InputError(fault) if len(drawings) > 1 else whole
        boards += several
    return boards


def _each_that_fits(
    parts: Sequence[Drawing], attempt: Callable[[Sequence[Drawing]], Board | InputError]
) -> tuple[list[Board], Sequence[Drawing]]:
    """Boards that each end as soon as they fit, and the parts that are left over."""
    boards: list[Board] = []
    count = 1
    while count <= min(len(parts), MAX_PARTS):
        if isinstance(board := attempt(parts[:count]), InputError):
            count += 1
        else:
            boards.append(board)
            parts, count = parts[count:], 1
    return boards, parts
