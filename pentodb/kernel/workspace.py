"""One thread's memory for the compiled search, and the calls into it."""

import mmap
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pentodb.errors import InputError, Stopped
from pentodb.game.arrays.rules import array_rules
from pentodb.game.game import Game
from pentodb.kernel import interface
from pentodb.kernel.tuning import (
    HURRIED,
    NETWORK_WEIGHT,
    PLAIN,
    ROOMY_TRIPLES,
    STANDARD_BOARD,
    WITH_HANDS,
    WITHOUT_HANDS,
    PlyTuning,
)
from pentodb.native.arguments import ByteMatrix, Column, Matrix, Packed
from pentodb.native.library import Library, load
from pentodb.stop import Stop

NETWORKS_FILE = Path(__file__).with_name("ordering.npy")
NETWORK_PLIES = 2, 3
MOST_MOVES = 10_240

Tuning = Mapping[int, PlyTuning]
"""By the ply of the player who makes the moves."""

_ROWS_A_CALL = 256  # few enough that Ctrl-C is soon felt
_NO_WEIGHTS, _NO_REFUTATIONS = np.empty((0, 0), np.uint8), np.empty((0, 0), np.int64)
_NEITHER = Packed(interface.ByPlacement(_NO_WEIGHTS, _NO_REFUTATIONS))
_NEVER = Stop()


class Offsets(NamedTuple):
    tunings: int
    networks: int
    logarithms: int
    inputs: int
    placements: int
    keys: int
    chances: int
    shortcuts: int
    guess: int


