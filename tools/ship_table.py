"""Puts the finished parts of a table into the package: `python -m tools.ship_table --db PATH`.

Part K of N is what `pentodb build --ply 3 --table --shard K/N` builds. A part that is shipped
already is left as it is, so each file is committed once.
"""

from contextlib import closing
from pathlib import Path

import click

from pentodb.cli import options
from pentodb.errors import PentodbError
from pentodb.files import writing
from pentodb.store.shipped.tables import part_path
from pentodb.store.store import Store
from pentodb.tables.file import write_table
from pentodb.tables.numbering import numbering
from pentodb.tables.packing import Page

PLY, PARTS = 3, 128


def ship(db: str | None, ply: int, parts: int) -> list[Path]:
    written = []
    with closing(Store(db, None, book=False)) as store:
        store.require()
        numbers, totals = numbering(store.rules, ply), store.tables.totals().get(ply)
        for number in range(1, parts + 1):
            path, (first, last) = (
                part_path(store.rules, ply, number, parts),
                numbers.part(number, parts),
            )
            keys = numbers.keys[first:last]
            pages = list(map(Page.unpacked, store.tables.read(keys)))
            known = sum(page.known.bit_count() for page in pages)
            if (
                totals
                and known
                and not path.exists()
                and known == numbers.count_classes(first, last)
            ):
                path.parent.mkdir(exist_ok=True)
                with writing(path) as file:
                    write_table(
                        file, store.rules, ply, totals.positions, zip(keys, pages, strict=True)
                    )
                written.append(path)
    return written


@click.command(help=__doc__)
@options.db_option
def main(db: str | None) -> None:
    try:
        for path in ship(db, PLY, PARTS):
            click.echo(f"Wrote {path}: {path.stat().st_size:,} bytes")
    except PentodbError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
