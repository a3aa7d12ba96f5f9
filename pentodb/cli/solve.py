"""`pentodb solve`."""

from pathlib import Path

import click

from pentodb import save_svg
from pentodb.cli import options
from pentodb.cli.output import print_answer, print_answer_line
from pentodb.cli.position_file import check_file_alone, positions_in


@click.command("solve")
@options.position_argument
@options.file_option
@options.search_options
@options.json_option
@options.svg_option
def command(
    position: str | None,
    file: str | None,
    source: options.Source,
    as_json: bool,
    svg: Path | None,
) -> None:
    """Find who wins POSITION (default: start), and store the proof."""
    check_file_alone(file, position, svg)
    with source.open() as pentodb:
        if file is None:
            asked = pentodb.rules.parse(position or "start")
            answer = pentodb.solve(asked)
            source.progress.clear()
            print_answer(asked, answer, as_json)
            if svg:
                save_svg(answer.to_svg(), svg)
        else:
            # A bad last line should not come to light after an hour of search.
            for answer in pentodb.solve_many(list(positions_in(file, pentodb.rules))):
                source.progress.clear()
                print_answer_line(answer, as_json)
