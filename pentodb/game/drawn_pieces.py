"""Reads a file of drawn pieces, with blank lines between them."""

import re
from collections.abc import Iterator
from itertools import groupby, islice

from pentodb.errors import InputError
from pentodb.game.pieces import Point, Shape, is_connected, normalize
from pentodb.text_input import at_line, display_name, numbered_lines

MAX_LINES = 5000
_BLANKS = " .-_0\t"
_FIELD_BREAK = re.compile("[,;\t]")

Row = tuple[int, list[str]]


def read_drawn_pieces(file: str) -> list[tuple[Shape, str, bool, str]]:
    """As `Listed`. Pieces keep their letters only if each has one of its own."""
    lines = list(islice(numbered_lines(file), MAX_LINES + 1))
    if len(lines) > MAX_LINES:
        raise InputError(f"{display_name(file)} has over {MAX_LINES} lines of pieces")
    rows = [(number, _cells(line.rstrip())) for number, line in lines]
    blocks = [list(block) for drawn, block in groupby(rows, _is_drawn) if drawn]
    found = [piece for block in blocks for piece in _pieces_in(file, block)]
    if not found:
        raise InputError(f"{display_name(file)} draws no piece")
    marks = [mark for _, mark, _ in found]
    named = len(set(marks)) == len(marks) > 1 and all(re.fullmatch("[A-Z]", m) for m in marks)
    return [(shape, mark * named, False, str(at_line(file, n, ""))) for shape, mark, n in found]


def _cells(line: str) -> list[str]:
    if _FIELD_BREAK.search(line):
        return [field.strip(' "') or " " for field in _FIELD_BREAK.split(line)]
    return list(line)


def _is_drawn(row: Row) -> bool:
    return any(cell not in _BLANKS for cell in row[1])


def _pieces_in(file: str, block: list[Row]) -> Iterator[tuple[Shape, str, int]]:
    """One for each mark that the block uses."""
    marked: dict[str, list[Point]] = {}
    for number, cells in block:
        for x, cell in enumerate(cells):
            if cell not in _BLANKS:
                marked.setdefault(cell.upper(), []).append((x, number))
    for mark, points in marked.items():
        line, shape = points[0][1], normalize(points)
        if all(x % 2 == 0 for x, _ in shape) and all(set(c[1::2]) <= {" "} for _, c in block):
            shape = normalize((x // 2, y) for x, y in shape)  # drawn with spaces between cells
        if len(mark) > 1 or not is_connected(shape):
            problem = f"the cells marked {mark[:20]!r} are not one piece, joined edge to edge"
            raise at_line(file, line, problem)
        yield shape, mark, line
