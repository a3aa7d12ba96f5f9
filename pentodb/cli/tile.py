"""`pentodb tile`."""

import os
import stat
import sys
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import click

from pentodb import Tiling, contact_sheet, save_svg, tile
from pentodb.cli import options
from pentodb.cli.output import print_json

MAX_ON_SHEET = 10_000


@click.command("tile")
@click.argument("board", required=False)
@click.option("--count", is_flag=True, help="Print the counts and no tilings.")
@click.option("--limit", type=click.IntRange(0), metavar="N", help="Stop after N tilings.")
@click.option("--all", "symmetric", is_flag=True, help="Print turned and flipped copies too.")
@click.option("--pieces", metavar="LETTERS", help="Use only these, such as LPY.  [default: all]")
@click.option("--from", "start", metavar="POSITION", help="Start with a game's pieces in place.")
@click.option("--spare", is_flag=True, help="Place every piece, but allow uncovered cells.")
@click.option(
    "--svg",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help=f"Also write a contact sheet of the first {MAX_ON_SHEET:,} tilings.",
)
@options.workers_option
@options.json_option
def command(
    board: str | None,
    count: bool,
    limit: int | None,
    symmetric: bool,
    pieces: str | None,
    start: str | None,
    spare: bool,
    svg: Path | None,
    workers: int | None,
    as_json: bool,
) -> None:
    """Cover a board with the pieces, each once, in every way.

    BOARD is WxH (default 6x10, or 8x8 with --from), a width, or a file with a drawing (- is stdin).
    In a drawing, '.' is a free cell, a letter is part of a placed piece, and '#', '-', '*' or a
    space is no cell. Where '#' is the only mark, it draws the board.
    """
    if board is None and _stdin_is_redirected():
        click.echo("Note: stdin is not read; to tile a drawing from it, give - as BOARD.", err=True)
    tilings = tile(
        board,
        pieces=pieces,
        start=start,
        spare=spare,
        symmetric=symmetric,
        limit=limit,
        workers=workers,
    )
    for note in tilings.notes:
        click.echo(f"Note: {note}.", err=True)
    shown = tilings if svg is None else _write_sheet(tilings, svg)
    for tiling in () if count else shown:
        if as_json:
            print_json(tiling.to_dict())
        else:
            click.echo(f"{tiling}\n")
    counts = tilings.count()
    if as_json:
        print_json(counts.to_dict())
    else:
        click.echo(f"distinct: {counts.distinct}\ntotal: {counts.total}")
        if not counts.complete:
            click.echo(f"These counts were cut short by --limit {limit}; there are more tilings.")


def _stdin_is_redirected() -> bool:
    try:
        mode = os.fstat(sys.stdin.fileno()).st_mode
    except (AttributeError, OSError):
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode)


def _write_sheet(tilings: Iterator[Tiling], path: Path) -> Iterator[Tiling]:
    """Writes the sheet before anything is printed, which may end early. Returns all the tilings."""
    first = list(islice(tilings, MAX_ON_SHEET + 1))
    save_svg(contact_sheet(first[:MAX_ON_SHEET]), path)
    if len(first) > MAX_ON_SHEET:
        click.echo(f"Note: the sheet holds only the first {MAX_ON_SHEET:,} tilings.", err=True)
    return chain(first, tilings)
