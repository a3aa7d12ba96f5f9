"""Runs the compiled search on records, in this thread or as a worker's job."""

import threading
import time
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from pentodb.game.arrays.lookups import NO_MOVE
from pentodb.game.arrays.rules import Numbers, array_rules
from pentodb.game.bits import ply_of
from pentodb.game.game import RULES_KEPT, Game
from pentodb.kernel.workspace import Workspace
from pentodb.native.arguments import ByteMatrix
from pentodb.records.arrays import DRAWN, LOST, WON, Records
from pentodb.records.deduction import (
    bound_by_the_rules,
    learn_from_horizon,
    may_end_within,
    settle_endings,
)
from pentodb.records.record import Origin
from pentodb.stop import Stop

EXACTLY = -1  # in place of a number of plies: find the length itself
_KNOWN_TO_WIN = 255
_MEMORY = 0.9


class Kernel:
    """An exact search under one set of rules, for one thread.

    Without `networks` it compiles sooner, and is the same past the standard game's ply 3.
    """

    def __init__(self, rules: Game, networks: bool = True) -> None:
        self._networks = networks
        self.rules, self._arrays = rules, array_rules(rules)
        self._workspaces: dict[bool, Workspace] = {}
        self._can_draw = rules.draws and rules.longest_game == len(rules.pieces)
        self._early_wins_lead = 0.0

    def workspace(self, limited: bool = False) -> Workspace:
        if limited not in self._workspaces:
            self._workspaces[limited] = Workspace(self.rules, limited, networks=self._networks)
        return self._workspaces[limited]

    def prepare(self, length: bool = False) -> None:
        """Compiles now, in the caller's thread, where Ctrl-C can end it."""
        self.workspace(), self.workspace(length or self._can_draw)

    def answer(
        self,
        records: Records,
        stop: Stop | None = None,
        within: int | None = None,
        weights: ByteMatrix | None = None,
    ) -> None:
        """Values the OPEN records, in place. Then finds if they end `within` so many plies.

        `weights` are as in `Workspace.search`. If they bar moves, so does the answer. A loss is
        left with a move that outlasts the plies, if one does.
        """
        if len(rows := np.flatnonzero(~records.is_known)):
            records[rows] = self._value(
                records[rows], stop, None if weights is None else weights[rows]
            )
        while within is not None:
            bound_by_the_rules(records)
            plies = records.least if within == EXACTLY else np.full(len(records), within)
            asked = ~records.is_exact & may_end_within(records, plies)
            if not len(rows := np.flatnonzero(asked)):
                break
            part = records[rows]
            some = self._known_moves_first(part) if weights is None else weights[rows]
            horizons = part.ply + plies[rows] + 1
            moves, nodes = self.workspace(True).search(part.matrix, stop, horizons, some)
            learn_from_horizon(part, plies[rows], moves)
            part.nodes += nodes
            records[rows] = part

    def answer_with_refutations(self, records: Records, stop: Stop, weights: ByteMatrix) -> Numbers:
        """Values OPEN records. Returns, by row and move, a reply that beats it, or NO_MOVE.

        Where a game can be drawn it names none, since its searches are then of other games.
        """
        refutations = np.full(weights.shape, NO_MOVE)
        self._value(records, stop, weights, refutations)
        return refutations

    def _value(
        self,
        records: Records,
        stop: Stop | None,
        weights: ByteMatrix | None,
        refutations: Numbers | None = None,
    ) -> Records:
        records.origin = Origin.SEARCH
        if self._can_draw:
            self._value_with_draws(records, stop, weights)
        else:
            self._search(records, np.arange(len(records)), stop, weights, None, refutations)
        if self.rules.misere or self.rules.draws:
            settle_endings(records, np.flatnonzero(~records.has_move))
        return records

    def _value_with_draws(
        self, records: Records, stop: Stop | None, weights: ByteMatrix | None
    ) -> None:
        """A plain search credits the game of all the pieces to one player, and a search that ends
        a ply sooner credits it to the other. Whoever wins the search that is against him wins."""
        plies, horizon = records.ply, len(self.rules.pieces) - 1
        wins_early = np.where(((horizon - plies) % 2 == 0) != self.rules.misere, WON, LOST)
        drawn, saving_moves = np.ones(len(records), np.bool_), np.full(len(records), NO_MOVE)
        for early in (True, False) if self._early_wins_lead >= 0 else (False, True):
            rows = np.flatnonzero(drawn & (plies < horizon) if early else drawn)
            self._search(
                records, rows, stop, weights, np.full(len(rows), horizon) if early else None
            )
            saving_moves[rows] = np.maximum(saving_moves[rows], records.move[rows])
            drawn[rows] = (records.value[rows] == wins_early[rows]) != early
        records.value[drawn], records.move[drawn] = DRAWN, saving_moves[drawn]
        self._finish_forced_draws(records, np.flatnonzero(drawn & (~records.has_move)))
        # The search that would lately have spared the most goes first next time.
        spared = float(records.nodes @ (records.value * wins_early))
        self._early_wins_lead = _MEMORY * self._early_wins_lead + spared

    def _search(
        self,
        records: Records,
        rows: Numbers,
        stop: Stop | None,
        weights: ByteMatrix | None,
        horizons: Numbers | None,
        refutations: Numbers | None = None,
    ) -> None:
        workspace, some = (
            self.workspace(horizons is not None),
            None if weights is None else weights[rows],
        )
        moves, nodes = workspace.search(records.matrix[rows], stop, horizons, some, refutations)
        records.value[rows], records.move[rows] = np.where(moves == NO_MOVE, LOST, WON), moves
        records.nodes[rows] += nodes

    def _finish_forced_draws(self, records: Records, rows: Numbers) -> None:
        """With one piece left in misère, every move draws, and no search names one."""
        children = self._arrays.children(records.states[rows])
        records.move[rows[children.rows]] = children.moves

    def _known_moves_first(self, records: Records) -> ByteMatrix:
        weights = np.ones((len(records), len(self.rules.placements)), np.uint8)
        rows = np.flatnonzero(records.value == WON)
        weights[rows, records.move[rows]] = _KNOWN_TO_WIN
        return weights

    def rank(self, state: int, tick: Callable[[], None] = lambda: None) -> Numbers:
        """The legal moves, most promising first. `tick` may raise to end a slow ordering."""
        workspace = self.workspace()
        moves = workspace.enter(self._arrays.rows([state]))
        moves = moves[np.argsort(workspace.keys, kind="stable")]
        if self.rules.first_hand:
            moves = moves[np.frombuffer(self.rules.legal_flags(state), np.bool_)[moves]]
        if self.rules.is_standard and ply_of(state) == 1:
            prospects = []
            for move in moves.tolist():
                tick()
                prospects.append(self._prospects(state | self.rules.placements[move]))
            moves = moves[np.argsort(prospects, kind="stable")]
        return moves

    def _prospects(self, pair: int) -> float:
        """How good the third moves look on average. The rare lost pairs are among the worst."""
        self.workspace().enter(self._arrays.rows([pair]))
        return float(np.exp(self.workspace().chances).mean())


_local = threading.local()


def kernel_for(rules: Game, networks: bool = True) -> Kernel:
    """The calling thread's own kernel."""
    if not hasattr(_local, "kernel_for"):
        _local.kernel_for = lru_cache(RULES_KEPT)(Kernel)
    return _local.kernel_for(rules, networks or not rules.is_standard)


class SearchBatch(NamedTuple):
    """The arguments of `Kernel.answer`, and a `tag` that comes back with the result."""

    records: Records
    within: int | None = None
    weights: ByteMatrix | None = None
    tag: Any = None


class SearchedBatch(NamedTuple):
    records: Records
    tag: Any
    seconds: float


def search(batch: SearchBatch, stop: Stop) -> SearchedBatch:
    kernel, records = kernel_for(batch.records.rules), batch.records.copy()
    kernel.prepare(batch.within is not None)
    started = time.perf_counter()
    kernel.answer(records, stop, batch.within, batch.weights)
    return SearchedBatch(records, batch.tag, time.perf_counter() - started)
