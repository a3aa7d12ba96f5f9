"""The rules for many states at once. A state is a row of a matrix; a move, its number."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pentodb.game.arrays.lookups import PIECES_WORD, as_rows, as_states, make_lookups
from pentodb.game.game import RULES_KEPT, Game
from pentodb.native.arguments import Packed
from pentodb.native.library import Library, load

Numbers = NDArray[np.int64]
Flags = NDArray[np.bool_]


class Relatives(NamedTuple):
    """Children or parents: their states, the moves that link them, and the rows they belong to."""

    states: Numbers
    moves: Numbers
    rows: Numbers


class Unreachable(Exception):
    """No game reaches a state. The argument is the number of its row."""


def plies_of(rows: Numbers) -> Numbers:
    return np.bitwise_count(rows[:, PIECES_WORD].view(np.uint64)).astype(np.int64)


class ArrayRules:
    def __init__(self, rules: Game) -> None:
        self.rules, self.words = rules, rules.words
        self.lookups = make_lookups(rules)
        self.packed = Packed(self.lookups)

    @property
    def _code(self) -> Library:
        return load("pentodb.game.arrays.compiled_rules", words=self.words)

    def rows(self, states: Iterable[int]) -> Numbers:
        return as_rows(states, self.words)

    def states(self, rows: Numbers) -> list[int]:
        return as_states(rows, self.words)

    def canonicalize(self, rows: Numbers) -> Numbers:
        """Replaces each state by its canonical image, in place. Returns each one's symmetry."""
        self._code.canonicalize(self.packed, rows, symmetries := _column(rows))
        return symmetries

    def count_legal(self, rows: Numbers) -> Numbers:
        self._code.count_legal(
            self.packed, _whole(rows), self._legal_set(), counts := _column(rows)
        )
        return counts

    def legal_flags(self, rows: Numbers) -> Flags:
        """For each row and each placement, whether it is legal."""
        sets = np.empty((len(rows), self.lookups.needing.shape[1]), np.int64)
        self._code.legal_sets(self.packed, _whole(rows), sets)
        moves = len(self.lookups.placements)
        return np.unpackbits(sets.view(np.uint8), 1, moves, "little").view(np.bool_)

    def are_legal(self, rows: Numbers, moves: Numbers) -> Flags:
        placed = self.lookups.placements[moves]
        fits = ~(rows[:, : self.words] & placed).any(axis=1)
        if hand := self.lookups.first_hand:
            fits &= (placed[:, PIECES_WORD] & hand == 0) == (plies_of(rows) % 2 == 1)
        return fits

    def count_cuts(self, rows: Numbers) -> tuple[Numbers, int]:
        """For each row, how many `Game.cuts` it has; and the steps that counting them all took."""
        steps = self._code.count_cuts(self.packed, _whole(rows), counts := _column(rows))
        return counts, steps

    def count_images(self, rows: Numbers) -> Numbers:
        self._code.count_images(self.packed, _whole(rows), counts := _column(rows))
        return counts

    def children(self, rows: Numbers) -> Relatives:
        """One for each legal move, in order."""
        count = self.count_legal(rows := _whole(rows)).sum()
        found, links = np.empty((count, self.words), np.int64), np.empty((2, count), np.int64)
        self._code.children(self.packed, rows, self._legal_set(), found, links)
        return Relatives(found, *links)

    def parents(self, rows: Numbers) -> Relatives:
        """One for each move that can have been the last."""
        count = 5 * len(rows)
        while True:
            found, links = np.empty((count, self.words), np.int64), np.empty((2, count), np.int64)
            met_in = np.full(len(self.lookups.placements), -1)
            count = self._code.parents(self.packed, _whole(rows), met_in, found, links)
            if count <= len(found):
                return Relatives(found[:count], *links[:, :count])

    def games(self, rows: Numbers) -> Numbers:
        """For each row, the moves of `Game.game_to`, padded with NO_MOVE. Raises Unreachable."""
        games = np.empty((len(rows), plies_of(rows).max(initial=0)), np.int64)
        if (row := self._code.first_games(self.packed, _whole(rows), games)) >= 0:
            raise Unreachable(row)
        return games

    def require_reachable(self, rows: Numbers) -> None:
        """Raises Unreachable where `games` does, and is quicker."""
        if (row := self._code.first_unreachable(self.packed, _whole(rows))) >= 0:
            raise Unreachable(row)

    def play_at_random(self, rows: Numbers, chance: "np.random.Generator") -> Numbers:
        """Makes one move in each row, in place. Returns how many there were to choose from."""
        chances, counts = chance.integers(1 << 62, size=len(rows)), _column(rows)
        self._code.play_at_random(self.packed, rows, chances, self._legal_set(), counts)
        return counts

    def _legal_set(self) -> Numbers:
        return np.empty(self.lookups.needing.shape[1], np.int64)


def _whole(rows: Numbers) -> Numbers:
    """Copies the rows if they are a view of only some columns, which compiled code cannot read."""
    return np.ascontiguousarray(rows)


def _column(rows: Numbers) -> Numbers:
    return np.empty(len(rows), np.int64)


array_rules = lru_cache(RULES_KEPT)(ArrayRules)
