"""Finds the marks in the rows of a drawing. Positions, pieces and boards are all read from these.

A mark is what fills one cell. Frames, row numbers, quotes and separators are not marks.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import NamedTuple

from pentodb.errors import InputError
from pentodb.game.pieces import Point
from pentodb.text_input import display_name, read_text

MAX_SIDE = 256
RANK = re.compile(r'\s*"?([0-9]{1,3})"?(?=[\s,;:|│┃║])[.:]?')

Line = tuple[int, str]
"""Its number in the file, and its text."""

_BARS = "|│┃║"
_SEPARATORS = "\t,;" + _BARS
_WRAPPING = re.compile(r"""[\[\](){}"']""")
_FRAME = re.compile(r"[\s:]*[+|\u2500-\u257f][-=+|:\s\u2500-\u257f]*")
_NUMBER = re.compile(
    r"(?<![\w.])(?:([01])(?:\.0+(?:e[+-]?0+)?|e[+-]?0+)|true|false)(?![\w.])", re.IGNORECASE
)
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_INVISIBLE = re.compile("[\ufe0e\ufe0f\ufeff\u200b\x1a]")


class Mark(NamedTuple):
    text: str
    line: int
    column: int
    x: int  # the number of its field in a spreadsheet's row, else of its character
    y: int  # the number of its line, not counting those of a frame

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}"


@contextmanager
def opened(file: str, most: int) -> Iterator[list[Line]]:
    """The lines of a file of up to `most` characters. Errors in the block get the file's name."""
    text = read_text(file, most + 1)
    try:
        yield lines_of(text, most)
    except InputError as error:
        comma = "," if str(error).startswith("line") else ":"
        raise InputError(f"{display_name(file)}{comma} {error}") from None


def lines_of(text: str, most: int) -> list[Line]:
    """Programs and spreadsheets write 1 as 1.0, 1e+00 or TRUE. These become 1 again."""
    if len(text) > most:
        raise InputError(f"the drawing is longer than the limit of {most} characters")
    text = _INVISIBLE.sub("", text).translate(_FULL_WIDTH)
    text = _NUMBER.sub(lambda found: found[1] or "01"[found[0][0] in "Tt"], text)
    return list(enumerate(re.split(r"\r\n|\r|\n", text), 1))


def bare(text: str) -> str:
    """A line's marks, without the spaces, separators, quotes and brackets around them."""
    return re.sub(f"[\\s{_SEPARATORS}]", "", _unwrapped(text))


def is_frame(text: str) -> bool:
    """Whether it is a line such as `+---+`, `├───┤` or `|---|`."""
    return bool(_FRAME.fullmatch(text) and re.search(r"[-=]{2}|-\+|[─━═]|[+][ ]+[+].*-", text))


def has_one_character(lines: Sequence[Line]) -> bool:
    """If so, that character is the mark, even if it is a comma or another separator."""
    return len(set("".join(text for _, text in lines).replace(" ", ""))) == 1


def find_marks(lines: Sequence[Line], names: Iterable[str] = ()) -> tuple[list[Mark], bool]:
    """Every mark in reading order, and whether separators part them, as in a spreadsheet.

    A mark is one character, or one of `names`.
    """
    rows = [(number, text.rstrip()) for number, text in lines if not is_frame(text)]
    heights = {number: y for y, (number, _) in enumerate(rows)}
    rows = [(number, text) for number, text in rows if text]
    if len(rows) > MAX_SIDE or any(len(bare(text)) > MAX_SIDE for _, text in rows):
        raise InputError(f"line {rows[0][0]}: the drawing is past the limit of {MAX_SIDE} a side")
    separator = None
    if not has_one_character(lines):
        rows = _without_ranks([(number, _unwrapped(text)) for number, text in rows])
        if not (separator := next((each for each in _SEPARATORS if _has_fields(rows, each)), None)):
            rows = list(map(_without_edges, rows))
    indent = len(os.path.commonprefix([text[: -len(text.lstrip())] for _, text in rows if text]))
    token = "|".join([*map(re.escape, sorted(names, key=len, reverse=True)), r"[\S\t]"])
    marks = []
    for number, text in rows:
        field = 0
        for found in re.finditer(token, text):
            x = field if separator else found.start()
            mark = Mark(found[0], number, found.start() + 1, x, heights[number])
            if mark.text == separator:
                field += 1
            elif mark.text != "\t":
                marks.append(mark)
            elif not separator and x >= indent:
                raise InputError(f"{mark}: a tab could be any width; use spaces")
    if not marks:
        raise InputError(f"line {lines[0][0]}: put a mark in each box that is a cell")
    return marks, bool(separator)


def halved(points: Collection[Point]) -> list[Point]:
    """The cells, if each is two characters wide, as `██` is to look square. Else none."""
    is_doubled = {(x ^ 1, y) for x, y in points} == set(points)
    return [(x // 2, y) for x, y in points if x % 2] if is_doubled else []


def _unwrapped(text: str) -> str:
    """Spaces take the place of quotes and brackets. `[]` is one cell."""
    return _WRAPPING.sub(" ", text.replace("[]", "■ ")).rstrip()


def _has_fields(rows: list[Line], separator: str) -> bool:
    """As a spreadsheet's rows: a field for each cell, and an empty field for none."""
    return any(separator in text.lstrip() for _, text in rows) and all(
        len(field.strip()) <= 1 for _, text in rows for field in text.split(separator)
    )


def _without_edges(row: Line) -> Line:
    """Blanks the separators at both ends of a row that is not in fields. It may have no others."""
    edge = f"^\\s*[,;{_BARS}]+|[\\s,;{_BARS}]+$"
    number, text = row[0], re.sub(edge, lambda found: " " * len(found[0]), row[1]).rstrip()
    fields = [field.strip() for field in re.split("[,;]", text)]
    if len(fields) > 1 and len(longest := max(fields, key=len)) > 1:
        raise InputError(f"line {number}: the field {longest[:20]!r} is not a single mark")
    return number, text


def _without_ranks(rows: list[Line]) -> list[Line]:
    """Blanks the numbers that count the rows, up or down."""
    drawn = [(number, text, RANK.match(text)) for number, text in rows if bare(text)]
    ranks = [int(rank[1]) for _, _, rank in drawn if rank]
    if len(ranks) < max(3, len(drawn)) or {b - a for a, b in pairwise(ranks)} not in ({1}, {-1}):
        return rows
    return [(n, " " * rank.end() + text[rank.end() :]) for n, text, rank in drawn if rank]
