"""Reading moves as people type them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pentodb.errors import InputError
from pentodb.game.bits import piece_bit
from pentodb.game.move import Move
from pentodb.game.pieces import Piece, Point, identify

if TYPE_CHECKING:
    from pentodb.game.rules import Rules

START = "start"
MAX_TEXT = 10_000

_TOKEN = re.compile(
    r"(?P<cell>[a-z][0-9]{1,4})|(?P<number>[0-9]{1,3}[.):]*)|(?P<letter>[a-z][:=]?)"
    r"""|(?P<filler>[,:.\-–()\[\]"'“”‘’]+)""",
    re.IGNORECASE | re.ASCII,
)


@dataclass
class _Written:
    """One move as it was typed."""

    letter: str = ""
    cells: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return (f"{self.letter}:" if self.letter else "") + "".join(self.cells[:12])


def read_moves(
    rules: Rules, text: str, state: int, played: tuple[Move, ...]
) -> tuple[int, tuple[Move, ...]]:
    """The state and the moves after `played` and then `text`. InputError unless all are legal."""
    words, moves, after = _words(text), [*played], state
    for word in words:
        move = rules.moves_by_name.get(word)
        if move is None or move.state & after:
            break
        moves.append(move)
        after |= move.state
    else:
        return after, tuple(moves)  # all were as pentodb prints them

    moves = [*played]
    for written in _group(words):
        try:
            piece, points = _read(rules.width, rules.height, rules.pieces, written)
            move = rules.move_of(piece_bit(rules.pieces.index(piece)) | rules.cells_at(points))
            _check_against(move, moves)
        except InputError as error:
            raise InputError(f"move {len(moves) + 1} ({written}): {error}") from None
        moves.append(move)
        state |= move.state
    return state, tuple(moves)


def read_placements(
    width: int, height: int, pieces: Sequence[Piece], text: str
) -> list[tuple[Piece, list[Point]]]:
    """Each move's piece and (file, rank) points, on a board of any size. They may clash."""
    placements: list[tuple[Piece, list[Point]]] = []
    for written in _group(_words(text)):
        try:
            placements.append(_read(width, height, pieces, written))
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


def _read(
    width: int, height: int, pieces: Sequence[Piece], written: _Written
) -> tuple[Piece, list[Point]]:
    names = [piece.name for piece in pieces]
    if written.letter and written.letter not in names:
        raise InputError(f"there is no piece {written.letter}; the pieces are {' '.join(names)}")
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
    piece = identify(points, pieces)
    if piece is None:
        raise InputError("these cells are not joined edge to edge, so they are no pentomino")
    if written.letter not in ("", piece.name):
        raise InputError(f"these cells form the {piece.name} piece, not {written.letter}")
    return piece, points


def _check_against(move: Move, earlier: list[Move]) -> None:
    for number, other in enumerate(earlier, 1):
        if other.piece == move.piece:
            raise InputError(f"the {move.piece} piece was used by move {number}")
        if other.state & move.state:
            names = ", ".join(cell for cell in move.cells if cell in other.cells)
            raise InputError(f"it overlaps move {number} on {names}")
