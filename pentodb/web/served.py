"""The database that a server was started on, which may be deleted while it runs."""

import os
import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from tempfile import TemporaryDirectory
from typing import TypeVar

from pentodb import DatabaseError, InputError, Opening, Pentodb, Rules, Stats

Reply = TypeVar("Reply")


class Served:
    """Takes the arguments of `Pentodb`. A database that has gone is an empty one."""

    def __init__(
        self,
        db: str | os.PathLike[str] | None,
        *,
        rules: Rules | None = None,
        board: str | None = None,
        book: bool = True,
        workers: int | None = None,
    ) -> None:
        self.db = Pentodb(db, rules=rules, board=board, book=book, workers=workers)
        self._folder = os.fspath(db or "")
        self._book = book

    def prepare(self) -> None:
        """Creates the database, compiles the search, and learns which folder `Pentodb` chose."""
        self.db.prepare()
        with suppress(DatabaseError):  # the page tells of damage, and goes on once it is repaired
            self._folder = self.db.stats().database

    def flags(self) -> str | None:
        """The flags that select this database from any folder; None if no command can reach it."""
        if self._folder == ":memory:":
            return None
        words = self.db.rules.flags if self.db.rules != Rules() else []
        words += ["--db", os.path.abspath(self._folder)] if self._folder else []
        return shlex.join(words if self._book else [*words, "--no-book"])

    def openings(self) -> list[Opening]:
        return self._ask(Pentodb.openings, Pentodb.openings)

    def stats(self) -> Stats:
        return self._ask(
            Pentodb.stats, lambda empty: replace(empty.stats(), database=self._folder, bytes=0)
        )

    def _ask(
        self, question: Callable[[Pentodb], Reply], if_gone: Callable[[Pentodb], Reply]
    ) -> Reply:
        try:
            return question(self.db)
        except InputError:
            if self._exists():  # it has just come back, or something else is wrong
                return question(self.db)
        # Ask an empty database in a temporary folder: the user may be replacing the real one.
        with (
            TemporaryDirectory() as folder,
            Pentodb(folder, rules=self.db.rules, book=self._book) as empty,
        ):
            empty.prepare()
            return if_gone(empty)

    def _exists(self) -> bool:
        try:
            self.db.require()
        except InputError:
            return False
        return True
