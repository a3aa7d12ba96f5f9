"""Reads drawn boards as grids of marks. The caller says what the marks mean."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise, takewhile
from math import gcd
from typing import NamedTuple, TypeVar

from pentodb.drawings.blocks import Block, find_blocks
from pentodb.drawings.cells import Line, Mark, find_marks
from pentodb.errors import InputError
from pentodb.game.pieces import Point

MAX_BOARDS = 1000
MAX_PARTS = 12  # of one board among several

Board = TypeVar("Board")


class Grid(NamedTuple):
    marks: dict[Point, Mark]  # (0, 0) is the top left corner
    notes: list[str]  # how it was read, if there was a doubt
    title: str = ""


def read_grid(lines: Sequence[Line], title: str = "") -> Grid:
    """Leaves out the margins, and blanks that part every column or every row evenly."""
    marks, _ = find_marks(lines)
    left, top = min(mark.x for mark in marks), marks[0].y
    across, down = gcd(*(m.x - left for m in marks)) or 1, gcd(*(m.y - top for m in marks)) or 1
    notes = _check_spacing(marks) if across == 1 else []
    for blanks in ["columns"] * (across > 1) + ["lines"] * (down > 1):
        notes.append(f"the drawing is read as spaced: the blank {blanks} are not gaps in the board")
    return Grid({((m.x - left) // across, (m.y - top) // down): m for m in marks}, notes, title)


def _check_spacing(marks: list[Mark]) -> list[str]:
    """A spaced drawing with one mark out of line must not pass for a packed one. Returns notes."""
    steps: dict[int, list[int]] = {}
    for before, mark in pairwise(marks):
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
    note = "line {} looks spaced but line {} is packed, so every space is read as a gap"
    return [note.format(spaced[0], packed[0])] if packed and spaced else []


def split_boards(lines: Sequence[Line], accept: Callable[[Grid], Board]) -> list[Board]:
    """A blank line may end a board, or be a gap in one. It ends the first grid that is accepted.

    `accept` refuses a grid with an InputError.
    """

    def joined(blocks: list[Block]) -> Board:
        rows = dict(row for block in blocks for row in block.rows)
        text = {number for block in blocks for number, _ in block.labels} - rows.keys()
        kept = [(n, rows.get(n, "")) for n in range(min(rows), max(rows) + 1) if n not in text]
        return accept(read_grid(kept, blocks[0].title))

    blocks = rest = find_blocks(lines) or [Block(list(lines))]
    if len(blocks) > MAX_BOARDS:
        raise InputError(f"there are {len(blocks)} drawings; the limit is {MAX_BOARDS}")
    if all(len(block.rows) == 1 and not block.labels for block in blocks[1:]):
        with suppress(InputError):
            return [joined(blocks)]  # one board, with a blank line after each row
    boards: list[Board] = []
    faults: list[InputError] = []  # of the next board, with one part, two parts and so on
    while rest and len(faults) <= len([*takewhile(lambda b: not b.labels, rest[1:MAX_PARTS])]):
        try:
            boards.append(joined(rest[: len(faults) + 1]))
            rest, faults = rest[len(faults) + 1 :], []
        except InputError as error:
            faults.append(error)
    try:
        return [joined(blocks)] if rest else boards
    except InputError as error:
        title = f" ({rest[0].title[:40]!r})" * bool(rest[0].title)
        fault = f"in the one at line {rest[0].rows[0][0]}{title}, {faults[0]}"
        if not (boards or any(block.labels for block in blocks[1:])):
            fault = f"as one board, {error}. As {len(blocks)} boards, {fault}"
        raise InputError(fault if len(blocks) > 1 else str(error)) from None
