"""Reads a game's board, as `draw` and `tile` print it."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from string import ascii_lowercase
from typing import NamedTuple

from pentodb.drawings.cells import RANK, find_marks
from pentodb.errors import InputError
from pentodb.game.board import CELL, LAST_MOVE, cell_name
from pentodb.game.pieces import Piece, find_piece, piece_names

FREE = "."
HOLE = "*"  # stands for the # that is drawn, which would start a comment


class Row(NamedTuple):
    rank: int | None
    marks: list[str]
    in_brackets: list[bool]
    unknown: list[str]  # the marks that are no piece


def read_row(line: str, width: int, pieces: Sequence[Piece]) -> Row | None:
    """None if the line is no row of a board."""
    text, names = " ".join(line.split()).removesuffix(LAST_MOVE).upper(), piece_names(pieces)
    if rank := RANK.match(text):
        text = text[rank.end() :]
    try:
        found, _ = find_marks([(1, text)], names)
    except InputError:
        return None
    marks = [mark.text for mark in found]
    unknown = [mark for mark in marks if mark not in (FREE, HOLE, *names)]
    # Unlike words, rows repeat their marks. So a row is still known when its letters are not.
    repeats = sum(a == b and (a.isalpha() or a == FREE) for a, b in pairwise(marks))
    is_plain = rank and FREE in marks and all(map(str.isalpha, unknown))
    is_row = bool(not unknown or is_plain or (repeats >= 2 and not CELL.search(text)))
    is_row &= len(marks) >= (1 if rank else min(width, 5))
    in_brackets = [f" {text}".startswith(f"[{mark.text}]", mark.column - 1) for mark in found]
    is_row &= text.count("[") == text.count("]") == sum(in_brackets)
    return Row(int(rank[1]) if rank else None, marks, in_brackets, unknown) if is_row else None


def with_holes_kept(line: str, width: int, pieces: Sequence[Piece], has_holes: bool) -> str:
    """If the line is a whole row of a board, its # are holes, and start no comment."""
    row = read_row(kept := line.replace("#", HOLE), width, pieces)
    is_whole = row and len(row.marks) == width and (row.rank or (has_holes and not row.unknown))
    return kept if is_whole else line


def names_the_files(line: str) -> bool:
    """Whether it is the line of letters under a board."""
    letters = line.lower().split()
    return bool(letters) and letters == list(ascii_lowercase[: len(letters)])


def read_position(
    lines: list[str], width: int, height: int, pieces: Sequence[Piece], holes: Collection[str]
) -> tuple[list[tuple[str, list[str]]], str] | None:
    """Each drawn piece's name and cells, and the text beside the board. None if there is none.

    A piece in brackets comes last if a row calls it the last move. Else it is advice: left out.
    """
    read = [(line, read_row(line, width, pieces)) for line in lines if not names_the_files(line)]
    rows, beside = [row for _, row in read if row], "\n".join(t for t, row in read if not row)
    if not rows or (CELL.search(beside) and not any(map(names_the_files, lines))):
        return None
    for mark in (mark for row in rows for mark in row.unknown):
        find_piece(mark, pieces)  # raises the error that names it
    if (widths := sorted({len(row.marks) for row in rows})) != [width] or len(rows) != height:
        across = f"{widths[0]}" + f" to {widths[-1]}" * (len(widths) > 1)
        raise InputError(
            f"the drawn board is {across} wide and {len(rows)} high, "
            f"but the game is on the {width}x{height} board"
        )
    plain: dict[str, list[str]] = {}
    bracketed: dict[str, list[str]] = {}
    for rank, row in enumerate(reversed(rows)):
        if row.rank not in (None, rank + 1):
            raise InputError(f"the ranks of the drawn board must run from {height} down to 1")
        for file, mark in enumerate(row.marks):
            cell = cell_name((file, rank))
            if mark == HOLE and cell not in holes:
                raise InputError(f"the drawn board has a hole at {cell}, and the rules have none")
            if mark not in (FREE, HOLE):
                cells = bracketed if row.in_brackets[file] else plain
                cells.setdefault(find_piece(mark, pieces).name, []).append(cell)
    if len(bracketed) > 1:
        raise InputError("the drawn board has more than one piece in brackets")
    was_played = any(line.rstrip().endswith(LAST_MOVE) for line, row in read if row)
    return [*plain.items(), *(bracketed.items() if was_played else ())], beside
