"""Files of positions, and files of one game."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice

from pentodb.errors import InputError
from pentodb.files import AnyPath
from pentodb.game.drawn import names_the_files, read_row
from pentodb.game.notation import MAX_TEXT
from pentodb.game.pasted import without_asides
from pentodb.game.position import Position
from pentodb.game.rules import STANDARD, Rules
from pentodb.game.sheets import is_blank, is_heading, position_in
from pentodb.text_input import at_line, display_name, numbered_lines

_IGNORED_MOVE = (
    "only the first column is read, because not every column is one move; "
    "to read a game across columns, put a # before any notes"
)


def read_positions(
    file: AnyPath, rules: Rules = STANDARD, *, warn: Callable[[str], None] | None = None
) -> Iterator[Position]:
    """The position on each line of a file, as it is read. "-" is stdin.

    `warn` is told of the first row whose other columns are ignored although they begin with a move.
    """
    file = os.fspath(file)
    with closing(numbered_lines(file)) as numbered:
        later = (without_asides(line) for _, line in numbered)
        for number, line in numbered:
            if is_blank(line := without_asides(line)):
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
                yield position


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
        if moves := without_asides(line).strip():
            game += f"{moves}\n"
        if len(game) > MAX_TEXT:
            raise at_line(file, number, f"the game has over {MAX_TEXT} characters")
    if not game:
        raise InputError(f"{display_name(file)} holds no game")
    return rules.parse(game)
