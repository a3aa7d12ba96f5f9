"""Reads a game's board, as `draw` and `tile` print it."""

import re
from collections.abc import Collection, Sequence
from string import ascii_lowercase
from typing import NamedTuple

from pentodb.errors import InputError
from pentodb.game.board import LAST_MOVE, cell_name
from pentodb.game.pieces import Piece, find_piece, piece_names

FREE, HOLE = ".", "#"

_MARK = re.compile(r'\[\w+\]|\[|[^\s,;|"\[]+')
_WORD = re.compile("[A-Z][a-z]+|start")
_MOVE = re.compile("[a-zA-Z][0-9]+[a-zA-Z]|:")


class DrawnRow(NamedTuple):
    rank: int | None
    marks: list[str]  # in upper case, with their brackets
    has_last_move: bool


class BoardReader(NamedTuple):
    width: int
    height: int
    pieces: Sequence[Piece]
    holes: Collection[str] = ()

    def row(self, line: str) -> DrawnRow | None:
        """None unless the line is a rank, if any, and marks that are all packed or all apart."""
        if _MOVE.search(line):
            return None
        drawn, last_move, rest = " ".join(line.split()).partition(LAST_MOVE)
        words, names = _MARK.findall(drawn), piece_names(self.pieces)
        rank = int(words.pop(0)) if words and re.fullmatch("[0-9]{1,3}", words[0]) else None
        if len(words) == 1 and words[0].upper().strip("[]") not in names:
            words = [] if _WORD.fullmatch(words[0]) else list(words[0])
        marks = [word.upper() for word in words]
        unknown = [mark for mark in marks if mark.strip("[]") not in (FREE, HOLE, *names)]
        if rest or len(marks) < min(self.width, 2 if rank else 5):
            return None
        if HOLE in drawn:  # it starts a comment, unless the line is a whole row
            is_row = len(marks) == self.width and not unknown and bool(rank or self.holes)
        elif unknown:  # a row with a wrong letter is still a row, so that the error can name it
            is_row = all(len(mark) == 1 for mark in marks) and 2 * marks.count(FREE) >= len(unknown)
        else:
            is_row = bool(rank) or FREE in marks or len(marks) == self.width
        return DrawnRow(rank, marks, bool(last_move)) if is_row else None

    def without_comment(self, line: str) -> str:
        return line.partition("#")[0] if "#" in line and not self.row(line) else line

    def read(self, lines: Sequence[str]) -> tuple[dict[str, list[str]] | None, str]:
        """Each drawn piece's cells by its name, or None if there is no board; and the other text.

        A piece in brackets comes last if a row calls it the last move. Else it is advice: left out.
        """
        if len(lines) == 1 < self.height:
            return None, lines[0]
        read = [(line, self.row(line)) for line in lines if not names_the_files(line)]
        rows = [row for _, row in read if row]
        if len(rows) < min(self.height, 2):
            return None, "\n".join(lines)
        widths = sorted({len(row.marks) for row in rows})
        if widths != [self.width] or len(rows) != self.height:
            across = f"{widths[0]}" + f" to {widths[-1]}" * (len(widths) > 1)
            raise InputError(
                f"the drawn board is {across} wide and {len(rows)} high, "
                f"but the game is on the {self.width}x{self.height} board"
            )
        return self._pieces_in(rows), "\n".join(line for line, row in read if not row)

    def _pieces_in(self, rows: list[DrawnRow]) -> dict[str, list[str]]:
        plain: dict[str, list[str]] = {}
        bracketed: dict[str, list[str]] = {}
        for rank, row in enumerate(reversed(rows)):
            if row.rank not in (None, rank + 1):
                raise InputError(f"the drawn board's ranks must run from {self.height} down to 1")
            for file, mark in enumerate(row.marks):
                cell = cell_name((file, rank))
                if mark == HOLE and cell not in self.holes:
                    raise InputError(
                        f"the drawn board has a hole at {cell}, and the rules have none"
                    )
                if mark not in (FREE, HOLE):
                    name = find_piece(mark.strip("[]") or mark, self.pieces).name
                    (bracketed if "[" in mark else plain).setdefault(name, []).append(cell)
        if len(bracketed) > 1 or bracketed.keys() & plain.keys():
            raise InputError("the brackets of the drawn board must be around one whole piece")
        return plain | bracketed if any(row.has_last_move for row in rows) else plain


def names_the_files(line: str) -> bool:
    """Whether it is the line of letters under a board."""
    letters = line.lower().split()
    return bool(letters) and letters == list(ascii_lowercase[: len(letters)])
