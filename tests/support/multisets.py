"""A plain tiling search for any pieces, with copies. It shares nothing with pentodb."""

from collections import Counter
from itertools import combinations

SYMMETRIES = [(1, 0, 0, 1), (0, -1, 1, 0), (-1, 0, 0, -1), (0, 1, -1, 0)]
FLIPS = [(-a, -b, c, d) for a, b, c, d in SYMMETRIES]


def moved(points, matrix):
    """The image of each point, all pushed against the axes."""
    a, b, c, d = matrix
    image = {(x, y): (a * x + b * y, c * x + d * y) for x, y in points}
    left, top = map(min, zip(*image.values(), strict=True))
    return {point: (x - left, y - top) for point, (x, y) in image.items()}


def ways_to_lie(shape, one_sided):
    matrices = SYMMETRIES if one_sided else SYMMETRIES + FLIPS
    return frozenset(frozenset(moved(shape, matrix).values()) for matrix in matrices)


def all_tilings(cells, shapes, one_sided):
    """Each as a set of sets of cells. Cells may be left over."""
    tilings = [(frozenset(), frozenset())]
    for ways, copies in Counter(ways_to_lie(shape, one_sided) for shape in shapes).items():
        shifted = (
            frozenset((x + dx - min(way)[0], y + dy - min(way)[1]) for dx, dy in way)
            for way in ways
            for x, y in cells
        )
        places = [place for place in shifted if place <= cells]
        tilings = [
            (tiling.union(chosen), covered.union(*chosen))
            for tiling, covered in tilings
            for chosen in combinations(filter(covered.isdisjoint, places), copies)
            if len(frozenset().union(*chosen)) == copies * len(chosen[0])
        ]
    return {tiling for tiling, _ in tilings}


def full_covers(cells, shapes, one_sided):
    """Every cell is covered, and pieces may be left over. It tries each subset in turn."""
    shapes = sorted(min(tuple(sorted(w)) for w in ways_to_lie(s, one_sided)) for s in shapes)
    subsets = {subset for size in range(len(shapes)) for subset in combinations(shapes, size + 1)}
    exact = (subset for subset in subsets if sum(map(len, subset)) == len(cells))
    return set().union(*(all_tilings(cells, subset, one_sided) for subset in exact))


def classes_of(cells, tilings):
    """For each tiling, those of its turned and flipped images that are tilings too."""
    maps = [moved(cells, matrix) for matrix in SYMMETRIES + FLIPS]
    back = {to: point for point, to in maps[0].items()}
    maps = [each for each in maps if set(each.values()) == back.keys()]
    return {
        tiling: frozenset(
            frozenset(frozenset(back[each[point]] for point in piece) for piece in tiling)
            for each in maps
        )
        & tilings
        for tiling in tilings
    }
