"""The database and the book behind one face, in any orientation."""

import os
import threading
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pentodb.errors import CorruptionError, InputError
from pentodb.files import AnyPath
from pentodb.game.value import UNKNOWN, Value
from pentodb.records.record import UNBOUNDED, Record
from pentodb.rules import STANDARD, Rules
from pentodb.store.lmdb.database import Database
from pentodb.store.lmdb.folder import DATA, check_rules, default_folder, read_label
from pentodb.store.shipped.book import Book, book_path

if TYPE_CHECKING:
    from pentodb.store.shipped.atlas import Entry


class Known(NamedTuple):
    """Most of a `Record`, in the orientation asked, and where it was found."""

    value: Value
    move: int | None
    source: str
    least: int = 0
    most: int = UNBOUNDED

    @property
    def plies_left(self) -> int | None:
        return self.most if self.least == self.most and self.value is not Value.DRAW else None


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
        self._turn_move_back = cache(self._symmetry.undo)
        self._book: Book | None = None
        self.openings_seen: tuple[object, list[Any]] = None, []  # for `list_openings` to reuse
        self._has_book = self._use_book and rules.is_classic and book_path(rules).exists()

    def adopt_rules(self, rules: Rules, source: object) -> None:
        """Takes on the rules of an export or another database, unless some are already chosen."""
        if rules == self.rules:
            return
        if self._asked_rules or (self._named and read_label(self._named)):
            raise InputError(f"{source} is for {rules.instead_of(self.rules)}")
        self._settle(rules)

    def beneath(self, folder: str, name: str, rules: Rules) -> "Store":
        """Another store, kept inside this one's folder."""
        return Store(self.path / folder / name, rules, book=self._use_book)

    def from_atlas(self) -> "Entry | None":
        """What is shipped about the empty board."""
        from pentodb.store.shipped.atlas import find_entry

        return find_entry(self.rules) if self._use_book else None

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

    def get(self, state: int) -> Known | None:
        """What is known of a state, with the move in the orientation asked."""
        canonical, turn = self._symmetry.orient(state)
        database = self._database or self.database
        record, source = database.get(canonical) if database else None, "database"
        if (
            self._has_book
            and (record is None or record.least < record.most)
            and (book := self.book)
        ):
            if record is None:
                record, source = book.get(canonical), "book"
            elif book.format > 1 and (other := book.get(canonical)) and other.value is record.value:
                sooner = min(record, other, key=lambda each: each.most)
                record = sooner._replace(least=max(record.least, other.least))
        if record is None:
            return None
        _, value, move, _, _, least, most = record
        if move and move & canonical:
            position = self.rules.describe(state)
            raise CorruptionError(f"the {source} holds an illegal move for {position}")
        return Known(value, move and self._turn_move_back(turn, move), source, least, most)
