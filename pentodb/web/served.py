"""The database that a server was started on, which may be deleted while it runs."""

import math
import os
import shlex
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

from pentodb import DatabaseError, InputError, Opening, Pentodb, Rules


class Served:
    """Takes the arguments of `Pentodb`. A database that has gone is an empty one."""

    def __init__(self, db: str | os.PathLike[str] | None, *, book: bool, **others: Any) -> None:
        self.db = Pentodb(db, book=book, **others)
        self._folder, self._book = os.fspath(db or ""), book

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

    def openings(self, with_lengths: bool) -> list[dict[str, Any]]:
        try:
            openings = self.db.openings()
        except InputError:
            with self._stand_in() as db:
                openings = db.openings()
        return [_with_lengths(self.db, o) if with_lengths else o.to_dict() for o in openings]

    def stats(self) -> dict[str, Any]:
        try:
            return self.db.stats().to_dict()
        except InputError:
            with self._stand_in() as db:
                gone = {} if db is self.db else {"database": self._folder, "bytes": 0}
                return db.stats().to_dict() | gone

    def _stand_in(self) -> AbstractContextManager[Pentodb]:
        """An empty database in memory if ours has gone, since the user may be replacing it."""
        try:
            self.db.require()
        except InputError:
            return Pentodb(":memory:", rules=self.db.rules, book=self._book)
        return nullcontext(self.db)  # it has just come back, or something else is wrong


def _with_lengths(db: Pentodb, opening: Opening) -> dict[str, Any]:
    """The opening as JSON, with its quickest refutations first and their `refutation_plies`.

    Like the opening's own length, these count every move from the empty board.
    """
    position = db.rules.start.play(opening.move)
    plies = {}
    for reply in opening.refutations:
        left = db.query(position.play(reply)).plies_left
        plies[reply] = None if left is None else left + 2
    # The opening's own record names a quickest reply, even if the reply's record has no length.
    if opening.plies_left and (quickest := db.query(position).move) in plies:
        plies[quickest] = opening.plies_left
    replies = sorted(plies, key=lambda reply: plies[reply] or math.inf)
    lengths = [plies[reply] for reply in replies]
    return opening.to_dict() | {"refutations": replies, "refutation_plies": lengths}
