"""`pentodb stats`."""

import math
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

import click

from pentodb import Rules, Stats
from pentodb.cli import options
from pentodb.cli.as_csv import check_one_format, csv_option, print_csv
from pentodb.cli.hints import Hints
from pentodb.cli.output import plural, print_json, print_table

_SHARDS_SHOWN = 20
_CSV_HEADINGS = "ply wins losses draws classes estimated coverage complete trusted nodes"


@click.command("stats")
@options.source_options
@options.json_option
@csv_option
def command(source: options.SourceOptions, as_json: bool, as_csv: bool) -> None:
    """Show what the database and the book hold, and which builds are unfinished.

    The CSV has a row for each ply of the database.
    """
    check_one_format(as_json, as_csv)
    with source.open(creates=False) as pentodb:
        stats = pentodb.stats()
    if as_json:
        print_json(stats.to_dict())
        return
    if as_csv:
        _print_plies_as_csv(stats.plies)
        return
    _print_database(stats, pentodb.rules)
    _print_tables(stats, "database", pentodb.rules.draws)
    _print_check(stats, source.hints)
    if stats.strong:
        click.echo("\nThe game is strongly solved: `query` answers every position.")
    if book := stats.book:
        click.echo(f"\nBook: {plural(book.positions, 'position')}, {plural(book.bytes, 'byte')}\n")
        print_table(_headings(False), (_ply_row(ply, False) for ply in book.plies))
        _print_lengths(book.plies)
        click.echo(f"\nDigest: {book.digest}\nChecksum: {book.checksum}\nRebuild: {book.rebuild}")
    _print_tables(stats, "book", False)
    _print_unfinished(stats)


def _print_plies_as_csv(plies: list[Any]) -> None:
    longest = max((len(ply.lengths) for ply in plies), default=0)
    lengths = [f"plies_left_{length}" for length in range(longest)]
    rows = (ply.to_dict() | dict(zip_longest(lengths, ply.lengths, fillvalue=0)) for ply in plies)
    print_csv([*_CSV_HEADINGS.split(), *lengths], rows)


def _print_unfinished(stats: Stats) -> None:
    for build in stats.unfinished:
        count, shown = len(build.missing_shards), " ".join(build.missing_shards[:_SHARDS_SHOWN])
        more = " ... (--json lists all)" * (count > _SHARDS_SHOWN)
        lacks = f", which lacks {plural(count, 'shard')}: {shown}{more}" * bool(count)
        what = f"the {'table' if build.table else 'build'} of ply {build.ply}"
        click.echo(f"\nUnfinished: {what}{lacks}.\n`{build.command}` finishes it.")


def _print_tables(stats: Stats, source: str, draws: bool) -> None:
    if not (tables := [table for table in stats.tables if table.source == source]):
        return
    click.echo(f"\n{'Shipped tables' if source == 'book' else 'Tables'}:\n")
    rows: Iterator[list[Any]] = (
        [
            t.ply,
            t.wins,
            *[t.draws] * draws,
            t.losses,
            t.positions,
            _percent(t.known / (t.positions or 1)),
            t.bytes,
        ]
        for t in tables
    )
    print_table([*_headings(draws), "bytes"], rows)


def _print_check(stats: Stats, hints: Hints) -> None:
    if stats.trusted:
        click.echo(f"\nTrusted: {plural(stats.trusted, 'value')} came in without a proof.")
    if checked := stats.checked:
        passed = f"{plural(checked.positions, 'position')} passed the {checked.level} level"
        added = f"; added since, and not checked: {checked.added_since:,}" * bool(
            checked.added_since
        )
        click.echo(f"\nChecked: {passed}{', with their lengths' * checked.length}{added}")
    elif stats.positions:
        click.echo(f"\nNot checked; {hints.command('verify', '--level', 'proof')} does that.")


def _print_database(stats: Stats, rules: Rules) -> None:
    size = f"{plural(stats.bytes, 'byte')} on disk" if stats.bytes else "not created yet"
    click.echo(
        f"Database {stats.database} ({rules}): {plural(stats.positions, 'position')}, {size}"
    )
    if stats.splits:
        held = sum(split.positions for split in stats.splits)
        click.echo(f"{held:,} of them are in the {len(stats.splits):,} splits of its draft.")
    if not stats.plies:
        return
    click.echo()
    rows = ([*_ply_row(ply, rules.draws), ply.nodes] for ply in stats.plies)
    print_table([*_headings(rules.draws), "searched"], rows)
    if not all(ply.complete for ply in stats.plies):
        click.echo("\nBelow 100% coverage, a ply's shares of wins and losses are no fair sample.")
    _print_lengths(stats.plies)
    origins, rest = stats.origins, stats.positions - sum(stats.origins.values())
    click.echo(
        f"\nOrigin: {origins['search']:,} from search, {origins['retrograde']:,} from retrograde "
        f"steps, {origins['import']:,} imported{f', {rest:,} in tables' * bool(rest)}"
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
    return [*counts, f"{about}{ply.classes:,}", _percent(ply.coverage, about)]


def _percent(share: float, about: str = "") -> str:
    """Rounded down, so that only a complete ply shows 100%."""
    percent = math.floor(share * 10_000) / 100
    return f"{about}{percent:.2f}%" if percent else "<0.01%"
