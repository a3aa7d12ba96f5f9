"""The text of an export, written strictly and read as spreadsheets save it. See docs/format.md."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager

from pentodb.errors import CorruptionError, InputError
from pentodb.exchange.spool import Spool, sorted_on_disk
from pentodb.game.position import Position
from pentodb.game.rules import Rules
from pentodb.game.value import LOSS, WIN, Value
from pentodb.store.encoding import FORMAT
from pentodb.store.record import Origin, Record
from pentodb.text_input import at_line, display_name, numbered_lines

Row = tuple[int, str, str, str]
"""Ply, position, value and move. Rows sort as the lines of an export do."""

_TITLE = "pentodb export"
_COLUMNS = "columns position value move"
_NO_MOVE = "-"
_SEPARATORS = str.maketrans(',;"', "   ")


def game_reaching(rules: Rules, record: Record) -> Position:
    """The first game that reaches a stored record, which must have a legal move if it has one."""
    game = next(rules.cuts(record.state), None)
    if game is None or (record.move or 0) & record.state:
        fault = "is reached by no game" if game is None else "has an illegal move"
        raise CorruptionError(f"the stored state {record.state:#x} {fault}; run `pentodb verify`")
    return rules.position_after(game)


def _row(game: Position, record: Record) -> Row:
    move = str(game.rules.move_of(record.move)) if record.move else _NO_MOVE
    return game.ply, str(game), str(record.value), move


def sorted_rows(rules: Rules, records: Iterable[Record]) -> AbstractContextManager[Spool]:
    return sorted_on_disk((_row(game_reaching(rules, r), r) for r in records), 4)


class Sums:
    """Makes the lines of an export, and keeps the sums that end it."""

    def __init__(self, rules: Rules) -> None:
        self.positions = 0
        lines = f"{_TITLE} {FORMAT}", f"board {rules.board}", f"rules {rules.description}", _COLUMNS
        self.header = "".join(f"# {line}\n" for line in lines)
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


def digest_of(rules: Rules, records: Iterable[Record]) -> str:
    """The digest that an export of these canonical records would have."""
    sums = Sums(rules)
    with sorted_rows(rules, records) as rows:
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
        self.rules = Rules(self._header("board"))
        if (rules := self._header("rules")).lower() != self.rules.description:
            raise InputError(f"{self._name} is for other rules: {rules[:200]!r}")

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
        sums, stated = Sums(self.rules), {}
        for number, words in self._lines:
            if words[0].startswith("#"):
                if len(words) == 3:
                    stated[words[1].lower()] = words[2].lower()
                continue
            try:
                game, record = self._parse(words)
            except InputError as error:
                last = next(self._lines, None) is None and "checksum" not in stated
                problem = f"the file is cut off here ({error})" if last else error
                raise at_line(self._file, number, problem) from None
            sums.line(_row(game, record))
            yield record
        self._check_footer(stated, sums.footer())

    def _parse(self, words: list[str]) -> tuple[Position, Record]:
        value = words[-2].lower() if len(words) > 2 else ""
        if value not in (WIN, LOSS):
            raise InputError(f"expected a position, then {WIN} and a move, or {LOSS} and -")
        game, move = self.rules.parse(" ".join(words[:-2])), words[-1]
        if value == LOSS and move != _NO_MOVE:
            raise InputError(f"a loss has no winning move, so it needs -, not {move[:40]!r}")
        after = game if move == _NO_MOVE else game.followed_by(move)
        if value == WIN and after.ply != game.ply + 1:
            raise InputError("a win needs its one winning move")
        return game, Record(
            game.state, Value(value), after.state ^ game.state or None, Origin.IMPORT
        )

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
