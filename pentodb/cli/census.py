"""`pentodb census`."""

import click

from pentodb import PlyCount
from pentodb.cli import options
from pentodb.cli.output import print_json, print_table


@click.command("census")
@click.option(
    "--exact",
    type=int,
    metavar="N",
    help="Count plies up to N exactly.  [default: as many as take a minute or so]",
)
@click.option("--seed", default=0, metavar="N", help="Fixes the sample.  [default: 0]")
@options.source_options
@options.json_option
def command(exact: int | None, seed: int, source: options.Source, as_json: bool) -> None:
    """Count the positions and games at each ply, or estimate them."""
    counts = []
    with source.open(creates=False) as pentodb:
        for count in pentodb.census(exact=exact, seed=seed):
            counts.append(count)
            if as_json:
                source.progress.clear()
                print_json(count.to_dict())
    if not as_json:
        _print_counts(counts)


def _print_counts(counts: list[PlyCount]) -> None:
    rows = [
        [
            str(count.ply),
            *(_figure(n, count.exact) for n in (count.positions, count.classes, count.games)),
            "" if count.low is None else f"{count.low:.3g} to {count.high:.3g}",
        ]
        for count in counts
    ]
    columns = zip(*((c.positions, c.classes, c.games) for c in counts), strict=True)
    totals = (None if None in column else sum(column) for column in columns)
    rows.append(["all", *(_figure(total, counts[-1].exact) for total in totals), ""])
    interval = "" if counts[-1].exact else "positions, with 95% confidence"
    print_table([">ply", ">positions", ">classes", ">games", interval], rows)
    click.echo(
        "\nClasses are positions up to symmetry. Games are sequences of moves, ended or not."
    )


def _figure(number: int | None, exact: bool) -> str:
    if number is None:
        return "-"
    return f"{number:,}" if exact else f"~{number:.3g}"
