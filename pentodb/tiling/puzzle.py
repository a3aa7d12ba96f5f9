"""A tiling puzzle: free cells, the pieces that must go on them, and those already placed."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

from pentodb.game.pieces import Point, Shape, normalize
from pentodb.tiling.kinds import Kind, area_of


class Spot(NamedTuple):
    """A piece on the board. Spots sort by their first cell."""

    points: tuple[Point, ...]  # sorted
    kind: int


class Transform(NamedTuple):
    """One of the eight rotations and flips of the plane."""

    swap: bool
    sign_x: int
    sign_y: int

    def point(self, point: Point) -> Point:
        x, y = point[0] * self.sign_x, point[1] * self.sign_y
        return (y, x) if self.swap else (x, y)


@lru_cache(maxsize=4096)
def transformed(shape: Shape, transform: Transform) -> Shape:
    return normalize(map(transform.point, shape))


class PuzzleSymmetry(NamedTuple):
    points: dict[Point, Point]  # where each cell goes, free or covered
    kinds: dict[int, int]  # what each kind still to place becomes: itself, or its mirror image

    def spot(self, spot: Spot) -> Spot:
        points = tuple(sorted(self.points[point] for point in spot.points))
        return Spot(points, self.kinds[spot.kind])


@dataclass(frozen=True)
class Puzzle:
    """Point (0, 0) is the top left corner."""

    width: int
    height: int
    free: frozenset[Point]
    kinds: tuple[Kind, ...]  # with the numbers of copies still to place
    placed: tuple[Spot, ...]
    notes: tuple[str, ...] = ()
    title: str = ""

    @property
    def spare(self) -> int:
        """How many cells a tiling leaves uncovered."""
        return max(len(self.free) - area_of(self.kinds), 0)

    @cached_property
    def leaves_out(self) -> bool:
        """Whether the pieces are too many for the board, so that a tiling uses only some."""
        return area_of(self.kinds) > len(self.free)

    @cached_property
    def symmetries(self) -> list[PuzzleSymmetry]:
        """The transforms that map the board, the placed pieces and the rest onto themselves.

        The identity is first.
        """
        shown = [*self.free, *(point for spot in self.placed for point in spot.points)]
        placed = {frozenset(spot.points) for spot in self.placed}
        xs, ys = zip(*shown, strict=True)
        left, right, top, bottom = min(xs), max(xs), min(ys), max(ys)
        found: list[PuzzleSymmetry] = []
        for transform in (Transform(*each) for each in product((False, True), (1, -1), (1, -1))):
            if transform.swap and right - left != bottom - top:
                continue
            x0, y0 = map(min, transform.point((left, top)), transform.point((right, bottom)))
            moved = [(x - x0 + left, y - y0 + top) for x, y in map(transform.point, shown)]
            image = dict(zip(shown, moved, strict=True))
            if (
                {image[point] for point in self.free} == self.free
                and {frozenset(map(image.get, points)) for points in placed} == placed
                and (kinds := self._kinds_after(transform)) is not None
                and not any(all(image[p] == old.points[p] for p in self.free) for old in found)
            ):
                found.append(PuzzleSymmetry(image, kinds))
        return found

    def inverse(self, symmetry: PuzzleSymmetry) -> int:
        """The number of the symmetry that undoes it."""
        pairs = [(point, symmetry.points[point]) for point in self.free]
        undoes = (all(back.points[to] == at for at, to in pairs) for back in self.symmetries)
        return list(undoes).index(True)

    def _kinds_after(self, transform: Transform) -> dict[int, int] | None:
        left = {number: kind for number, kind in enumerate(self.kinds) if kind.copies}
        owners = {(s, kind.copies): number for number, kind in left.items() for s in kind.shapes}
        keys = {
            number: (transformed(kind.shapes[0], transform), kind.copies)
            for number, kind in left.items()
        }
        if owners.keys() >= set(keys.values()):
            return {number: owners[key] for number, key in keys.items()}
        return None
