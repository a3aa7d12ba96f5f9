"""The `--file` of `solve` and `query`: one position a line."""

from collections.abc import Iterator
from pathlib import Path

import click

from pentodb.errors import InputError
from pentodb.game.board import Board
from pentodb.game.notation import parse_moves
from pentodb.text_input import at_line, display_name, numbered_lines


def check_file_alone(file: str | None, position: str | None, svg: Path | None) -> None:
    if file is not None and position is not None:
        raise click.UsageError("give a POSITION or --file, not both")
    if file is not None and svg is not None:
        raise click.UsageError("--svg draws one position, so it cannot go with --file")


def read_positions(file: str, board: str) -> Iterator[str]:
    """Yields each position once it is known to be legal."""
    size, found = Board.parse(board), False
    for number, line in numbered_lines(file):
        position = line.strip().partition("\t")[0].partition("#")[0]
        # A spreadsheet saves an empty row as its separators.
        if position.replace(",", "").replace(";", "").replace('"', "").strip():
            try:
                parse_moves(size, position)
            except InputError as error:
                raise at_line(file, number, error) from None
            found = True
            yield position
    if not found:
        click.echo(f"Warning: {display_name(file)} holds no position", err=True)
