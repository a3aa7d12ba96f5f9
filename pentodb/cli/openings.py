"""`pentodb openings`."""

import dataclasses
import math
from collections.abc import Callable
from typing import Any

import click

from pentodb import Opening, Value
from pentodb.cli import options
from pentodb.cli.as_csv import check_one_format, csv_option, print_csv
from pentodb.cli.hints import Hints
from pentodb.cli.output import outcome, plural, print_json, print_table

_REFUTATIONS_SHOWN = 3
_VERDICTS = {Value.WIN: "Win", Value.DRAW: "Draw", Value.UNKNOWN: "Unknown", Value.LOSS: "Lose"}


def _by_value(opening: Opening) -> int:
    return list(_VERDICTS).index(opening.value)


def _by_length(opening: Opening) -> tuple[int, float]:
    """The best first, as moves are listed."""
    plies = opening.plies_left or math.inf
    return _by_value(opening), -plies if opening.value is Value.LOSS else plies


_SORT_KEYS: dict[str, Callable[[Opening], Any]] = {
    "move": lambda opening: opening.move,
    "value": _by_value,
    "length": _by_length,
    "replies": lambda opening: opening.replies,
    "refutations": lambda opening: -len(opening.refutations),
}


@click.command("openings")
@click.option(
    "--sort",
    type=click.Choice(list(_SORT_KEYS), case_sensitive=False),
    help="By name, or with these first: wins, quick wins, few replies, many refutations.",
)
@options.source_options
@options.json_option
@csv_option
def command(sort: str | None, source: options.SourceOptions, as_json: bool, as_csv: bool) -> None:
    """List the first moves with their values and refutations."""
    check_one_format(as_json, as_csv)
    with source.open(creates=False) as pentodb:
        openings = pentodb.openings()
    if sort:
        openings.sort(key=_SORT_KEYS[sort])
    if as_json:
        for opening in openings:
            print_json(opening.to_dict())
    elif as_csv:
        columns = [field.name for field in dataclasses.fields(Opening)]
        print_csv(columns, map(Opening.to_dict, openings))
    else:
        _print_for_people(openings, source.hints)


def _print_for_people(openings: list[Opening], hints: Hints) -> None:
    print_table(["move", "value", "replies", ">refutations", ""], map(_row, openings))
    click.echo()
    for value in (Value.WIN, Value.DRAW, Value.LOSS, Value.UNKNOWN):
        group = [opening for opening in openings if opening.value == value]
        if group or value in (Value.WIN, Value.LOSS):
            click.echo(
                f"{_VERDICTS[value]}: {len(group):,} of {plural(len(openings), 'opening')} "
                f"({sum(o.images for o in group):,} of {sum(o.images for o in openings):,} "
                "first moves)"
            )
    if any(opening.unknown_replies for opening in openings):
        advice = hints.command("build", "--ply", "2")
        click.echo(f"+ means that there may be more; {advice} settles every reply.")
    if any(len(opening.refutations) > _REFUTATIONS_SHOWN for opening in openings):
        click.echo("--json and --csv list every refutation.")


def _row(opening: Opening) -> list[str | int]:
    count = f"{len(opening.refutations):,}{'+' if opening.unknown_replies else ''}"
    more = " ..." if len(opening.refutations) > _REFUTATIONS_SHOWN else ""
    shown = " ".join(opening.refutations[:_REFUTATIONS_SHOWN]) + more
    return [opening.move, outcome(opening.value, opening.plies_left), opening.replies, count, shown]
