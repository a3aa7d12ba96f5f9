"""A contact sheet: many tilings in one SVG picture."""

from collections.abc import Sequence
from math import ceil, sqrt

from pentodb.game.pieces import Point, Shape, normalize
from pentodb.render.svg import COLORS, middle, outline

FREE, NO_CELL = ".", "#"

# Lengths are in pixels, but inside a tiling's group in cells.
_CELL = 20
_GAP = 28
_INK, _PAPER, _UNCOVERED = "#23262d", "#fbfaf7", "#ddd9cf"


def sheet_svg(grids: Sequence[Sequence[str]]) -> str:
    """The grids of letters, numbered from 1, in rows that make the sheet roughly square."""
    step_x = max((len(grid[0]) for grid in grids), default=4) * _CELL + _GAP
    step_y = max((len(grid) for grid in grids), default=0) * _CELL + _GAP
    across = max(1, min(len(grids), ceil(sqrt(len(grids) * step_y / step_x))))
    width, height = across * step_x + _GAP, ceil(len(grids) / across) * step_y + _GAP
    shapes: dict[tuple[str, Shape], str] = {}
    panels = []
    for index, grid in enumerate(grids):
        row, column = divmod(index, across)
        x, y = column * step_x + _GAP, row * step_y + _GAP
        panels.append(
            f'<text x="{x}" y="{y - 4}">{index + 1}</text>'
            f'<g transform="translate({x} {y}) scale({_CELL})">{_panel(grid, shapes)}</g>'
        )
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
            f'width="{width}" height="{height}" role="img" font-family="sans-serif" '
            f'font-size="11" fill="{_INK}">',
            f"<title>{len(grids)} pentomino tiling{'s' * (len(grids) != 1)}</title>",
            f'<rect width="{width}" height="{height}" fill="{_PAPER}"/>',
            "<defs>",
            *(_define(name, letter, shape) for (letter, shape), name in shapes.items()),
            "</defs>",
            *(panels or [f'<text x="{_GAP}" y="18">No tilings</text>']),
            "</svg>\n",
        ]
    )


def _panel(grid: Sequence[str], shapes: dict[tuple[str, Shape], str]) -> str:
    """Refers to each piece's orientation by name, and adds new ones to `shapes`."""
    pieces: dict[str, list[Point]] = {}
    for y, row in enumerate(grid):
        for x, mark in enumerate(row):
            if mark != NO_CELL:
                pieces.setdefault(mark, []).append((x, y))
    parts = [
        f'<rect x="{x + 0.1:g}" y="{y + 0.1:g}" width="0.8" height="0.8" fill="{_UNCOVERED}"/>'
        for x, y in pieces.pop(FREE, [])
    ]
    for letter, points in pieces.items():
        shape = normalize(points)
        # Named by shape alone, so that sheets which share a page agree.
        key = letter, shape
        if key not in shapes:
            shapes[key] = letter + "".join(f"{x}{y}" for x, y in shape)
        left, top = map(min, zip(*points, strict=True))
        parts.append(f'<use href="#{shapes[key]}" x="{left}" y="{top}"/>')
    return "".join(parts)


def _define(name: str, letter: str, shape: Shape) -> str:
    x, y = middle(shape)
    color = COLORS[letter]
    return (
        f'<g id="{name}"><path d="{outline(shape)}" fill="{color}" stroke="{color}" '
        'stroke-width="0.14" stroke-linejoin="round"/>'
        f'<text transform="translate({x + 0.5:g} {y + 0.5:g}) scale({1 / _CELL:g})" dy="0.35em" '
        f'text-anchor="middle" font-weight="bold">{letter}</text></g>'
    )
