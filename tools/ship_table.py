"""Builds the parts of ply 3 that the package lacks: `python -m tools.ship_table [PART]...`.

Each is put into the package once the verifier has proved a sample of it. A part that is there
already is left as it is, so each file is committed once.
"""

import shutil
import tempfile
from pathlib import Path

import click

from pentodb import Pentodb, PentodbError
from pentodb.cli import options
from pentodb.cli.progress import ProgressDisplay
from pentodb.files import writing
from pentodb.store.shipped.tables import part_path
from pentodb.store.store import Store
from pentodb.store.table_file import write_table
from pentodb.tables.numbering import numbering
from pentodb.tables.packing import Page
from pentodb.verify.scope import sample_size

PLY, PARTS = 3, 128


def ship(db: Pentodb, ply: int, shard: tuple[int, int]) -> str:
    """Returns a line that says what it did."""
    path = part_path(db.rules, ply, *shard)
    if path.exists():
        return f"{path.name} is there already"
    built = db.build(ply, table=True, shard=shard)
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, path.name)
        if _write_part(db._store, ply, shard, draft) != built.positions:
            raise PentodbError(f"{path.name} is not finished")
        # Without the book, whose values the proof would otherwise take on trust.
        with Pentodb(Path(folder, "db"), book=False) as empty:
            checked = empty.verify(file=draft, sample=sample_size(built.positions))
        if not checked.ok:
            raise PentodbError(f"{path.name} fails its check: {checked.faults[0]}")
        path.parent.mkdir(exist_ok=True)
        with draft.open("rb") as source, writing(path) as file:
            shutil.copyfileobj(source, file)
    return (
        f"Wrote {path.name}: {built.positions:,} positions in {path.stat().st_size:,} bytes, "
        f"of which {checked.records:,} were proved again"
    )


def _write_part(store: Store, ply: int, shard: tuple[int, int], path: Path) -> int:
    """Returns the number of its values."""
    tables, numbers = store.tables, numbering(store.rules, ply)
    keys = numbers.keys[slice(*numbers.part(*shard))]
    pages = zip(keys, map(Page.unpacked, tables.read(keys)), strict=True)
    with path.open("wb") as file:
        return write_table(file, store.rules, ply, tables.totals()[ply].positions, pages)[0].known


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.IntRange(1, PARTS))
@options.db_option
def main(parts: tuple[int, ...], db: str | None) -> None:
    try:
        with ProgressDisplay() as progress, Pentodb(db, progress=progress) as work:
            for number in parts or range(1, PARTS + 1):
                done = ship(work, PLY, (number, PARTS))
                progress.clear()
                click.echo(done)
    except PentodbError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
