"""Options that several commands share, and opening the database that they name."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import Any

import click

from pentodb import Pentodb, PentodbError, Rules
from pentodb.cli.hints import Hints
from pentodb.cli.progress import ProgressDisplay

Command = Callable[..., Any]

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
time_limit_option = click.option(
    "--time-limit", type=float, metavar="SECONDS", help="Stop after this long; run again to go on."
)
file_option = click.option(
    "--file", metavar="FILE", help="Read positions, one a line, from FILE (- is stdin)."
)
position_argument = click.argument(
    "position", nargs=-1, callback=lambda context, parameter, words: " ".join(words) or None
)
"""Passes `position`: all the words as one string, or None if there are none."""


@dataclass
class Source:
    """The database and the book that the options name."""

    db: str | None
    board: str | None
    book: bool
    workers: int | None
    progress: ProgressDisplay = field(default_factory=ProgressDisplay)
    _opened: Pentodb | None = None

    @property
    def hints(self) -> Hints:
        board = self.board
        # An import picks the default database by its source's board, which no flag has named.
        if self._opened and self.db is None and self._opened.rules != Rules():
            board = self._opened.board
        return Hints(self.db, board, self.book)

    def settings(self) -> dict[str, Any]:
        return {"db": self.db, "board": self.board, "book": self.book, "workers": self.workers}

    @contextmanager
    def open(self, *, creates: bool = True) -> Iterator[Pentodb]:
        """Unless the command `creates` the database, one that was named must exist."""
        with self.progress, Pentodb(**self.settings(), progress=self.progress) as pentodb:
            self._opened = pentodb
            if not creates:
                pentodb.require()
            yield pentodb


def source_options(command: Command) -> Command:
    """Passes `source`."""

    @wraps(command)
    def run(db: str | None, board: str | None, no_book: bool, **others: Any) -> Any:
        source = Source(db, board, not no_book, others.pop("workers", None))
        try:
            return command(source=source, **others)
        except PentodbError as error:
            source.hints.complete_error(error)
            raise

    return db_option(board_option(no_book_option(run)))


def search_options(command: Command) -> Command:
    """Passes `source`, with its workers."""
    return source_options(workers_option(command))
