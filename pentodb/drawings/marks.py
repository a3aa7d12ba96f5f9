"""Cuts a file into drawings, and a drawing into marks. A mark is what fills one cell."""

import csv
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby, takewhile, zip_longest
from typing import NamedTuple

from pentodb.errors import InputError
from pentodb.text_input import display_name, read_text

MAX_SIDE = 256

Line = tuple[int, str]
"""Its number in the file, and its text."""

_MAX_ROW = 100 * MAX_SIDE  # characters, with its spacing
_SEPARATORS = "\t,;|"
# 1 and 0, as spreadsheets and programs save them in a field.
_ONE, _ZERO = (
    re.compile(rf"{digit}(\.0+)?(e\+0+)?|{word}", re.IGNORECASE)
    for digit, word in (("1", "true"), ("0", "false"))
)
_COMMENT = re.compile(r"(?<!\S)// *[^/\s].*|^```\w*$|^sep=.$")
_NUMBERED_TITLE = re.compile(r"[0-9]{1,3}[.)]|\w+:")


class DrawnMark(NamedTuple):
    text: str
    line: int
    x: int  # from 0: the number of its field in a spreadsheet's row, else of its character

    def __str__(self) -> str:
        return f"line {self.line}, column {self.x + 1}"


class Drawing(NamedTuple):
    """Rows with no blank line between them, and the lines of text above them."""

    titles: list[Line]
    rows: list[Line]


@contextmanager
def opened(file: str, most: int) -> Iterator[list[Drawing]]:
    """The drawings in a file of up to `most` characters. Errors in the block get its name."""
    text = read_text(file, most + 1)
    try:
        yield find_drawings(text, most)
    except InputError as error:
        comma = "," if str(error).startswith("line") else ":"
        raise InputError(f"{display_name(file)}{comma} {error}") from None


def find_drawings(text: str, most: int) -> list[Drawing]:
    """Comments, which start with //, are dropped. So is text after the last drawing."""
    if len(text) > most:
        raise InputError(f"the drawing is longer than the limit of {most} characters")
    lines = re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff"))
    if len(set("".join(text.split()))) > 1:  # a lone character is the mark, even a comma
        # A spreadsheet adds quotes, and pads its rows with separators.
        lines = [_COMMENT.sub("", line.replace('"', " ").rstrip("\t,; ")) for line in lines]
    drawings, titles = [], list[Line]()
    for is_blank, group in groupby(enumerate(lines, 1), lambda line: not line[1].strip()):
        rows = [] if is_blank else [(number, line.rstrip()) for number, line in group]
        pairs = enumerate(zip_longest(rows, rows[1:], fillvalue=(0, "")))
        top = next((n for n, (row, below) in pairs if not _is_title(row[1], below[1])), len(rows))
        titles += rows[:top]
        if rows[top:]:
            drawings.append(Drawing(titles, rows[top:]))
            titles = []
    return drawings


def _is_title(line: str, below: str) -> bool:
    """In a row, most letters and digits touch another of the same. In a title, few do."""
    marks, near = (re.sub(rf"[\s{_SEPARATORS}]", "", text) for text in (line, below))
    fields = [field.strip() for field in re.split(f"[{_SEPARATORS}]", line)]
    if _NUMBERED_TITLE.fullmatch(marks):
        return True
    if len(fields) > 1 and any(field in set(near) or _mark_in(field) != field for field in fields):
        return False
    # A row with a note after it is still a row, so that it is refused and not lost.
    start = "".join(takewhile({*near, ".", " "}.__contains__, line.lstrip()))
    if start.endswith(" ") and len(start) > 2:
        return False
    if len(set(marks)) <= 2 and not (near and set(near).isdisjoint(marks)):
        return False
    lonely = sum(
        mark.isalnum() and mark not in near and len(list(run)) == 1 for mark, run in groupby(marks)
    )
    is_foreign = marks.isalnum() and set(near).isdisjoint(marks)
    return lonely > 0 and (is_foreign or 2 * lonely >= len(marks))


def _mark_in(field: str) -> str:
    return "1" if _ONE.fullmatch(field) else "0" if _ZERO.fullmatch(field) else field


def find_marks(rows: Sequence[Line]) -> tuple[list[DrawnMark], bool]:
    """Every mark in reading order, and whether they are the fields of a spreadsheet."""
    texts = [text for _, text in rows]
    used = set("".join(text.strip() for text in texts)) - {" "}
    separator = next((each for each in _SEPARATORS if each in used and len(used) > 1), None)
    marks = []
    for number, text in rows:
        width = len("".join(text.replace(separator or " ", "").split()))
        if max(len(rows), width) > MAX_SIDE or len(text) > _MAX_ROW:
            raise InputError(f"line {number}: the drawing is past the limit of {MAX_SIDE} a side")
        fields = next(csv.reader([text], delimiter=separator)) if separator else text
        for x, field in enumerate(map(str.strip, fields)):
            if field:
                marks.append(DrawnMark(_mark_in(field), number, x))
    if long := next((mark for mark in marks if len(mark.text) > 1), None):
        advice = "; a tab could be any width, so use spaces" * (separator == "\t")
        raise InputError(f"{long}: the field {long.text[:20]!r} is not a single mark{advice}")
    indent = len(os.path.commonprefix([text[: -len(text.lstrip())] for text in texts]))
    for number, text in () if separator else rows:
        if (tab := text.find("\t", indent)) >= 0:
            raise InputError(f"{DrawnMark('', number, tab)}: a tab could be any width; use spaces")
    return marks, bool(separator)
