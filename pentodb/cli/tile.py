"""`pentodb tile`."""

import json
import os
import select
import sys
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import click

from pentodb import InputError, Tiling, TilingCount, contact_sheet, save_svg, tile
from pentodb.cli import options
from pentodb.cli.progress import ProgressDisplay

MAX_ON_SHEET = 10_000
_STDIN_SECONDS = 0.5


@click.command("tile")
@click.argument("board", required=False)
@click.option("--count", is_flag=True, help="Print the counts and no tilings.")
@click.option("--limit", type=click.IntRange(0), metavar="N", help="Stop after N tilings.")
@click.option("--all", "symmetric", is_flag=True, help="Print rotated and flipped copies too.")
@click.option(
    "--pieces",
    metavar="SET",
    help="Sets (tetrominoes), pentomino letters (LPY), a size and letters (4:IIOT) or a file of "
    "drawn pieces, joined by commas. A repeat is another copy, and Yx45 is 45 of them.  "
    "[default: pentominoes]",
)
@click.option("--one-sided", is_flag=True, help="Pieces may be rotated, but not flipped.")
@click.option("--holes", metavar="CELLS", help="Cells to leave out; a1 is at the bottom left.")
@click.option("--free", metavar="MARK", help="The mark of a free cell in the drawing.")
@click.option("--from", "start", metavar="POSITION", help="Start with a game's pieces in place.")
@click.option("--spare", is_flag=True, help="Place every piece, but allow uncovered cells.")
@click.option("--leave-out", is_flag=True, help="Cover every cell, but allow unused pieces.")
@click.option(
    "--svg",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help=f"Also write a contact sheet of up to {MAX_ON_SHEET:,} tilings.",
)
@options.workers_option
@options.json_option
def command(
    board: str | None,
    count: bool,
    limit: int | None,
    svg: Path | None,
    as_json: bool,
    **puzzle: Any,
) -> None:
    """Cover a board with the pieces in every way.

    BOARD is WxH (default 6x10, or 8x8 with --from), a width, or a file of drawings (- is stdin).
    In a drawing, '.' is a free cell and '#' is none. Other marks work too: the free one is the one
    whose count fits the pieces. A piece that is drawn with its letter is already placed.
    """
    if board is None and _stdin_has_text():
        raise click.UsageError(
            "standard input holds text: give - as BOARD to tile it, or a size such as 6x10"
        )
    with ProgressDisplay() as progress:
        tilings = tile(board, limit=limit, progress=progress, **puzzle)
        for note in tilings.notes:
            click.echo(f"Note: {note}.", err=True)
        boards = tilings.boards
        shown = boards if svg is None else _write_sheet(boards, svg)
        for number, (each, listed) in enumerate(zip(boards, shown, strict=True), 1):
            heading = {"board": number, "title": each.title} if len(boards) > 1 else {}
            if heading and not as_json:
                title = f": {each.title}" if each.title else ""
                click.echo("\n" * (number > 1) + f"Board {number}{title}" + "\n" * (not count))
            for tiling in () if count else listed:
                progress.clear()
                click.echo(json.dumps(heading | tiling.to_dict()) if as_json else f"{tiling}\n")
            counts = each.count()
            progress.clear()
            click.echo(json.dumps(heading | counts.to_dict()) if as_json else _text(counts, limit))


def _text(counts: TilingCount, limit: int | None) -> str:
    cut = f"\nThese counts were cut short by --limit {limit}; there are more tilings."
    return f"distinct: {counts.distinct}\ntotal: {counts.total}" + cut * (not counts.complete)


def _stdin_has_text() -> bool:
    """A pipe that stays open and silent, as a script's may, has none."""
    try:
        if sys.stdin.isatty() or not select.select([sys.stdin], [], [], _STDIN_SECONDS)[0]:
            return False
        return bool(os.read(sys.stdin.fileno(), 1))
    except (AttributeError, OSError, ValueError):
        return False


def _write_sheet(boards: Sequence[Iterator[Tiling]], path: Path) -> list[Iterator[Tiling]]:
    """Writes the sheet before anything is printed, which may end early. Returns all tilings."""
    first: list[Tiling] = []
    again: list[Iterator[Tiling]] = []
    for tilings in boards:
        first += (taken := list(islice(tilings, MAX_ON_SHEET + 1 - len(first))))
        again.append(chain(taken, tilings))
    if len(first) > MAX_ON_SHEET:
        raise InputError(
            f"a sheet holds up to {MAX_ON_SHEET:,} tilings, and there are more; give a --limit"
        )
    save_svg(contact_sheet(first), path)
    return again
