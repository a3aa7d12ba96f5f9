"""The compiled search behind a face that takes and gives records."""

import threading
from functools import lru_cache

import numpy as np

from pentodb.game.arrays.lookups import NO_MOVE
from pentodb.game.arrays.rules import array_rules, plies_of
from pentodb.game.bits import ply_of
from pentodb.game.game import RULES_KEPT
from pentodb.kernel.workspace import Workspace
from pentodb.native.arguments import ByteMatrix, Column, Matrix
from pentodb.records.arrays import DRAWN, LEAST, LOST, MOVE, NODES, OPEN, ORIGIN, VALUE, WON
from pentodb.records.deduction import (
    bound_by_the_rules,
    is_exact,
    learn_from_horizon,
    may_end_within,
    settle_endings,
)
from pentodb.records.record import Origin
from pentodb.rules import STANDARD, Rules
from pentodb.stop import Stop

EXACTLY = -1  # in place of a number of plies: find the length itself
_KNOWN_TO_WIN = 255
_MEMORY = 0.9


class Kernel:
    """An exact search under one set of rules, for one thread."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self._arrays = rules, array_rules(rules)
        self._workspaces: dict[bool, Workspace] = {}
        self._can_draw = rules.draws and rules.longest_game == len(rules.pieces)
        self._early_wins_lead = 0.0

    def workspace(self, limited: bool = False) -> Workspace:
        if limited not in self._workspaces:
            self._workspaces[limited] = Workspace(self.rules, limited)
        return self._workspaces[limited]

    def prepare(self, length: bool = False) -> None:
        """Compiles now, in the caller's thread, where Ctrl-C can end it."""
        self.workspace(), self.workspace(length or self._can_draw)

    def answer(
        self,
        table: Matrix,
        stop: Stop | None = None,
        within: int | None = None,
        weights: ByteMatrix | None = None,
    ) -> None:
        """Values the OPEN records, in place. Then finds if they end `within` so many plies.

        `weights` are as in `Workspace.search`. If they bar moves, so does the answer. A loss is
        left with a move that outlasts the plies, if one does.
        """
        if len(rows := np.flatnonzero(table[:, VALUE] == OPEN)):
            table[rows] = self._value(table[rows], stop, None if weights is None else weights[rows])
        while within is not None:
            bound_by_the_rules(self._arrays, table)
            plies = table[:, LEAST] if within == EXACTLY else np.full(len(table), within)
            asked = ~is_exact(table) & may_end_within(self._arrays, table, plies)
            if not len(rows := np.flatnonzero(asked)):
                break
            part = table[rows]
            some = self._known_moves_first(part) if weights is None else weights[rows]
            horizons = plies_of(part) + plies[rows] + 1
            moves, nodes = self.workspace(True).search(part, stop, horizons, some)
            learn_from_horizon(part, plies[rows], moves)
            part[:, NODES] += nodes
            table[rows] = part

    def _value(self, table: Matrix, stop: Stop | None, weights: ByteMatrix | None) -> Matrix:
        table[:, ORIGIN] = Origin.SEARCH
        if self._can_draw:
            self._value_with_draws(table, stop, weights)
        else:
            self._search(table, np.arange(len(table)), stop, weights, None)
        if self.rules.misere or self.rules.draws:
            settle_endings(self._arrays, table, np.flatnonzero(table[:, MOVE] == NO_MOVE))
        return table

    def _value_with_draws(
        self, table: Matrix, stop: Stop | None, weights: ByteMatrix | None
    ) -> None:
        """A plain search credits the game of all the pieces to one player, and a search that ends
        a ply sooner credits it to the other. Whoever wins the search that is against him wins."""
        plies, horizon = plies_of(table), len(self.rules.pieces) - 1
        wins_early = np.where(((horizon - plies) % 2 == 0) != self.rules.misere, WON, LOST)
        drawn, saving_moves = np.ones(len(table), np.bool_), np.full(len(table), NO_MOVE)
        for early in (True, False) if self._early_wins_lead >= 0 else (False, True):
            rows = np.flatnonzero(drawn & (plies < horizon) if early else drawn)
            self._search(table, rows, stop, weights, np.full(len(rows), horizon) if early else None)
            saving_moves[rows] = np.maximum(saving_moves[rows], table[rows, MOVE])
            drawn[rows] = (table[rows, VALUE] == wins_early[rows]) != early
        table[drawn, VALUE], table[drawn, MOVE] = DRAWN, saving_moves[drawn]
        self._finish_forced_draws(table, np.flatnonzero(drawn & (table[:, MOVE] == NO_MOVE)))
        # The search that would lately have spared the most goes first next time.
        spared = table[:, NODES] @ (table[:, VALUE] * wins_early)
        self._early_wins_lead = _MEMORY * self._early_wins_lead + spared

    def _search(
        self,
        table: Matrix,
        rows: Column,
        stop: Stop | None,
        weights: ByteMatrix | None,
        horizons: Column | None,
    ) -> None:
        workspace, some = (
            self.workspace(horizons is not None),
            None if weights is None else weights[rows],
        )
        moves, nodes = workspace.search(table[rows], stop, horizons, some)
        table[rows, VALUE], table[rows, MOVE] = np.where(moves == NO_MOVE, LOST, WON), moves
        table[rows, NODES] += nodes

    def _finish_forced_draws(self, table: Matrix, rows: Column) -> None:
        """With one piece left in misère, every move draws, and no search names one."""
        steps = self._arrays.children(table[rows])
        table[rows[steps[:, -1]], MOVE] = steps[:, -2]

    def _known_moves_first(self, table: Matrix) -> ByteMatrix:
        weights = np.ones((len(table), len(self.rules.placements)), np.uint8)
        rows = np.flatnonzero(table[:, VALUE] == WON)
        weights[rows, table[rows, MOVE]] = _KNOWN_TO_WIN
        return weights

    def rank(self, state: int) -> Column:
        """The legal moves, most promising first."""
        workspace = self.workspace()
        moves = workspace.enter(self._arrays.rows([state]))
        moves = moves[np.argsort(workspace.keys, kind="stable")]
        if self.rules.first_hand:
            moves = moves[np.frombuffer(self.rules.legal_flags(state), np.bool_)[moves]]
        if self.rules is STANDARD and ply_of(state) == 1:
            prospects = [self._prospects(state | self.rules.placements[m]) for m in moves.tolist()]
            moves = moves[np.argsort(prospects, kind="stable")]
        return moves

    def _prospects(self, pair: int) -> float:
        """How good the third moves look on average. The rare lost pairs are among the worst."""
        self.workspace().enter(self._arrays.rows([pair]))
        return float(np.exp(self.workspace().chances).mean())


_local = threading.local()


def kernel_for(rules: Rules) -> Kernel:
    """The calling thread's own kernel."""
    if not hasattr(_local, "kernel_for"):
        _local.kernel_for = lru_cache(RULES_KEPT)(Kernel)
    return _local.kernel_for(rules)
