"""`pentodb solve`."""

from pathlib import Path

import click

from pentodb.cli import options
from pentodb.cli.output import print_answer, print_answer_line, write_svg
from pentodb.cli.position_file import check_file_alone, read_positions


@click.command("solve")
@options.position_argument
@options.file_option
@options.search_options
@options.json_option
@options.svg_option
def command(
    position: str | None,
    file: str | None,
    db: str | None,
    board: str | None,
    workers: int | None,
    no_book: bool,
    as_json: bool,
    svg: Path | None,
) -> None:
    """Find who wins POSITION (default: start), and store the proof."""
    check_file_alone(file, position, svg)
    with options.open_with_progress(db, board, no_book, workers) as (pentodb, progress):
        if file is None:
            answer = pentodb.solve(position or "start")
            progress.clear()
            print_answer(answer, as_json)
            write_svg(answer, svg)
        else:
            # A bad last line should not come to light after an hour of search.
            for answer in pentodb.solve_many(list(read_positions(file, pentodb.board))):
                progress.clear()
                print_answer_line(answer, as_json)
