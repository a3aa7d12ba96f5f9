"""All that is stored under one set of rules: a database, and the answers that are shipped."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pentodb.errors import InputError
from pentodb.files import AnyPath
from pentodb.records.record import Origin
from pentodb.rules import STANDARD, Rules
from pentodb.store.lmdb.database import Database
from pentodb.store.lmdb.folder import LABEL, check_rules, default_folder, read_label
from pentodb.store.lmdb.memory import MEMORY
from pentodb.store.lmdb.source import DatabaseSource
from pentodb.store.lmdb.tables import DatabaseTables
from pentodb.store.shipped.atlas import Atlas
from pentodb.store.shipped.book import LAST_PLY, Book, book_path
from pentodb.store.shipped.tables import ShippedTables
from pentodb.store.sources import Known, Source, Sources
from pentodb.store.strong import stored_plies
from pentodb.tables.source import Tables

if TYPE_CHECKING:
    from pentodb.game.arrays.rules import Numbers
    from pentodb.records.arrays import Records

SPLITS_FOLDER = "draft"

Kind = TypeVar("Kind")


def shipped_sources(rules: Rules) -> list[Source]:
    has_book = rules.is_classic and book_path(rules).exists()
    book, tables = [Book(book_path(rules), rules)] if has_book else [], ShippedTables(rules)
    return [*book, *([tables] if tables.plies() else []), Atlas(rules)]


class Store:
    """Safe to use from several threads. Opening creates nothing, and reads only the label.

    `shipped` says whether the answers in the package count.
    """

    def __init__(self, path: AnyPath | None, rules: Rules | None, *, book: bool) -> None:
        if path == "":
            raise InputError("the database path is empty")
        path = path or os.environ.get("PENTODB_DB")
        self._named = Path(os.path.expanduser(path)).absolute() if path else None
        if path == str(MEMORY):
            self._named = MEMORY
        self._asked_rules, self.shipped = rules, book
        self._settle(rules or self._stored_rules(self._named) or STANDARD)

    def _settle(self, rules: Rules) -> None:
        path = self._named or default_folder(rules)
        check_rules(path, self._stored_rules(path), rules)
        self.rules, self.path, self._database = rules, path, DatabaseSource(path, rules)
        self.openings_seen: tuple[object, list[Any]] = None, []  # for `list_openings` to reuse
        self.tables = DatabaseTables(rules, self._database)
        self.own = Sources(rules, [self._database, self.tables])
        self._strong: tuple[object, int | None] = (), None
        vars(self).pop("known", None)

    def _stored_rules(self, path: Path | None) -> Rules | None:
        if path == MEMORY:  # once it holds anything, it must keep its rules
            return self.rules if hasattr(self, "rules") and self._database.tally().plies else None
        return read_label(path) if path else None

    @cached_property
    def known(self) -> Sources:
        """The one list of sources: the database's records, its tables, and what is shipped."""
        shipped = shipped_sources(self.rules) if self.shipped else []
        return Sources(self.rules, [*self.own.sources, *shipped])

    def _source(self, kind: type[Kind]) -> Kind | None:
        return next((source for source in self.known.sources if isinstance(source, kind)), None)

    @property
    def book(self) -> Book | None:
        return self._source(Book)

    @property
    def shipped_tables(self) -> ShippedTables | None:
        return self._source(ShippedTables)

    @property
    def database(self) -> Database | None:
        return self._database.current()

    @property
    def stored_plies(self) -> int | None:
        """In a strongly solved game, the first ply that is left to the probe. Otherwise None."""
        stamp = (database := self._database.opened()) and database.environment.stamp
        if stamp != self._strong[0]:
            self._strong = stamp, self._count_stored_plies(database)
        return self._strong[1]

    def _count_stored_plies(self, database: Database | None) -> int | None:
        tables, table_ply = self.shipped_tables, LAST_PLY + 1
        if self.rules.is_standard and self.book and tables and tables.is_whole(table_ply):
            return table_ply + 1
        return stored_plies(database, self.known) if database else None

    def probes(self, ply: Any) -> Any:
        """Whether a lookup searches at the ply, or at each of an array of them."""
        return ply >= (self.stored_plies or self.rules.longest_game + 1)

    def prepare(self) -> None:
        for source in self.known.sources:
            if isinstance(source, Tables):
                source.prepare()

    def get(self, state: int) -> Known | None:
        return self.known.get(state)

    def find(self, states: Numbers) -> Records:
        return self.known.find(states)

    def records(self, ply: int) -> Iterator[Records]:
        return self.known.records(ply)

    def is_start_worth_proving(self) -> bool:
        """Whether only the atlas knows the empty board, whose proof takes mere seconds."""
        atlas = self._source(Atlas)
        return bool(atlas and atlas.is_cheap and not self.known.without(Atlas).get(0))

    def add(self, records: Records, tick: Callable[[], None] = lambda: None) -> Records:
        """Stores all that the other sources lack, or none. Returns the records that are new."""
        from pentodb.store.lmdb.bulk import Bulk

        for source in self.known.sources[1:]:
            if held := source.find(records.states):
                records.refuse_conflicts(held, f"the {source.name}")
                if not (isinstance(source, Atlas) and source.is_cheap):
                    records = records[held.tighten(records)]
        records.origin[records.origin == Origin.TABLE] = Origin.SEARCH  # which found its length
        return Bulk(self.create()).add(records, tick)

    def create(self) -> Database:
        """The database, made if need be. Raises DatabaseError if it cannot be written."""
        return self._database.create()

    def create_if_named(self) -> None:
        """Creates a missing database now, but the default one only when there is a write."""
        if self._named and self.database is None:
            self.create()

    def close(self) -> None:
        self._database.close()

    def refresh(self) -> None:
        """`get` alone does not notice a database that was deleted or replaced."""
        self._database.current()

    def require(self) -> None:
        """For readers: the default database may be missing, but not one that was named."""
        if self._named and not self._database.exists():
            raise InputError(
                f"the database {self.path} does not exist; solve, build, import and merge create it"
            )

    def adopt_rules(self, rules: Rules, source: object) -> None:
        """Takes on the rules of an export or another database, unless some are already chosen."""
        if rules == self.rules:
            return
        if self._asked_rules or self._stored_rules(self._named):
            raise InputError(f"{source} is for {rules.instead_of(self.rules)}")
        self.close()
        self._settle(rules)

    def empty_like(self) -> Store:
        """One with no values of its own. It keeps these rules, unless it adopts a file's."""
        (empty := Store(str(MEMORY), self._asked_rules, book=self.shipped))._settle(self.rules)
        return empty

    def of_split(self, rules: Rules) -> Store:
        """Each split of a draft has other rules, and so a database of its own inside this one."""
        path = self.path / SPLITS_FOLDER / rules.arguments["hands"]
        return Store(str(MEMORY) if self.path == MEMORY else path, rules, book=self.shipped)

    def with_splits(self) -> Iterator[Store]:
        """This store, and then each split of its draft, which is open until the next comes."""
        yield self
        for label in sorted((self.path / SPLITS_FOLDER).glob(f"*/{LABEL}")):
            with closing(Store(label.parent, None, book=self.shipped)) as split:
                yield split
