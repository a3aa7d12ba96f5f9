"""A rectangular board and the placements that fit on it."""

import re
from dataclasses import dataclass
from functools import cache

from pentodb.errors import InputError
from pentodb.game.bits import piece_bit
from pentodb.game.pieces import LETTERS, orientations

MAX_CELLS = 64
MAX_FILES = 26


@dataclass(frozen=True)
class Board:
    width: int = 8
    height: int = 8

    def __post_init__(self) -> None:
        if self.width < 1 or self.height < 1:
            raise InputError(f"board {self} has no cells")
        if self.size > MAX_CELLS:
            raise InputError(f"board {self} has {self.size} cells; the limit is {MAX_CELLS}")
        if self.width > MAX_FILES:
            raise InputError(f"board {self} has {self.width} files; the limit is {MAX_FILES}")

    @classmethod
    def parse(cls, text: str) -> "Board":
        size = re.fullmatch(r"\s*([0-9]{1,9})\s*[xX×]\s*([0-9]{1,9})\s*", text)
        if not size:
            raise InputError(f"{text[:40]!r} is not a board size; write WIDTHxHEIGHT, such as 8x8")
        return cls(int(size[1]), int(size[2]))

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"

    @property
    def size(self) -> int:
        return self.width * self.height

    @property
    def placements(self) -> tuple[int, ...]:
        """Every first move, ascending: by piece, then by cell mask. Stored data relies on it."""
        return _placements(self)

    @property
    def placement_index(self) -> dict[int, int]:
        """Where each move stands in `placements`."""
        return _placement_index(self)

    def legal_moves(self, state: int) -> list[int]:
        return [move for move in self.placements if not move & state]


@cache
def _placements(board: Board) -> tuple[int, ...]:
    moves = []
    for piece in range(len(LETTERS)):
        for shape in orientations(piece):
            corner = sum(1 << (y * board.width + x) for x, y in shape)
            moves += [
                piece_bit(piece) | corner << (rank * board.width + file)
                for rank in range(board.height - max(y for _, y in shape))
                for file in range(board.width - max(x for x, _ in shape))
            ]
    return tuple(sorted(moves))


@cache
def _placement_index(board: Board) -> dict[int, int]:
    return {move: index for index, move in enumerate(board.placements)}
