"""Options that several commands share, and opening the database that they name."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from pentodb.api import Pentodb
from pentodb.cli.output import ProgressDisplay
from pentodb.progress import Progress

MAX_WORKERS = 1024

db_option = click.option(
    "--db",
    metavar="PATH",
    help="The database folder.  [default: $PENTODB_DB, else data/BOARD]",
)
board_option = click.option(
    "--board",
    metavar="WxH",
    help="The board, up to 64 cells.  [default: the database's, else 8x8]",
)
workers_option = click.option(
    "--workers",
    type=click.IntRange(1, MAX_WORKERS),
    metavar="N",
    help="Cores to search on.  [default: all]",
)
no_book_option = click.option("--no-book", is_flag=True, help="Ignore the shipped book.")
scheduler_option = click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Search on a Dask cluster, such as tcp://host:8786, not on this machine's cores.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
svg_option = click.option(
    "--svg",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Also write a picture of the position.",
)
file_option = click.option(
    "--file", metavar="FILE", help="Read positions, one a line, from FILE (- is stdin)."
)
position_argument = click.argument(
    "position", nargs=-1, callback=lambda context, parameter, words: " ".join(words) or None
)
"""Passes `position`: all the words as one string, or None if there are none."""


def search_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Passes `db`, `board`, `workers` and `no_book`."""
    return db_option(board_option(workers_option(no_book_option(command))))


def open_pentodb(
    db: str | None,
    board: str | None,
    *,
    no_book: bool = False,
    workers: int | None = None,
    progress: Progress | None = None,
    creates: bool = False,
) -> Pentodb:
    """Unless the command `creates` the database, one that was named must exist."""
    pentodb = Pentodb(db, board=board, book=not no_book, workers=workers, progress=progress)
    if not creates:
        pentodb._knowledge.require()
    return pentodb


@contextmanager
def open_with_progress(
    db: str | None,
    board: str | None,
    no_book: bool,
    workers: int | None = None,
    *,
    creates: bool = True,
) -> Iterator[tuple[Pentodb, ProgressDisplay]]:
    """For a command that may take long."""
    with (
        ProgressDisplay() as progress,
        open_pentodb(
            db, board, no_book=no_book, workers=workers, progress=progress, creates=creates
        ) as pentodb,
    ):
        yield pentodb, progress
