"""The tables in tests/known/."""

from pathlib import Path
from typing import NamedTuple

from pentodb.game.board import Board
from pentodb.game.position import Position


class Known(NamedTuple):
    position: Position
    won: bool
    legal_moves: int


def known(name):
    rows = []
    for line in (Path(__file__).parent / "known" / name).read_text().splitlines():
        *size, text, value, _, legal_moves, _ = line.split("\t")
        board = Board.parse(size[0]) if size else Board()
        rows.append(Known(Position.parse(board, text), value == "win", int(legal_moves)))
    return rows
