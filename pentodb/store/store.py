"""The database and the book behind one face, in any orientation."""

import os
import threading
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pentodb.errors import CorruptionError, InputError
from pentodb.files import AnyPath
from pentodb.game.bits import ply_of
from pentodb.game.rules import STANDARD, Rules
from pentodb.game.value import UNKNOWN, Value
from pentodb.store.book import LAST_PLY, Book, book_path
from pentodb.store.database import Database, Tick, conflict
from pentodb.store.folder import DATA, check_rules, default_folder, read_label
from pentodb.store.record import Record


class Known(NamedTuple):
    """A position's value, its winning move if it has one, and where they were found."""

    value: Value
    move: int | None
    source: str


def value_of(known: Known | Record | None) -> Value:
    return known.value if known else UNKNOWN


class Store:
    """Safe to use from several threads. Opening creates nothing."""

    def __init__(self, path: AnyPath | None, rules: Rules | None, *, book: bool) -> None:
        if path == "":
            raise InputError("the database path is empty")
        path = path or os.environ.get("PENTODB_DB")
        self._named = Path(os.path.expanduser(path)).absolute() if path else None
        self._asked_rules = rules
        self._use_book = book
        self._lock = threading.RLock()
        self._database: Database | None = None
        self._settle(rules or (self._named and read_label(self._named)) or STANDARD)

    def _settle(self, rules: Rules) -> None:
        path = self._named or default_folder(rules)
        check_rules(path, read_label(path), rules)
        self.close()
        self.rules = rules
        self.path = path
        self._data_file = str(path / DATA)
        self._symmetry = rules.symmetry
        # There are few moves, and turning one costs as much as finding a record.
        self._turn_move = cache(self._symmetry.apply)
        self._turn_move_back = cache(self._symmetry.undo)
        self._book: Book | None = None
        self.openings_seen: tuple[object, list[Any]] = None, []  # for `list_openings` to reuse
        self._has_book = self._use_book and book_path(rules).exists()

    def adopt_rules(self, rules: Rules, source: object) -> None:
        """Takes on the rules of an export or another database, unless some are already chosen."""
        if rules == self.rules:
            return
        if self._asked_rules or (self._named and read_label(self._named)):
            raise InputError(f"{source} is for the {rules} board, not {self.rules}")
        self._settle(rules)

    def close(self) -> None:
        with self._lock:
            if self._database:
                self._database.close()
            self._database = None

    @property
    def database(self) -> Database | None:
        """The one on disk now: None until someone, perhaps another process, creates it."""
        if (opened := self._database) and not opened.is_current():
            self.close()
        if self._database is None and os.access(self._data_file, os.F_OK):
            with self._lock:
                self._database = self._database or Database(self.path, self.rules)
        return self._database

    @property
    def book(self) -> Book | None:
        if self._book is None and self._has_book:
            self._book = Book(book_path(self.rules), self.rules)
        return self._book

    def refresh(self) -> None:
        """`get` alone does not notice a database that was deleted or replaced."""
        self.database  # noqa: B018

    def require(self) -> None:
        """For readers: the default database may be missing, but not one that was named."""
        if self._named and not os.access(self._data_file, os.F_OK):
            raise InputError(
                f"the database {self.path} does not exist; solve, build, import and merge create it"
            )

    def create(self) -> Database:
        """The database, made if need be. Raises DatabaseError if it cannot be written."""
        with self._lock:
            database = self._database = self.database or Database.create(self.path, self.rules)
        database.check_writable()
        return database

    def get(self, state: int, unsaved: Mapping[int, Record] | None = None) -> Known | None:
        """What is known of a state, with the move in the orientation asked.

        `unsaved` holds canonical records that are on their way into the database.
        """
        canonical, turn = self._symmetry.orient(state)
        record, source = unsaved.get(canonical) if unsaved else None, "database"
        if record is None and (database := self._database or self.database):
            record = database.get(canonical)
        if record is None and self._has_book:
            record, source = self._from_book(canonical), "book"
        if record is None:
            return None
        if (move := record.move) and move & canonical:
            raise CorruptionError(
                f"the {source} holds an illegal move for {self.rules.describe(state)}"
            )
        return Known(record.value, move and self._turn_move_back(turn, move), source)

    def add(self, records: Iterable[Record]) -> list[Record]:
        """Stores all the records or none. Returns those new to the database, in canonical form."""
        return self.add_canonical([self.canonical(record) for record in records])

    def add_canonical(self, records: Collection[Record], tick: Tick = lambda: None) -> list[Record]:
        for record in records if self._has_book else ():
            if (known := self._from_book(record.state)) and known.value is not record.value:
                raise conflict(self.rules, record, "the book")
        return self.create().add(records, tick)

    def canonical(self, record: Record) -> Record:
        state, turn = self._symmetry.orient(record.state)
        if not turn:
            return record
        _, value, move, origin, nodes = record
        return Record(state, value, move and self._turn_move(turn, move), origin, nodes)

    def _from_book(self, canonical: int) -> Record | None:
        book = self.book if ply_of(canonical) <= LAST_PLY else None
        return book.get(canonical) if book else None
