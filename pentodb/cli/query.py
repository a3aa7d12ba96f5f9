"""`pentodb query`."""

import sys
from pathlib import Path

import click

from pentodb.cli import options
from pentodb.cli.output import answer_line, print_answer
from pentodb.cli.position_file import check_file_alone, positions_in


@click.command("query")
@options.position_argument
@click.option("--moves", is_flag=True, help="List every legal move with what is known of it.")
@click.option("--length", is_flag=True, help="Also list best play to the end, if it is known.")
@options.file_option
@options.source_options
@options.json_option
@options.svg_option
def command(
    position: str | None,
    moves: bool,
    length: bool,
    file: str | None,
    source: options.Source,
    as_json: bool,
    svg: Path | None,
) -> None:
    """Look POSITION up. Never searches, never writes."""
    check_file_alone(file, position, svg)
    if file is None and position is None:
        raise click.UsageError("give a POSITION (the empty board is `start`) or --file")
    if file is not None and moves and not as_json:
        raise click.UsageError("--moves with --file needs --json")
    with source.open(creates=False) as pentodb:
        if file is None:
            asked = pentodb.rules.parse(position or "start")
            answer = pentodb.query(asked, moves=moves, length=length)
            print_answer(asked, answer, source.hints, as_json, length)
            if svg:
                from pentodb import save_svg  # here, so that a plain lookup does not load it

                save_svg(answer.to_svg(), svg)
        else:
            # Whoever feeds a pipe may wait for each answer. A file's are faster unflushed.
            flush = not Path(file).is_file()
            for asked in positions_in(file, pentodb):
                answer = pentodb.query(asked, moves=moves, length=length)
                print(answer_line(answer, as_json, length), flush=flush)
            sys.stdout.flush()
