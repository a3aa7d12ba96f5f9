"""Counting tilings: against xcover, and on two cores."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from pentodb import TilingCount, tile
from pentodb.tiling.boards import Request, read_boards
from pentodb.tiling.kinds import read_kinds
from pentodb.tiling.puzzle import Spot


class Case(NamedTuple):
    board: str
    pieces: str = "pentominoes"
    one_sided: bool = False

    def counted(self, workers: int) -> TilingCount:
        options: dict[str, Any] = self._asdict()
        return tile(**options, workers=workers).count()


CASES = {
    "6x10": Case("6x10"),
    "Scott's 8x8": Case("8x8", "pentominoes,4:O"),
    "one-sided 3x30": Case("3x30", one_sided=True),
}
LONG = Case("7x9", "pentominoes,3:L")
Y_SQUARE = Case("15x15", "Yx45")


def run(quick: bool) -> None:
    print(f"{'one core, CPU seconds':26}distinct    xcover   pentodb  ratio")
    for name, case in ({"3x20": Case("3x20")} if quick else CASES).items():
        counts, ours = _best(case, 1, 3, time.process_time)
        total, theirs = _xcover(case)
        if total != counts.total:
            raise SystemExit(f"{name}: xcover counts {total}, and pentodb {counts.total}")
        print(f"  {name:24}{counts.distinct:8}{theirs:10.2f}{ours:10.3f}{theirs / ours:7.1f}")
    case = Case("6x10") if quick else LONG
    (counts, one), (same, two) = (_best(case, workers, 2, time.perf_counter) for workers in (1, 2))
    if counts != same:
        raise SystemExit(f"one core counts {counts}, and two {same}")
    print(f"{case}, {counts.distinct:,} tilings: {one:.2f} s; two cores {one / two:.2f} times one")
    if not quick:
        counts, seconds = _best(Y_SQUARE, 1, 1, time.process_time)
        if counts != TilingCount(212, 1696, True):  # known, but too slow for the tests
            raise SystemExit(f"{Y_SQUARE}: pentodb counts {counts}, not 212 and 1,696")
        print(f"{Y_SQUARE}, {counts.distinct} tilings: {seconds:.1f} CPU seconds")


def _best(
    case: Case, workers: int, runs: int, clock: Callable[[], float]
) -> tuple[TilingCount, float]:
    seconds = []
    for _ in range(runs):
        start = clock()
        counts = case.counted(workers)
        seconds.append(clock() - start)
    return counts, min(seconds)


def _xcover(case: Case) -> tuple[int, float]:
    """The total, and CPU seconds. As in pentodb, X takes one placement of each symmetric set."""
    from xcover import covers

    [puzzle] = read_boards(case.board, Request(read_kinds(case.pieces, case.one_sided)))
    options, stands_for = [], []
    for number, kind in enumerate(puzzle.kinds):
        for shape in kind.shapes:
            for left, top in sorted(puzzle.free):
                spot = Spot(tuple(sorted((left + x, top + y) for x, y in shape)), number)
                if puzzle.free.issuperset(spot.points):
                    images = {symmetry.spot(spot) for symmetry in puzzle.symmetries}
                    if kind.name != "X" or spot == min(images):
                        options.append([kind.name, *map(str, spot.points)])
                        stands_for.append(len(images) * (kind.name == "X"))
    list(covers([["warm"], ["up"]]))
    start = time.process_time()
    total = sum(stands_for[option] for cover in covers(options) for option in cover)
    return total, time.process_time() - start
