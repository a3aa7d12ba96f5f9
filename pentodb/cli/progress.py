"""Showing progress on stderr. Rich is loaded only when a bar is shown."""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BETWEEN_LOG_LINES = 10


class ProgressDisplay:
    """A `progress` function for a `with` block: a bar on a terminal, else a line now and then."""

    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._last: tuple[str, int, int | None] | None = None
        self._next_log_line = 0.0

    def __enter__(self) -> ProgressDisplay:
        return self

    def __exit__(self, *exception: object) -> None:
        self.clear()

    def clear(self) -> None:
        """Takes the bar away, so that an answer can be printed. The next report brings it back."""
        if self._bar:
            self._bar.stop()
        self._bar = self._last = None

    def __call__(self, doing: str, done: int, total: int | None) -> None:
        if self._last and self._last[::2] == (doing, total):
            done = max(done, self._last[1])  # work that is tried again has not gone backwards
        self._last = doing, done, total
        count = f"{done:,}" if total is None else f"{done:,} of {total:,}"
        if sys.stderr.isatty():
            self._show_bar(doing, done, total, count)
        elif time.monotonic() >= self._next_log_line:
            self._next_log_line = time.monotonic() + _SECONDS_BETWEEN_LOG_LINES
            click.echo(f"{doing}: {count}", err=True)

    def _show_bar(self, doing: str, done: int, total: int | None, count: str) -> None:
        """One bar and one clock for the whole work, although its label and total may change."""
        self._bar = self._bar or _start_bar()
        # Rich's `update` cannot take a total away, and stops the clock once a stage is done.
        [task] = self._bar.tasks
        task.total, task.completed = total, done
        task.fields.update(doing=doing, count=count)


def _start_bar() -> Progress:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.fields[doing]}", markup=False),
        progress.BarColumn(),
        progress.TextColumn("{task.fields[count]}"),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    bar.add_task("", total=None, doing="", count="")
    bar.start()
    return bar
