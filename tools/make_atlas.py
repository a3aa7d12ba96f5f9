"""Proves and verifies the atlas: `python -m tools.make_atlas [SECTION]...`. Default: all.

It rewrites the atlas after each entry, and keeps the databases in a folder, so it can be stopped
and run again. Run it with more `--seconds` for the entries that it did not finish.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import combinations
from pathlib import Path
from threading import Timer

import click
from xxhash import xxh3_128_hexdigest

from pentodb import Pentodb, Rules, Stop, Stopped, Value
from pentodb.cli import options
from pentodb.files import replacing
from pentodb.store.lmdb.folder import default_folder
from pentodb.store.shipped.atlas import ATLAS, CHECKSUM, Entry, read_atlas
from pentodb.store.store import SPLITS_FOLDER

DRAFT = Rules(draws=True)


def rectangles(misere: bool) -> Iterator[Rules]:
    """None is wider than it is high. The standard game has the book."""
    sizes = ((width, height) for width in range(1, 9) for height in range(width, 64 // width + 1))
    every = (Rules(f"{width}x{height}", misere=misere) for width, height in sizes)
    return (rules for rules in every if rules is not Rules())


def section(name: str) -> Iterator[Rules]:
    if name in ("normal", "misere"):
        return rectangles(misere=name == "misere")
    if name == "hexominoes":
        return (Rules(f"{side}x{side}", pieces=name) for side in range(1, 9))
    if name == "draft":
        hands = combinations([piece.name for piece in DRAFT.pieces], 6)
        return (Rules(**DRAFT.arguments, hands=hand) for hand in hands)
    return iter([Rules(holes="d4,e4,d5,e5"), Rules("9x8")])


SECTIONS = "normal", "misere", "hexominoes", "others", "draft"


def open_database(folder: Path, rules: Rules, workers: int | None) -> Pentodb:
    """Laid out as the commands would."""
    path = folder / default_folder(DRAFT if rules.hands else rules).name
    if rules.hands:
        with Pentodb(path, rules=DRAFT) as outer:
            outer.prepare()
        path = path / SPLITS_FOLDER / rules.arguments["hands"]
    return Pentodb(path, rules=rules, book=False, workers=workers)


def prove(db: Pentodb, entry: Entry, seconds: float) -> Entry:
    db.prepare()
    started = time.process_time()
    answer = db.solve(time_limit=seconds)
    cost = round(entry.cpu_seconds + time.process_time() - started, 2)
    return entry._replace(value=answer.value, move=str(answer.move or ""), cpu_seconds=cost)


def check(db: Pentodb, entry: Entry, seconds: float) -> Entry:
    """The database's logic; and if time allows, the whole proof of its value and move."""
    db.prepare()
    if entry.move:
        db.solve(entry.move)  # a database that is lost or new then takes the entry's move
    answer = db.solve()
    if (answer.value, answer.move or "") != (entry.value, entry.move) or not db.verify().ok:
        raise click.ClickException(f"the database of {entry.rules} does not bear out its entry")
    if not seconds or answer.source == "rules":
        return entry._replace(checked="proof" if answer.source == "rules" else "logic")
    timer = Timer(seconds, (stop := Stop()).set)
    timer.start()
    try:
        report = db.verify("start", stop=stop)
    except Stopped:
        return entry._replace(checked="logic")
    finally:
        timer.cancel()
    if not report.ok or report.value != entry.value:
        raise click.ClickException(f"{entry.rules} fails the verifier: {report.faults}")
    return entry._replace(checked="proof")


def write_atlas(path: Path, entries: Iterable[Entry]) -> None:
    body = "".join("\t".join(map(str, row)) + "\n" for row in [Entry._fields, *entries])
    with replacing(path) as draft:
        draft.write_text(f"{body}{CHECKSUM}{xxh3_128_hexdigest(body.encode())}\n", "utf-8")
    read_atlas.cache_clear()


@click.command(help=__doc__)
@click.argument("sections", nargs=-1, type=click.Choice(SECTIONS))
@click.option("--seconds", default=60.0, show_default=True, help="For each entry in this run.")
@click.option("--verify", is_flag=True, help="Check the proved entries; 0 seconds checks logic.")
@click.option("--folder", type=click.Path(path_type=Path), default="data", show_default=True)
@click.option("--output", type=click.Path(exists=True, path_type=Path), default=ATLAS)
@options.workers_option
def main(
    sections: tuple[str, ...],
    seconds: float,
    verify: bool,
    folder: Path,
    output: Path,
    workers: int | None,
) -> None:
    for rules in (rules for name in sections or SECTIONS for rules in section(name)):
        entry = read_atlas(output).get(str(rules), Entry(str(rules), Value.UNKNOWN, "", 0, ""))
        if verify == (entry.value is Value.UNKNOWN) or entry.checked == "proof":
            continue
        with closing(open_database(folder, rules, workers)) as db:
            entry = (check if verify else prove)(db, entry, seconds)
        read_atlas.cache_clear()  # another run may be at work on other entries
        write_atlas(output, (read_atlas(output) | {entry.rules: entry}).values())
        click.echo("\t".join(map(str, entry)))


if __name__ == "__main__":
    main()
