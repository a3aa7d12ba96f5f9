"""`pentodb export`, `import` and `merge`."""

from collections.abc import Callable

import click

from pentodb.api import Pentodb
from pentodb.cli import options
from pentodb.cli.output import plural, print_json
from pentodb.exchange.transfer import STDOUT, ImportConflict, ImportReport


@click.command("export")
@click.argument("file")
@click.option("--proof", metavar="POSITION", help="Write only what the proof of POSITION needs.")
@options.db_option
@options.board_option
@options.no_book_option
@options.json_option
def export_command(
    file: str, proof: str | None, db: str | None, board: str | None, no_book: bool, as_json: bool
) -> None:
    """Write the database as text to FILE (.gz compresses; - is stdout)."""
    if file == STDOUT and as_json:
        raise click.UsageError("--json cannot share stdout with the export; name a FILE")
    with options.open_with_progress(db, board, no_book, creates=False) as (pentodb, _):
        report = pentodb.export_to(file, proof=proof)
    if as_json:
        print_json(report.to_dict())
    elif file != STDOUT:
        click.echo(f"Wrote {plural(report.positions, 'position')} to {file}")
        click.echo(f"Digest: {report.digest}")


@click.command("import")
@click.argument("file")
@options.db_option
@options.board_option
@options.no_book_option
@options.json_option
def import_command(
    file: str, db: str | None, board: str | None, no_book: bool, as_json: bool
) -> None:
    """Add the values of the export FILE (- is stdin): all of them, or none."""
    _take_in(lambda pentodb: pentodb.import_from(file), db, board, no_book, as_json)


@click.command("merge")
@click.argument("other", metavar="DB")
@options.db_option
@options.board_option
@options.no_book_option
@options.json_option
def merge_command(
    other: str, db: str | None, board: str | None, no_book: bool, as_json: bool
) -> None:
    """Add the values of the database DB: all of them, or none."""
    _take_in(lambda pentodb: pentodb.merge(other), db, board, no_book, as_json)


def _take_in(
    action: Callable[[Pentodb], ImportReport],
    db: str | None,
    board: str | None,
    no_book: bool,
    as_json: bool,
) -> None:
    try:
        with options.open_with_progress(db, board, no_book) as (pentodb, _):
            report = action(pentodb)
    except ImportConflict as error:
        if as_json:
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
