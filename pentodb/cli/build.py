"""`pentodb build`."""

import re
from datetime import timedelta
from typing import Any

import click

from pentodb import BuildReport, Value
from pentodb.cli import options
from pentodb.cli.output import in_plies, plural, print_json, print_table


@click.command("build")
@click.option("--ply", type=int, metavar="N", help="Prove the positions N moves further on.")
@click.option("--strong", is_flag=True, help="Build until a lookup can answer every position.")
@click.option(
    "--from",
    "start",
    default="start",
    metavar="POSITION",
    help="Count the moves from here.  [default: start]",
)
@click.option("--table", is_flag=True, help="Keep only the values, at about a bit a position.")
@click.option(
    "--shard",
    metavar="K/N",
    callback=lambda context, parameter, text: None if text is None else _read_shard(text),
    help="Do the K-th of N fixed parts, from 1; `merge` joins them.",
)
@options.length_option
@options.time_limit_option
@options.scheduler_option
@options.search_options
@options.json_option
def command(source: options.SourceOptions, as_json: bool, **how: Any) -> None:
    """Prove every position at one ply, and back the values up.

    What is known is skipped, and results are committed as they come, so a build that was
    stopped in any way goes on when it is run again.
    """
    with source.open() as pentodb:
        report = pentodb.build(**how)
        plies_left = pentodb.query(how["start"], move=False).plies_left
    if as_json:
        print_json(report.to_dict())
    else:
        _print_report(report, how["shard"], plies_left)
        if how["strong"] and report.complete:
            click.echo("The game is strongly solved: `query` now answers every position.")


def _read_shard(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text)):
        raise click.BadParameter(f"write K/N, such as 1/4, not {text[:40]!r}")
    return int(found[1]), int(found[2])


def _print_report(
    report: BuildReport, shard: tuple[int, int] | None, plies_left: int | None
) -> None:
    state = "is complete" if report.complete else "is not complete; run the build again to go on"
    part = f", shard {shard[0]} of {shard[1]}," if shard else ""
    click.echo(f"Ply {report.ply} from {report.start}{part} {state}.")
    if not (report.complete or report.positions):
        click.echo("Its positions are still being counted. The count so far is kept.")
    if report.known < report.positions:
        seconds = report.seconds_left
        left = f"; about {timedelta(seconds=round(seconds))} is left" if seconds else ""
        percent = report.known * 1000 // report.positions / 10
        click.echo(
            f"{report.known:,} of {report.positions:,} positions are known ({percent}%){left}."
        )
    click.echo()
    rows = [
        ("search", report.searched),
        ("retrograde steps", report.retrograde),
        ("earlier work", report.earlier),
    ]
    print_table(["value from", "positions"], rows)
    click.echo(
        f"\nBacked up {plural(report.backed_up, 'value')} to earlier plies. "
        f"Stored {plural(report.stored, 'new record')}. "
        f"Searched {plural(report.nodes, 'node')} in {report.seconds:,.1f} s."
    )
    if report.winner:
        click.echo(f"The {report.winner} player wins{in_plies(plies_left)} from {report.start}.")
    elif report.value is Value.DRAW:
        click.echo(f"The game is drawn from {report.start}, with best play.")
