"""Files of positions, and files of one game."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice

from pentodb.drawings.positions import names_the_files, read_row, with_holes_kept
from pentodb.errors import InputError
from pentodb.files import AnyPath
from pentodb.notation.games import MAX_TEXT
from pentodb.notation.pasted import BEST_PLAY, without_asides, without_colors
from pentodb.notation.sheets import is_blank, is_heading, position_in
from pentodb.rules import STANDARD, Position, Rules
from pentodb.text_input import at_line, display_name, numbered_lines

_IGNORED_MOVE = (
    "only the first column is read, because not every column is one move; "
    "to read a game across columns, put a # before any notes"
)
_TITLE = "# pentodb export "
_SEPARATORS = str.maketrans(',;"', "   ")  # which a spreadsheet adds to a header


def read_positions(
    file: AnyPath, rules: Rules | None = None, *, warn: Callable[[str], None] | None = None
) -> Iterator[Position]:
    """The position on each line of a file, as it is read. "-" is stdin.

    `rules` default to those of an export's header, else to the standard game. `warn` is told of
    the first row whose other columns are ignored although they begin with a move.
    """

    def adopt(stated: Rules, source: str) -> None:
        _check_rules(stated, rules or stated, source)

    return positions_in(os.fspath(file), rules or STANDARD, adopt, warn)


def positions_in(
    file: str,
    rules: Rules,
    adopt: Callable[[Rules, str], None],
    warn: Callable[[str], None] | None,
) -> Iterator[Position]:
    """A header before the first position replaces `rules`, unless `adopt` raises an error."""
    settled = False
    with closing(numbered_lines(file)) as numbered:
        later = (_bare(line, rules) for _, line in numbered)
        for number, line in numbered:
            if "#" in line and _header_text(line).lower().startswith(_TITLE):
                stated = _stated_rules(file, numbered)
                if settled:
                    _check_rules(stated, rules, f"{display_name(file)}, line {number}: the export")
                adopt(stated, display_name(file))
                rules, settled = stated, True
            if is_blank(line := _bare(line if settled else line.removeprefix(BEST_PLAY), rules)):
                continue
            text, ignores_a_move = position_in(line, rules.pieces)
            if ignores_a_move and warn:
                warn(str(at_line(file, number, _IGNORED_MOVE)))
                warn = None
            try:
                position = _read_entry(rules, text, line, later)
            except InputError as error:
                raise at_line(file, number, error) from None
            if position is not None:
                settled = True
                yield position


def _header_text(line: str) -> str:
    return " ".join(line.translate(_SEPARATORS).split())


def _stated_rules(file: str, numbered: Iterator[tuple[int, str]]) -> Rules:
    """From the two lines after an export's title."""
    texts = filter(None, (_header_text(line) for _, line in numbered))
    header = re.fullmatch("# board (.*)\n# rules (.*)", "\n".join(islice(texts, 2)), re.IGNORECASE)
    if not header:
        raise InputError(f"{display_name(file)} has an export's title, but not its board and rules")
    try:
        return Rules.described(*header.groups())
    except InputError as error:
        raise InputError(f"{display_name(file)} is for other rules: {error}") from None


def _check_rules(stated: Rules, rules: Rules, source: str) -> None:
    if stated is not rules:
        raise InputError(f"{source} is for {stated.instead_of(rules)}")


def _bare(line: str, rules: Rules) -> str:
    if "#" in line and ":" not in line:
        line = with_holes_kept(without_colors(line), rules.width, rules.pieces, bool(rules.blocked))
    return without_asides(line)


def _read_entry(rules: Rules, text: str, line: str, later: Iterator[str]) -> Position | None:
    """A drawn board takes the rest of its rows from `later`. None for a line of headings."""
    try:
        return rules.parse(text)
    except InputError:
        if is_heading(line) or names_the_files(line):
            return None
        if not read_row(line, rules.width, rules.pieces):
            raise
    return rules.parse("\n".join([line, *islice(later, rules.height - 1)]))


def read_game(file: AnyPath, rules: Rules = STANDARD) -> Position:
    """The one game in a file, on any number of lines. "-" is stdin."""
    file, game = os.fspath(file), ""
    for number, line in numbered_lines(file):
        if moves := _bare(line if game else line.removeprefix(BEST_PLAY), rules).strip():
            game += f"{moves}\n"
        if len(game) > MAX_TEXT:
            raise at_line(file, number, f"the game has over {MAX_TEXT} characters")
    if not game:
        raise InputError(f"{display_name(file)} holds no game")
    return rules.parse(game)
