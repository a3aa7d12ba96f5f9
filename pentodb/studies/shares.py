"""Which share of a ply is lost, and which is drawn: for `census --values`."""

import math

import numpy as np
from numpy.typing import NDArray

from pentodb.game.arrays.rules import Numbers
from pentodb.game.value import DRAWN, LOST
from pentodb.records.deduction import settle_endings
from pentodb.solve.solver import Solver

_NO_SEARCH_IS_KEPT = 1 << 62  # nodes; only the openings stay in memory, for the next ply


class Valuer:
    """Values positions by what is known, or else by a search, and stores nothing. For `with`."""

    def __init__(self, solver: Solver) -> None:
        self._store = solver.store
        self._searching = solver.searching(save=False, least_nodes=_NO_SEARCH_IS_KEPT)

    def __enter__(self) -> "Valuer":
        return self

    def __exit__(self, *exception: object) -> None:
        self._searching.__exit__(*exception)

    def known_at(self, ply: int) -> int:
        """At least so many classes need no search."""
        return max(tally.positions(ply) for tally in self._store.known.tallies())

    def lost_and_drawn(self, canonical: Numbers) -> NDArray[np.bool_]:
        """Two flags for each state."""
        settle_endings(records := self._store.find(canonical))
        if (unknown := ~records.is_known).any():
            records[unknown] = self._searching.prove_array(canonical[unknown])
        return records.value[:, None] == (LOST, DRAWN)


def share_of(
    weights: NDArray[np.float64], flags: NDArray[np.bool_], t: float
) -> tuple[float, float, float]:
    """The weighted share of the flags, between the ends of its interval. `t` is Student's.

    Each row is an independent sample. Their spread says how many independent positions they are
    worth. Wilson's interval for so many also holds near 0 and 1, where there may be no spread.
    """
    samples, total = len(weights), weights.sum()
    share = float((weights * flags).sum() / total)
    errors = (weights * (flags - share)).sum(axis=1) / total
    worth = total**2 / (weights**2).sum()  # Kish's: the most that unequal weights allow
    if 0 < share < 1 and (variance := (errors**2).sum() * samples / (samples - 1)):
        worth = min(worth, share * (1 - share) / variance)
    pull = t**2 / worth
    middle, margin = share + pull / 2, math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = (middle - margin) / (1 + pull), (middle + margin) / (1 + pull)
    return float(np.clip(low, 0, share)), share, float(np.clip(high, share, 1))
