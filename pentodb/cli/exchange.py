"""`pentodb export`, `import` and `merge`."""

import os
from collections.abc import Callable
from dataclasses import replace

import click

from pentodb import ConflictError, CorruptionError, ImportReport, Pentodb
from pentodb.cli import options
from pentodb.cli.output import is_stdout, plural, print_json


@click.command("export")
@click.argument("file")
@click.option("--proof", metavar="POSITION", help="Write only what the proof of POSITION needs.")
@click.option("--book", is_flag=True, help="Write the shipped book, not the database.")
@click.option("--ply", type=int, metavar="N", help="Write only this ply. A .table file needs it.")
@options.source_options
@options.json_option
def export_command(
    file: str,
    proof: str | None,
    book: bool,
    ply: int | None,
    source: options.SourceOptions,
    as_json: bool,
) -> None:
    """Write the database to FILE (- is stdout).

    The name gives the format: .tsv (with checksums), .csv or .parquet (plain columns), .npz (for
    NumPy) or .table (one ply, at about a bit a position). .gz and .xz compress.
    """
    if file == "-" and as_json:
        raise click.UsageError("--json cannot share stdout with the export; name a FILE")
    shares_stdout = is_stdout(file)
    with source.open() as pentodb:
        report = pentodb.export_to(file, proof=proof, book=book, ply=ply)
    if as_json:
        print_json(report.to_dict())
    elif not shares_stdout:
        click.echo(f"Wrote {plural(report.positions, 'position')} to {file}")
        click.echo(f"Digest: {report.digest}")


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--trust", is_flag=True, help="Skip the proof, and mark the values as trusted.")
@options.search_options
@options.json_option
def import_command(
    files: tuple[str, ...], trust: bool, source: options.SourceOptions, as_json: bool
) -> None:
    """Prove the new values in each export FILE (- is stdin), and add them: all, or none.

    A CSV file does not name its rules, so they are those of the flags or of the database.
    """
    _take_in(lambda pentodb: pentodb.import_from(*files, trust=trust), source, as_json)


@click.command("merge")
@click.argument("other", metavar="DB...", nargs=-1, required=True)
@options.source_options
@options.json_option
def merge_command(other: tuple[str, ...], source: options.SourceOptions, as_json: bool) -> None:
    """Add the values of each database DB: all of them, or none."""
    try:
        _take_in(lambda pentodb: pentodb.merge(*other), source, as_json)
    except CorruptionError as error:
        # Advice to verify is for a source, unless the error names some other database.
        named = [db for db in other if f"{os.path.abspath(db)} " in str(error)]
        if named or "the database " not in str(error):
            replace(source.hints, db=(named or other)[0]).complete_error(error)
        raise


def _take_in(
    action: Callable[[Pentodb], ImportReport],
    source: options.SourceOptions,
    as_json: bool,
) -> None:
    try:
        with source.open() as pentodb:
            report = action(pentodb)
    except ConflictError as error:
        if as_json and error.report:
            print_json(error.report.to_dict())
        raise
    if as_json:
        print_json(report.to_dict())
        return
    click.echo(
        f"{report.added:,} added, {report.known:,} already known, {report.conflicting} conflicting"
    )
