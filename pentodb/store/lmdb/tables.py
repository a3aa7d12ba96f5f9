"""The database's tables. Their pages and their totals are notes."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from pentodb.errors import ConflictError
from pentodb.game.game import Game
from pentodb.records.record import Record
from pentodb.rules import Rules
from pentodb.store.lmdb.database import NOTE, Database
from pentodb.store.lmdb.environment import Transaction
from pentodb.store.lmdb.source import DatabaseSource
from pentodb.tables.source import Tables

if TYPE_CHECKING:
    from pentodb.tables.packing import Page, Totals

TOTALS = NOTE + b"tables"
PAGES = NOTE + b"table/"
_BYTES_A_PAGE = 2000


class DatabaseTables(Tables):
    def __init__(self, rules: Rules, records: DatabaseSource) -> None:
        super().__init__(rules)
        self._records, self._opened = records, records.opened
        self._seen: tuple[object, list[int]] = None, []

    def get(self, state: int) -> Record | None:
        # The records are asked first, and have just looked on the disk for a missing database.
        return super().get(state) if self._records.is_open else None

    def plies(self) -> Sequence[int]:
        """It reads them again only after the file has changed."""
        if not (database := self._opened()):
            return ()
        if (stamp := database.environment.stamp) != self._seen[0]:
            self._seen = stamp, list(self.totals())
        return self._seen[1]

    def totals(self) -> dict[int, Totals]:
        database = self._opened()
        return read_totals(database) if database else {}

    def read(self, keys: Sequence[bytes]) -> list[bytes]:
        if not (database := self._opened()):
            return [b""] * len(keys)
        names = [PAGES + key for key in keys]
        return list(map(database.unseal, names, database.read_sealed(names)))


def add_pages(
    database: Database,
    ply: int,
    positions: int,
    pages: Mapping[bytes, Page],
    tick: Callable[[], None] = lambda: None,
) -> int:
    """`join_pages`, in a transaction of its own."""
    return database.environment.write(
        lambda transaction: join_pages(database, transaction, ply, positions, pages),
        len(pages) * _BYTES_A_PAGE,
        tick,
    )


def join_pages(
    database: Database,
    transaction: Transaction,
    ply: int,
    positions: int,
    pages: Mapping[bytes, Page],
) -> int:
    """Adds values to a table of so many positions, which it makes if need be. Returns how many."""
    from pentodb.tables.packing import Page, Totals

    every = read_totals(database, transaction)
    totals = before = every.get(ply, Totals(positions))
    keys = sorted(pages)
    names, changed = [PAGES + key for key in keys], {}
    for key, name, value in zip(keys, names, transaction.get_many(names, True), strict=True):
        held = Page.unpacked(packed := database.unseal(name, value))
        refuse_disputes(database.rules, key, pages[key], held, "the database")
        if (page := held.joined(pages[key])) != held:
            totals = totals.plus(held, len(packed), -1).plus(page, len(packed := page.packed()))
            changed[name] = packed
    if changed or ply not in every:
        database.put(transaction, changed)
        write_totals(database, transaction, every | {ply: totals})
    return totals.known - before.known


def refuse_disputes(rules: Game, key: bytes, given: Page, held: Page, holder: str) -> None:
    if disputed := given.disputed(held):
        from pentodb.tables.numbering import numbering
        from pentodb.tables.packing import value_in

        numbers, slot = numbering(rules, key[0]), disputed.bit_length() - 1
        start = numbers.pages[numbers.keys.index(key)]
        ours, theirs = (value_in(page.packed(), slot) for page in (given, held))
        moves = numbers.moves_of(start + slot, start + slot + 1)[0]
        raise ConflictError(
            f"{rules.describe(sum(rules.placements[move] for move in moves))} is given as a "
            f"{ours}, but the table of {holder} has it as a {theirs}; check the database with "
            "`pentodb verify --level proof`"
        )


def write_totals(database: Database, transaction: Transaction, totals: dict[int, Totals]) -> None:
    text = json.dumps({ply: totals[ply]._asdict() for ply in sorted(totals)})
    database.put(transaction, {TOTALS: text.encode()})


def read_totals(database: Database, within: Transaction | None = None) -> dict[int, Totals]:
    if not (text := database.read(TOTALS, within)):
        return {}
    from pentodb.tables.packing import Totals

    return {int(ply): Totals(**row) for ply, row in json.loads(text).items()}
