"""The pieces that are on a board before the search: drawn there, or played in a game."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pentodb.drawings.grids import Grid
from pentodb.errors import InputError
from pentodb.game.pieces import (
    PENTOMINOES,
    Piece,
    Point,
    identify,
    normalize,
    parts_of,
    piece_names,
)
from pentodb.notation.games import read_placements
from pentodb.tiling.kinds import Kind
from pentodb.tiling.puzzle import Spot

NO_KIND = -1


def _spot(points: Sequence[Point], kinds: Sequence[Kind]) -> Spot:
    shape = normalize(points)
    number = next((n for n, kind in enumerate(kinds) if shape in kind.shapes), NO_KIND)
    return Spot(tuple(sorted(points)), number)


def still_to_place(kinds: Sequence[Kind], placed: Sequence[Spot]) -> tuple[Kind, ...]:
    used = Counter(spot.kind for spot in placed)
    return tuple(k._replace(copies=max(k.copies - used[n], 0)) for n, k in enumerate(kinds))


def are_in_stock(spots: Sequence[Spot], kinds: Sequence[Kind]) -> bool:
    used = Counter(spot.kind for spot in spots)
    return all(copies <= max(kinds[kind].copies, 1) for kind, copies in used.items())


def take_drawn_pieces(
    grid: Grid, cells: dict[str, list[Point]], kinds: Sequence[Kind]
) -> tuple[list[Spot], dict[str, str]]:
    """Moves the drawn pieces out of `cells`. Also returns the fault of each misdrawn letter."""
    placed: list[Spot] = []
    # First as `tile` prints them, where one mark may show several copies.
    shown = [number for number, kind in enumerate(kinds) if kind.marks[0] in cells]
    for mark, points in list(cells.items()):
        if owners := {number for number in shown if mark in kinds[number].marks}:
            spots = [_spot(part, kinds) for part in parts_of(points)]
            if {spot.kind for spot in spots} <= owners and are_in_stock(placed + spots, kinds):
                placed += spots
                del cells[mark]
    # Then as people type them: in either case, or with Conway's letters.
    pieces, faults = piece_names(_game_pieces(kinds)), dict[str, str]()
    named = {m: pieces[m.upper()] for m in cells if m.isascii() and m.upper() in pieces}
    for piece in dict.fromkeys(named.values()):
        marks = [mark for mark in named if named[mark] == piece]
        points = [point for mark in marks for point in cells[mark]]
        spot, typed = _spot(points, kinds), marks[0].upper()
        typed += f" (Conway's {piece.name})" * (typed != piece.name)
        if len(points) != len(piece.shape):
            count = f"{len(points)} cell{'s' * (len(points) > 1)}"
            fault = f"the piece {typed} is drawn on {count}, not {len(piece.shape)}"
        elif (found := identify(points, pieces.values())) != piece:
            unknown = "no pentomino" if len(points) == 5 else "another shape"
            form = f"the {found.name} piece" if found else unknown
            fault = f"the cells marked {typed} form {form}, not {piece.name}"
        elif spot.kind == NO_KIND:
            fault = f"the piece {typed} is flipped, but is one-sided"
        elif not are_in_stock([*placed, spot], kinds):
            fault = f"the piece {typed} is drawn more often than it is given"
        else:
            placed.append(spot)
            for mark in marks:
                del cells[mark]
            continue
        faults |= dict.fromkeys(marks, f"{grid.marks[points[0]]}: {fault}")
    return placed, faults


def played(game: str, width: int, height: int, kinds: Sequence[Kind]) -> Iterator[Spot]:
    """The game's moves. Its a1 is the bottom left corner."""
    moves = read_placements(width, height, _game_pieces(kinds), game)
    for number, (piece, cells) in enumerate(moves, 1):
        spot = _spot([(file, height - 1 - rank) for file, rank in cells], kinds)
        if spot.kind == NO_KIND:
            raise InputError(f"move {number}: the {piece.name} piece is flipped, but is one-sided")
        yield spot


def _game_pieces(kinds: Sequence[Kind]) -> list[Piece]:
    """In a game a piece may be flipped, so its two faces are one piece with one name."""
    faces = (Piece(kind.name.rstrip("'"), kind.shapes[0]) for kind in reversed(kinds))
    standard = {(piece.name, piece.orientations): piece for piece in PENTOMINOES}
    pieces = {p.orientations: standard.get((p.name, p.orientations), p) for p in faces}
    return sorted(pieces.values(), key=lambda piece: (len(piece.shape), piece.name))
