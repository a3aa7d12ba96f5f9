"""Files of positions, and files of one game."""

import os
from collections.abc import Iterator

from pentodb.errors import InputError
from pentodb.files import AnyPath
from pentodb.game.notation import MAX_TEXT
from pentodb.game.position import Position
from pentodb.game.rules import STANDARD, Rules
from pentodb.text_input import at_line, display_name, numbered_lines


def read_positions(file: AnyPath, rules: Rules = STANDARD) -> Iterator[Position]:
    """The position on each line of a file, as it is read. "-" is stdin."""
    file = os.fspath(file)
    for number, line in numbered_lines(file):
        text = line.strip().partition("\t")[0].partition("#")[0]
        # A spreadsheet saves an empty row as its separators.
        if text.replace(",", "").replace(";", "").replace('"', "").strip():
            try:
                position = rules.parse(text)
            except InputError as error:
                raise at_line(file, number, error) from None
            yield position


def read_game(file: AnyPath, rules: Rules = STANDARD) -> Position:
    """The one game in a file, on any number of lines. "-" is stdin."""
    file, game = os.fspath(file), ""
    for number, line in numbered_lines(file):
        if moves := line.partition("#")[0].strip():
            game += f"{moves} "
        if len(game) > MAX_TEXT:
            raise at_line(file, number, f"the game has over {MAX_TEXT} characters")
    if not game:
        raise InputError(f"{display_name(file)} holds no game")
    return rules.parse(game)
