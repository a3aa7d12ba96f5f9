"""A plain tiling search and a tiling checker. They share only the pieces' shapes with pentodb."""

import re

from pentodb.game.pieces import PENTOMINOES, normalize

ORIENTATIONS = {piece.name: piece.orientations for piece in PENTOMINOES}
LETTERS = "".join(ORIENTATIONS)


def marks(grid):
    return {(x, y): mark for y, row in enumerate(grid) for x, mark in enumerate(row) if mark != "#"}


def turns(grid):
    """The grid in all eight orientations, itself first."""
    grid = tuple(grid)
    for _ in range(4):
        yield grid
        yield grid[::-1]
        grid = tuple(map("".join, zip(*grid[::-1], strict=True)))


def trimmed(grid):
    shown = marks(grid)
    left, top = map(min, zip(*shown, strict=True))
    return frozenset((x - left, y - top, mark) for (x, y), mark in shown.items())


def copies(board, grid):
    """The images of a tiling under each symmetry of the board."""
    pairs = zip(turns(board), turns(grid), strict=True)
    return frozenset(trimmed(image) for turned, image in pairs if trimmed(turned) == trimmed(board))


def check_tiling(board, grid, pieces=LETTERS):
    assert [len(row) for row in grid] == [len(row) for row in board]
    before, after = marks(board), marks(grid)
    assert before.keys() == after.keys()
    assert all(after[point] == mark for point, mark in before.items() if mark != ".")
    letters = set(after.values()) - {"."}
    assert letters == (set(pieces) | set(before.values())) - {"."}
    for letter in letters:
        shape = normalize(point for point, mark in after.items() if mark == letter)
        assert shape in ORIENTATIONS[letter]


def plain_tilings(board, pieces):
    """Every way to put the pieces on the board's free cells, one piece after another."""
    free = {point for point, mark in marks(board).items() if mark == "."}
    ways = [{}]
    for letter in pieces:
        moved = (
            {(x + dx - shape[0][0], y + dy - shape[0][1]) for dx, dy in shape}
            for shape in ORIENTATIONS[letter]
            for x, y in free
        )
        places = [cells for cells in moved if cells <= free]
        ways = [
            way | dict.fromkeys(cells, letter)
            for way in ways
            for cells in places
            if cells.isdisjoint(way)
        ]
    return [
        tuple(
            "".join(way.get((x, y), mark) for x, mark in enumerate(row))
            for y, row in enumerate(board)
        )
        for way in ways
    ]


def squares_inside(path):
    """The squares whose centres a ray leaves across an odd number of the path's edges."""
    corners = [(float(x), float(y)) for x, y in re.findall(r"([\d.]+) ([\d.]+)", path)]
    edges = list(zip(corners, corners[1:] + corners[:1], strict=True))
    return {
        (x, y)
        for x in range(8)
        for y in range(8)
        if sum(a[0] > x + 0.5 and (a[1] > y + 0.5) != (b[1] > y + 0.5) for a, b in edges) % 2
    }
