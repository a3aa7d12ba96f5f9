"""A board's rotations and flips, and the canonical form of a state under them."""

import struct
from collections.abc import Collection, Sequence

from pentodb.game.bits import CELLS, PIECES, cells_of, spread_cells
from pentodb.game.board import Board


class Symmetry:
    """A square's 8 rotations and flips, or an oblong's 4, less those that move the holes.

    Each has a number. Symmetry 0 changes nothing.
    """

    def __init__(self, board: Board, holes: Collection[int] = ()) -> None:
        maps = [
            [_map_cell(board, symmetry, cell) for cell in range(board.size)]
            for symmetry in range(8 if board.width == board.height else 4)
        ]
        self.maps = maps = [map_ for map_ in maps if all(map_[hole] in holes for hole in holes)]
        """For each symmetry, where each cell goes."""
        self.count, cells = len(maps), list(range(board.size))
        self.inverses = [
            next(
                symmetry for symmetry, back in enumerate(maps) if [back[to] for to in map_] == cells
            )
            for map_ in maps
        ]
        # One lookup per byte of cells gives all its images, side by side in one long integer.
        self._size = size = -(-board.size // 64) * 8
        self._tables = []
        for first in range(0, board.size, 8):
            table = [0]
            for cell in cells[first : first + 8]:
                images = sum(
                    1 << (8 * size * symmetry + map_[cell]) for symmetry, map_ in enumerate(maps)
                )
                table += [entry | images for entry in table]
            self._tables.append(table + [0] * (256 - len(table)))
        self._fields = struct.Struct("<" + ("Q" if size == 8 else f"{size}s") * self.count)

    def _cell_images(self, state: int) -> Sequence[int]:
        packed, wide = 0, self._size > 8
        cells = (cells_of(state) if wide else state & CELLS).to_bytes(self._size, "little")
        for table, byte in zip(self._tables, cells, strict=False):
            if byte:
                packed |= table[byte]
        images = self._fields.unpack(packed.to_bytes(self._fields.size, "little"))
        return [spread_cells(int.from_bytes(i, "little")) for i in images] if wide else images

    def images(self, state: int) -> list[int]:
        """The state or move under each symmetry, repeats included."""
        pieces = state & PIECES
        return [pieces | cells for cells in self._cell_images(state)]

    def canonical(self, state: int) -> int:
        """The image that is the smallest number. It stands for all of them."""
        return state & PIECES | min(self._cell_images(state))

    def orient(self, state: int) -> tuple[int, int]:
        """The canonical form, and a symmetry that gives it."""
        images = self._cell_images(state)
        least = min(images)
        return state & PIECES | least, images.index(least)

    def apply(self, symmetry: int, state: int) -> int:
        return state & PIECES | self._cell_images(state)[symmetry]

    def undo(self, symmetry: int, state: int) -> int:
        return self.apply(self.inverses[symmetry], state)


def _map_cell(board: Board, symmetry: int, cell: int) -> int:
    rank, file = divmod(cell, board.width)
    if symmetry & 1:
        file = board.width - 1 - file
    if symmetry & 2:
        rank = board.height - 1 - rank
    if symmetry & 4:
        rank, file = file, rank
    return rank * board.width + file
