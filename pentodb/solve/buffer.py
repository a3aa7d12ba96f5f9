"""Collects proved values in memory, and commits them many at a time."""

import time

import numpy as np

from pentodb.game.arrays.lookups import NO_MOVE
from pentodb.game.arrays.rules import plies_of
from pentodb.native.arguments import Matrix
from pentodb.records.arrays import (
    LOST,
    MOVE,
    NODES,
    VALUE,
    WON,
    canonicalize,
    make_table,
    tighten,
    turn_moves,
)
from pentodb.records.deduction import behind_moves, parents_of_losses, settle_endings
from pentodb.stop import Stop
from pentodb.store.bulk_store import BulkStore
from pentodb.store.lmdb.array_codec import Keys, array_codec
from pentodb.store.lmdb.bulk import distinct, refuse_conflicts
from pentodb.store.store import Store

COMMIT_SECONDS = 0.5
COMMIT_RECORDS = 400_000


class WriteBuffer:
    """What is stored, together with what is proved and waits for its commit.

    A loss at up to `retrograde_to` plies also proves its parents won. Without `save`, values
    are only remembered.
    """

    def __init__(self, store: Store, *, retrograde_to: int, save: bool = True) -> None:
        self.stored = BulkStore(store)
        self.rules, self.arrays = store.rules, self.stored.arrays
        self.saves = save
        self._retrograde_to = retrograde_to
        self._pending: list[Matrix] = []
        self._keys: Keys | None = None  # of the one pending table, once they have been merged
        self._committed_at = time.monotonic()

    def find(self, states: Matrix) -> Matrix:
        """A record for each state, in its own orientation and with no effort. It may be OPEN."""
        canonical = states[:, : self.arrays.words].copy()
        turns = self.arrays.canonicalize(canonical)
        found = self.stored.find(canonical)
        if self._pending:
            if self._keys is None:
                self._keys, merged = distinct(self.arrays, self._all_pending())
                self._pending = [merged]
            keys = array_codec(self.rules).keys(canonical)
            at = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
            rows = np.flatnonzero(self._keys[at] == keys)
            part, waiting = found[rows], self._pending[0][at[rows]]
            refuse_conflicts(self.arrays, waiting, part, "the database")
            tighten(part, waiting)
            found[rows] = part
        found[:, :VALUE], found[:, NODES] = states[:, : self.arrays.words], 0
        turn_moves(self.arrays, found, np.array(self.rules.symmetry.inverses)[turns])
        settle_endings(self.arrays, found)
        return found

    def add(self, table: Matrix) -> Matrix:
        """Enters records, and what follows from them, which it returns in canonical form."""
        table = table.copy()
        table[table[:, VALUE] == LOST, MOVE] = NO_MOVE
        # A draw is not stored without a move of its own.
        proved = np.concatenate([table, behind_moves(self.arrays, table[table[:, VALUE] == WON])])
        early = proved[plies_of(proved) <= self._retrograde_to]
        entered = np.concatenate([proved, parents_of_losses(self.arrays, early)])
        canonicalize(self.arrays, entered)
        if len(entered):
            self._pending.append(entered)
            self._keys = None
        return entered[len(table) :]

    def commit(self, stop: Stop | None = None) -> Matrix:
        """Stores all that waits, in one transaction. Returns the records that were new."""

        def while_waiting() -> None:
            self._pending = []  # if the wait is given up, no last commit may start it again
            if stop:
                stop.check()

        new = make_table(self.arrays.rows([]))
        if self.saves and self._pending:
            new = self.stored.add(self._all_pending(), while_waiting)
            self._pending = []
        self._committed_at = time.monotonic()
        return new

    def _all_pending(self) -> Matrix:
        """Those that were searched for come first, so as not to give way to the same, deduced."""
        table = np.concatenate(self._pending)
        return table[np.argsort(table[:, NODES] == 0, kind="stable")]

    def is_commit_due(self) -> bool:
        waited = time.monotonic() - self._committed_at
        return waited > COMMIT_SECONDS or sum(map(len, self._pending)) > COMMIT_RECORDS
