"""Splits the rows of a drawing into cells, for boards and for pieces alike."""

import os
import re
from collections.abc import Sequence
from math import gcd
from typing import NamedTuple

from pentodb.errors import InputError

MAX_SIDE = 256

Line = tuple[int, str]
"""Its number in the file, and its text."""

_BARS = "|│┃║"
_BREAKS = "\t,;" + _BARS
_WRAPPING = re.compile(r"""[\[\](){}"']""")
_RULE = re.compile(r"[\s:]*[+|\u2500-\u257f][-=+|:\s\u2500-\u257f]*")
_RANK = re.compile(r'\s*"?([0-9]{1,3})"?(?=[\s,;:|│┃║])[.:]?')
_NUMBER = re.compile(
    r"(?<![\w.])(?:([01])(?:\.0+(?:e[+-]?0+)?|e[+-]?0+)|true|false)(?![\w.])", re.IGNORECASE
)
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_INVISIBLE = re.compile("[\ufe0e\ufe0f\ufeff\u200b\x1a]")


class Mark(NamedTuple):
    character: str
    line: int
    column: int
    x: int  # in characters or in fields, with spacing still in
    y: int  # in lines, but for those of a frame

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}"


def lines_of(text: str) -> list[Line]:
    """A program's 1.0, 1e+00 and TRUE all become 1."""
    text = _INVISIBLE.sub("", text).translate(_FULL_WIDTH)
    text = _NUMBER.sub(lambda found: found[1] or "01"[found[0][0] in "Tt"], text)
    return list(enumerate(re.split(r"\r\n|\r|\n", text), 1))


def bare(text: str) -> str:
    """A line's marks, without the spaces, separators, quotes and brackets around them."""
    return re.sub(f"[\\s{_BREAKS}]", "", _WRAPPING.sub("", text.replace("[]", "#")))


def is_rule(text: str) -> bool:
    """Whether it is a line of a frame or a table, as `+---+`, `├───┤` or `|---|` are."""
    return bool(_RULE.fullmatch(text) and re.search(r"[-=]{2}|-\+|[─━═]|[+][ ]+[+].*-", text))


def separator_is_the_mark(lines: Sequence[Line]) -> bool:
    """Whether the drawing is nothing but commas, say."""
    return len(set("".join(text for _, text in lines).replace(" ", ""))) == 1


def find_marks(lines: Sequence[Line]) -> tuple[list[Mark], bool]:
    """Every mark, in reading order, and whether the rows are in fields."""
    rows = [(number, text.rstrip()) for number, text in lines if not is_rule(text)]
    heights = {number: y for y, (number, _) in enumerate(rows)}
    rows = [(number, text) for number, text in rows if text]
    if len(rows) > MAX_SIDE or any(len(bare(text)) > MAX_SIDE for _, text in rows):
        raise InputError(f"the drawing is past the limit of {MAX_SIDE} cells a side")
    breaks = None
    if not separator_is_the_mark(lines):
        rows = _without_ranks([(number, _unwrapped(text)) for number, text in rows])
        breaks = next((each for each in _BREAKS if _has_fields(rows, each)), None)
        if not breaks:
            rows = _without_edges(rows)
            _refuse_long_fields(rows)
    indent = len(os.path.commonprefix([text[: -len(text.lstrip())] for _, text in rows if text]))
    marks = []
    for number, text in rows:
        field = 0
        for index, character in enumerate(text):
            if character == breaks:
                field += 1
            elif not character.isspace():
                x = field if breaks else index
                marks.append(Mark(character, number, index + 1, x, heights[number]))
            elif character == "\t" and not breaks and index >= indent:
                raise InputError(
                    f"line {number}, column {index + 1}: a tab could be any width; use spaces"
                )
    return marks, bool(breaks)


def _unwrapped(text: str) -> str:
    """Spaces take the place of quotes and brackets. `[]` is one cell."""
    return _WRAPPING.sub(" ", text.replace("[]", "■ ")).rstrip()


def _has_fields(rows: list[Line], separator: str) -> bool:
    """As a spreadsheet's rows: a field for each cell, and an empty field for none."""
    return any(separator in text.lstrip() for _, text in rows) and all(
        len(field.strip()) <= 1 for _, text in rows for field in text.split(separator)
    )


def _refuse_long_fields(rows: list[Line]) -> None:
    for number, text in rows:
        fields = [field.strip() for field in re.split("[,;]", text)]
        if len(fields) > 1 and len(longest := max(fields, key=len)) > 1:
            raise InputError(f"line {number}: the field {longest[:20]!r} is not a single mark")


def _without_edges(rows: list[Line]) -> list[Line]:
    """Takes away a frame's sides, and the empty columns beside rows that fill one field each."""
    edge = f"^\\s*[,;{_BARS}]+|[\\s,;{_BARS}]+$"
    return [(n, re.sub(edge, lambda found: " " * len(found[0]), text).rstrip()) for n, text in rows]


def _without_ranks(rows: list[Line]) -> list[Line]:
    """Takes away numbers that count the rows, up or down."""
    drawn = [(number, text, _RANK.match(text)) for number, text in rows if bare(text)]
    ranks = [int(rank[1]) for _, _, rank in drawn if rank]
    steps = {after - before for before, after in zip(ranks, ranks[1:], strict=False)}
    if len(ranks) < max(3, len(drawn)) or steps not in ({1}, {-1}):
        return rows
    return [(n, " " * rank.end() + text[rank.end() :]) for n, text, rank in drawn if rank]


def spacing(values: Sequence[int]) -> int:
    """The step between columns, or rows, if blanks part them all evenly. Else 1."""
    return gcd(*(value - values[0] for value in values)) or 1
