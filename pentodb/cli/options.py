"""Options that several commands share, and opening the database that they name."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import Any

import click

from pentodb import InputError, Pentodb, PentodbError, Position, Rules
from pentodb.cli.hints import Hints
from pentodb.cli.progress import ProgressDisplay

Command = Callable[..., Any]

MAX_WORKERS = 1024

db_option = click.option(
    "--db",
    metavar="PATH",
    help="The database folder.  [default: $PENTODB_DB, else a folder for the rules in data/]",
)
_RULE_OPTIONS: dict[str, dict[str, Any]] = {
    "board": {
        "metavar": "WxH",
        "help": "The board, up to 256 cells.  [default: the database's rules, else 8x8]",
    },
    "holes": {"metavar": "CELLS", "help": "Cells that nothing may cover, such as d4,e4."},
    "pieces": {
        "metavar": "SET",
        "help": "Sets (tetrominoes), pentomino letters (FILNP), a size and letters (4:IOTLS) or a "
        "file of drawn pieces, joined by commas.  [default: pentominoes]",
    },
    "hands": {
        "metavar": "PIECES",
        "help": "The first player may place only these, and the second only the rest.",
    },
    "misere": {"is_flag": True, "help": "A player who cannot move wins."},
    "draws": {"is_flag": True, "help": "A game in which every piece is placed is drawn."},
}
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
length_option = click.option(
    "--length", is_flag=True, help="Also prove how many plies best play lasts."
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


def check_file_alone(file: str | None, position: str | None, svg: Path | None) -> None:
    if file is not None and position is not None:
        raise click.UsageError("give a POSITION or --file, not both")
    if file is not None and svg is not None:
        raise click.UsageError("--svg draws one position, so it cannot go with --file")


def positions_in(file: str, pentodb: Pentodb) -> Iterator[Position]:
    position = None
    for position in pentodb.read_positions(file):
        yield position
    if position is None:
        raise InputError(f"{'standard input' if file == '-' else file} holds no position")


@dataclass
class SourceOptions:
    """The database and the book that the options name."""

    db: str | None
    rules: Rules | None
    book: bool
    workers: int | None
    progress: ProgressDisplay = field(default_factory=ProgressDisplay)
    _opened: Pentodb | None = None

    @property
    def hints(self) -> Hints:
        rules = self.rules
        # An import picks the default database by its source's rules, which no flag has named.
        if self._opened and self.db is None and self._opened.rules != Rules():
            rules = self._opened.rules
        return Hints(self.db, rules, self.book)

    def settings(self) -> dict[str, Any]:
        return {"db": self.db, "rules": self.rules, "book": self.book, "workers": self.workers}

    @contextmanager
    def open(self, *, creates: bool = True) -> Iterator[Pentodb]:
        """Unless the command `creates` the database, one that was named must exist."""
        with self.progress, Pentodb(**self.settings(), progress=self.progress) as pentodb:
            self._opened = pentodb
            if not creates:
                pentodb.require()
            yield pentodb


def rule_options(*names: str) -> Callable[[Command], Command]:
    """Passes `rules`: None if no flag is given. The flags are those named, else all."""
    names = names or tuple(_RULE_OPTIONS)

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**others: Any) -> Any:
            flags = {name: others.pop(f"rule_{name}") for name in names}
            given = {name: value for name, value in flags.items() if value not in (None, False)}
            return command(rules=Rules(**given) if given else None, **others)

        for name in reversed(names):
            click.option(f"--{name}", f"rule_{name}", **_RULE_OPTIONS[name])(run)
        return run

    return decorate


def source_options(command: Command) -> Command:
    """Passes `source`."""

    @wraps(command)
    def run(db: str | None, rules: Rules | None, no_book: bool, **others: Any) -> Any:
        source = SourceOptions(db, rules, not no_book, others.pop("workers", None))
        try:
            return command(source=source, **others)
        except PentodbError as error:
            source.hints.complete_error(error)
            raise

    return db_option(rule_options()(no_book_option(run)))


def search_options(command: Command) -> Command:
    """Passes `source`, with its workers."""
    return source_options(workers_option(command))
