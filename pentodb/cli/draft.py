"""`pentodb draft`."""

from collections import Counter

import click

from pentodb import Picking, Value
from pentodb.cli import options
from pentodb.cli.output import plural, print_json

_OUTCOMES = {Value.WIN: "wins", Value.DRAW: "draws", Value.LOSS: "loses"}


@click.command("draft")
@options.scheduler_option
@options.search_options
@options.json_option
def command(scheduler: str | None, source: options.SourceOptions, as_json: bool) -> None:
    """Solve the game in which the players first pick their pieces in turn.

    Values every split of the pieces into two equal hands, for the player who places first.
    Each is kept, so a draft that was stopped goes on when it is run again.
    """
    values: Counter[Value] = Counter()
    with source.open() as pentodb:
        for result in pentodb.draft(scheduler=scheduler):
            source.progress.clear()
            if as_json:
                print_json(result.to_dict())
            elif isinstance(result, Picking):
                _print_picking(result, values)
            else:
                values[result.value] += 1
                click.echo(
                    f"{result.first}  {result.second}  {result.value:4}  {result.move or '-'}"
                )


def _print_picking(picking: Picking, values: Counter[Value]) -> None:
    if picking.picker_places == "first":
        counts = ", ".join(f"{verb} {values[value]:,}" for value, verb in _OUTCOMES.items())
        click.echo(f"\nOf {plural(values.total(), 'split')}, the player who places first {counts}.")
    how = "whatever he picks" if picking.value is Value.LOSS else f"with {' '.join(picking.picks)}"
    click.echo(
        f"Placing {picking.picker_places}, the first picker {_OUTCOMES[picking.value]} {how}."
    )
