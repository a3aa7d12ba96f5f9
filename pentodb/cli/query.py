"""`pentodb query`."""

from pathlib import Path

import click

from pentodb.cli import options
from pentodb.cli.output import print_answer, print_answer_line, write_svg
from pentodb.cli.position_file import check_file_alone, read_positions


@click.command("query")
@options.position_argument
@click.option("--moves", is_flag=True, help="List every legal move with what is known of it.")
@options.file_option
@options.db_option
@options.board_option
@options.no_book_option
@options.json_option
@options.svg_option
def command(
    position: str | None,
    moves: bool,
    file: str | None,
    db: str | None,
    board: str | None,
    no_book: bool,
    as_json: bool,
    svg: Path | None,
) -> None:
    """Look POSITION up. Never searches, never writes."""
    check_file_alone(file, position, svg)
    if file is None and position is None:
        raise click.UsageError("give a POSITION (the empty board is `start`) or --file")
    if file is not None and moves and not as_json:
        raise click.UsageError("--moves with --file needs --json")
    with options.open_pentodb(db, board, no_book=no_book) as pentodb:
        if file is None:
            answer = pentodb.query(position or "start", moves=moves)
            print_answer(answer, as_json)
            write_svg(answer, svg)
        else:
            for line in read_positions(file, pentodb.board):
                print_answer_line(pentodb.query(line, moves=moves), as_json)
