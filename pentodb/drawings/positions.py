"""Reading a board as `draw` and `tile` print it."""

import re
from collections.abc import Collection, Sequence
from string import ascii_lowercase
from typing import NamedTuple

from pentodb.errors import InputError
from pentodb.game.board import CELL, LAST_MOVE, cell_name
from pentodb.game.pieces import Piece, find_piece, piece_names
from pentodb.notation.pasted import without_colors
from pentodb.notation.typed import Written, typed_moves

FREE = "."
HOLE = "*"  # in place of the # that is drawn, which would start a comment


class Row(NamedTuple):
    rank: int | None
    marks: list[str]
    shows_last_move: bool


def read_row(line: str, width: int, pieces: Sequence[Piece]) -> Row | None:
    """None if the line is no row of a board."""
    text = line.strip().removesuffix(LAST_MOVE)
    rank = re.match(r"[0-9]{1,3}\s", text)
    names = piece_names(pieces)
    name = "|".join([*map(re.escape, sorted(names, key=len, reverse=True)), r"\S"])
    marks = re.findall(rf"\[(?:{name})\]|{name}", text[rank.end() if rank else 0 :].upper())
    strangers = {mark.strip("[]") for mark in marks} - {FREE, HOLE, *names}
    if rank and FREE in marks:
        is_row = all(mark.isalpha() for mark in strangers)
    else:
        is_row = not strangers and len(marks) >= (1 if rank else min(width, 5))
    if not is_row:
        return None
    return Row(int(rank[0]) if rank else None, marks, line.rstrip().endswith(LAST_MOVE))


def with_holes_kept(line: str, width: int, pieces: Sequence[Piece], has_holes: bool) -> str:
    """If the line is a whole row of a board, its # are holes, and no comment."""
    row = read_row(without_colors(kept := line.replace("#", HOLE)), width, pieces)
    return kept if row and len(row.marks) == width and (row.rank or has_holes) else line


def names_the_files(line: str) -> bool:
    """Whether it is the line of letters under a board."""
    letters = line.lower().split()
    return bool(letters) and letters == list(ascii_lowercase[: len(letters)])


def drawn_moves(
    lines: list[str], width: int, height: int, pieces: Sequence[Piece], holes: Collection[str]
) -> tuple[list[Written], bool] | None:
    """The pieces on a drawn board, and whether their order is known. None if there is no board.

    Moves beside the board give that order, and must agree with it.
    """
    read = [(line, read_row(line, width, pieces)) for line in lines if not names_the_files(line)]
    if not (rows := [row for _, row in read if row]):
        return None
    beside = "\n".join(line for line, row in read if not row)
    if CELL.search(beside) and not any(map(names_the_files, lines)):
        return None
    _check_size(rows, width, height)
    moves, last = _placed(rows, pieces, holes)
    if not beside.strip():
        return moves + last, len(moves) < 2
    typed = list(typed_moves(beside, pieces))
    if any(move.unread for move in typed):
        raise InputError(f"cannot read {typed[-1].unread[:40]!r} beside the drawn board")
    if sorted(sorted(move.cells) for move in typed) != sorted(
        sorted(move.cells) for move in moves + last
    ):
        raise InputError("the drawn board does not show the moves beside it; give one or the other")
    return typed, True


def _check_size(rows: list[Row], width: int, height: int) -> None:
    widths = [len(row.marks) for row in rows]
    if len(rows) != height or set(widths) != {width}:
        across = f"{min(widths)}" + f" to {max(widths)}" * (len(set(widths)) > 1)
        raise InputError(
            f"the drawn board is {across} wide and {len(rows)} high, "
            f"but the game is on the {width}x{height} board"
        )
    if any(row.rank not in (None, height - index) for index, row in enumerate(rows)):
        raise InputError(f"the ranks of the drawn board must run from {height} down to 1")


def _placed(
    rows: list[Row], pieces: Sequence[Piece], holes: Collection[str]
) -> tuple[list[Written], list[Written]]:
    """The pieces in no known order, and the last move if it is shown."""
    plain: dict[str, list[str]] = {}
    bracketed: dict[str, list[str]] = {}
    for rank, row in enumerate(reversed(rows)):
        for file, mark in enumerate(row.marks):
            cell = cell_name((file, rank))
            if mark == HOLE and cell not in holes:
                raise InputError(f"the drawn board has a hole at {cell}, and the rules have none")
            if mark not in (FREE, HOLE):
                cells = bracketed if mark.startswith("[") else plain
                name = find_piece(mark.strip("[]"), pieces).name
                cells.setdefault(name, []).append(cell)
    if len(bracketed) > 1:
        raise InputError("the drawn board has more than one piece in brackets")
    if not any(row.shows_last_move for row in rows):
        bracketed.clear()
    return _written(plain), _written(bracketed)


def _written(cells_by_name: dict[str, list[str]]) -> list[Written]:
    return [Written(name, cells, drawn=True) for name, cells in cells_by_name.items()]
