"""One order of a puzzle's cells, the kernels' tables for it, and the searches that use them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pentodb.game.pieces import PENTOMINOES, Point
from pentodb.native.library import load
from pentodb.tiling import layout
from pentodb.tiling.drawing import LETTERS

Array = NDArray[Any]

# A call of a kernel takes some milliseconds, so that a search is easy to stop.
_BATCHES_PER_CALL = 2_000
_STEPS_PER_CALL = 4_000_000
_TILINGS_PER_CALL = 2_048

_SLOTS = [(piece, shape) for piece, each in enumerate(PENTOMINOES) for shape in each.orientations]
SLOT_PIECES = np.array([piece for piece, _ in _SLOTS] + [len(LETTERS)])
# A shape is sorted, so its first point is the one that a scan meets first.
_OFFSETS = np.array([np.subtract(shape, shape[0]) for _, shape in _SLOTS])
_BITS = np.uint64(1) << np.arange(64, dtype=np.uint64)
_LETTER_CODES = np.frombuffer(LETTERS.encode(), np.uint8)


def _word(flags: Array) -> Array:
    """Packs a last axis of 64 flags."""
    return np.ascontiguousarray(np.packbits(flags, axis=-1, bitorder="little")).view("<u8")[..., 0]


def along_short_side(points: Sequence[Point]) -> Array:
    """The points, transposed if a scan in sorted order then has a shorter frontier."""
    array = np.array(points)
    by_x, by_y = (np.sum(np.bincount(axis) ** 2) for axis in array.T)
    return array if by_x <= by_y else array[:, ::-1]


class Scan:
    """Cells in the sorted order of `points`. The pieces may be flipped, so any such order works."""

    def __init__(self, points: Array) -> None:
        self.order = np.lexsort(points.T[::-1])
        self.size = len(points)
        points = points[self.order] - points.min(axis=0) + 4
        self._points = points
        self._numbers = np.full(points.max(axis=0) + 5, -1)
        self._numbers[points[:, 0], points[:, 1]] = np.arange(self.size)
        reached = points[:, None, None] + _OFFSETS
        cells = np.full((self.size, 64, 5), -1)
        cells[:, : layout.SKIP] = self._numbers[reached[..., 0], reached[..., 1]]
        cells[(cells < 0).any(axis=2)] = -1
        self.cells = cells.reshape(-1, 5)
        if self.size <= layout.MAX_CELLS:
            self._advance = load("pentodb.tiling.kernel").advance
            self._tables = self._bit_tables(cells)
        else:
            self._advance = load("pentodb.tiling.kernel_large").advance

    def placements(self, piece: int) -> Array:
        """The cells of each placement of a piece, numbered as the puzzle's are."""
        cells = self.cells.reshape(-1, 64, 5)[:, piece == SLOT_PIECES].reshape(-1, 5)
        return self.order[cells[cells[:, 0] >= 0]]

    def turned(self, symmetry: Array) -> Array:
        """The image of each placement, under a symmetry of the puzzle's cells."""
        real = np.flatnonzero(self.cells[:, 0] >= 0)
        cells = self.order[self.cells[real]]
        digits = self.size ** np.arange(5, dtype=np.int64)
        own, image = (np.sort(each, axis=1) @ digits for each in (cells, symmetry[cells]))
        # Both hold the same keys, so equal ranks pair a placement with its image.
        images = np.zeros(len(self.cells), np.int32)
        images[real[image.argsort()]] = real[own.argsort()]
        return images

    def paint(self, found: Array, background: Array) -> Array:
        """For each row of placements, `background` with their letters on the puzzle's cells."""
        letters = np.tile(background, (len(found), 1))
        rows = np.arange(len(found))[:, None, None]
        codes = _LETTER_CODES[SLOT_PIECES[found & 63]]
        letters[rows, self.order[self.cells[found]]] = codes[..., None]
        return letters

    def search(self, taken: Array, pieces: Sequence[int], spare: int) -> Iterator[Array]:
        """Every way to put `pieces` on the cells not `taken`: rows of placements, in bursts."""
        covered = taken[self.order]
        if not pieces:
            return iter([np.empty((1, 0), np.int32)])
        if self.size <= layout.MAX_CELLS:
            return self._search_bits(covered, pieces, spare)
        return self._search_bytes(covered, pieces, spare)

    def _bit_tables(self, cells: Array) -> tuple[Any, ...]:
        first = np.arange(self.size)
        on_board = cells[:, :, 0] >= 0
        masks = np.where(on_board, np.bitwise_or.reduce(_BITS[cells], axis=2), np.uint64(0))
        masks[:, layout.SKIP] = _BITS[first]
        on_board[:, layout.SKIP] = True
        others = _word(SLOT_PIECES[:, None] != SLOT_PIECES)

        reach = (cells[:, :, 4] - first[:, None]).max()
        length = max(layout.LEAST_BYTES, -(-reach // 8))
        ahead = masks >> first[:, None].astype(np.uint64) >> np.uint64(1)
        clear = _word(ahead & _BITS[: 8 * length, None, None] == 0).reshape(length, 8, self.size)
        fits = np.empty((length, self.size, 256), np.uint64)
        fits[:, :, 0] = _word(on_board)
        for bit in range(8):
            fits[:, :, 1 << bit : 2 << bit] = fits[:, :, : 1 << bit] & clear[:, bit, :, None]
        return masks.ravel(), others, fits.reshape(length, -1), self._joins()

    def _joins(self) -> Array:
        """Which cells are neighbours, as `kernel.wasted` takes it."""
        joined: dict[int, int] = {}
        for step in ((0, 1), (1, 0)):
            for cell, neighbour in enumerate(self._numbers[*(self._points + step).T].tolist()):
                if neighbour >= 0:
                    joined[neighbour - cell] = joined.get(neighbour - cell, 0) | 1 << cell
        has_next = joined.pop(1, 0)
        line = max(joined, key=lambda distance: joined[distance].bit_count(), default=1)
        has_ahead, irregular = joined.pop(line, 0), 0
        for distance, cells in joined.items():
            irregular |= cells | cells << distance
        return np.array([has_next, line, has_ahead, irregular], np.uint64)

    def _search_bits(self, covered: Array, pieces: Sequence[int], spare: int) -> Iterator[Array]:
        masks = self._tables[0]
        board = _word(np.pad(covered, (0, 64 - self.size), constant_values=True))
        unused = _word(np.isin(SLOT_PIECES, pieces))
        at_first = masks.reshape(-1, 64)[covered.argmin()]
        allowed = unused | _BITS[layout.SKIP] if spare else unused
        slots = allowed & _word((at_first != 0) & (at_first & board == 0))

        levels = len(pieces) + spare + 1
        nodes = np.empty((levels, layout.BATCH, 4), np.uint64)
        nodes[0, 0] = int(board), int(unused), int(slots), spare << 32
        spans = np.zeros((levels, 2), np.int64)
        spans[0, layout.END] = bool(slots)
        state = *self._tables, nodes, spans, np.empty(layout.BATCH, np.uint64)
        return self._run(state, len(pieces), _BATCHES_PER_CALL)

    def _search_bytes(self, covered: Array, pieces: Sequence[int], spare: int) -> Iterator[Array]:
        path = np.zeros((len(pieces), 2), np.int64)
        path[0, layout.SPARE] = spare
        unused = np.isin(np.arange(len(LETTERS)), pieces)
        state = self.cells, SLOT_PIECES, covered.view(np.uint8), unused.view(np.uint8), path
        return self._run(state, len(pieces), _STEPS_PER_CALL)

    def _run(self, state: tuple[Any, ...], pieces: int, effort: int) -> Iterator[Array]:
        found = np.empty((_TILINGS_PER_CALL, pieces), np.int32)
        level = np.zeros(1, np.int64)
        while level[0] >= 0:
            count = self._advance(*state, level, found, effort)
            yield found[:count].copy()
