"""Estimates how much of a search is done, from how its tree has branched so far."""

from collections import Counter
from collections.abc import Iterable

Sizes = list[tuple[int, int]]
"""For each level, the nodes made and those not yet tried."""


class Estimate:
    def __init__(self) -> None:
        self._finished: Counter[int] = Counter()

    def add(self, sizes: Sizes) -> None:
        """Takes in a part of the search that has ended."""
        self._finished.update(dict(enumerate(made for made, _ in sizes)))

    def share_done(self, under_way: Iterable[Sizes], unstarted: int) -> float:
        """An untried node is taken to have as many children as the tried ones of its level."""
        made, untried = self._finished.copy(), Counter[int]()
        for sizes in under_way:
            for level, (count, left) in enumerate(sizes):
                made[level] += count
                untried[level] += left
        done, to_come, left_here = 0, 0.0, float(unstarted)
        for level in range(len(made)):
            tried = made[level] - untried[level]
            left_here += untried[level]
            done, to_come = done + tried, to_come + left_here
            left_here = min(left_here * made[level + 1] / max(tried, 1), 1e100)
        return done / max(done + to_come, 1)


def time_left(seconds: float) -> str:
    """Rounded, as befits a guess."""
    if seconds > 100 * 365 * 86_400:
        return "over a century"
    for unit, length in ("years", 365 * 86_400), ("days", 86_400), ("hours", 3600), ("min", 60):
        if seconds >= 2 * length:
            return f"about {seconds / length:.0f} {unit}"
    return f"about {max(seconds, 1):.0f} s"
