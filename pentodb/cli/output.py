"""Printing answers on stdout and progress on stderr. Rich is loaded only when it is shown."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pentodb.errors import InputError
from pentodb.game.notation import parse_moves
from pentodb.render.text import draw
from pentodb.solve.answers import LOSS, WIN, Answer

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

    from pentodb.analysis.review import Review

_SECONDS_BETWEEN_LOG_LINES = 10
_SOURCES = {
    "search": "Proved by search.",
    "database": "From the database.",
    "book": "From the book.",
    "rules": "By the rules.",
}


def use_color() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def print_json(fields: dict[str, Any]) -> None:
    click.echo(json.dumps(fields))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str | int]]) -> None:
    """Numbers, and columns whose heading starts with ">", are aligned to the right."""
    listed = list(rows)
    right = [
        heading.startswith(">") or any(isinstance(row[column], int) for row in listed)
        for column, heading in enumerate(headings)
    ]
    lines = [[heading.removeprefix(">") for heading in headings]]
    lines += [[f"{cell:,}" if isinstance(cell, int) else cell for cell in row] for row in listed]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = zip(line, widths, right, strict=True)
        click.echo("  ".join(c.rjust(w) if r else c.ljust(w) for c, w, r in cells).rstrip())


def sentence(answer: Answer) -> str:
    mover, choices = f"The {answer.to_move} player", plural(answer.legal_moves, "legal move")
    if answer.value == WIN:
        verdict = f"{mover} wins by playing {answer.move}, out of {choices}."
    elif answer.value == LOSS:
        plight = f"loses with any of {choices}" if answer.legal_moves else "has no legal move"
        verdict = f"The {answer.winner} player wins: the {answer.to_move} player {plight}."
    else:
        return f"{mover} has {choices}. Who wins is unknown; `pentodb solve` finds out."
    return f"{verdict} {_SOURCES.get(answer.source or '', '')}".rstrip()


def print_answer(answer: Answer, as_json: bool = False) -> None:
    """The board with the winning move marked, who wins, and the moves if the answer lists them."""
    if as_json:
        print_json(answer.to_dict())
        return
    position = answer._position
    mark = parse_moves(position.board, answer.move)[0] if answer.move else None
    click.echo(f"{answer.position}\n\n{draw(position, mark, use_color())}\n\n{sentence(answer)}")
    if answer.moves:
        click.echo()
        rows = ((move.move, move.value, move.replies) for move in answer.moves)
        print_table(["move", "value", "replies"], rows)


def print_answer_line(answer: Answer, as_json: bool = False) -> None:
    if as_json:
        print_json(answer.to_dict())
    else:
        fields = answer.position, answer.value, answer.move, str(answer.legal_moves), answer.source
        click.echo("\t".join(field or "-" for field in fields))


def write_svg(subject: Answer | Review, path: Path | None) -> None:
    if path is None:
        return
    try:
        path.write_text(subject.to_svg(), encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


class ProgressDisplay:
    """An `api.Progress` for a `with` block: a bar on a terminal, else a line now and then."""

    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._task: TaskID | None = None
        self._shown: tuple[str, int | None] | None = None
        self._next_log_line = 0.0

    def __enter__(self) -> ProgressDisplay:
        return self

    def __exit__(self, *exception: object) -> None:
        self.clear()

    def clear(self) -> None:
        """Takes the bar away, so that an answer can be printed. The next report brings it back."""
        if self._bar:
            self._bar.stop()
        self._bar = self._task = self._shown = None

    def __call__(self, doing: str, done: int, total: int | None) -> None:
        count = f"{done:,}" if total is None else f"{done:,} of {total:,}"
        if sys.stderr.isatty():
            self._show_bar(doing, done, total, count)
        elif time.monotonic() >= self._next_log_line:
            self._next_log_line = time.monotonic() + _SECONDS_BETWEEN_LOG_LINES
            click.echo(f"{doing}: {count}", err=True)

    def _show_bar(self, doing: str, done: int, total: int | None, count: str) -> None:
        bar = self._bar = self._bar or _start_bar()
        if self._task is None or self._shown != (doing, total):
            if self._task is not None:
                bar.remove_task(self._task)
            self._task = bar.add_task(doing, total=total, count=count)
            self._shown = doing, total
        bar.update(self._task, completed=done, count=count)


def _start_bar() -> Progress:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TextColumn("{task.fields[count]}"),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    bar.start()
    return bar
