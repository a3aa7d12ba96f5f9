"""`pentodb query`."""

import sys
from collections.abc import Iterable
from io import TextIOWrapper
from pathlib import Path
from typing import cast

import click

from pentodb import Answer, InputError, Pentodb, Value
from pentodb.cli import options
from pentodb.cli.output import answer_line, print_answer


@click.command("query")
@options.position_argument
@click.option("--moves", is_flag=True, help="List every legal move with what is known of it.")
@click.option("--length", is_flag=True, help="Also list best play to the end, if it is known.")
@click.option(
    "--no-move", is_flag=True, help="Give the value alone, so a win from a table has no move."
)
@options.file_option
@options.source_options
@options.json_option
@options.svg_option
def command(
    position: str | None,
    moves: bool,
    length: bool,
    no_move: bool,
    file: str | None,
    source: options.SourceOptions,
    as_json: bool,
    svg: Path | None,
) -> None:
    """Look POSITION up. Never writes. In a strongly solved game it answers every position."""
    options.check_file_alone(file, position, svg)
    if file is None and position is None:
        raise click.UsageError("give a POSITION (the empty board is `start`) or --file")
    if file is not None and moves and not as_json:
        raise click.UsageError("--moves with --file needs --json")
    how = {"moves": moves, "length": length, "move": not no_move}
    with source.open() as pentodb:
        _require_database(pentodb, position)
        if file is not None:
            _answer_file(pentodb, file, how, as_json)
            return
        asked = pentodb.rules.parse(position or "start")
        answer = pentodb.query(asked, **how)
    print_answer(asked, answer, source.hints, as_json, length)
    if svg:
        from pentodb import save_svg  # here, so that a plain lookup does not load it

        save_svg(answer.to_svg(), svg)


def _answer_file(pentodb: Pentodb, file: str, how: dict[str, bool], as_json: bool) -> None:
    """Whoever feeds a pipe may wait for each answer, so only a real file is read ahead."""
    positions, is_pipe = options.positions_in(file, pentodb), not Path(file).is_file()
    if is_pipe:
        answers: Iterable[Answer] = (pentodb.query(asked, **how) for asked in positions)
    else:
        answers = pentodb.query_many(positions, **how)
    stdout = cast(TextIOWrapper, sys.stdout)
    stdout.reconfigure(line_buffering=is_pipe, write_through=False)  # even under `python -u`
    try:
        stdout.writelines(f"{answer_line(answer, as_json, how['length'])}\n" for answer in answers)
    finally:  # the answers come before any error
        stdout.flush()


def _require_database(pentodb: Pentodb, position: str | None) -> None:
    """A slip in its name must not pass for an empty database."""
    try:
        pentodb.require()
    except InputError as error:
        if position is None or pentodb.query(position, move=False).value is Value.UNKNOWN:
            raise
        raise InputError(
            f"{error}. This answer needs no database: leave out --db, and unset PENTODB_DB"
        ) from None
