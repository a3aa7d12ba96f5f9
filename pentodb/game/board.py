"""A rectangular board, and the names of its cells."""

import re
from dataclasses import dataclass

from pentodb.errors import InputError
from pentodb.game.pieces import Point

MAX_CELLS = 256
MAX_FILES = 26
CELL = re.compile("[a-zA-Z][0-9]{1,4}")

LAST_MOVE = "< last move"
"""Ends a drawn row if the piece in brackets was played. Without it, that piece is only advice."""


@dataclass(frozen=True)
class Board:
    width: int
    height: int

    def __post_init__(self) -> None:
        if self.width < 1 or self.height < 1:
            raise InputError(f"board {self} has no cells")
        if self.size > MAX_CELLS:
            raise InputError(f"board {self} has {self.size} cells; the limit is {MAX_CELLS}")
        if self.width > MAX_FILES:
            raise InputError(f"board {self} has {self.width} files; the limit is {MAX_FILES}")

    @classmethod
    def parse(cls, text: str) -> "Board":
        size = re.fullmatch(r"\s*([0-9]{1,9})\s*[xX×]\s*([0-9]{1,9})\s*", str(text))
        if not size:
            shown = " ".join(str(text).split())[:40]
            raise InputError(f"{shown!r} is not a board size; write WIDTHxHEIGHT, such as 8x8")
        return cls(int(size[1]), int(size[2]))

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"

    @property
    def size(self) -> int:
        return self.width * self.height


def cell_name(point: Point) -> str:
    file, rank = point
    return f"{chr(ord('a') + file)}{rank + 1}"


def cell_point(name: str) -> Point:
    """The (file, rank) of a name in lower case. It does not check that the board has it."""
    return ord(name[0]) - ord("a"), int(name[1:]) - 1
