"""`pentodb stats`."""

import math
from typing import Any

import click

from pentodb import Stats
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
    _print_database(stats)
    if book := stats.book:
        click.echo(f"\nBook: {plural(book.positions, 'position')}, {plural(book.bytes, 'byte')}\n")
        print_table(_HEADINGS, map(_ply_row, book.plies))
        click.echo(f"\nDigest: {book.digest}\nChecksum: {book.checksum}\nRebuild: {book.rebuild}")


_HEADINGS = ["ply", "wins", "losses", ">of classes", ">coverage"]


def _print_database(stats: Stats) -> None:
    size = f"{plural(stats.bytes, 'byte')} on disk" if stats.bytes else "not created yet"
    click.echo(
        f"Database {stats.database} ({stats.board}): {plural(stats.positions, 'position')}, {size}"
    )
    if not stats.positions:
        return
    click.echo()
    print_table([*_HEADINGS, "searched"], ([*_ply_row(ply), ply.nodes] for ply in stats.plies))
    origins = stats.origins
    click.echo(
        f"\nOrigin: {origins['search']:,} from search, {origins['retrograde']:,} from retrograde "
        f"steps, {origins['import']:,} imported"
        f"\nEffort: {plural(stats.nodes, 'position')} searched"
    )
    if stats.costliest:
        click.echo()
        rows = ((costly.position, costly.value, costly.nodes) for costly in stats.costliest)
        print_table(["costliest", "value", "searched"], rows)


def _ply_row(ply: Any) -> list[str | int]:
    if ply.classes is None or ply.coverage is None:
        return [ply.ply, ply.wins, ply.losses, "-", "-"]
    about = "~" if ply.estimated else ""
    # Rounded down, so that only a complete ply shows 100%.
    percent = math.floor(ply.coverage * 10_000) / 100
    coverage = f"{about}{percent:.2f}%" if percent else "<0.01%"
    return [ply.ply, ply.wins, ply.losses, f"{about}{ply.classes:,}", coverage]
