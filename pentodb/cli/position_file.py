"""The `--file` of `solve` and `query`: one position a line."""

from collections.abc import Iterator
from pathlib import Path

import click

from pentodb import InputError, Pentodb, Position


def check_file_alone(file: str | None, position: str | None, svg: Path | None) -> None:
    if file is not None and position is not None:
        raise click.UsageError("give a POSITION or --file, not both")
    if file is not None and svg is not None:
        raise click.UsageError("--svg draws one position, so it cannot go with --file")


def positions_in(file: str, pentodb: Pentodb) -> Iterator[Position]:
    position = None
    for position in pentodb.read_positions(file):
        yield position
    if position is None:
        name = "standard input" if file == "-" else file
        raise InputError(f"{name} holds no position")