class Workspace:
    """Finds winning moves. If `limited`, in games that end at a horizon at the latest.

    Without `networks` it compiles sooner, and is as fast from ply 4 on.
    """

    def __init__(self, rules: Game, limited: bool, networks: bool = True) -> None:
        self._rules = array_rules(rules)
        # Only two sizes, so that few specialisations are ever compiled.
        small = len(rules.placements) <= 2368 and len(rules.pieces) <= 12 and rules.words == 2
        self._most_moves, self._plies = (2368, 12) if small else (MOST_MOVES, 64)
        self._constants = {
            "words": rules.words,
            "misere": rules.misere,
            "hands": bool(rules.first_hand),
            "columns": self._most_moves // 64,
            "plies": self._plies,
        }
        limited = limited or not rules.is_classic  # spares other rules a second compilation
        self._code = load("pentodb.kernel.entries", limited=limited, **self._constants)
        size = self._code.offsets(offsets := np.empty(len(Offsets._fields), np.int64))
        self._at = Offsets(*offsets.tolist())
        # Only the pages that a search reaches are ever taken.
        self._memory = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
        self._address = self._view(0, np.uint8, 1).ctypes.data
        self._code.set_up(self._address)
        self._buffers = interface.Buffers(
            np.empty((_ROWS_A_CALL, rules.words), np.int64),
            np.empty(_ROWS_A_CALL, np.int64),
            np.empty((2, _ROWS_A_CALL), np.int64),
            np.empty(self._rules.lookups.needing.shape[1], np.int64),
        )
        self._packed = Packed(self._buffers)
        self._moves = 0
        self._root: object = None
        self.use_shortcuts(interface.SHORTCUTS)
        sizes = np.log(np.arange(self._most_moves) + 5)
        self._view(self._at.logarithms, np.float32, len(sizes))[:] = sizes
        if not rules.is_standard:
            every = WITH_HANDS if rules.first_hand else WITHOUT_HANDS
            self.tune(dict.fromkeys(range(self._plies), every), {})
        elif networks:
            weights = dict(zip(NETWORK_PLIES, np.load(NETWORKS_FILE), strict=True))
            self.tune(STANDARD_BOARD, weights, ROOMY_TRIPLES)
        else:
            self.tune({ply: each for ply, each in STANDARD_BOARD.items() if not each.network}, {})

    @property
    def _network(self) -> Library:
        return load("pentodb.kernel.network", **self._constants)

    def _view(self, offset: int, kind: Any, count: int) -> NDArray:
        return np.frombuffer(self._memory, kind, count, offset)

    def use_shortcuts(self, names: Collection[str]) -> None:
        masks = [-(name in names) for name in interface.SHORTCUTS]
        self._view(self._at.shortcuts, np.int64, len(masks))[:] = masks

    def tune(
        self, tuning: Tuning, networks: Mapping[int, NDArray], roomy: Tuning | None = None
    ) -> None:
        """Sets how moves are ordered. `roomy` takes the place of `tuning` below a roomy root."""
        shape = 3, self._plies + 1, interface.SETTINGS_SIZE // 4
        kinds = self._view(self._at.tunings, np.float32, int(np.prod(shape))).reshape(shape)
        kinds[:, :, : len(HURRIED)] = [
            [chosen.get(ply, default) for ply in range(shape[1])]
            for chosen, default in ((tuning, PLAIN), (roomy or tuning, PLAIN), ({}, HURRIED))
        ]
        if kinds[:, :, NETWORK_WEIGHT].any():
            self._view(self._at.guess, np.int64, 1)[0] = self._network.addresses["guess"]
        for ply, weights in networks.items():
            at = self._at.networks + interface.NETWORK * ply
            self._view(at, np.float32, len(weights))[:] = weights

    def search(
        self,
        states: Matrix,
        stop: Stop | None = None,
        horizons: Column | None = None,
        weights: ByteMatrix | None = None,
        refutations: Matrix | None = None,
    ) -> tuple[Column, Column]:
        """For each state, a winning move or NO_MOVE; and how many positions it took.

        `weights` has a row for each state and a column for each placement. A move of weight 0 is
        not tried, and one above 1 is tried earlier. Successive searches of different moves of one
        state keep what the earlier ones refuted. `refutations`, of the same shape, gets the winning
        reply to each move that was searched and refuted.
        """
        if len(states) > _ROWS_A_CALL:
            return self._search_in_parts(states, stop, horizons, weights, refutations)
        root, by_placement = None, _NEITHER
        if weights is not None or refutations is not None:
            by_placement = Packed(
                (
                    _NO_WEIGHTS if weights is None else weights,
                    _NO_REFUTATIONS if refutations is None else refutations,
                )
            )
        if len(states) == 1 and weights is not None and weights.max(initial=0) == 1 > weights.min():
            root = states[0, : self._rules.words].tobytes(), repr(horizons)
        task = interface.GO_ON if root and root == self._root else interface.SEARCH
        self._run(task, states, horizons, by_placement, stop)
        self._root = root
        found = self._buffers.found[:, : len(states)].copy()
        return found[0], found[1]

    def _search_in_parts(self, states: Matrix, stop: Stop | None, *by_row: Any) -> Any:
        found = np.empty((2, len(states)), np.int64)
        for start in range(0, len(states), _ROWS_A_CALL):
            rows = slice(start, start + _ROWS_A_CALL)
            parts = [None if each is None else each[rows] for each in by_row]
            found[:, rows] = self.search(states[rows], stop, *parts)
        return found[0], found[1]

    def enter(self, state: Matrix) -> Column:
        """Makes a position the root. Returns the placement of each move, of either player."""
        self._moves = self._run(interface.ENTER, state)
        return self._view(self._at.placements, np.int64, self._moves)

    @property
    def keys(self) -> NDArray[np.float32]:
        """For each move of the player to move at the root; the least is tried first."""
        return self._view(self._at.keys, np.float32, self._moves)

    @property
    def chances(self) -> NDArray[np.float32]:
        """For each move of the root, the output of that ply's network."""
        return self._view(self._at.chances, np.float32, self._moves)

    def features(self, move: int) -> NDArray[np.float32]:
        """The network's inputs for a move of the root."""
        self._network.describe(self._address, move)
        return self._view(self._at.inputs, np.float32, interface.FEATURES).copy()

    def _run(
        self,
        task: int,
        states: Matrix,
        horizons: Column | None = None,
        by_placement: Packed = _NEITHER,
        stop: Stop | None = None,
    ) -> int:
        self._root = None  # after an interrupt, the next search must not resume this root
        rows = len(states)
        self._buffers.states[:rows] = states[:, : self._rules.words]
        self._buffers.horizons[:rows] = interface.NO_HORIZON if horizons is None else horizons
        result = self._code.run(
            task,
            self._address,
            self._rules.packed,
            self._packed,
            rows,
            by_placement,
            (stop or _NEVER).address,
        )
        if result == interface.STOPPED:
            raise Stopped("the work was stopped")
        if result > self._most_moves:
            raise InputError(f"{result:,} placements fit; a search takes at most {MOST_MOVES:,}")
        return result
