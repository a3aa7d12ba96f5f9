"""All that is stored under one set of rules: a database, and the answers that are shipped."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pentodb.errors import InputError
from pentodb.files import AnyPath
from pentodb.rules import STANDARD, Rules
from pentodb.store.lmdb.database import Database
from pentodb.store.lmdb.folder import LABEL, check_rules, default_folder, read_label
from pentodb.store.lmdb.memory import MEMORY
from pentodb.store.lmdb.source import DatabaseSource
from pentodb.store.lmdb.tables import DatabaseTables
from pentodb.store.shipped.atlas import COSTLY_SECONDS, Atlas
from pentodb.store.shipped.book import Book, book_path
from pentodb.store.shipped.tables import ShippedTables
from pentodb.store.sources import Known, Source, Sources
from pentodb.tables.source import Tables

if TYPE_CHECKING:
    from pentodb.game.arrays.rules import Numbers
    from pentodb.records.arrays import Records

SPLITS_FOLDER = "draft"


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
        self.tables = DatabaseTables(rules, self._database.opened)
        for name in (
            "book",
            "shipped_tables",
            "for_lookups",
            "for_searches",
            "_beside_the_records",
        ):
            vars(self).pop(name, None)

    def _stored_rules(self, path: Path | None) -> Rules | None:
        if path == MEMORY:  # once it holds anything, it must keep its rules
            return self.rules if hasattr(self, "rules") and self._database.tally().plies else None
        return read_label(path) if path else None

    def _sources(self, least_seconds: float) -> Sources:
        atlas = Atlas(self.rules, least_seconds) if self.shipped else None
        sources: list[Source | None] = [
            self._database,
            self.book,
            atlas,
            self.tables,
            self.shipped_tables,
        ]
        return Sources(self.rules, list(filter(None, sources)))

    @cached_property
    def for_lookups(self) -> Sources:
        return self._sources(0)

    @cached_property
    def for_searches(self) -> Sources:
        """Without the atlas's cheap entries: proving one again gives the user its proof."""
        return self._sources(COSTLY_SECONDS)

    @cached_property
    def _beside_the_records(self) -> Sequence[Source]:
        return self._sources(COSTLY_SECONDS).sources[1:]

    @cached_property
    def book(self) -> Book | None:
        has_book = self.shipped and self.rules.is_classic and book_path(self.rules).exists()
        return Book(book_path(self.rules), self.rules) if has_book else None

    @cached_property
    def shipped_tables(self) -> ShippedTables | None:
        tables = ShippedTables(self.rules) if self.shipped else None
        return tables if tables and tables.plies() else None

    def without_tables(self, ply: int | None = None) -> Store:
        """For a search that needs lengths, or moves at one ply. Its writes are still checked."""
        view = copy(self)
        kept = [
            source.without(ply) if isinstance(source, Tables) else source
            for source in self.for_searches.sources
        ]
        view.for_searches = Sources(self.rules, kept)
        return view

    @property
    def database(self) -> Database | None:
        return self._database.current()

    def prepare(self) -> None:
        for source in self.for_searches.sources:
            if isinstance(source, Tables):
                source.prepare()

    def get(self, state: int) -> Known | None:
        return self.for_searches.get(state)

    def find(self, states: Numbers) -> Records:
        return self.for_searches.find(states)

    def records(self, ply: int, shipped_tables: bool = True) -> Iterator[Records]:
        sources = self.for_searches.sources
        kept = [source for source in sources if shipped_tables or source is not self.shipped_tables]
        return Sources(self.rules, kept).records(ply)

    def add(self, records: Records, tick: Callable[[], None] = lambda: None) -> Records:
        """Stores all that the other sources lack, or none. Returns the records that are new."""
        from pentodb.records.arrays import OPEN
        from pentodb.store.lmdb.bulk import Bulk

        for source in self._beside_the_records:
            if held := source.find(records.states):
                records.refuse_conflicts(held, f"the {source.name}")
                if isinstance(source, Tables):  # it lacks every move and every length
                    held.value[records.has_move | records.has_bounds] = OPEN
                records = held[held.tighten(records)]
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

    def elsewhere(self, path: AnyPath) -> Store:
        """Another database, opened with the same arguments."""
        return Store(path, self._asked_rules, book=self.shipped)

    def of_split(self, rules: Rules) -> Store:
        """Each split of a draft has other rules, and so a database of its own inside this one."""
        path = self.path / SPLITS_FOLDER / rules.arguments["hands"]
        return Store(str(MEMORY) if self.path == MEMORY else path, rules, book=self.shipped)

    def warn_of_splits(self, command: str) -> None:
        """Says that a command leaves them out. `command` covers the one in the folder "$split"."""
        if count := len(list((self.path / SPLITS_FOLDER).glob(f"*/{LABEL}"))):
            import logging
            import shlex

            logging.getLogger("pentodb").warning(
                f"Note: this leaves out the draft in {self.path}, whose {count:,} splits each have "
                "a database of their own. To cover them, run:\n  for split in "
                f"{shlex.quote(str(self.path / SPLITS_FOLDER))}/*; do pentodb {command}; done"
            )
