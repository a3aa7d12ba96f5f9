"""`Store`, for whole tables: the database and the book behind one face."""

from collections.abc import Iterator

import numpy as np

from pentodb.errors import CorruptionError
from pentodb.game.arrays.lookups import NO_MOVE
from pentodb.game.arrays.rules import array_rules
from pentodb.native.arguments import Matrix
from pentodb.records.arrays import MOVE, OPEN, VALUE, describe, make_table, tighten
from pentodb.store.lmdb.bulk import Bulk, Tick, refuse_conflicts
from pentodb.store.shipped.book_arrays import book_table
from pentodb.store.store import Store


class BulkStore:
    """States are canonical."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.arrays = array_rules(store.rules)

    def find(self, states: Matrix) -> Matrix:
        """A row for each state, OPEN if nothing is known of it."""
        states, database = states[:, : self.arrays.words], self._store.database
        found = (
            Bulk(database).find(np.ascontiguousarray(states)) if database else make_table(states)
        )
        if (in_book := self._from_book(found)) is not None:
            agreeing = (found[:, VALUE] == OPEN) | (found[:, VALUE] == in_book[:, VALUE])
            in_book[~agreeing] = found[~agreeing]
            tighten(found, in_book)
        moving = found[found[:, MOVE] != NO_MOVE]
        if len(faulty := moving[~self.arrays.are_legal(moving, moving[:, MOVE])]):
            position = describe(self.arrays, faulty[0])
            raise CorruptionError(f"the database holds an illegal move for {position}")
        return found

    def add(self, table: Matrix, tick: Tick = lambda: None) -> Matrix:
        """Stores all that the book lacks, or none. Returns the records of states that are new."""
        if (in_book := self._from_book(table)) is not None:
            refuse_conflicts(self.arrays, table, in_book, "the book")
            table = in_book[tighten(in_book, table)]
        return Bulk(self._store.create()).add(table, tick)

    def tables(self, ply: int) -> Iterator[Matrix]:
        """The database's records at a ply, then the book's others."""
        if database := self._store.database:
            yield from Bulk(database).tables(ply)
        if book := self._store.book:
            table = book_table(book).table(ply)
            yield table[Bulk(database).find(table)[:, VALUE] == OPEN] if database else table

    def _from_book(self, rows: Matrix) -> Matrix | None:
        book = self._store.book
        early = book_table(book).may_hold(rows) if book else ()
        if not (book and len(early)):
            return None
        found = make_table(rows[:, : self.arrays.words])
        found[early] = book_table(book).find(rows[early])
        return found
