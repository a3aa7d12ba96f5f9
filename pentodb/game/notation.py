"""Moves as text: printed one way, read leniently."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from pentodb.errors import InputError
from pentodb.game.bits import CELLS, each_bit, piece_bit, piece_of
from pentodb.game.board import Board
from pentodb.game.pieces import LETTERS, Point, identify

START = "start"
MAX_TEXT = 10_000

_TOKEN = re.compile(
    r"(?P<cell>[a-z][0-9]{1,4})|(?P<number>[0-9]{1,3}[.):]*)|(?P<letter>[a-z][:=]?)"
    r"""|(?P<filler>[,:.\-–()\[\]"'“”‘’]+)""",
    re.IGNORECASE | re.ASCII,
)


def cell_name(board: Board, cell: int) -> str:
    rank, file = divmod(cell, board.width)
    return f"{chr(ord('a') + file)}{rank + 1}"


def format_move(board: Board, move: int) -> str:
    cells = "".join(cell_name(board, cell) for cell in each_bit(move & CELLS))
    return f"{LETTERS[piece_of(move)]}:{cells}"


def format_moves(board: Board, moves: tuple[int, ...]) -> str:
    return " ".join(format_move(board, move) for move in moves) or START


@dataclass
class _Written:
    """One move as it was typed."""

    letter: str = ""
    cells: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return (f"{self.letter}:" if self.letter else "") + "".join(self.cells[:12])


def parse_moves(board: Board, text: str, played: tuple[int, ...] = ()) -> tuple[int, ...]:
    """`played`, followed by the moves in `text`. Raises InputError unless all are legal."""
    moves = list(played)
    for written in _group(_words(text)):
        try:
            piece, points = _read(board.width, board.height, written)
            move = piece_bit(piece) | sum(1 << (rank * board.width + file) for file, rank in points)
            _check_against(board, move, moves)
        except InputError as error:
            raise InputError(f"move {len(moves) + 1} ({written}): {error}") from None
        moves.append(move)
    return tuple(moves)


def read_placements(width: int, height: int, text: str) -> list[tuple[int, list[Point]]]:
    """Each move's piece and (file, rank) points, on a board of any size. They may clash."""
    placements: list[tuple[int, list[Point]]] = []
    for written in _group(_words(text)):
        try:
            placements.append(_read(width, height, written))
        except InputError as error:
            raise InputError(f"move {len(placements) + 1} ({written}): {error}") from None
    return placements


def _words(text: str) -> list[str]:
    if len(text) > MAX_TEXT:
        raise InputError(f"the position has {len(text)} characters; the limit is {MAX_TEXT}")
    words = text.replace(";", " ").split()
    if words and words[0].lower().strip("\"',") == START:
        del words[0]
    return words


def _tokens(word: str) -> list[tuple[str, str]]:
    tokens = [(match.lastgroup or "", match[0]) for match in _TOKEN.finditer(word)]
    kinds = [kind for kind, _ in tokens]
    unread = sum(len(text) for _, text in tokens) < len(word)
    if unread or any(a == b == "letter" for a, b in zip(kinds, kinds[1:], strict=False)):
        raise InputError(f"cannot read {word[:40]!r}; a move looks like N:d4e4f4c5d5")
    return tokens


def _group(words: list[str]) -> Iterator[_Written]:
    """Splits at letters, at move numbers and after five cells, but never inside a miscount."""
    move = _Written()
    for word in words:
        tokens = _tokens(word)
        count = sum(kind == "cell" for kind, _ in tokens)
        if move.cells and len(move.cells) + count > 5:
            yield move
            move = _Written()
        for kind, text in tokens:
            full = kind == "cell" and len(move.cells) == 5 and count % 5 == 0
            if (full or kind in ("letter", "number")) and (move.cells or move.letter):
                yield move
                move = _Written()
            if kind == "letter":
                move.letter = text[0].upper()
            elif kind == "cell":
                move.cells.append(text.lower())
    if move.cells or move.letter:
        yield move
    elif words and not any(kind == "cell" for word in words for kind, _ in _tokens(word)):
        raise InputError(f"{' '.join(words)[:40]!r} holds no move; the empty board is {START!r}")


def _read(width: int, height: int, written: _Written) -> tuple[int, list[Point]]:
    if written.letter and written.letter not in LETTERS:
        raise InputError(f"there is no piece {written.letter}; the pieces are {' '.join(LETTERS)}")
    if len(written.cells) != 5:
        raise InputError(f"a move covers 5 cells, not {len(written.cells)}")
    points: list[Point] = []
    for name in written.cells:
        file, rank = ord(name[0]) - ord("a"), int(name[1:]) - 1
        if not (file < width and 0 <= rank < height):
            raise InputError(f"{name} is off the {width}x{height} board")
        if (file, rank) in points:
            raise InputError(f"{name} is named twice")
        points.append((file, rank))
    piece = identify(points)
    if piece is None:
        raise InputError("these cells are not joined edge to edge, so they are no pentomino")
    if written.letter not in ("", LETTERS[piece]):
        raise InputError(f"these cells form the {LETTERS[piece]} piece, not {written.letter}")
    return piece, points


def _check_against(board: Board, move: int, earlier: list[int]) -> None:
    for number, other in enumerate(earlier, 1):
        if piece_of(other) == piece_of(move):
            raise InputError(f"the {LETTERS[piece_of(move)]} piece was used by move {number}")
        if shared := other & move:
            names = ", ".join(cell_name(board, cell) for cell in each_bit(shared))
            raise InputError(f"it overlaps move {number} on {names}")
