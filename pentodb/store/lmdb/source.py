"""The database as a source. It may not exist yet, and may be replaced while it is open."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from pentodb.records.record import Record
from pentodb.records.tally import Tally
from pentodb.rules import Rules
from pentodb.store.lmdb.database import Database
from pentodb.store.lmdb.folder import DATA
from pentodb.store.lmdb.memory import MEMORY, MemoryDatabase

if TYPE_CHECKING:
    from pentodb.game.arrays.rules import Numbers
    from pentodb.records.arrays import Records

_MANY = 5000


class DatabaseSource:
    name = "database"

    def __init__(self, path: Path, rules: Rules) -> None:
        self._path, self._rules, self._data_file = path, rules, str(path / DATA)
        self._lock = threading.RLock()
        self._opened: Database | None = MemoryDatabase(rules) if path == MEMORY else None

    def current(self) -> Database | None:
        """The one on disk now: None until someone, perhaps another process, creates it."""
        if (opened := self._opened) and not opened.is_current():
            self.close()
        if self._opened is None and self.exists():
            with self._lock:
                self._opened = self._opened or Database(self._path, self._rules)
        return self._opened

    def opened(self) -> Database | None:
        """Quicker than `current`: it does not notice one that was deleted or replaced."""
        return self._opened or self.current()

    @property
    def is_open(self) -> bool:
        return self._opened is not None

    def exists(self) -> bool:
        return self._path == MEMORY or os.access(self._data_file, os.F_OK)

    def create(self) -> Database:
        with self._lock:
            database = self._opened = self.current() or Database.create(self._path, self._rules)
        database.check_writable()
        return database

    def close(self) -> None:
        with self._lock:
            if self._opened and self._path != MEMORY:
                self._opened.close()
                self._opened = None

    def get(self, state: int) -> Record | None:
        database = self._opened or self.current()
        return database.get(state) if database else None

    def find(self, states: Numbers) -> Records | None:
        import numpy as np

        from pentodb.game.arrays.rules import plies_of
        from pentodb.store.lmdb.bulk import Bulk

        if not (database := self.current()):
            return None
        # A ply that is kept as a table often has no record, which the totals show at once.
        if (
            len(states) >= _MANY
            and not np.isin(plies_of(states), list(database.tally().plies)).any()
        ):
            return None
        return Bulk(database).find(states)

    def records(self, ply: int) -> Iterable[Records]:
        from pentodb.store.lmdb.bulk import Bulk

        return Bulk(database).records(ply) if (database := self.current()) else ()

    def tally(self) -> Tally:
        return database.tally() if (database := self.current()) else Tally()
