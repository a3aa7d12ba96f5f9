"""`pentodb solve`."""

from pathlib import Path

import click

from pentodb.cli import options
from pentodb.cli.output import ProgressDisplay, print_answer, print_answer_line, write_svg
from pentodb.cli.position_file import check_file_alone, read_positions


@click.command("solve")
@options.position_argument
@options.file_option
@options.db_option
@options.board_option
@options.workers_option
@options.no_book_option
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
    with (
        ProgressDisplay() as progress,
        options.open_pentodb(
            db, board, no_book=no_book, workers=workers, progress=progress, creates=True
        ) as pentodb,
    ):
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
