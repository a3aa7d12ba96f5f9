"""The database that a server was started on, which may be deleted while it runs."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from tempfile import TemporaryDirectory

from pentodb import InputError, Opening, Pentodb, Rules, Stats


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
        named = db or os.environ.get("PENTODB_DB")
        self._folder = os.path.abspath(os.path.expanduser(named)) if named else ""
        self._book = book

    def flags(self) -> str:
        """What a command needs in order to work on this database."""
        words = ["--board", self.db.board] if self.db.rules != Rules() else []
        words += ["--db", self._folder] if self._folder else []
        return shlex.join(words if self._book else [*words, "--no-book"])

    def openings(self) -> list[Opening]:
        try:
            return self.db.openings()
        except InputError as error:
            with self._empty_instead(error) as empty:
                return empty.openings()

    def stats(self) -> Stats:
        try:
            return self.db.stats()
        except InputError as error:
            with self._empty_instead(error) as empty:
                return replace(empty.stats(), database=self._folder, bytes=0)

    @contextmanager
    def _empty_instead(self, error: InputError) -> Iterator[Pentodb]:
        """Made elsewhere: a lookup must not put back a folder that someone is replacing."""
        if self._exists():
            raise error
        with (
            TemporaryDirectory() as folder,
            Pentodb(folder, rules=self.db.rules, book=self._book) as empty,
        ):
            empty.prepare()
            yield empty

    def _exists(self) -> bool:
        try:
            self.db.require()
        except InputError:
            return False
        return True
