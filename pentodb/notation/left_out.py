"""Telling the user what the reader passed over, in case it was meant as moves."""

import re
from collections.abc import Sequence

from pentodb.drawings.positions import read_row, with_holes_kept
from pentodb.game.board import CELL, cell_point
from pentodb.notation.move import Move
from pentodb.notation.named import NamedGame
from pentodb.notation.pasted import game_lines, unused_parts, without_colors
from pentodb.notation.typed import stray_numbers

_LONGEST_QUOTE = 60
_MOST_QUOTES = 4


def left_out(rules: NamedGame, text: str, moves: Sequence[Move]) -> str:
    """A warning if `text`, which was read as `moves`, may have meant more of them. Else ""."""
    quotes = [
        f"“{part[:_LONGEST_QUOTE]}{'…' * (len(part) > _LONGEST_QUOTE)}”"
        for part in _doubtful_parts(rules, text, moves)
    ]
    if len(quotes) > _MOST_QUOTES:
        quotes[_MOST_QUOTES:] = [f"and {len(quotes) - _MOST_QUOTES} more"]
    return f"left out of the game: {', '.join(quotes)}" if quotes else ""


def _doubtful_parts(rules: NamedGame, text: str, moves: Sequence[Move]) -> list[str]:
    """Numbers that number no move, and whatever around the game names a cell that is still free."""
    covered = {cell for move in moves for cell in move.cells}

    def is_free(cell: str) -> bool:
        file, rank = cell_point(cell)
        return file < rules.width and 0 <= rank < rules.height and cell not in covered

    width, pieces = rules.width, rules.pieces
    text = "\n".join(
        with_holes_kept(without_colors(line), width, pieces, bool(rules.holes))
        for line in text.splitlines()
    )
    typed = "\n".join(line for line in game_lines(text) if not read_row(line, width, pieces))
    return stray_numbers(typed, pieces, len(moves)) + [
        part.strip()
        for part in unused_parts(text)
        if any(map(is_free, re.findall(rf"(?<![a-z]){CELL.pattern}", part.lower())))
    ]
