"""The kernel behind a face that takes and gives states and moves."""

import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pentodb.errors import Stopped
from pentodb.game.bits import CELLS, piece_of, ply_of
from pentodb.game.rules import STANDARD, Rules
from pentodb.game.value import LOSS, UNKNOWN, WIN
from pentodb.kernel import layout
from pentodb.kernel.tuning import ROOMY_TRIPLES, SHARING, STANDARD_BOARD
from pentodb.stop import Stop
from pentodb.store.record import Origin, Record

NETWORKS_FILE = Path(layout.__file__).with_name("ordering.npz")
_NEVER = Stop()


class Kernel:
    """An exact search under one set of rules, for one thread."""

    def __init__(self, rules: Rules) -> None:
        # Imported here, so that an answer that is already known never waits for Numba.
        from pentodb.kernel.workspace import Workspace

        self.rules = rules
        self._has_networks = rules is STANDARD
        cells = np.array([move & CELLS for move in rules.placements], np.uint64)
        pieces = np.array([piece_of(move) for move in rules.placements], np.uint8)
        self._root: tuple[int, NDArray[np.uint16]] | None = None
        self.workspace = Workspace(cells, pieces)
        if self._has_networks:
            with np.load(NETWORKS_FILE) as file:
                networks = {int(ply): weights for ply, weights in file.items()}
            self.workspace.tune(STANDARD_BOARD, networks, ROOMY_TRIPLES)

    def enter(self, state: int) -> NDArray[np.uint16]:
        """Makes a state the workspace's root. Returns its moves, as indexes into `placements`."""
        legal = np.frombuffer(self.rules.legal_flags(state), np.bool_)
        self._root = None  # an interrupt must not leave the old state on the new root
        self._root = state, self.workspace.enter(legal, ply_of(state))
        return self._root[1]

    def solve(
        self,
        state: int,
        stop: Stop | None = None,
        moves: Sequence[int] | None = None,
        also_settled: NDArray[np.uint8] | None = None,
    ) -> Record:
        """A state's value. With `moves`, only those are tried: if none wins, it is UNKNOWN.

        `also_settled` counts, by placement, the other positions that its winning would settle.
        """
        if moves is not None and self._root and self._root[0] == state:
            legal = self._root[1]  # what earlier hands of its moves taught still holds
        else:
            legal = self.enter(state)
        if also_settled is not None:
            self.workspace.keys[:] -= SHARING * np.log1p(also_settled[legal], dtype=np.float32)
        only = None
        if moves is not None:
            wanted = np.zeros(len(self.rules.placements), np.bool_)
            index = self.rules.placement_index
            wanted[[index[move] for move in moves]] = True
            only = wanted[legal]
        found, nodes = self.workspace.search((stop or _NEVER).address, only)
        if found == layout.STOPPED:
            raise Stopped("the search was stopped")
        if found == layout.LOSS:
            return Record(state, LOSS if moves is None else UNKNOWN, None, Origin.SEARCH, nodes)
        return Record(state, WIN, self.rules.placements[legal[found]], Origin.SEARCH, nodes)

    def rank(self, state: int) -> list[int]:
        """The legal moves, most promising first."""
        legal = self.enter(state)
        placements = self.rules.placements
        moves = [placements[i] for i in legal[np.argsort(self.workspace.keys, kind="stable")]]
        if self._has_networks and ply_of(state) == 1:
            moves.sort(key=lambda move: self._prospects(state | move))
        return moves

    def _prospects(self, pair: int) -> float:
        """How good the third moves look on average. The rare lost pairs are among the worst."""
        self.enter(pair)
        return float(np.exp(self.workspace.chances).mean())


_local = threading.local()


def kernel_for(rules: Rules) -> Kernel:
    """The calling thread's own kernel."""
    kernels = vars(_local).setdefault("kernels", {})
    if rules not in kernels:
        kernels[rules] = Kernel(rules)
    return kernels[rules]
