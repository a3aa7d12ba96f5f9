"""The text of an export, written strictly and read as spreadsheets save it. See docs/format.md."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from functools import cache

from pentodb.errors import CorruptionError, InputError
from pentodb.exchange.spool import Spool, sorted_on_disk
from pentodb.game.board import Board
from pentodb.game.cuts import cuts
from pentodb.game.notation import START, format_move, parse_moves
from pentodb.game.value import LOSS, WIN
from pentodb.store.encoding import FORMAT, RULES
from pentodb.store.record import Origin, Record
from pentodb.text_input import at_line, display_name, numbered_lines

Row = tuple[int, str, str, str]
"""Ply, position, value and move. Rows sort as the lines of an export do."""

_TITLE = "pentodb export"
_COLUMNS = "columns position value move"
_NO_MOVE = "-"
_SEPARATORS = str.maketrans(',;"', "   ")


@cache
def _names(board: Board) -> dict[int, str]:
    return {move: format_move(board, move) for move in board.placements}


def game_reaching(board: Board, record: Record) -> tuple[int, ...]:
    """The first game that reaches a stored record, which must have a legal move if it has one."""
    game = next(cuts(board, record.state), None)
    if game is None or (record.move or 0) & record.state:
        fault = "is reached by no game" if game is None else "has an illegal move"
        raise CorruptionError(f"the stored state {record.state:#x} {fault}; run `pentodb verify`")
    return game


def _row(names: dict[int, str], game: tuple[int, ...], move: int | None) -> Row:
    position = " ".join([names[played] for played in game]) or START
    return len(game), position, *((LOSS, _NO_MOVE) if move is None else (WIN, names[move]))


def sorted_rows(board: Board, records: Iterable[Record]) -> AbstractContextManager[Spool[Row]]:
    names = _names(board)
    return sorted_on_disk(_row(names, game_reaching(board, r), r.move) for r in records)


class Sums:
    """Makes the lines of an export, and keeps the sums that end it."""

    def __init__(self, board: Board) -> None:
        self.positions = 0
        self.header = f"# {_TITLE} {FORMAT}\n# board {board}\n# rules {RULES}\n# {_COLUMNS}\n"
        self._values = hashlib.sha256()
        self._text = hashlib.sha256(self.header.encode())

    def line(self, row: Row) -> str:
        _, position, value, move = row
        line = f"{position}\t{value}\t{move}\n"
        self.positions += 1
        self._values.update(f"{position}\t{value}\n".encode())
        self._text.update(line.encode())
        return line

    @property
    def digest(self) -> str:
        return f"sha256:{self._values.hexdigest()}"

    def footer(self) -> dict[str, str]:
        checksum = f"sha256:{self._text.hexdigest()}"
        return {"positions": str(self.positions), "digest": self.digest, "checksum": checksum}


def digest_of(board: Board, records: Iterable[Record]) -> str:
    """The digest that an export of these canonical records would have."""
    sums = Sums(board)
    with sorted_rows(board, records) as rows:
        for row in rows:
            sums.line(row)
    return sums.digest


class ExportReader:
    """Reads the header at once. The records count only if `records()` runs to its end."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._name = display_name(file)
        worded = ((n, line.translate(_SEPARATORS).split()) for n, line in numbered_lines(file))
        self._lines = ((number, words) for number, words in worded if words)
        version = self._header(_TITLE)
        if version != str(FORMAT):
            raise InputError(
                f"{file} has export format {version[:20]}, and this pentodb reads {FORMAT}; "
                "upgrade pentodb"
            )
        self.board = Board.parse(self._header("board"))
        if (rules := self._header("rules")).lower() != RULES:
            raise InputError(f"{self._name} is for other rules: {rules[:200]!r}")
        self._moves = {name: move for move, name in _names(self.board).items()}

    def _header(self, name: str) -> str:
        number, words = next(self._lines, (0, []))
        if not number:
            raise InputError(f"{self._name} is empty or cut off: it has no '# {name}' line")
        text, start = " ".join(words), f"# {name} "
        if not text.lower().startswith(start):
            problem = f"this is not a pentodb export: expected '# {name}', found {text[:40]!r}"
            raise at_line(self._file, number, problem)
        return text[len(start) :]

    def records(self) -> Iterator[Record]:
        sums, names, stated = Sums(self.board), _names(self.board), {}
        for number, words in self._lines:
            if words[0].startswith("#"):
                if len(words) == 3:
                    stated[words[1].lower()] = words[2].lower()
                continue
            try:
                game, move = self._parse(words)
            except InputError as error:
                last = next(self._lines, None) is None and "checksum" not in stated
                problem = f"the file is cut off here ({error})" if last else error
                raise at_line(self._file, number, problem) from None
            sums.line(_row(names, game, move))
            yield Record(sum(game), move, Origin.IMPORT)
        self._check_footer(stated, sums.footer())

    def _parse(self, words: list[str]) -> tuple[tuple[int, ...], int | None]:
        value = words[-2].lower() if len(words) > 2 else ""
        if value not in (WIN, LOSS):
            raise InputError(f"expected a position, then {WIN} and a move, or {LOSS} and -")
        game = self._play((), words[:-2])
        if value == LOSS:
            if words[-1] != _NO_MOVE:
                raise InputError(
                    f"a loss has no winning move, so it needs -, not {words[-1][:40]!r}"
                )
            return game, None
        after = game if words[-1] == _NO_MOVE else self._play(game, words[-1:])
        if len(after) != len(game) + 1:
            raise InputError("a win needs its one winning move")
        return game, after[-1]

    def _play(self, game: tuple[int, ...], words: list[str]) -> tuple[int, ...]:
        """Moves as pentodb prints them take a short cut; the parser reads or refuses the rest."""
        moves, state = list(game), sum(game)
        for word in words:
            move = self._moves.get(word)
            if move is None or move & state:
                return parse_moves(self.board, " ".join(words), game)
            moves.append(move)
            state |= move
        return tuple(moves)

    def _check_footer(self, stated: dict[str, str], found: dict[str, str]) -> None:
        for name, value in found.items():
            if len(stated.get(name, "")) < (1 if name == "positions" else len(value)):
                raise InputError(f"{self._name} is cut off: it has no whole '# {name}' line")
        if stated["positions"] != found["positions"]:
            raise InputError(
                f"{self._name} should hold {stated['positions'][:20]} positions but holds "
                f"{found['positions']}: lines were lost or added"
            )
        for name in ("checksum", "digest"):
            if stated[name] != found[name]:
                raise InputError(
                    f"{self._name} does not match its {name}: lines were changed or reordered"
                )
