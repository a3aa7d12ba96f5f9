"""`pentodb stats`."""

import math
from typing import Any

import click

from pentodb import Rules, Stats
from pentodb.cli import options
from pentodb.cli.output import plural, print_json, print_table


@click.command("stats")
@options.source_options
@options.json_option
def command(source: options.Source, as_json: bool) -> None:
    """Show what the database and the book hold."""
    with source.open(creates=False) as pentodb:
        stats = pentodb.stats()
    if as_json:
        print_json(stats.to_dict())
        return
    _print_database(stats, pentodb.rules)
    if book := stats.book:
        click.echo(f"\nBook: {plural(book.positions, 'position')}, {plural(book.bytes, 'byte')}\n")
        print_table(_headings(False), (_ply_row(ply, False) for ply in book.plies))
        _print_lengths(book.plies)
        click.echo(f"\nDigest: {book.digest}\nChecksum: {book.checksum}\nRebuild: {book.rebuild}")


def _print_database(stats: Stats, rules: Rules) -> None:
    size = f"{plural(stats.bytes, 'byte')} on disk" if stats.bytes else "not created yet"
    click.echo(
        f"Database {stats.database} ({rules}): {plural(stats.positions, 'position')}, {size}"
    )
    if not stats.positions:
        return
    click.echo()
    rows = ([*_ply_row(ply, rules.draws), ply.nodes] for ply in stats.plies)
    print_table([*_headings(rules.draws), "searched"], rows)
    _print_lengths(stats.plies)
    origins = stats.origins
    click.echo(
        f"\nOrigin: {origins['search']:,} from search, {origins['retrograde']:,} from retrograde "
        f"steps, {origins['import']:,} imported"
        f"\nEffort: {plural(stats.nodes, 'position')} searched"
    )
    if stats.costliest:
        click.echo()
        costliest = ((costly.position, costly.value, costly.nodes) for costly in stats.costliest)
        print_table(["costliest", "value", "searched"], costliest)


def _print_lengths(plies: list[Any]) -> None:
    lengths = sorted({length for ply in plies for length, count in enumerate(ply.lengths) if count})
    if not lengths:
        return
    click.echo("\nPositions by the plies left with best play:\n")
    rows = (
        [
            ply.ply,
            *(dict(enumerate(ply.lengths)).get(length) or "-" for length in lengths),
            ply.wins + ply.losses - sum(ply.lengths),
        ]
        for ply in plies
    )
    print_table(["ply", *map(str, lengths), "unknown"], rows)


def _headings(draws: bool) -> list[str]:
    return ["ply", "wins", *["draws"] * draws, "losses", ">of classes", ">coverage"]


def _ply_row(ply: Any, draws: bool) -> list[str | int]:
    counts = [ply.ply, ply.wins, *[ply.draws] * draws, ply.losses]
    if ply.classes is None or ply.coverage is None:
        return [*counts, "-", "-"]
    about = "~" if ply.estimated else ""
    # Rounded down, so that only a complete ply shows 100%.
    percent = math.floor(ply.coverage * 10_000) / 100
    coverage = f"{about}{percent:.2f}%" if percent else "<0.01%"
    return [*counts, f"{about}{ply.classes:,}", coverage]
