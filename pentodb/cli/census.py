"""`pentodb census`."""

import dataclasses
import math

import click

from pentodb import PlyCount
from pentodb.cli import options
from pentodb.cli.as_csv import check_one_format, csv_option, print_csv
from pentodb.cli.output import print_json, print_table


@click.command("census")
@click.option(
    "--exact",
    type=int,
    metavar="N",
    help="Count plies up to N exactly.  [default: as many as take a minute or so]",
)
@click.option("--seed", default=0, metavar="N", help="Fixes the sample.  [default: 0]")
@click.option("--values", is_flag=True, help="Also find the shares that are lost and drawn.")
@options.search_options
@options.json_option
@csv_option
def command(
    exact: int | None,
    seed: int,
    values: bool,
    source: options.SourceOptions,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Count the positions and games at each ply, or estimate them. Never writes."""
    check_one_format(as_json, as_csv)
    counts = []
    with source.open(creates=False) as pentodb:
        for count in pentodb.census(exact=exact, seed=seed, values=values):
            counts.append(count)
            if as_json:
                source.progress.clear()
                print_json(count.to_dict())
    if as_csv:
        names = [field.name for field in dataclasses.fields(PlyCount)]
        print_csv(names if values else names[: names.index("lost")], map(PlyCount.to_dict, counts))
    elif not as_json:
        _print_counts(counts)
        if values:
            _print_shares(counts, pentodb.rules.draws)


def _print_shares(counts: list[PlyCount], draws: bool) -> None:
    rows: list[list[str | int]] = [
        [
            count.ply,
            *(_percent(share, count.exact) for share in [count.lost, *[count.drawn] * draws]),
            "" if count.lost_low is None else f"{count.lost_low:.2%} to {count.lost_high:.2%}",
        ]
        for count in counts
    ]
    click.echo("\nShares of the positions, for the player to move:\n")
    interval = "" if counts[-1].exact else "lost, with 95% confidence"
    print_table(["ply", ">lost", *[">drawn"] * draws, interval], rows)


def _percent(share: float | None, exact: bool) -> str:
    """A share that is nearly none or nearly all gets the digits that show it."""
    if share is None:
        return "-"
    rest = min(share, 1 - share) or 1
    return f"{'~' * (not exact)}{share:.{max(2, -1 - math.floor(math.log10(rest)))}%}"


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
