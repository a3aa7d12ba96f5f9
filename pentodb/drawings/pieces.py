"""Reads a file of drawn pieces."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

from pentodb.drawings.marks import Drawing, DrawnMark, Line, find_marks, opened
from pentodb.errors import InputError
from pentodb.game.pieces import Piece, Point, Shape, is_connected, normalize, parts_of
from pentodb.text_input import display_name

MAX_CHARACTERS = 100_000
MAX_COPIES = 1024

_GAPS = ".-_0"
_NAME = re.compile(r"(?i:piece )?([A-Z][0-9]{0,2}|[a-z])(?:[- ](?i:piece|[a-z]*omino))?")
_COPIES = re.compile(
    r"(?<!\w)(?<![0-9] )[x×*] ?([0-9]{1,9})\b|\b([0-9]{1,9})(?:[x×](?!\w)| copies)"
)


@dataclass
class _Drawn:
    points: list[Point]
    mark: DrawnMark  # the first
    name: str = ""
    copies: int = 1


def read_drawn_pieces(file: str) -> list[tuple[Shape, str, str]]:
    """Each copy's shape, its name if all have names of their own, and its place for messages."""
    pieces: list[_Drawn] = []
    with opened(file, MAX_CHARACTERS) as drawings:
        for titles, rows in _with_letters_as_titles(drawings):
            drawn = _pieces_in(*find_marks(rows))
            _label(drawn, titles)
            pieces += drawn
            if sum(piece.copies for piece in pieces) > MAX_COPIES:
                raise InputError(
                    f"with their copies, the pieces are past the limit of {MAX_COPIES}"
                )
        shapes = [normalize(piece.points) for piece in pieces]
        _check_not_stretched(drawings, shapes)
    if not pieces:
        raise InputError(f"{display_name(file)} draws no piece")
    names = _own_names([piece.name for piece in pieces], shapes, 1)
    names = names or _own_names([piece.mark.text.upper() for piece in pieces], shapes, 2)
    return [
        (shape, names[index] if names else "", f"{display_name(file)}, line {piece.mark.line}: ")
        for index, (piece, shape) in enumerate(zip(pieces, shapes, strict=True))
        for _ in range(piece.copies)
    ]


def _check_not_stretched(drawings: list[Drawing], shapes: list[Shape]) -> None:
    """A file that is stretched down or across would pass for other pieces."""
    numbers = [number for titles, rows in drawings for number, _ in titles + rows]
    steps = {below - above for above, below in pairwise(numbers)}
    if 2 in steps and len(steps) > 1 and all(step % 2 == 0 for step in steps):
        raise InputError("a blank line follows every line; leave them only between pieces")
    is_solid = all(set(text) <= set("█▓▒ .") for _, rows in drawings for _, text in rows)
    if is_solid and shapes and all({(x ^ 1, y) for x, y in each} == set(each) for each in shapes):
        raise InputError("two blocks side by side may be one cell; draw each cell as one '#'")


def _with_letters_as_titles(drawings: list[Drawing]) -> Iterator[Drawing]:
    """A name can pass for a row: an L above a piece drawn with Ls, or above a blank line."""
    has_symbols = any(
        re.search(r"[^A-Za-z\s,;|.\-_0]", text) for d in drawings for _, text in d.rows
    )
    tops = [rows[0][1] if re.fullmatch("[A-Z]", rows[0][1]) else "" for _, rows in drawings]
    # They are names if every piece has one, and one of them cannot be a cell.
    all_named = all(top or d.titles for top, d in zip(tops, drawings, strict=True)) and any(
        top and rows[1:] and not rows[1][1].startswith(top)
        for top, (_, rows) in zip(tops, drawings, strict=True)
    )
    above: list[Line] = []
    for top, (titles, rows) in zip(tops, drawings, strict=True):
        cut = int(bool(top) and not titles and (all_named if rows[1:] else has_symbols))
        above += titles + rows[:cut]
        if rows[cut:]:
            yield Drawing(above, rows[cut:])
            above = []


