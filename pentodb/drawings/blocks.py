"""Splits a file of drawings into blocks of rows, and tells titles and comments from rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from pentodb.drawings.cells import Line, bare, has_one_character, is_frame

_WORD = r"[^\W_]"
_COMMENT = re.compile(r'\s*"?(?://|```|sep=|(?:#+ ?|[%;] *)(?P<words>[^\s.#].*))')
_NOTE = re.compile(r"(?:\s+(?://|<-)\s*|\s\s+[#%;]\s+|[\s,;]+)(?=\S)")
_DIVIDER = re.compile(r"\s*([-=~_])\1{2,}[\s,;]*")
COPIES = re.compile(
    r"(?<![\w×])(?<![0-9] )[x×] ([0-9]{1,9})\b|(?<![0-9A-Za-z])[x×*]([0-9]{1,9})\b"
    r"|\b([0-9]{1,9})[x×](?! ?[0-9])(?![A-Za-z])|\b([0-9]{1,9}) (?i:cop(?:y|ies)|times)\b"
    r"|(?i:\b(?:copies|count|quantity|qty))[:=]? *([0-9]{1,9})\b"
)


@dataclass
class Block:
    """Rows with no blank line between them. `labels` is the text above or beside them."""

    rows: list[Line] = field(default_factory=list)
    labels: list[Line] = field(default_factory=list)

    @property
    def title(self) -> str:
        """The last label, without the signs of a comment or of a spreadsheet's row."""
        text = self.labels[-1][1] if self.labels else ""
        return " ".join(text.split()).strip(' #/%;,:"=*-[]')


def find_blocks(lines: Sequence[Line]) -> list[Block]:
    """Text after the last drawing is dropped."""
    lines = _without_dividers(lines)
    only_separators = has_one_character(lines)
    blocks = [Block()]
    for is_blank, group in groupby(lines, lambda line: _is_blank(line[1], only_separators)):
        paragraph = [] if is_blank else list(group)
        cut = [_without_note(text) for _, text in paragraph]
        marks = ["", *("" if is_frame(row) else bare(row) for row, _ in cut), ""]
        for index, ((number, text), (row, note)) in enumerate(zip(paragraph, cut, strict=True)):
            around = marks[index : index + 3]
            is_text = _is_text(text, *around) and not _is_spoilt_row(row, around[0] + around[2])
            if blocks[-1].rows and (is_text or index == 0):
                blocks.append(Block())
            if not is_text:
                blocks[-1].rows.append((number, row))
                blocks[-1].labels += [(number, note)] * bool(note)
            elif re.search(_WORD, text) and not text.lstrip('" ').startswith(("```", "sep=")):
                blocks[-1].labels.append((number, text))
    return [block for block in blocks if not all(is_frame(text) for _, text in block.rows)]


def _is_blank(text: str, only_separators: bool) -> bool:
    """A spreadsheet saves an empty row as its separators."""
    return not text.strip() or (not only_separators and text.strip(' \t,;"') in ("", "[", "]"))


def _without_dividers(lines: Sequence[Line]) -> Sequence[Line]:
    """Blanks lines such as `-----` and `=====`, unless rows are drawn with that mark."""
    others = [text for _, text in lines if bare(text) and not _DIVIDER.fullmatch(text)]
    in_rows = set("".join(text for text in others if not re.search("[a-z]{2}", text)))
    return [
        (number, "" if others and found and found[1] not in in_rows else text)
        for number, text in lines
        for found in [_DIVIDER.fullmatch(text)]
    ]


def _is_prose(word: str) -> bool:
    """Whether it looks like a word: three or more different letters, starting as a word does."""
    letters = re.sub(r"[\W\d_]", "", word)
    return len(set(letters.lower())) >= 3 and bool(re.match("[A-Z]?[a-z]{2}", letters))


def _without_note(text: str) -> tuple[str, str]:
    """Splits a line into its row, and the comment or number of copies after it."""
    for gap in _NOTE.finditer(text[:1000]):
        row, note = text[: gap.start()], text[gap.end() :]
        first = note[:40].split()[0]
        is_marked = bool(gap[0].strip(" \t,;")) and bool(re.search(_WORD, note))
        if is_marked or _is_prose(first) or COPIES.fullmatch(note.strip("() \t,;")):
            is_row = bare(row) and _is_plain_row(row)
            return (row, note) if is_row else (text, "")
    return text, ""


def _is_plain_row(row: str) -> bool:
    """Whether it can only be a row: it has no letter or digit, or it is one letter repeated."""
    letters = re.findall(_WORD, row.replace("0", ""))
    return not letters or (len(set(letters)) == 1 and len(bare(row)) > 1)


def _is_spoilt_row(text: str, near: str) -> bool:
    """Whether it is a spreadsheet's row with a word in one field. That is an error, not a title."""
    fields = [field for field in map(bare, re.split("[,;]", text)) if field]
    cells = sum(len(field) == 1 and field in near for field in fields)
    is_error = any(re.fullmatch(r"(?i)nan|-?inf|#?n/a|#\S+[!?]", field) for field in fields)
    return cells >= max(1 if is_error else 2, len(fields) - 1) and max(map(len, fields)) > 1


def _is_text(text: str, above: str, marks: str, below: str) -> bool:
    """Whether it is a title or comment. In a row, most letters touch another of the same."""
    if comment := _COMMENT.match(text):
        words = comment["words"]
        if words is None or (any(map(_is_prose, words.split())) and not marks.startswith(".")):
            return True
    if len(set(marks)) == 1 and (len(marks) > 1 or not (above or below)):
        return False
    near = above + below
    if len(set(marks)) == 2 and set(marks) & set(near) and len(marks) in (len(above), len(below)):
        return False
    if COPIES.search(text) or re.fullmatch(r".*:|[0-9]{1,3}[.)]", text.strip(' \t,;"')):
        return bool(re.search(_WORD, marks))
    lonely = sum(
        mark.isalnum()
        and mark != "0"
        and mark not in near
        and mark not in marks[max(index - 1, 0) : index] + marks[index + 1 : index + 2]
        for index, mark in enumerate(marks)
    )
    letters = sum(map(str.isalnum, marks))
    is_foreign = letters == len(marks) and set(marks).isdisjoint(near)
    return lonely > 0 and (is_foreign or 2 * lonely >= len(marks) or lonely >= max(3, letters / 2))
