"""`pentodb query`."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from pentodb import InputError, Pentodb, Value
from pentodb.cli import options
from pentodb.cli.output import answer_line, print_answer
from pentodb.cli.position_file import check_file_alone, positions_in

_LINES_A_WRITE = 1000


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
    check_file_alone(file, position, svg)
    if file is None and position is None:
        raise click.UsageError("give a POSITION (the empty board is `start`) or --file")
    if file is not None and moves and not as_json:
        raise click.UsageError("--moves with --file needs --json")
    with source.open() as pentodb:
        _require_database(pentodb, position)
        if file is None:
            asked = pentodb.rules.parse(position or "start")
            answer = pentodb.query(asked, moves=moves, length=length, move=not no_move)
            print_answer(asked, answer, source.hints, as_json, length)
            if svg:
                from pentodb import save_svg  # here, so that a plain lookup does not load it

                save_svg(answer.to_svg(), svg)
        else:
            positions = positions_in(file, pentodb)
            how = {"moves": moves, "length": length, "move": not no_move}
            if Path(file).is_file():
                lines = (
                    f"{answer_line(a, as_json, length)}\n"
                    for a in pentodb.query_many(positions, **how)
                )
                _print_in_blocks(lines)
            else:  # whoever feeds a pipe may wait for each answer
                for asked in positions:
                    print(answer_line(pentodb.query(asked, **how), as_json, length), flush=True)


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


def _print_in_blocks(lines: Iterator[str]) -> None:
    """Few writes, even if Python's own buffer is off. The lines before an error are printed."""
    block: list[str] = []
    try:
        for line in lines:
            block.append(line)
            if len(block) == _LINES_A_WRITE:
                text, block = "".join(block), []
                sys.stdout.write(text)
    finally:
        print("".join(block), end="", flush=True)
