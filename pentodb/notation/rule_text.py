"""Holes and hands as they are typed, and whole rules as a label or an export records them."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from pentodb.errors import InputError
from pentodb.game.bits import piece_bit
from pentodb.game.board import CELL, Board, cell_name, cell_point
from pentodb.game.pieces import Piece, Point, identify, read_pieces
from pentodb.notation.piece_sets import game_pieces
from pentodb.text_input import quoted

_PLAIN = "twelve shared free pentominoes / any free cells / last move wins"
_SWITCHES = ("misere", "draws")


def read_holes(holes: str | Iterable[str], board: Board) -> frozenset[int]:
    """Their cell numbers."""
    points = check_holes(hole_points(holes), board.width, board.height)
    return frozenset(rank * board.width + file for file, rank in points)


def hole_points(holes: str | Iterable[str]) -> list[Point]:
    """Each hole once, as (file, rank)."""
    text = _joined(holes, "holes")
    if unread := re.findall(r"[^\s,;]+", CELL.sub(" ", text)):
        raise InputError(f"cannot read the hole {unread[0][:40]!r}; write cells, such as d4,e4")
    return list(dict.fromkeys(map(cell_point, CELL.findall(text.lower()))))


def check_holes(points: Sequence[Point], width: int, height: int) -> Sequence[Point]:
    if off := [(x, y) for x, y in points if not (x < width and 0 <= y < height)]:
        raise InputError(f"the hole {cell_name(off[0])} is off the {width}x{height} board")
    return points


def read_hand(hands: str | Iterable[str], pieces: Sequence[Piece]) -> int:
    """The first player's pieces, as a state. They may be named as in moves, or as `pieces` are."""
    text, hand = _joined(hands, "hands"), 0
    try:
        named = [piece for term in text.split(",") for piece in _hand_term(term, pieces)]
    except InputError as error:
        raise InputError(f"the hand {quoted(text)}: {error}") from None
    for piece in named:
        if hand & (bit := piece_bit(pieces.index(piece))):
            raise InputError(f"the hand {quoted(text)} has the piece {piece.name} twice")
        hand |= bit
    return hand


def _hand_term(term: str, pieces: Sequence[Piece]) -> list[Piece]:
    if not re.search("[0-9]|omino", term.lower()) or term.strip() in {p.name for p in pieces}:
        return read_pieces(term, pieces)
    found = [identify(piece.shape, pieces) for piece in game_pieces(term, files=False)]
    if None in found:
        raise InputError(f"{term.strip()} is not among the pieces")
    return list(filter(None, found))


def _joined(given: str | Iterable[str], what: str) -> str:
    try:
        return given if isinstance(given, str) else ",".join(given)
    except TypeError:
        raise InputError(f"{what} are given as text, not as {given!r:.40}") from None


def describe_rules(arguments: dict[str, Any]) -> str:
    """All but the board. It has no commas, which a spreadsheet would take for columns."""
    parts = [
        name if value is True else f"{name} {value.replace(',', ' ')}"
        for name, value in arguments.items()
        if name != "board"
    ]
    return " / ".join(parts) or _PLAIN


def read_description(text: str) -> dict[str, Any]:
    """The arguments of `Rules` again. They name no file, whoever wrote the text."""
    arguments: dict[str, Any] = {}
    for part in () if text.lower() == _PLAIN else text.split(" / "):
        name, *words = part.split() or [""]
        if name.lower() not in (("pieces", "holes", "hands") if words else _SWITCHES):
            raise InputError(f"cannot read {quoted(part)}")
        arguments[name.lower()] = ",".join(words) or True
    game_pieces(arguments.get("pieces", "pentominoes"), files=False)
    return arguments
