"""Reads files of positions, and files of games."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain, filterfalse, islice

from pentodb.drawings.positions import BoardReader, names_the_files
from pentodb.errors import InputError
from pentodb.files import AnyPath
from pentodb.notation.games import MAX_TEXT
from pentodb.notation.pasted import BEST_PLAY, TAG, without_asides, without_colors
from pentodb.notation.sheets import (
    Header,
    is_blank,
    is_heading,
    position_in,
    read_header,
    starts_with_a_move,
)
from pentodb.rules import STANDARD, Position, Rules
from pentodb.text_input import at_line, display_name, numbered_lines

_EXPORT_TITLE = "# pentodb export "
_SEPARATORS = str.maketrans(',;"', "   ")  # which a spreadsheet adds to an export's header
_MOST_TITLE_ROWS = 100
_MANY_GAMES = (
    "each of its `hands` is another game; keep the rows of one, drop that column, and give --hands"
)


def read_positions(file: AnyPath, rules: Rules | None = None) -> Iterator[Position]:
    """The position on each line of a file, as it is read. "-" is stdin.

    `rules` default to those of an export's header, else to the standard game.
    """

    def adopt(stated: Rules, source: str) -> None:
        _check_rules(stated, rules or stated, source)

    return positions_in(os.fspath(file), rules or STANDARD, adopt)


def positions_in(
    file: str, rules: Rules, adopt: Callable[[Rules, str], None]
) -> Iterator[Position]:
    """An export's own rules replace `rules`. `adopt` is told first, and may raise to refuse."""
    with closing(numbered_lines(file)) as numbered:
        yield from _positions(file, numbered, rules, adopt)


def _positions(
    file: str,
    numbered: Iterator[tuple[int, str]],
    rules: Rules,
    adopt: Callable[[Rules, str], None],
) -> Iterator[Position]:
    begun = False
    header: Header | None = None
    titles: list[InputError] = []  # the faults of the first rows, which a header below forgives
    later = filterfalse(is_blank, (_bare(line, rules) for _, line in numbered))
    for number, whole in numbered:
        if "#" in whole and _header_text(whole).lower().startswith(_EXPORT_TITLE):
            stated = _stated_rules(file, numbered)
            if begun:
                _check_rules(stated, rules, f"{display_name(file)}, line {number}: the export")
            adopt(stated, display_name(file))
            rules, begun = stated, True
        line = _bare(whole if begun else whole.removeprefix(BEST_PLAY), rules)
        # A header's first column, of row numbers, may be headed #.
        if headings := read_header(whole if whole.startswith(("#,", "#;", "#\t")) else line):
            if {"hands", "plies_left"} <= set(_header_text(line).lower().split()):
                raise at_line(file, number, _MANY_GAMES)
            header, titles = headings if headings.width > 1 else None, []
            continue
        if is_blank(line):
            continue
        try:
            text = header and header.position_in(chain([whole], (rest for _, rest in numbered)))
            position = _read_entry(rules, text or position_in(line, rules.pieces), line, later)
        except InputError as error:
            titles.append(at_line(file, number, error))
            if begun or starts_with_a_move(line, rules.pieces) or len(titles) > _MOST_TITLE_ROWS:
                break
            continue
        if position is not None:
            if titles:
                break
            begun = True
            yield position
    if titles:
        raise titles[0]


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


def _board_reader(rules: Rules) -> BoardReader:
    return BoardReader(rules.width, rules.height, rules.pieces, rules.holes)


def _bare(line: str, rules: Rules) -> str:
    """The line without its comment and colours. Pentodb's own sentences are comments too."""
    line = without_asides(without_colors(line))
    return _board_reader(rules).without_comment(line) if "#" in line else line


def _read_entry(rules: Rules, text: str, line: str, later: Iterator[str]) -> Position | None:
    """A drawn board takes the rest of its rows from `later`. None for a line of headings."""
    try:
        return rules.parse(text)
    except InputError:
        if is_heading(line) or names_the_files(line):
            return None
        if not _board_reader(rules).row(line):
            raise
    return rules.parse("\n".join([line, *islice(later, rules.height - 1)]))


def read_game(file: AnyPath, rules: Rules = STANDARD) -> Position:
    """The one game in a file, on any number of lines. "-" is stdin."""
    with closing(numbered_lines(os.fspath(file))) as numbered:
        return _one_game(os.fspath(file), numbered, rules)


def read_games(
    file: AnyPath, rules: Rules = STANDARD, *, one_a_line: bool = False
) -> list[Position]:
    """The games in a file: PGN, or else one game on any number of lines, or else one a line.

    Lines that may be one game with a faulty move are an error, unless `one_a_line` settles it.
    """
    file = os.fspath(file)

    def adopt(stated: Rules, source: str) -> None:
        _check_rules(stated, rules, source)

    # All at once, so that a file that cannot be read is never taken for a shorter one.
    lines, fault = list(numbered_lines(file)), None
    if re.match(TAG, next(filter(None, (line.strip() for _, line in lines)), "")):
        return list(_pgn_games(file, lines, rules))
    has_header = any(read_header(_bare(line, rules)) for _, line in lines[:_MOST_TITLE_ROWS])
    if not (one_a_line or has_header):
        try:
            return [_one_game(file, iter(lines), rules)]
        except InputError as error:
            fault = error
    games: list[Position] = []
    try:
        for game in _positions(file, iter(lines), rules, adopt):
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


def _pgn_games(file: str, lines: list[tuple[int, str]], rules: Rules) -> Iterator[Position]:
    """Each game starts with its tags."""
    games: list[tuple[int, list[str]]] = []
    among_tags = False
    for number, line in lines:
        if line.strip():
            is_tag = bool(re.match(TAG, line.strip()))
            if is_tag and not among_tags:
                games.append((number, []))
            games[-1][1].append(line)
            among_tags = is_tag
    for count, (number, game) in enumerate(games, 1):
        try:
            yield rules.parse("".join(game))
        except InputError as error:
            raise at_line(file, number, f"game {count}: {error}") from None


def _are_separate_games(lines: list[Position], rules: Rules) -> bool:
    """Whether the lines cannot be one game that has a faulty move."""
    plies = [line.ply for line in lines]
    is_too_long = sum(plies) > rules.longest_game and max(plies) > 2
    return is_too_long or any(line.is_over() for line in lines)


def _one_game(file: str, numbered: Iterator[tuple[int, str]], rules: Rules) -> Position:
    game = ""
    for number, line in numbered:
        if not game:
            line = line.removeprefix(BEST_PLAY)
        if _bare(line, rules).strip():
            game += without_colors(line)
        if len(game) > MAX_TEXT:
            raise at_line(file, number, f"the game has over {MAX_TEXT} characters")
    if not game:
        raise InputError(f"{display_name(file)} holds no game")
    return rules.parse(game)
