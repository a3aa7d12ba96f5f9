"""Reads a file of drawn pieces."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

from pentodb.drawings.blocks import COPIES, Block, find_blocks
from pentodb.drawings.cells import Line, Mark, bare, find_marks, halved, opened
from pentodb.errors import InputError
from pentodb.game.pieces import Piece, Point, Shape, is_connected, normalize, parts_of
from pentodb.text_input import display_name

MAX_CHARACTERS = 100_000
MAX_COPIES = 1024

_GAPS = ".-_0·"
_HOLLOW = "□▢☐◻⬜○░⬛O"  # these are gaps, unless some piece is drawn with nothing else
_SOLID = "█▓▒"
_NAME = re.compile(r"(?i:piece |name: ?)?([A-Z][0-9]{0,2}|[a-z])(?:[- ](?i:piece|[a-z]*omino))?")


@dataclass
class _Drawn:
    points: list[Point]
    mark: Mark  # the first
    name: str = ""
    copies: int = 1


def read_drawn_pieces(file: str) -> list[tuple[Shape, str, str]]:
    """Each copy's shape, its name if all have names of their own, and its place for messages."""
    with opened(file, MAX_CHARACTERS) as lines:
        pieces = _read(_with_letters_as_names(find_blocks(_single_spaced(lines))))
    if not pieces:
        raise InputError(f"{display_name(file)} draws no piece")
    shapes = [normalize(piece.points) for piece in pieces]
    is_solid = len(set(shapes)) >= 3 and all(piece.mark.text in _SOLID for piece in pieces)
    if is_solid and all(halves := list(map(halved, shapes))):
        shapes = list(map(normalize, halves))
    names = _own_names([piece.name for piece in pieces], shapes, 1)
    names = names or _own_names([piece.mark.text.upper() for piece in pieces], shapes, 2)
    return [
        (shape, names[index] if names else "", f"{display_name(file)}, line {piece.mark.line}: ")
        for index, (piece, shape) in enumerate(zip(pieces, shapes, strict=True))
        for _ in range(piece.copies)
    ]


def _single_spaced(lines: list[Line]) -> list[Line]:
    """Undoes a blank line after every line, which leaves three between pieces."""
    steps = {b - a for a, b in pairwise(number for number, text in lines if text.strip())}
    if 2 in steps and len(steps) > 1 and all(step % 2 == 0 for step in steps):
        first = next(number for number, text in lines if text.strip())
        return lines[first - 1 :: 2]
    return lines


def _read(blocks: list[Block]) -> list[_Drawn]:
    found = [find_marks(block.rows) for block in blocks]
    gaps = _GAPS + _background([{m.text.upper() for m in marks} for marks, _ in found])
    pieces = []
    for block, (marks, in_fields) in zip(blocks, found, strict=True):
        # Where spaces part the marks, the least distance between two is the width of a cell.
        step = min((b.x - a.x for a, b in pairwise(marks) if a.y == b.y), default=1)
        drawn = _pieces_in(marks, gaps, 1 if in_fields or step > 4 else step)
        _label(drawn, block)
        pieces += drawn
    if sum(piece.copies for piece in pieces) > MAX_COPIES:
        raise InputError(f"with their copies, the pieces are past the limit of {MAX_COPIES}")
    return pieces


def _with_letters_as_names(blocks: list[Block]) -> list[Block]:
    """Finds names that could pass for rows, as an F does above a piece that is drawn with Fs."""
    symbols = any(re.search(r"[^A-Za-z]", bare(t).strip(_GAPS)) for b in blocks for _, t in b.rows)
    firsts = [len(b.rows) > 1 and bool(re.fullmatch("[A-Z]", bare(b.rows[0][1]))) for b in blocks]
    all_named = all(first or block.labels for first, block in zip(firsts, blocks, strict=True))
    all_named &= any(
        _stands_apart(block) if first else any(_NAME.fullmatch(_title(t)) for _, t in block.labels)
        for first, block in zip(firsts, blocks, strict=True)
    )
    named: list[Block] = []
    above: list[Line] = []
    for first, block in zip(firsts, blocks, strict=True):
        rows, labels = block.rows, above + block.labels
        above = []
        if symbols and len(rows) == 1 and not labels and re.fullmatch("[A-Z]", bare(rows[0][1])):
            if block is not blocks[-1]:
                above = rows
                continue
        elif first and not labels and (all_named or _stands_apart(block)):
            rows, labels = rows[1:], rows[:1]
        named.append(Block(rows, labels))
    return named


def _stands_apart(block: Block) -> bool:
    """Whether the single letter on its first line touches no cell of that letter below."""
    top, below = block.rows[0][1].rstrip(' \t,;"'), block.rows[1][1]
    column = len(top) - 1
    return column == 0 and below[0] != top and not re.match(f'"?{top}', below)