def _pieces_in(marks: list[DrawnMark], in_fields: bool) -> list[_Drawn]:
    """A piece is cells with one mark that are joined. Several may lie side by side."""
    # Where spaces part the marks, the least distance between two is the width of a cell.
    step = min((b.x - a.x for a, b in pairwise(marks) if a.line == b.line), default=1)
    step = 1 if in_fields or step > 4 else step
    marked: dict[tuple[str, int], dict[Point, DrawnMark]] = {}
    for mark in marks:
        if (character := mark.text.upper()) not in _GAPS:
            marked.setdefault((character, mark.x % step), {})[mark.x // step, mark.line] = mark
    pieces = [_Drawn(part, cells[part[0]]) for cells in marked.values() for part in parts_of(cells)]
    if len(pieces) > MAX_COPIES:
        raise InputError(f"line {marks[0].line}: there are over {MAX_COPIES} pieces")
    columns = {mark.x // step for mark in marks}
    # Only pieces with letters of their own may touch, as in a solved puzzle.
    may_touch = len(marked) > 2 and all(character.isalnum() for character, _ in marked)
    for first, second in combinations(pieces, 2):
        smaller, larger = sorted((len(first.points), len(second.points)))
        if first.mark.text.upper() != second.mark.text.upper():
            if not (may_touch and larger > 1) and is_connected(first.points + second.points):
                raise InputError(
                    f"line {second.mark.line}: a piece is drawn with both {first.mark.text!r} and "
                    f"{second.mark.text!r}; draw it with one mark, and its gaps with '.'"
                )
        elif not (
            (may_touch and smaller == larger > 2)
            or _are_apart(first.points, second.points, columns)
        ):
            raise InputError(
                f"line {first.mark.line}: the cells marked {first.mark.text!r} are not one piece, "
                "joined edge to edge; leave two blank columns, or a blank line, between pieces"
            )
    return sorted(pieces, key=lambda piece: min(piece.points))


def _are_apart(first: list[Point], second: list[Point], columns: set[int]) -> bool:
    """Whether they are surely two pieces, and not one with a typing error."""
    (_, right), (other_left, _) = sorted((min(p)[0], max(p)[0]) for p in (first, second))
    (_, bottom), (top, _) = sorted((p[0][1], max(y for _, y in p)) for p in (first, second))
    between = range(right + 1, other_left)
    if min(len(first), len(second)) >= 3:
        return bool(between) or top > bottom + 1
    return len(between) >= 2 and (len(between) > 2 or columns.isdisjoint(between))


def _title(text: str) -> str:
    return " ".join(re.sub(r"[#;,:=*()\[\]]", " ", _COPIES.sub(" ", text)).split())


def _label(pieces: list[_Drawn], titles: list[Line]) -> None:
    """Takes names and numbers of copies from the text above the pieces, from left to right."""
    for line, text in titles:
        parts = [text]
        if len(pieces) > 1:
            splits = (
                [p for p in re.split(gap, text) if _title(p) or _COPIES.search(p)]
                for gap in (r"\s\s|[\t,;]", r"\s")
            )
            parts = next((split for split in splits if len(split) == len(pieces)), [])
        if not parts and _COPIES.search(text):
            raise InputError(f"line {line}: cannot tell which of {len(pieces)} pieces has copies")
        for piece, part in zip(pieces, parts, strict=False):
            if name := _NAME.fullmatch(_title(part)):
                piece.name = name[1].upper()
            if copies := _COPIES.search(part):
                piece.copies = int(copies[copies.lastindex or 0])


def _own_names(names: Sequence[str], shapes: Sequence[Shape], fewest: int) -> Sequence[str]:
    """The names, if at least `fewest` differ and each shape has its own. Else an empty list."""
    pairs = {(n, Piece(n, shape).orientations) for n, shape in zip(names, shapes, strict=True)}
    is_valid = all(re.fullmatch("[A-Z][0-9]{0,2}", name) for name in names)
    return names if is_valid and len(pairs) == len(set(names)) >= fewest else []
