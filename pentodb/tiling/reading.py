"""Turns a drawing into a puzzle: settles which marks are the board, and checks that it fits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pentodb.errors import InputError
from pentodb.game.board import cell_name
from pentodb.game.pieces import PENTOMINOES, Piece, Point
from pentodb.notation.games import read_placements
from pentodb.render.sheet import FREE, NO_CELL
from pentodb.tiling.drawing import Drawing, are_in_stock
from pentodb.tiling.kinds import MAX_FREE_CELLS, Kind, area_of
from pentodb.tiling.puzzle import Puzzle, Spot, kind_of, still_to_place

_NAME_THE_MARK = "--free MARK says which mark is a free cell"


@dataclass(frozen=True)
class Request:
    """All that is asked of a board: the arguments of `pentodb.tile`."""

    kinds: Sequence[Kind]
    holes: Sequence[Point] = ()  # as (file, rank)
    start: str | None = None
    spare: bool = False
    free: str = ""
    leave_out: bool = False


def usual_reading(drawing: Drawing, request: Request) -> Puzzle:
    """The marks that were asked for are free. Else '.' is, or '#' if it is alone."""
    if request.free:
        if not drawing.placed and drawing.marks.keys().isdisjoint(request.free):
            raise InputError(f"--free names {request.free!r}, which the drawing does not have")
        return _puzzle(drawing, request, request.free)
    if drawing.faults:
        rarest = min(drawing.faults, key=lambda mark: len(drawing.marks[mark]))
        marks = " ".join(drawing.marks)[:40]
        raise InputError(f"{drawing.faults[rarest]}; the marks are {marks}, and {_NAME_THE_MARK}")
    to_place = area_of(still_to_place(request.kinds, drawing.placed))
    only_hashes = drawing.marks.keys() == {NO_CELL}
    may_be_finished = request.leave_out and drawing.placed
    if only_hashes and (_attempt(drawing, request, NO_CELL) if may_be_finished else to_place):
        note = "'#' is read as a free cell, since the drawing has no '.'"
        return _puzzle(drawing, request, NO_CELL, *[note] * bool(drawing.placed))
    puzzle = _puzzle(drawing, request, FREE)
    if to_place and not request.leave_out and _attempt(drawing, request, NO_CELL):
        note = "'.' is read as a free cell and '#' as none; the reverse would fit too (--free '#')"
        return replace(puzzle, notes=(*puzzle.notes, note))
    return puzzle


def any_reading(drawing: Drawing, request: Request) -> Puzzle:
    """The usual reading if it fits. Else, of one or two marks, the one that fits is the board."""
    try:
        return usual_reading(drawing, request)
    except InputError:
        marks = list(drawing.marks)
        if request.free or not 0 < len(marks) <= 2 or marks in ([FREE], [NO_CELL]):
            raise
    fitting = {mark: puzzle for mark in marks if (puzzle := _attempt(drawing, request, mark))}
    if len(fitting) == 2:
        raise InputError(
            f"both {marks[0]!r} and {marks[1]!r} would fit the pieces; {_NAME_THE_MARK}"
        )
    for mark, puzzle in fitting.items():
        notes = [f"{mark!r} is read as a free cell and {m!r} as none" for m in marks if m != mark]
        return replace(puzzle, notes=(*puzzle.notes, *notes))
    fault = _misfit(drawing, request, marks)
    if _is_doubled(drawing):
        return _halved(drawing, request, fault)
    raise fault


def _misfit(drawing: Drawing, request: Request, marks: list[str]) -> InputError:
    """Why no mark is the board. Its count may be right, and a hole or a move at fault."""
    kinds = still_to_place(request.kinds, drawing.placed)
    counts = [len(drawing.marks[mark]) for mark in marks]
    if len(marks) == 1 or request.start or request.holes:
        likeliest = min(marks, key=lambda mark: abs(len(drawing.marks[mark]) - area_of(kinds)))
        try:
            _puzzle(drawing, request, likeliest)
        except InputError as error:
            if len(marks) == 1:
                faults = [*drawing.faults.values()] * bool(drawing.placed)
                return InputError("; ".join([*faults, str(error)]))
            return InputError(f"with {likeliest!r} as a free cell, {error}; {_NAME_THE_MARK}")
    has = f"the board has {counts[0]} of {marks[0]!r} and {counts[1]} of {marks[1]!r}"
    # Beside dots, a letter was probably meant as a piece.
    pieces = [fault for fault in drawing.faults.values() if FREE in marks]
    return InputError("; ".join([*pieces, f"{has}, but {_cover(kinds)}", _NAME_THE_MARK]))


def _is_doubled(drawing: Drawing) -> bool:
    """Whether each cell may be two characters wide, as `██` is to look square."""
    return not drawing.placed and all(
        {(x ^ 1, y) for x, y in points} == set(points) and not mark.isascii()
        for mark, points in drawing.marks.items()
    )


def _halved(drawing: Drawing, request: Request, fault: InputError) -> Puzzle:
    marks = {m: [(x // 2, y) for x, y in ps if x % 2] for m, ps in drawing.marks.items()}
    notes = [*drawing.notes, "two characters side by side are read as one cell"]
    narrow = Drawing(drawing.width // 2, drawing.height, marks, notes=notes)
    fitting = [puzzle for mark in marks if (puzzle := _attempt(narrow, request, mark))]
    if len(fitting) != 1:
        raise fault
    return fitting[0]


def _attempt(drawing: Drawing, request: Request, marks: str) -> Puzzle | None:
    try:
        return _puzzle(drawing, request, marks)
    except InputError:
        return None


def _puzzle(drawing: Drawing, request: Request, marks: str, *notes: str) -> Puzzle:
    free = {point for mark in marks for point in drawing.marks.get(mark, ())}
    for file, rank in request.holes:
        hole, point = cell_name((file, rank)), (file, drawing.height - 1 - rank)
        if not (file < drawing.width and 0 <= rank < drawing.height):
            raise InputError(f"the hole {hole} is off the {drawing.width}x{drawing.height} board")
        if point not in free:
            raise InputError(f"the hole {hole} is not a free cell; a1 is the bottom left corner")
        free.remove(point)
    placed = list(drawing.placed)
    if request.start is not None:
        _play(request.start, drawing, request.kinds, free, placed)
    kinds = still_to_place(request.kinds, placed)
    area, said = area_of(kinds), (*drawing.notes, *notes)
    may_leave_out = request.leave_out and (free or placed)
    if (len(free) < area and not may_leave_out) or (len(free) > area and not request.spare):
        has = f"the board has {len(free)} free cells{' besides its holes' * bool(request.holes)}"
        hint = (
            "--spare allows uncovered cells" if len(free) > area else "--leave-out uses only some"
        )
        advice = [hint] * (bool(free) and not (request.spare or request.leave_out))
        raise InputError("; ".join([f"{has}, but {_cover(kinds)}", *said, *advice]))
    if len(free) > MAX_FREE_CELLS:
        raise InputError(f"the board has {len(free)} free cells; the limit is {MAX_FREE_CELLS}")
    return Puzzle(drawing.width, drawing.height, frozenset(free), kinds, tuple(placed), said)


def _cover(kinds: Sequence[Kind]) -> str:
    count = sum(kind.copies for kind in kinds)
    cover = "1 piece to place covers" if count == 1 else f"{count} pieces to place cover"
    return f"the {cover} {area_of(kinds)}"


def _play(
    position: str, drawing: Drawing, kinds: Sequence[Kind], free: set[Point], placed: list[Spot]
) -> None:
    """Moves cells from `free` to `placed`. The game's a1 is the drawing's bottom left corner."""
    pieces = {piece.orientations: piece for piece in map(_as_in_the_game, reversed(kinds))}
    ordered = sorted(pieces.values(), key=lambda piece: (len(piece.shape), piece.name))
    moves = read_placements(drawing.width, drawing.height, ordered, position)
    for number, (piece, squares) in enumerate(moves, 1):
        points = [(file, drawing.height - 1 - rank) for file, rank in squares]
        if (kind := kind_of(points, kinds)) is None:
            raise InputError(f"move {number}: the {piece.name} piece is flipped, but is one-sided")
        placed.append(Spot(tuple(sorted(points)), kind))
        if not are_in_stock(placed, kinds):
            raise InputError(f"move {number}: the {kinds[kind].name} piece is already on the board")
        for square, point in zip(squares, points, strict=True):
            if point not in free:
                raise InputError(f"move {number}: {cell_name(square)} is not a free cell")
            free.remove(point)


def _as_in_the_game(kind: Kind) -> Piece:
    """Its pieces may be flipped, so both faces have one name."""
    piece = Piece(kind.name.rstrip("'"), kind.shapes[0])
    return next(
        (p for p in PENTOMINOES if p.name == piece.name and p.shape in piece.orientations), piece
    )
