"""What the marks of a drawn board mean: free cells, gaps, and pieces that are already placed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from pentodb.drawings.cells import MAX_SIDE, Line, Mark, find_marks, spacing
from pentodb.errors import InputError
from pentodb.game.pieces import CONWAY, PENTOMINOES, Point, identify, parts_of
from pentodb.render.sheet import FREE, NO_CELL
from pentodb.tiling.kinds import Kind
from pentodb.tiling.puzzle import Spot, kind_of

GAPS = NO_CELL + "-*"


@dataclass
class Drawing:
    """A board before its marks are given meanings. Point (0, 0) is its top left."""

    width: int
    height: int
    marks: dict[str, list[Point]]  # all but those of placed pieces
    placed: list[Spot] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # which reading was taken, if in doubt
    faults: dict[str, str] = field(default_factory=dict)  # why each unusual mark is no piece


def check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE:
        raise InputError(f"the board is {width}x{height}; the limit is {MAX_SIDE} cells a side")


def read_drawing(lines: Sequence[Line], kinds: Sequence[Kind], free: str = "") -> Drawing:
    """The marks in `free` are never taken for pieces."""
    found, _ = find_marks(lines)
    if not found:
        raise InputError("the drawing has no marks; if it is of boxes, put a mark in each")
    notes: list[str] = []
    marks = _lay_out(found, notes)
    width, height = (max(axis) + 1 for axis in zip(*marks, strict=True))
    check_size(width, height)
    drawing = Drawing(width, height, {}, notes=notes)
    for point, mark in marks.items():
        drawing.marks.setdefault(mark.character, []).append(point)
    kept = {mark: drawing.marks.pop(mark) for mark in free if mark in drawing.marks}
    _take_pieces_as_printed(drawing, kinds)
    _take_lettered_pieces(drawing, kinds, marks)
    drawing.marks |= kept
    for character, points in drawing.marks.items():
        if character not in FREE + GAPS + free:
            unknown = f"{marks[points[0]]}: unknown character {character!r}"
            drawing.faults.setdefault(character, unknown)
    return drawing


def _lay_out(marks: list[Mark], notes: list[str]) -> dict[Point, Mark]:
    """Takes out the margins, and blanks that part every column or every row."""
    left, top = min(mark.x for mark in marks), marks[0].y
    across, down = spacing([mark.x for mark in marks]), spacing([mark.y for mark in marks])
    if across > 1:
        notes.append("the drawing is read as spaced: the blank columns are not gaps in the board")
    else:
        _check_packed(marks, notes)
    if down > 1:
        notes.append("the drawing is read as spaced: the blank lines are not gaps in the board")
    return {((mark.x - left) // across, (mark.y - top) // down): mark for mark in marks}


def _check_packed(marks: list[Mark], notes: list[str]) -> None:
    """Catches a spaced drawing with a slip in it, which would pass for a packed one."""
    steps: dict[int, list[int]] = {}
    for before, mark in zip(marks, marks[1:], strict=False):
        if before.line == mark.line:
            steps.setdefault(mark.line, []).append(mark.x - before.x)
    packed = [line for line, gaps in steps.items() if 1 in gaps]
    spaced = [line for line, gaps in steps.items() if gaps.count(2) >= 3 and 1 not in gaps]
    if not packed and any(2 in gaps for gaps in steps.values()):
        odd = next(mark for mark in marks if (mark.x - marks[0].x) % 2)
        raise InputError(
            f"{odd}: the drawing looks spaced, but this mark is out of step with the one at "
            f"{marks[0]}; line the columns up, or draw gaps as '#'"
        )
    if packed and spaced:
        notes.append(
            f"line {spaced[0]} looks spaced but line {packed[0]} is packed, "
            "so every space is read as a gap in the board"
        )


def _take_pieces_as_printed(drawing: Drawing, kinds: Sequence[Kind]) -> None:
    """Takes each mark whose every part is a piece that `tile` could print with that mark."""
    shown = set(drawing.marks)
    for mark, points in list(drawing.marks.items()):
        owners = {
            n for n, kind in enumerate(kinds) if mark in kind.marks and kind.marks[0] in shown
        }
        if owners:
            parts = [(part, kind_of(part, kinds)) for part in parts_of(points)]
            spots = [Spot(tuple(sorted(part)), n) for part, n in parts if n is not None]
            is_whole = len(spots) == len(parts) and all(spot.kind in owners for spot in spots)
            if is_whole and are_in_stock(drawing.placed + spots, kinds):
                drawing.placed += spots
                del drawing.marks[mark]


def are_in_stock(spots: list[Spot], kinds: Sequence[Kind]) -> bool:
    used = Counter(spot.kind for spot in spots)
    return all(copies <= max(kinds[kind].copies, 1) for kind, copies in used.items())


def _take_lettered_pieces(drawing: Drawing, kinds: Sequence[Kind], at: dict[Point, Mark]) -> None:
    """Takes pieces that are typed in either case, or with Conway's letters."""
    named = {kind.name: kind for kind in kinds if len(kind.name) == 1}
    names = {old: new for old, new in CONWAY.items() if new in named and named[new].size == 5}
    names |= {name: name for name in named}
    spellings: dict[str, list[str]] = {}
    for mark in drawing.marks:
        if mark.isascii() and mark.upper() in names:
            spellings.setdefault(names[mark.upper()], []).append(mark)
    for name, marks in spellings.items():
        points = [point for mark in marks for point in drawing.marks[mark]]
        first, number = at[points[0]], kind_of(points, kinds)
        spot = Spot(tuple(sorted(points)), number or 0)
        typed = first.character.upper()
        typed += "" if typed == name else f" (Conway's {name})"
        if len(points) != named[name].size:
            cells = f"{len(points)} cell{'s' * (len(points) > 1)}"
            fault = f"the piece {typed} is drawn on {cells}, not {named[name].size}"
        elif number is None or kinds[number].name.rstrip("'") != name:
            fault = f"the cells marked {typed} form {_described(points, name, kinds)}, not {name}"
        elif not are_in_stock([*drawing.placed, spot], kinds):
            fault = f"the piece {typed} is drawn more often than it is given"
        else:
            drawing.placed.append(spot)
            for mark in marks:
                del drawing.marks[mark]
            continue
        drawing.faults |= dict.fromkeys(marks, f"{first}: {fault}")


def _described(points: list[Point], name: str, kinds: Sequence[Kind]) -> str:
    if (number := kind_of(points, kinds)) is not None:
        return f"the {kinds[number].name} piece"
    if (piece := identify(points, PENTOMINOES)) and piece.name == name:
        return "its mirror image"
    return "no pentomino" if len(points) == 5 and not piece else "another shape"
