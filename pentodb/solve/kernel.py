"""The compiled search behind a face that takes and gives records."""

import threading

import numpy as np

from pentodb.game.arrays.rules import array_rules, plies_of
from pentodb.game.arrays.tables import NO_MOVE
from pentodb.game.bits import ply_of
from pentodb.game.rules import STANDARD, Rules
from pentodb.kernel.workspace import Workspace
from pentodb.native.arguments import ByteTable, Column, Table
from pentodb.stop import Stop
from pentodb.store.deduction import (
    bound_by_the_rules,
    is_exact,
    learn_from_horizon,
    may_end_within,
    settle_endings,
)
from pentodb.store.record import Origin
from pentodb.store.tables import DRAWN, LEAST, LOST, MOVE, NODES, OPEN, ORIGIN, VALUE, WON

EXACTLY = -1  # in place of a number of plies: find the length itself
_KNOWN_TO_WIN = 255


class Kernel:
    """An exact search under one set of rules, for one thread."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self._arrays = rules, array_rules(rules)
        self._workspaces: dict[bool, Workspace] = {}
        self._can_draw = rules.draws and rules.longest_game == len(rules.pieces)

    def workspace(self, limited: bool = False) -> Workspace:
        if limited not in self._workspaces:
            self._workspaces[limited] = Workspace(self.rules, limited)
        return self._workspaces[limited]

    def prepare(self, length: bool = False) -> None:
        """Compiles now, in the caller's thread, where Ctrl-C can end it."""
        self.workspace(), self.workspace(length or self._can_draw)

    def answer(
        self,
        table: Table,
        stop: Stop | None = None,
        within: int | None = None,
        weights: ByteTable | None = None,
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
            moves, nodes = self.workspace(True).search(part, stop, horizons, some, stalling=True)
            learn_from_horizon(part, plies[rows], moves)
            part[:, NODES] += nodes
            table[rows] = part

    def _value(self, table: Table, stop: Stop | None, weights: ByteTable | None) -> Table:
        table[:, ORIGIN], rows = Origin.SEARCH, np.arange(len(table))
        if self._can_draw:
            # A plain search credits the game of all the pieces to one player. So first see whether
            # he wins before that, and if not, take his plain win for a draw.
            plies, horizon = plies_of(table), len(self.rules.pieces) - 1
            is_his = ((horizon - plies) % 2 == 0) != self.rules.misere
            early = np.flatnonzero(plies < horizon)
            self._search(table, early, stop, weights, np.full(len(early), horizon))
            wins_early = table[:, VALUE] == np.where(is_his, WON, LOST)
            saving_moves, rows = table[:, MOVE].copy(), np.flatnonzero(~wins_early)
        self._search(table, rows, stop, weights, None)
        if self._can_draw:
            drawn = ~wins_early & (is_his == (table[:, VALUE] == WON))
            table[drawn, VALUE] = DRAWN
            table[drawn & ~is_his, MOVE] = saving_moves[drawn & ~is_his]
            self._finish_forced_draws(table, np.flatnonzero(drawn & (table[:, MOVE] == NO_MOVE)))
        if self.rules.misere or self.rules.draws:
            settle_endings(self._arrays, table, np.flatnonzero(table[:, MOVE] == NO_MOVE))
        return table

    def _search(
        self,
        table: Table,
        rows: Column,
        stop: Stop | None,
        weights: ByteTable | None,
        horizons: Column | None,
    ) -> None:
        workspace, some = (
            self.workspace(horizons is not None),
            None if weights is None else weights[rows],
        )
        moves, nodes = workspace.search(table[rows], stop, horizons, some)
        table[rows, VALUE], table[rows, MOVE] = np.where(moves == NO_MOVE, LOST, WON), moves
        table[rows, NODES] += nodes

    def _finish_forced_draws(self, table: Table, rows: Column) -> None:
        """With one piece left in misère, every move draws, and no search names one."""
        steps = self._arrays.children(table[rows])
        table[rows[steps[:, -1]], MOVE] = steps[:, -2]

    def _known_moves_first(self, table: Table) -> ByteTable:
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
    kernels = vars(_local).setdefault("kernels", {})
    if rules not in kernels:
        kernels[rules] = Kernel(rules)
    return kernels[rules]
