"""`pentodb solve`."""

from pathlib import Path
from typing import Any

import click

from pentodb import Answer, Pentodb, Value, save_svg
from pentodb.cli import options
from pentodb.cli.output import answer_line, lacks_length, plural, print_answer


@click.command("solve")
@options.position_argument
@options.file_option
@click.option(
    "--certificate", metavar="FILE", help="Write the winner's whole strategy, for anyone to check."
)
@options.length_option
@options.time_limit_option
@options.scheduler_option
@options.search_options
@options.json_option
@options.svg_option
def command(
    position: str | None,
    file: str | None,
    certificate: str | None,
    source: options.SourceOptions,
    as_json: bool,
    svg: Path | None,
    **how: Any,
) -> None:
    """Find who wins POSITION (default: start), and store the proof."""
    options.check_file_alone(file, position, svg)
    if certificate is not None and {file, how["time_limit"], how["scheduler"]} != {None}:
        raise click.UsageError("--certificate cannot go with --file, --time-limit or --scheduler")
    length = how["length"]

    def is_open(answer: Answer) -> bool:
        return lacks_length(answer) if length else answer.value is Value.UNKNOWN

    with source.open() as pentodb:
        if file is None:
            asked = pentodb.rules.parse(position or "start")
            if certificate is not None:
                click.get_current_context().meta["keeps_work"] = False
                written = pentodb.certify(asked, certificate)
                source.progress.clear()
                first = f", starting with {written.move}" if written.move else ""
                answers = plural(written.answers, "answer")
                click.echo(f"Wrote {answers} to {certificate}{first}.", err=True)
            answer = pentodb.solve(asked, **how)
            source.progress.clear()
            print_answer(asked, answer, source.hints, as_json)
            unknown = is_open(answer)
            if answer.value is Value.UNKNOWN and not asked.ply:
                click.echo(_openings_refuted(pentodb), err=True)
            if svg:
                save_svg(answer.to_svg(), svg)
        else:
            # A bad last line should not come to light after an hour of search.
            positions, unknown = list(options.positions_in(file, pentodb)), False
            for answer in pentodb.solve_many(positions, **how):
                source.progress.clear()
                click.echo(answer_line(answer, as_json, length))
                unknown |= is_open(answer)
    if unknown:
        click.echo("The time ran out. Finished work is kept; run it again to go on.", err=True)


def _openings_refuted(pentodb: Pentodb) -> str:
    """Up to symmetry, as the search counts them."""
    start, moves = pentodb.rules.start, pentodb.query(moves=True).moves or ()
    values = {start.play(entry.move).canonical(): entry.value for entry in moves}
    return f"Openings refuted: {list(values.values()).count(Value.LOSS):,} of {len(values):,}."
