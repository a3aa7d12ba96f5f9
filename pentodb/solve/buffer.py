"""Collects proved values in memory, and commits them many at a time."""

import time
from functools import lru_cache

from pentodb.errors import ConflictError
from pentodb.game.bits import ply_of
from pentodb.game.cuts import last_moves
from pentodb.game.position import Position
from pentodb.game.symmetry import symmetry_of
from pentodb.solve.batches import Finding
from pentodb.store.record import Origin, Record
from pentodb.store.store import Fact, Knowledge

COMMIT_SECONDS = 0.5
COMMIT_RECORDS = 2000


class Ledger:
    """What is stored, together with what is proved and waits for its commit.

    A loss at up to `retrograde_to` plies also proves its parents won. Without `store`, values
    are only remembered.
    """

    def __init__(self, knowledge: Knowledge, *, retrograde_to: int, store: bool = True) -> None:
        self.board = knowledge.board
        self._knowledge = knowledge
        self._symmetry = symmetry_of(self.board)
        self._orient = lru_cache(64)(self._symmetry.orient)  # a state is looked up, then entered
        self._retrograde_to = retrograde_to
        self.stores = store
        self._pending: dict[int, Record] = {}
        self._committed_at = time.monotonic()

    def get(self, state: int) -> Fact | None:
        if self._pending:
            canonical, turn = self._orient(state)
            if record := self._pending.get(canonical):
                return Fact(record.move and self._symmetry.undo(turn, record.move), "database")
        return self._knowledge.get(state)

    def record(self, finding: Finding, origin: Origin = Origin.SEARCH) -> None:
        """Enters a value, the lost child behind it if it is a win, and what follows from them."""
        state, move, nodes = finding
        lost = state if move is None else state | move
        if move is not None and self._is_news(lost, won=False):
            self._enter(Record(lost, None, origin))
        self._enter(Record(state, move, origin, nodes))
        if ply_of(lost) <= self._retrograde_to:
            for last in last_moves(self.board, lost):
                if self._is_news(lost ^ last, won=True):
                    self._enter(Record(lost ^ last, last, Origin.RETROGRADE))

    def commit(self) -> list[Record]:
        """Stores all that waits, in one transaction. Returns the records that were new."""
        new = []
        if self.stores and self._pending:
            new = self._knowledge.add(self._pending.values())
            self._pending.clear()
        self._committed_at = time.monotonic()
        return new

    def is_commit_due(self) -> bool:
        waited = time.monotonic() - self._committed_at
        return waited > COMMIT_SECONDS or len(self._pending) > COMMIT_RECORDS

    def _is_news(self, state: int, *, won: bool) -> bool:
        fact = self.get(state)
        if fact is not None and (fact.move is not None) != won:
            raise self._conflict(state)
        return fact is None

    def _enter(self, record: Record) -> None:
        canonical, turn = self._orient(record.state)
        waiting = self._pending.get(canonical)
        if waiting is not None and (waiting.move is None) != (record.move is None):
            raise self._conflict(canonical)
        move = record.move and self._symmetry.apply(turn, record.move)
        self._pending[canonical] = Record(canonical, move, record.origin, record.nodes)

    def _conflict(self, state: int) -> ConflictError:
        return ConflictError(
            f"a new proof contradicts the known value of {Position.from_state(self.board, state)}; "
            "check the database with `pentodb verify --level proof`"
        )
