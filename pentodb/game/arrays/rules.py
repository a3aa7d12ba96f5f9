"""`Rules`, for tables whose rows begin with a state."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from pentodb.game.arrays.lookups import PIECES_WORD, as_rows, as_states, make_lookups
from pentodb.game.game import RULES_KEPT, Game
from pentodb.native.arguments import Column, Matrix, Packed
from pentodb.native.library import Library, load


class Unreachable(Exception):
    """No game reaches the state of the row that is its argument."""


def plies_of(rows: Matrix) -> Column:
    return np.bitwise_count(rows[:, PIECES_WORD].view(np.uint64)).astype(np.int64)


class ArrayRules:
    def __init__(self, rules: Game) -> None:
        self.rules, self.words = rules, rules.words
        self.lookups = make_lookups(rules)
        self.packed = Packed(self.lookups)

    @property
    def _code(self) -> Library:
        return load("pentodb.game.arrays.compiled_rules", words=self.words)

    def rows(self, states: Iterable[int]) -> Matrix:
        return as_rows(states, self.words)

    def states(self, rows: Matrix) -> list[int]:
        return as_states(rows, self.words)

    def canonicalize(self, rows: Matrix) -> Column:
        """Turns each state to its least image, in place. Returns the turns."""
        self._code.canonicalize(self.packed, rows, turns := _column(rows))
        return turns

    def count_legal(self, rows: Matrix) -> Column:
        self._code.count_legal(self.packed, rows, self._legal_set(), counts := _column(rows))
        return counts

    def are_legal(self, rows: Matrix, moves: Column) -> Column:
        placed = self.lookups.placements[moves]
        fits = ~(rows[:, : self.words] & placed).any(axis=1)
        if hand := self.lookups.first_hand:
            fits &= (placed[:, PIECES_WORD] & hand == 0) == (plies_of(rows) % 2 == 1)
        return fits

    def count_cuts(self, rows: Matrix) -> tuple[Column, int]:
        """Also the steps that it took for all the rows."""
        steps = self._code.count_cuts(self.packed, rows, counts := _column(rows))
        return counts, steps

    def count_images(self, rows: Matrix) -> Column:
        self._code.count_images(self.packed, rows, counts := _column(rows))
        return counts

    def children(self, rows: Matrix) -> Matrix:
        """For each legal move, in order: the state after it, the MOVE, and the SOURCE row."""
        found = np.empty((self.count_legal(rows).sum(), self.words + 2), np.int64)
        self._code.children(self.packed, rows, self._legal_set(), found)
        return found

    def parents(self, rows: Matrix) -> Matrix:
        """For each move that can have been the last: the state before, the MOVE and the SOURCE."""
        room = 5 * len(rows)
        while True:
            found = np.empty((room, self.words + 2), np.int64)
            met_in = np.full(len(self.lookups.placements), -1)
            if (room := self._code.parents(self.packed, rows, met_in, found)) <= len(found):
                return found[:room]

    def games(self, rows: Matrix) -> Matrix:
        """The moves of `Rules.position_of`, then NO_MOVE. Raises Unreachable."""
        games = np.empty((len(rows), plies_of(rows).max(initial=0)), np.int64)
        if (row := self._code.first_games(self.packed, rows, games)) >= 0:
            raise Unreachable(row)
        return games

    def play_at_random(self, rows: Matrix, chance: "np.random.Generator") -> Column:
        """Makes one move in each row, in place. Returns how many there were to choose from."""
        chances, counts = chance.integers(1 << 62, size=len(rows)), _column(rows)
        self._code.play_at_random(self.packed, rows, chances, self._legal_set(), counts)
        return counts

    def _legal_set(self) -> Column:
        return np.empty(self.lookups.needing.shape[1], np.int64)


def _column(rows: Matrix) -> Column:
    return np.empty(len(rows), np.int64)


array_rules = lru_cache(RULES_KEPT)(ArrayRules)
