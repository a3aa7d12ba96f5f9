"""`pentodb solve`."""

from pathlib import Path

import click

from pentodb import Value, save_svg
from pentodb.cli import options
from pentodb.cli.output import print_answer, print_answer_line
from pentodb.cli.position_file import check_file_alone, positions_in


@click.command("solve")
@options.position_argument
@options.file_option
@options.time_limit_option
@options.search_options
@options.json_option
@options.svg_option
def command(
    position: str | None,
    file: str | None,
    time_limit: float | None,
    source: options.Source,
    as_json: bool,
    svg: Path | None,
) -> None:
    """Find who wins POSITION (default: start), and store the proof."""
    check_file_alone(file, position, svg)
    with source.open() as pentodb:
        if file is None:
            asked = pentodb.rules.parse(position or "start")
            answer = pentodb.solve(asked, time_limit=time_limit)
            source.progress.clear()
            print_answer(asked, answer, source.hints, as_json)
            unknown = answer.value is Value.UNKNOWN
            if svg:
                save_svg(answer.to_svg(), svg)
        else:
            # A bad last line should not come to light after an hour of search.
            positions, unknown = list(positions_in(file, pentodb.rules)), False
            for answer in pentodb.solve_many(positions, time_limit=time_limit):
                source.progress.clear()
                print_answer_line(answer, as_json)
                unknown |= answer.value is Value.UNKNOWN
    if unknown:
        click.echo("The time ran out. Finished work is kept; run it again to go on.", err=True)
