"""Reads files of positions, and files of games."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain, filterfalse, islice

from pentodb.drawings.positions import names_the_files, read_row, with_holes_kept
from pentodb.errors import InputError
from pentodb.files import AnyPath
from pentodb.notation.games import MAX_TEXT
from pentodb.notation.pasted import BEST_PLAY, without_asides, without_colors
from pentodb.notation.sheets import Header, is_blank, is_heading, position_in, read_header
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
    warn: Callable[[str], None] | None = None,
) -> Iterator[Position]:
    """An export's own rules replace `rules`. `adopt` is told first, and may raise to refuse."""
    with closing(numbered_lines(file)) as numbered:
        yield from _positions(file, numbered, rules, adopt, warn)


def _positions(
    file: str,
    numbered: Iterator[tuple[int, str]],
    rules: Rules,
    adopt: Callable[[Rules, str], None],
    warn: Callable[[str], None] | None,
) -> Iterator[Position]:
    settled = False
    header: Header | None = None
    later = filterfalse(is_blank, (_bare(line, rules) for _, line in numbered))
    for number, whole in numbered:
        if "#" in whole and _header_text(whole).lower().startswith(_TITLE):
            stated = _stated_rules(file, numbered)
            if settled:
                _check_rules(stated, rules, f"{display_name(file)}, line {number}: the export")
            adopt(stated, display_name(file))
            rules, settled = stated, True
        if is_blank(line := _bare(whole if settled else whole.removeprefix(BEST_PLAY), rules)):
            continue
        if headings := read_header(line):
            # Between tabs, the first column is found without a header, and much faster.
            header = None if headings.separator == "\t" and not headings.column else headings
            continue
        try:
            text = header and header.position_in(chain([whole], (rest for _, rest in numbered)))
            if not text:
                text, ignores_a_move = position_in(line, rules.pieces)
                if ignores_a_move and warn:
                    warn(str(at_line(file, number, _IGNORED_MOVE)))
                    warn = None
            position = _read_entry(rules, text, line, later)
        except InputError as error:
            raise at_line(file, number, error) from None
        if position is not None:
            settled = True
            yield position


def _header_text(line: str) -> str:
    return " ".join(line.translate(_SEPARATORS).split())


def _stated_rules(file: str, numbered: Iterator[tuple[int, str]]) -> Rules:
    """The rules in the two lines after an export's title."""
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
    """The line without its comment. In a drawn board, a # may be a hole instead."""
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
    with closing(numbered_lines(os.fspath(file))) as numbered:
        return _one_game(os.fspath(file), numbered, rules)


def read_games(
    file: AnyPath, rules: Rules = STANDARD, *, one_a_line: bool = False
) -> list[Position]:
    """The games in a file: one on any number of lines, if it reads as that, else one a line.

    Lines that may be one game with a faulty move are an error, unless `one_a_line` settles it.
    """
    file = os.fspath(file)

    def adopt(stated: Rules, source: str) -> None:
        _check_rules(stated, rules, source)

    # All at once, so that a file that cannot be read is never taken for a shorter one.
    lines, fault = list(numbered_lines(file)), None
    if not one_a_line:
        try:
            return [_one_game(file, iter(lines), rules)]
        except InputError as error:
            fault = error
    games: list[Position] = []
    try:
        for game in _positions(file, iter(lines), rules, adopt, None):
            games.append(game)
    except InputError:
        if not fault or _are_separate_games(games, rules):
            raise
        raise fault from None
    if fault and not _are_separate_games(games, rules):
        advice = "; if each line is a game of its own, add --games" * (len(games) > 1)
        raise InputError(f"{fault}{advice}")
    if not games:
        raise InputError(f"{display_name(file)} holds no game")
    return games


def _are_separate_games(lines: list[Position], rules: Rules) -> bool:
    """Whether the lines cannot be one game that has a faulty move."""
    plies = [line.ply for line in lines]
    is_too_long = sum(plies) > rules.longest_game and max(plies) > 2
    return is_too_long or any(line.is_over() for line in lines)


def _one_game(file: str, numbered: Iterator[tuple[int, str]], rules: Rules) -> Position:
    game = ""
    for number, line in numbered:
        if moves := _bare(line if game else line.removeprefix(BEST_PLAY), rules).strip():
            game += f"{moves}\n"
        if len(game) > MAX_TEXT:
            raise at_line(file, number, f"the game has over {MAX_TEXT} characters")
    if not game:
        raise InputError(f"{display_name(file)} holds no game")
    return rules.parse(game)