def _background(used: list[set[str]]) -> str:
    """The mark, if any, that this file uses for an empty cell, besides those in `_GAPS`."""
    solid = [marks.difference(_GAPS) for marks in used]
    every = set[str]().union(*solid)
    for mark in _HOLLOW:
        if mark in every and {mark} not in solid:
            is_plain = solid == used and len(every) == 2 and not every.isdisjoint("X#*")
            if mark != "O" or is_plain:
                return mark
    return ""


def _pieces_in(marks: list[Mark], gaps: str, step: int) -> list[_Drawn]:
    """A piece is cells with one mark that are joined. Several may lie side by side."""
    marked: dict[tuple[str, int], dict[Point, Mark]] = {}
    for mark in marks:
        if (character := mark.text.upper()) not in gaps:
            marked.setdefault((character, mark.x % step), {})[mark.x // step, mark.y] = mark
    pieces = [_Drawn(part, cells[part[0]]) for cells in marked.values() for part in parts_of(cells)]
    if len(pieces) > MAX_COPIES:
        raise InputError(f"line {marks[0].line}: there are over {MAX_COPIES} pieces")
    columns = {mark.x // step for mark in marks}
    is_puzzle = len({character for character, _ in marked}) > 2  # pieces drawn fitted together
    for first, second in combinations(pieces, 2):
        if first.mark.text.upper() != second.mark.text.upper():
            if not is_puzzle:
                _check_for_a_typo(*sorted((first, second), key=lambda piece: len(piece.points)))
            continue
        are_copies = is_puzzle and len(first.points) == len(second.points) > 2
        if not (are_copies or _are_apart(first.points, second.points, columns)):
            raise InputError(
                f"line {min(first.mark.line, second.mark.line)}: the cells marked "
                f"{first.mark.text!r} are not one piece, joined edge to edge; "
                "leave two blank columns, or a blank line, between pieces"
            )
    return sorted(pieces, key=lambda piece: min(piece.points))


def _check_for_a_typo(small: _Drawn, large: _Drawn) -> None:
    """A stray mark on a piece must not pass for a second piece."""
    marks = small.mark.text + large.mark.text
    is_odd = len(small.points) == 1 or (marks.isascii() and not marks.isalnum())
    if is_odd and is_connected(small.points + large.points):
        raise InputError(
            f"line {small.mark.line}: a piece is drawn with both {marks[1]!r} and {marks[0]!r}; "
            "draw it with one mark, and its gaps with '.'"
        )


def _are_apart(first: list[Point], second: list[Point], columns: set[int]) -> bool:
    """Whether they are surely two pieces, and not one with a typing error."""
    (_, right), (other_left, _) = sorted((min(p)[0], max(p)[0]) for p in (first, second))
    (_, bottom), (top, _) = sorted((p[0][1], max(y for _, y in p)) for p in (first, second))
    between = range(right + 1, other_left)
    if min(len(first), len(second)) >= 3:
        return bool(between) or top > bottom + 1
    return len(between) >= 2 and (len(between) > 2 or columns.isdisjoint(between))


def _title(text: str) -> str:
    return " ".join(re.sub(r'[#/%;,:"=*()\[\]]', " ", COPIES.sub(" ", text)).split())


def _label(pieces: list[_Drawn], block: Block) -> None:
    """Takes names and numbers of copies from the text by a block's pieces, from left to right."""
    for line, text in block.labels:
        parts = [text]
        if len(pieces) > 1:
            splits = (
                [p for p in re.split(gap, text) if _title(p) or COPIES.search(p)]
                for gap in (r"\s\s|[\t,;]", r"\s")
            )
            parts = next((split for split in splits if len(split) == len(pieces)), [])
        if not parts and COPIES.search(text):
            raise InputError(f"line {line}: cannot tell which of {len(pieces)} pieces has copies")
        for piece, part in zip(pieces, parts, strict=False):
            if name := _NAME.fullmatch(_title(part)):
                piece.name = name[1].upper()
            if copies := COPIES.search(part):
                piece.copies = int(copies[copies.lastindex or 0])


def _own_names(names: Sequence[str], shapes: Sequence[Shape], fewest: int) -> Sequence[str]:
    """The names, if at least `fewest` differ and each shape has its own. Else an empty list."""
    pairs = {(n, Piece(n, shape).orientations) for n, shape in zip(names, shapes, strict=True)}
    is_valid = all(re.fullmatch("[A-Z][0-9]{0,2}", name) for name in names)
    return names if is_valid and len(pairs) == len(set(names)) >= fewest else []
