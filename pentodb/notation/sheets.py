"""Which columns of a spreadsheet's row hold its position."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pentodb.errors import InputError
from pentodb.game.board import CELL
from pentodb.game.pieces import Piece
from pentodb.game.value import Value
from pentodb.notation.typed import typed_moves

_BLANK = re.compile(r'[\s,;"]*')  # a spreadsheet saves an empty row as its separators
_VALUES = tuple(Value)
_VALUE_COLUMN = re.compile(rf'[,;] *"?(?:{"|".join(Value)})"? *(?:[,;]|$)', re.IGNORECASE)
_HEADING = re.compile(r'"?(?:position|opening|game|move|ply)s?[ _]?[0-9]*"? *(?:[,;\t]|$)', re.I)
_FEWEST_CELLS = 3  # with fewer, a column is more likely a note than a mistyped move


def is_blank(row: str) -> bool:
    return bool(_BLANK.fullmatch(row))


def is_heading(row: str) -> bool:
    return bool(_HEADING.match(row.strip())) and not re.search(
        rf"\b{CELL.pattern}", row, re.IGNORECASE
    )


class Header(NamedTuple):
    """A row of headings, one of which is `position`."""

    separator: str
    column: int  # of the position, from 0
    width: int

    def position_in(self, lines: Iterable[str]) -> str | None:
        """Of the row that the lines begin with. None if it is to be read as if it had no header."""
        try:
            fields = next(_rows(lines, self.separator, strict=True))
        except csv.Error as error:
            raise InputError(f"its quotes do not pair up: {error}") from None
        comments = (at + 1 for at in range(self.column, len(fields)) if "#" in fields[at])
        fields = fields[: next(comments, None)]
        if any(field.strip() for field in fields[self.width :]):
            if not self.column:  # commas between the position's own cells
                return None
            raise InputError(
                f"it has more columns than the header's {self.width}; "
                f"put quotes around a column that has {self.separator!r} in it"
            )
        if len(fields) <= self.column or not fields[self.column].strip():
            raise InputError(f"its position, in column {self.column + 1}, is missing")
        return fields[self.column]


def read_header(row: str) -> Header | None:
    if "position" in row.lower():
        for separator in "\t;,":
            names = [name.strip().lower() for name in next(_rows([row], separator))]
            columns = [at for at, name in enumerate(names) if name in ("position", "positions")]
            if columns and len(names) > 1:
                return Header(separator, columns[0], len(names))
    return None


def _rows(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def position_in(row: str, pieces: Sequence[Piece]) -> tuple[str, bool]:
    """The text of the row's position, and whether the next column may be a move left out.

    In a row with tabs, the position is the first column. It is all the columns if each holds one
    move, or the first holds one cell. Commas and semicolons may also stand between a move's cells,
    so with those the position ends only at a column such as "win".
    """
    first, _, rest = row.strip().partition("\t")
    if (
        ":" in first
        and "," not in first
        and ";" not in first
        and (not rest or rest.startswith(_VALUES))
    ):
        return first, False  # as pentodb writes it
    first, *others = (column for column in row.strip().split("\t") if not is_blank(column))
    if (value := _VALUE_COLUMN.search(first)) and not is_blank(first[: value.start()]):
        return first[: value.start()], False
    if not others or not CELL.search(others[0]):
        return first, False
    if CELL.fullmatch(first.strip('" ')):
        return row, False
    if not (_is_one_move(first, pieces) and _is_one_move(others[0], pieces)):
        return first, False
    if all(_is_one_move(column, pieces) for column in others[1:]):
        return row, False
    return first, True


def _is_one_move(column: str, pieces: Sequence[Piece]) -> bool:
    """A faulty move counts, so that it is reported and not passed over."""
    try:
        moves = list(typed_moves(column, pieces))
    except InputError:
        return False
    fewest = min(_FEWEST_CELLS, *(len(piece.shape) for piece in pieces))
    return len(moves) == 1 and len(moves[0].cells) >= fewest
