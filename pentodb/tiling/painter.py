"""Draws tilings as rows of text. Copies of a piece that touch get different marks."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from pentodb.game.pieces import neighbours
from pentodb.render.sheet import FREE, NO_CELL
from pentodb.results import Result
from pentodb.tiling.puzzle import Puzzle, Spot


@dataclass(frozen=True)
class PlacedPiece(Result):
    """A piece's name, and its cells as (row, column) in the grid."""

    piece: str
    cells: tuple[tuple[int, int], ...]


class _Stencil(NamedTuple):
    cells: list[int]  # in reading order
    rim: list[int]  # the cells around them
    marks: str
    placed: PlacedPiece


class Painter:
    def __init__(self, puzzle: Puzzle) -> None:
        self._puzzle = puzzle
        self._empty = [NO_CELL] * (puzzle.width * puzzle.height)
        for x, y in puzzle.free:
            self._empty[y * puzzle.width + x] = FREE
        self._stencil = cache(self._make_stencil)

    def paint(self, spots: Iterable[Spot]) -> tuple[tuple[str, ...], tuple[PlacedPiece, ...]]:
        """The grid, and the pieces in reading order, with those that were already placed."""
        frame, width = self._empty.copy(), self._puzzle.width
        stencils = sorted(map(self._stencil, (*self._puzzle.placed, *spots)))
        for cells, rim, mark, _ in stencils:
            if rim:
                near = [frame[cell] for cell in rim]
                mark = next(each for each in mark if each not in near)
            for cell in cells:
                frame[cell] = mark
        text = "".join(frame)
        grid = tuple([text[start : start + width] for start in range(0, len(text), width)])
        return grid, tuple([stencil.placed for stencil in stencils])

    def _make_stencil(self, spot: Spot) -> _Stencil:
        width, height, kind = self._puzzle.width, self._puzzle.height, self._puzzle.kinds[spot.kind]
        cells = sorted((y, x) for x, y in spot.points)
        around = {near for cell in cells for near in neighbours(cell)}.difference(cells)
        rim = [y * width + x for y, x in around if 0 <= x < width and 0 <= y < height]
        return _Stencil(
            [y * width + x for y, x in cells],
            rim if len(kind.marks) > 1 else [],
            kind.marks if rim else kind.marks[0],
            PlacedPiece(kind.name, tuple(cells)),
        )
