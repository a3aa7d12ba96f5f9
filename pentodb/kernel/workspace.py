"""One thread's memory for the compiled search, and the calls into it."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import DTypeLike, NDArray

from pentodb.kernel import layout
from pentodb.kernel.root import DESCRIBE, ENTER, SEARCH, run
from pentodb.kernel.tuning import ROOMY_MOVES, ROOMY_PLY, PlyTuning

Flags = NDArray[np.bool_]
Tuning = Mapping[int, PlyTuning]
"""By the ply of the player who makes the moves."""


class Workspace:
    """Searches positions made of the given placements, which are numbered in that order."""

    def __init__(self, cells: NDArray[np.uint64], pieces: NDArray[np.uint8]) -> None:
        block = np.zeros(layout.WORKSPACE + 64, np.uint8)
        self._memory = block[-block.ctypes.data % 64 :]
        self._address = self._memory.ctypes.data
        self._header = self._view(0, np.int64, 2)
        self._moves = 0

        count, board = len(cells), layout.BOARD_NODE
        columns = -(-count // 64)
        self._view(board, np.int64, 1)[layout.MOVES] = count
        self._view(board + layout.IDS, np.uint16, count)[:] = np.arange(count)
        self._view(board + layout.CELLS, np.uint64, count)[:] = cells
        rows = self._view(board + layout.ROWS, np.uint64, 64 * columns * columns)
        rows.reshape(columns, 64 * columns)[:, :count] = _compatible(cells, pieces).T
        sizes = np.log(np.arange(layout.MAX_MOVES) + 5)
        self._view(layout.LOGARITHMS, np.float32, layout.MAX_MOVES)[:] = sizes
        rates = layout.MAX_MOVES * (layout.MAX_PLY + 1)
        self._history = self._view(layout.HISTORY, np.float32, rates)
        self.tune({}, {})

    def _view(self, offset: int, dtype: DTypeLike, count: int) -> NDArray:
        return np.frombuffer(self._memory.data, dtype, count, offset)

    def tune(
        self, tuning: Tuning, networks: Mapping[int, NDArray], roomy: Tuning | None = None
    ) -> None:
        """Sets how moves are ordered. `roomy` takes the place of `tuning` below a roomy root."""
        self._usual_settings, self._roomy_settings = _table(tuning), _table(roomy or tuning)
        for ply, weights in networks.items():
            self._view(layout.NETWORKS + layout.NETWORK * ply, np.float32, len(weights))[:] = (
                weights
            )

    def enter(self, legal: Flags, ply: int) -> NDArray[np.uint16]:
        """Makes a position the root. Returns the placement number of each of its moves."""
        self._set_bits(layout.BOARD_NODE + layout.CHOSEN, legal)
        roomy = ply == ROOMY_PLY and np.count_nonzero(legal) > ROOMY_MOVES
        settings = self._roomy_settings if roomy else self._usual_settings
        self._view(layout.SETTINGS, np.float32, len(settings))[:] = settings
        self._history[:] = 0  # so that a search does not depend on those before it
        self._moves = run(self._address, ENTER, ply)
        return self._view(layout.ROOT_NODE + layout.IDS, np.uint16, self._moves)

    @property
    def keys(self) -> NDArray[np.float32]:
        """For each move of the root; the least is tried first. They may be changed."""
        return self._view(layout.ROOT_NODE + layout.KEYS, np.float32, self._moves)

    @property
    def chances(self) -> NDArray[np.float32]:
        """For each move of the root, the output of that ply's network."""
        return self._view(layout.ROOT_NODE + layout.CHANCES, np.float32, self._moves)

    def features(self, move: int) -> NDArray[np.float32]:
        """The network's inputs for a move of the root."""
        run(self._address, DESCRIBE, move)
        return self._view(layout.INPUTS, np.float32, layout.FEATURES).copy()

    def search(self, stop_address: int, only: Flags | None = None) -> tuple[int, int]:
        """A winning move of the root, LOSS or STOPPED; and the positions searched.

        Moves that are refuted along the way stay so until the next `enter`.
        """
        if only is not None:
            self._set_bits(layout.ROOT_NODE + layout.WANTED, only)
        self._header[layout.NODES], self._header[layout.STOP_ADDRESS] = 1, stop_address
        return run(self._address, SEARCH, 0), int(self._header[layout.NODES])

    def _set_bits(self, offset: int, flags: Flags) -> None:
        packed = np.packbits(flags, bitorder="little")
        self._memory[offset : offset + len(packed)] = packed


def _table(tuning: Tuning) -> NDArray[np.float32]:
    table = np.zeros((layout.MAX_PLY + 1, layout.SETTINGS_SIZE // 4), np.float32)
    table[:, : len(PlyTuning._fields)] = [tuning.get(ply, PlyTuning()) for ply in range(len(table))]
    return table.ravel()


def _compatible(cells: NDArray[np.uint64], pieces: NDArray[np.uint8]) -> NDArray[np.uint64]:
    """For each placement, the set of those that share neither a cell nor the piece with it."""
    count = len(cells)
    rows = np.zeros((count, -(-count // 64) * 8), np.uint8)
    for start in range(0, count, 64):
        block = slice(start, start + 64)
        apart = (cells[block, None] & cells == 0) & (pieces[block, None] != pieces)
        rows[block, : -(-count // 8)] = np.packbits(apart, axis=1, bitorder="little")
    return rows.view(np.uint64)
