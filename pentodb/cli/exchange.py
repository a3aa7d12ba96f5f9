"""`pentodb export`, `import` and `merge`."""

from collections.abc import Callable

import click

from pentodb import ConflictError, ImportReport, Pentodb
from pentodb.cli import options
from pentodb.cli.output import plural, print_json


@click.command("export")
@click.argument("file")
@click.option("--proof", metavar="POSITION", help="Write only what the proof of POSITION needs.")
@options.source_options
@options.json_option
def export_command(file: str, proof: str | None, source: options.Source, as_json: bool) -> None:
    """Write the database as text to FILE (.gz compresses; - is stdout)."""
    if file == "-" and as_json:
        raise click.UsageError("--json cannot share stdout with the export; name a FILE")
    with source.open(creates=False) as pentodb:
        report = pentodb.export_to(file, proof=proof)
    if as_json:
        print_json(report.to_dict())
    elif file != "-":
        click.echo(f"Wrote {plural(report.positions, 'position')} to {file}")
        click.echo(f"Digest: {report.digest}")


@click.command("import")
@click.argument("file")
@options.source_options
@options.json_option
def import_command(file: str, source: options.Source, as_json: bool) -> None:
    """Add the values of the export FILE (- is stdin): all of them, or none."""
    _take_in(lambda pentodb: pentodb.import_from(file), source, as_json)


@click.command("merge")
@click.argument("other", metavar="DB")
@options.source_options
@options.json_option
def merge_command(other: str, source: options.Source, as_json: bool) -> None:
    """Add the values of the database DB: all of them, or none."""
    _take_in(lambda pentodb: pentodb.merge(other), source, as_json)


def _take_in(
    action: Callable[[Pentodb], ImportReport],
    source: options.Source,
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
    if report.added:
        click.echo("They are taken on trust until `pentodb verify --level proof` checks them.")
