"""Collects proved values in memory, and commits them many at a time."""

import time

from pentodb.errors import ConflictError
from pentodb.game.bits import ply_of
from pentodb.game.value import LOSS, WIN, Value
from pentodb.stop import Stop
from pentodb.store.record import Origin, Record
from pentodb.store.store import Known, Store

COMMIT_SECONDS = 0.5
COMMIT_RECORDS = 2000


class WriteBuffer:
    """What is stored, together with what is proved and waits for its commit.

    A loss at up to `retrograde_to` plies also proves its parents won. Without `save`, values
    are only remembered.
    """

    def __init__(self, store: Store, *, retrograde_to: int, save: bool = True) -> None:
        self.rules = store.rules
        self._store = store
        self._retrograde_to = retrograde_to
        self.saves = save
        self._pending: dict[int, Record] = {}
        self._committed_at = time.monotonic()

    def get(self, state: int) -> Known | None:
        return self._store.get(state, self._pending)

    def add(self, record: Record) -> None:
        """Enters a value, the lost child behind it if it is a win, and what follows from them."""
        lost = record.state | (record.move or 0)
        if record.value is WIN and self._is_news(lost, LOSS):
            self._enter(Record(lost, LOSS, None, record.origin))
        self._enter(record)
        if ply_of(lost) <= self._retrograde_to:
            for last in self.rules.last_moves(lost):
                if self._is_news(lost ^ last, WIN):
                    self._enter(Record(lost ^ last, WIN, last, Origin.RETROGRADE))

    def commit(self, stop: Stop | None = None) -> list[Record]:
        """Stores all that waits, in one transaction. Returns the records that were new."""

        def while_waiting() -> None:
            self._pending = {}  # if the wait is given up, no last commit may start it again
            if stop:
                stop.check()

        new = []
        if self.saves and self._pending:
            new = self._store.add_canonical(self._pending.values(), while_waiting)
            self._pending.clear()
        self._committed_at = time.monotonic()
        return new

    def is_commit_due(self) -> bool:
        waited = time.monotonic() - self._committed_at
        return waited > COMMIT_SECONDS or len(self._pending) > COMMIT_RECORDS

    def _is_news(self, state: int, value: Value) -> bool:
        known = self.get(state)
        if known and known.value is not value:
            raise self._conflict(state)
        return known is None

    def _enter(self, record: Record) -> Record:
        """Returns it in canonical form."""
        record = self._store.canonical(record)
        if self._pending.get(record.state, record).value is not record.value:
            raise self._conflict(record.state)
        self._pending[record.state] = record
        return record

    def _conflict(self, state: int) -> ConflictError:
        return ConflictError(
            f"a new proof contradicts the known value of {self.rules.describe(state)}; "
            "check the database with `pentodb verify --level proof`"
        )
