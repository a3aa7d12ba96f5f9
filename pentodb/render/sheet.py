"""A contact sheet: many tilings in one SVG picture."""

from collections.abc import Mapping, Sequence
from html import escape
from math import ceil, sqrt

from xxhash import xxh3_64_hexdigest

from pentodb.game.pieces import Point, Shape, normalize, parts_of
from pentodb.render.svg import COLORS, document, middle, nth_color, outline

FREE, NO_CELL = ".", "#"

# Lengths are in pixels, but inside a tiling's group in cells.
_CELL = 20
_GAP = 28
_UNCOVERED = "#ddd9cf"
_SMALL = ' font-size="8"'

Names = Mapping[tuple[int, int], str]
"""The name of each piece, by the row and column of its first cell."""

_Shapes = dict[tuple[str, Shape], tuple[str, str]]
"""By a piece's name and shape, the id and the element that draw it."""


def sheet_svg(tilings: Sequence[tuple[Sequence[str], Names]]) -> str:
    """The grids of marks, numbered from 1, in rows that make the sheet roughly square."""
    grids = [grid for grid, _ in tilings]
    named = sorted({name for _, names in tilings for name in names.values()})
    colors = {name: nth_color(number) for number, name in enumerate(named)}
    step_x = max((len(grid[0]) for grid in grids), default=4) * _CELL + _GAP
    step_y = max((len(grid) for grid in grids), default=0) * _CELL + _GAP
    across = max(1, min(len(grids), ceil(sqrt(len(grids) * step_y / step_x))))
    width, height = across * step_x + _GAP, ceil(len(grids) / across) * step_y + _GAP
    shapes: _Shapes = {}
    panels = []
    for index, (grid, names) in enumerate(tilings):
        row, column = divmod(index, across)
        x, y = column * step_x + _GAP, row * step_y + _GAP
        panels.append(
            f'<text x="{x}" y="{y - 4}">{index + 1}</text>'
            f'<g transform="translate({x} {y}) scale({_CELL})">'
            f"{_panel(grid, names, shapes, colors)}</g>"
        )
    title = f"{len(grids)} tiling{'s' * (len(grids) != 1)}"
    definitions = ["<defs>", *(element for _, element in shapes.values()), "</defs>"]
    panels = panels or [f'<text x="{_GAP}" y="18">No tilings</text>']
    return document(title, width, height, 1, 'font-size="11"', definitions + panels)


def _panel(grid: Sequence[str], names: Names, shapes: _Shapes, colors: dict[str, str]) -> str:
    """One tiling. Each shape is defined once, in `shapes`, and used by its id."""
    marked: dict[str, list[Point]] = {}
    for y, row in enumerate(grid):
        for x, mark in enumerate(row):
            if mark != NO_CELL:
                marked.setdefault(mark, []).append((x, y))
    parts = [
        f'<rect x="{x + 0.1:g}" y="{y + 0.1:g}" width="0.8" height="0.8" fill="{_UNCOVERED}"/>'
        for x, y in marked.pop(FREE, [])
    ]
    for mark, cells in marked.items():
        for points in parts_of(cells):
            name = names.get(points[0][::-1], mark)
            key = name, normalize(points)
            if key not in shapes:
                is_pentomino = name in COLORS and len(points) == 5
                shapes[key] = _define(
                    *key, COLORS[name] if is_pentomino else colors.get(name, _UNCOVERED)
                )
            left, top = map(min, zip(*points, strict=True))
            parts.append(f'<use href="#{shapes[key][0]}" x="{left}" y="{top}"/>')
    return "".join(parts)


def _define(name: str, shape: Shape, color: str) -> tuple[str, str]:
    """An id and its element. The id is a hash of it, so two sheets on one page never clash."""
    x, y = middle(shape)
    look = (
        f'<path d="{outline(shape)}" fill="{color}" stroke="{color}" '
        'stroke-width="0.14" stroke-linejoin="round"/>'
        f'<text transform="translate({x + 0.5:g} {y + 0.5:g}) scale({1 / _CELL:g})" dy="0.35em" '
        f'text-anchor="middle" font-weight="bold"{_SMALL * (len(name) > 2)}>{escape(name)}</text>'
    )
    digest = f"p{xxh3_64_hexdigest(look.encode())[:10]}"
    return digest, f'<g id="{digest}">{look}</g>'
