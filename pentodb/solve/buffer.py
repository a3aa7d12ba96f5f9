"""Collects proved values in memory, and commits them many at a time."""

import time

import numpy as np

from pentodb.game.arrays.lookups import NO_MOVE, PIECES_WORD
from pentodb.game.arrays.rules import Numbers, array_rules
from pentodb.records.arrays import LOST, WON, Records
from pentodb.records.deduction import behind_moves, parents_of_losses, settle_endings
from pentodb.stop import Stop
from pentodb.store.lmdb.array_codec import Keys, array_codec
from pentodb.store.lmdb.bulk import distinct
from pentodb.store.store import Store

RETROGRADE_TO = 3  # so that every value at plies 0 to 2 that follows from a loss is kept
COMMIT_SECONDS = 0.5
COMMIT_RECORDS = 400_000


class WriteBuffer:
    """What is stored, together with what is proved and waits for its commit.

    A loss at up to `retrograde_to` plies also proves its parents won. Without `save`, values
    are only remembered. With `needs_moves`, a win or a draw that lacks its move counts as unknown.
    Past the openings, a record whose search took fewer than `least_nodes` is not worth keeping.
    """

    def __init__(
        self,
        store: Store,
        *,
        retrograde_to: int = RETROGRADE_TO,
        save: bool = True,
        needs_moves: bool = False,
        least_nodes: int = 0,
    ) -> None:
        self.stored = store
        self.rules, self.arrays = store.rules, array_rules(store.rules)
        self.saves = save
        self._retrograde_to, self._needs_moves = retrograde_to, needs_moves
        self._least_nodes = least_nodes
        self._pending: list[Records] = []
        self._keys: Keys | None = None  # of the one pending records, once they have been merged
        self._committed_at = time.monotonic()

    def find_stored(self, canonical: Numbers) -> Records:
        """`Store.find`, less what is to be proved again for the sake of its move or its proof."""
        found, again = self.stored.find(canonical), canonical[:, PIECES_WORD] == 0
        if again.any() and not self.stored.is_start_worth_proving():
            again[:] = False
        if self._needs_moves:
            again |= found.lacks_move & (found.most > 0)
        if again.any():
            found[again] = Records.of(self.rules, canonical[again])
        return found

    def find(self, states: Numbers) -> Records:
        """A record for each state, in its own orientation, with 0 nodes. It may be OPEN."""
        canonical = states.copy()
        symmetries = self.arrays.canonicalize(canonical)
        found = self.find_stored(canonical)
        if self._pending:
            if self._keys is None:
                self._keys, merged = distinct(self._all_pending())
                self._pending = [merged]
            keys = array_codec(self.rules).keys(canonical)
            at = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
            rows = np.flatnonzero(self._keys[at] == keys)
            part, waiting = found[rows], self._pending[0][at[rows]]
            waiting.refuse_conflicts(part, "the database")
            part.tighten(waiting)
            found[rows] = part
        found.states[:], found.nodes = states, 0
        found.map_moves_back(symmetries)
        settle_endings(found)
        return found

    def add(self, records: Records) -> Records:
        """Enters records, and what follows from them, which it returns in canonical form."""
        records = records[(records.nodes >= self._least_nodes) | (records.ply <= 1)]
        records.move[records.value == LOST] = NO_MOVE
        # The position after a drawing move is not stored, since its own move is not known.
        proved = Records.joined([records, behind_moves(records[records.value == WON])])
        early = proved[proved.ply <= self._retrograde_to]
        entered = Records.joined([proved, parents_of_losses(early)])
        entered.canonicalize()
        # A finished game gets its length, unless that would be all that it adds to a table.
        still = np.flatnonzero(
            ~entered.has_move & ~np.isin(entered.ply, self.stored.tables.plies())
        )
        entered.most[still[self.arrays.count_legal(entered.states[still]) == 0]] = 0
        if len(entered):
            self._pending.append(entered)
            self._keys = None
        return entered[len(records) :]

    def commit(self, stop: Stop | None = None) -> Records:
        """Stores all that waits, in one transaction. Returns the records that were new."""

        def while_waiting() -> None:
            self._pending = []  # if the wait is given up, no last commit may start it again
            if stop:
                stop.check()

        new = Records.listed(self.rules)
        if self.saves and self._pending:
            new = self.stored.add(self._all_pending(), while_waiting)
            self._pending = []
        self._committed_at = time.monotonic()
        return new

    def _all_pending(self) -> Records:
        """Searched records come first: of two for one state, the first is kept, with its effort."""
        records = Records.joined(self._pending)
        return records[np.argsort(records.nodes == 0, kind="stable")]

    def is_commit_due(self) -> bool:
        waited = time.monotonic() - self._committed_at
        return waited > COMMIT_SECONDS or sum(map(len, self._pending)) > COMMIT_RECORDS
