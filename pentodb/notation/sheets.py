"""Which columns of a spreadsheet's row hold its position."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pentodb.errors import InputError
from pentodb.game.board import CELL
from pentodb.game.pieces import Piece
from pentodb.game.value import Value
from pentodb.notation.typed import typed_moves

_VALUES = frozenset(Value)
_HEADING = re.compile(r'\s*"?(?:position|opening|game|move|ply)s?[ _]?[0-9]*"? *(?:[,;\t]|$)', re.I)
_FEWEST_CELLS = 3  # with fewer, a column is more likely a note than a mistyped move


def is_blank(row: str) -> bool:
    """A spreadsheet saves an empty row as its separators."""
    return not row.strip().strip(' \t,;"')


def is_heading(row: str) -> bool:
    return bool(_HEADING.match(row.strip())) and not re.search(rf"\b{CELL.pattern}", row)


def starts_with_a_move(text: str, pieces: Sequence[Piece]) -> bool:
    """A faulty move counts, so that it is reported and not passed over."""
    fewest = min(_FEWEST_CELLS, *(len(piece.shape) for piece in pieces))
    number, name = r"(?:[0-9]+\W*)?", r"(?:\w{1,3}[:=]|[a-zA-Z])?"
    return bool(re.match(rf"\W*{number}{name}(?:\W*{CELL.pattern}){{{fewest}}}", text))


def _fields(lines: Iterable[str], separator: str, strict: bool = False) -> list[str]:
    """Of the row that the lines begin with."""
    try:
        row = next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict))
    except csv.Error as error:
        raise InputError(f"its quotes do not pair up: {error}") from None
    return list(map(str.strip, row))


class Header(NamedTuple):
    """A row of headings, one of which is `position`."""

    separator: str
    column: int  # of the position, from 0
    width: int

    def position_in(self, lines: Iterable[str]) -> str | None:
        """Of the row that the lines begin with. None if it is to be read as if it had no header."""
        fields = _fields(lines, self.separator, strict=True)
        extra = "".join(fields[self.width :]).partition("#")[0]
        if extra and "#" not in "".join(fields[self.column : self.width]):
            if not self.column:  # commas between the position's own cells
                return None
            raise InputError(
                f"it has more columns than the header's {self.width}; "
                f"put quotes around a column that has {self.separator!r} in it"
            )
        if len(fields) <= self.column or not fields[self.column]:
            raise InputError(f"its position, in column {self.column + 1}, is missing")
        return fields[self.column]


def read_header(row: str) -> Header | None:
    if "position" not in (row := row.lower()):
        return None
    headers = [
        Header(separator, column, len(names))
        for separator in "\t;,"
        for names in [_fields([row], separator)]
        for column, name in enumerate(names)
        if name in ("position", "positions")
    ]
    return headers[0] if headers else None


def position_in(row: str, pieces: Sequence[Piece]) -> str:
    """The text of the position in a row that has no header.

    Commas and semicolons may also stand between a move's cells, so with those the position goes
    on up to a column such as "win". With tabs it is the first column, unless each holds one move.
    """
    first, _, rest = row.strip().partition("\t")
    if "," not in row and ";" not in row and (not rest or rest.partition("\t")[0] in _VALUES):
        return first  # as pentodb writes it
    if not rest:
        separator = ";" if ";" in first else ","
        fields = _fields([first], separator)
        values = (at for at, field in enumerate(fields) if at and field.lower() in _VALUES)
        end = next(values, None)
        return first if end is None else separator.join(fields[:end])
    first, *others = filter(None, _fields([row], "\t"))
    if not (starts_with_a_move(" ".join(others), pieces) and _is_one_move(first, pieces)):
        return first
    if not all(_is_one_move(column, pieces) for column in others):
        raise InputError(
            "it starts with a move in each column, but goes on otherwise; put a # before a note, "
            "or head the position's column `position`"
        )
    return row


def _is_one_move(column: str, pieces: Sequence[Piece]) -> bool:
    """Or one cell, or a faulty move."""
    try:
        return len(typed_moves(re.sub(r"^[0-9]+[.)]", "", column), pieces)) == 1
    except InputError:
        return False
