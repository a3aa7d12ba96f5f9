"""A board's turns and flips, and the canonical form of a state under them."""

import struct

from pentodb.game.bits import CELLS
from pentodb.game.board import Board


class Symmetry:
    """The 8 symmetries of a square or the 4 of an oblong, numbered from 0, the identity."""

    def __init__(self, board: Board) -> None:
        self.count = 8 if board.width == board.height else 4
        maps = [
            [_map_cell(board, turn, c) for c in range(board.size)] for turn in range(self.count)
        ]
        self._inverse = [
            next(
                u for u, back in enumerate(maps) if all(back[to] == c for c, to in enumerate(map_))
            )
            for map_ in maps
        ]
        # One lookup per byte of cells gives all its images, side by side in one long integer.
        self._tables = []
        for first in range(0, board.size, 8):
            table = [0]
            for cell in range(first, min(first + 8, board.size)):
                images = sum(1 << (64 * turn + map_[cell]) for turn, map_ in enumerate(maps))
                table += [entry | images for entry in table]
            self._tables.append(table)
        self._words = struct.Struct(f"<{self.count}Q")

    def _cell_images(self, state: int) -> tuple[int, ...]:
        packed = 0
        for table, byte in zip(self._tables, (state & CELLS).to_bytes(8, "little"), strict=False):
            packed |= table[byte]
        return self._words.unpack(packed.to_bytes(self._words.size, "little"))

    def images(self, state: int) -> list[int]:
        """The state or move under each symmetry, repeats included."""
        pieces = state & ~CELLS
        return [pieces | cells for cells in self._cell_images(state)]

    def canonical(self, state: int) -> int:
        """The least image."""
        return state & ~CELLS | min(self._cell_images(state))

    def orient(self, state: int) -> tuple[int, int]:
        """The least image, and a symmetry that gives it."""
        images = self._cell_images(state)
        least = min(images)
        return state & ~CELLS | least, images.index(least)

    def apply(self, turn: int, state: int) -> int:
        return state & ~CELLS | self._cell_images(state)[turn]

    def undo(self, turn: int, state: int) -> int:
        return self.apply(self._inverse[turn], state)


def _map_cell(board: Board, turn: int, cell: int) -> int:
    rank, file = divmod(cell, board.width)
    if turn & 1:
        file = board.width - 1 - file
    if turn & 2:
        rank = board.height - 1 - rank
    if turn & 4:
        rank, file = file, rank
    return rank * board.width + file
