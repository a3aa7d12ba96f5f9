"""The rules, written a second time so that a mistake in `game/` cannot hide from the verifier.

Only the meaning of a record's bits is shared: cell `rank * width + file` is a bit below 64, and
the pieces F I L N P T U V W X Y Z are bits 64 to 75.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint64]
Numbers = NDArray[np.intp]

_CELLS = 2**64 - 1
# Each piece as five (x, y) pairs.
_PIECES = (
    "10 01 11 12 22",  # F
    "00 01 02 03 04",  # I
    "00 10 01 02 03",  # L
    "00 01 11 12 13",  # N
    "00 01 11 02 12",  # P
    "10 11 02 12 22",  # T
    "00 10 20 01 21",  # U
    "00 10 20 01 02",  # V
    "00 10 11 21 22",  # W
    "10 01 11 21 12",  # X
    "10 11 02 12 13",  # Y
    "10 20 11 02 12",  # Z
)
# The eight matrices (a, b, c, d) that take (x, y) to (ax + by, cx + dy) and keep the grid.
_MATRICES = [m for s, t in product((1, -1), repeat=2) for m in ((s, 0, 0, t), (0, s, t, 0))]


def _turned(points: list[tuple[int, int]]) -> Iterator[list[tuple[int, int]]]:
    """The points under each matrix, in their order, pushed against both axes."""
    for a, b, c, d in _MATRICES:
        moved = [(a * x + b * y, c * x + d * y) for x, y in points]
        left, bottom = map(min, zip(*moved, strict=True))
        yield [(x - left, y - bottom) for x, y in moved]


def ply(state: int) -> int:
    return (state >> 64).bit_count()


class OwnRules:
    """The game on one board. `moves` are states of one piece; arrays number them in that order."""

    def __init__(self, width: int, height: int) -> None:
        self.size = (width, height)
        grid = [(x, y) for y in range(height) for x in range(width)]
        bit = {point: 1 << cell for cell, point in enumerate(grid)}
        self._is_move = {
            1 << (64 + piece) | sum(bit[x + right, y + up] for x, y in shape)
            for piece, text in enumerate(_PIECES)
            for shape in _turned([divmod(int(pair), 10) for pair in text.split()])
            for right, up in grid
            if all((x + right, y + up) in bit for x, y in shape)
        }
        self.moves = sorted(self._is_move)
        self.cells = np.array([move & _CELLS for move in self.moves], np.uint64)
        self.pieces = np.array([move >> 64 for move in self.moves], np.uint64)

        self._starting: dict[tuple[int, int], list[int]] = {}
        for move in self.moves:
            self._starting.setdefault((move & -move, move >> 64), []).append(move)

        symmetries = [image for image in _turned(grid) if set(image) == set(grid)]
        cell_images = np.zeros((64, len(symmetries)), np.uint64)
        cell_images[: len(grid)] = [[bit[p] for p in row] for row in zip(*symmetries, strict=True)]
        byte_bits = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(np.uint64)
        self._byte_images = byte_bits @ cell_images.reshape(8, 8, -1)
        self._move_images = np.array([self._images(move) for move in self.moves], np.uint64)

    def _images(self, state: int) -> Words:
        """The covered cells under each symmetry of the board."""
        octets = np.frombuffer((state & _CELLS).to_bytes(8, "little"), np.uint8)
        return self._byte_images[_EIGHT, octets].sum(axis=0)

    def canonical(self, state: int) -> int:
        return state & ~_CELLS | min(self._images(state).tolist())

    def is_legal(self, state: int, move: int) -> bool:
        return move in self._is_move and not state & move

    def legal(self, state: int) -> Numbers:
        """The numbers of the legal moves."""
        clashes = self.cells & np.uint64(state & _CELLS) | self.pieces & np.uint64(state >> 64)
        return np.flatnonzero(clashes == 0)

    def children(self, state: int) -> dict[int, int]:
        """Each canonical position one move on, with a move that leads to an image of it."""
        legal = self.legal(state)
        if not len(legal):
            return {}
        least = (self._move_images[legal] | self._images(state)).min(axis=1).tolist()
        moves = [self.moves[number] for number in legal.tolist()]
        pairs = zip(moves, least, strict=True)
        return {(state | move) & ~_CELLS | cells: move for move, cells in pairs}

    def games(self, state: int) -> Iterator[tuple[int, ...]]:
        """Each set of moves that makes up the state."""
        if not state or state in self._is_move:
            yield (state,) if state else ()
            return
        unplaced = state >> 64
        while unplaced:
            piece = unplaced & -unplaced
            unplaced ^= piece
            for move in self._starting.get((state & -state, piece), ()):
                if state & move == move:
                    yield from ((move, *rest) for rest in self.games(state ^ move))

    def ancestors(self, state: int) -> set[int]:
        """The canonical positions from which some game reaches this one."""
        earlier = {
            sum(moves)
            for game in self.games(state)
            for length in range(len(game))
            for moves in combinations(game, length)
        }
        return set(map(self.canonical, earlier))


_EIGHT = np.arange(8)
own_rules = cache(OwnRules)
