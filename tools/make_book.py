"""Writes the book from a database: `python -m tools.make_book [--db PATH]`.

The existing book's values are kept, so a build that resumed from a partial book completes it.
"""

from contextlib import closing
from pathlib import Path

import click

from pentodb.builder.classes import count_classes
from pentodb.cli import options
from pentodb.errors import InputError, PentodbError
from pentodb.records.arrays import Records
from pentodb.rules import Rules
from pentodb.store.lmdb.bulk import Bulk, distinct
from pentodb.store.shipped.book import LAST_PLY, Book, book_path
from pentodb.store.store import Store
from tools.book_writing import write_book


def make_book(store: Store, path: Path) -> Book:
    if store.database is None:
        raise InputError(f"the database {store.path} does not exist")
    plies = range(LAST_PLY + 1)
    parts = [part for ply in plies for part in Bulk(store.database).records(ply)]
    if store.book:
        for part in parts:
            part.refuse_conflicts(store.book.find(part.states) or part, "the book")
        parts = [*(part for ply in plies for part in store.book.records(ply)), *parts]
    return write_book(path, store.rules, distinct(Records.joined(parts))[1])


@click.command(help=__doc__)
@options.db_option
@options.rule_options("board")
@click.option("--fresh", is_flag=True, help="Leave out the existing book's values.")
@click.option("--output", type=click.Path(path_type=Path), help="Write here, not in the package.")
def main(db: str | None, rules: Rules | None, fresh: bool, output: Path | None) -> None:
    try:
        with closing(Store(db, rules, book=not fresh)) as known:
            book = make_book(known, output or book_path(known.rules))
    except (PentodbError, OSError) as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"Wrote {book.path}: {book.size:,} bytes")
    for ply in range(LAST_PLY + 1):
        click.echo(
            f"ply {ply}: {book.tally().positions(ply):,} of {count_classes(book.rules, ply):,}"
        )
    click.echo(f"digest {book.digest}\nchecksum {book.checksum}")


if __name__ == "__main__":
    main()
