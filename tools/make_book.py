"""Writes the book from a database: `python -m tools.make_book [--db PATH]`.

The existing book's values are kept, so a build that resumed from a partial book completes it.
"""

from contextlib import closing
from pathlib import Path

import click
import numpy as np

from pentodb.build.classes import count_classes
from pentodb.cli import options
from pentodb.errors import InputError, PentodbError
from pentodb.exchange.book_writing import write_book
from pentodb.game.arrays.rules import array_rules
from pentodb.game.rules import Rules
from pentodb.store.book import LAST_PLY, Book, book_path
from pentodb.store.book_table import book_table
from pentodb.store.bulk import Bulk, distinct, refuse_conflicts
from pentodb.store.store import Store


def make_book(store: Store, path: Path) -> Book:
    if store.database is None:
        raise InputError(f"the database {store.path} does not exist")
    arrays, bulk = array_rules(store.rules), Bulk(store.database)
    tables = [table for ply in range(LAST_PLY + 1) for table in bulk.tables(ply)]
    if store.book:
        for table in tables:
            refuse_conflicts(arrays, table, book_table(store.book).find(table), "the book")
        tables.insert(0, book_table(store.book).table())
    return write_book(path, store.rules, distinct(arrays, np.concatenate(tables))[1])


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
