"""Takes values out of the database's tables, and counts what is left."""

from collections import defaultdict
from collections.abc import Iterable

from pentodb.game.bits import ply_of
from pentodb.store.lmdb.database import Database
from pentodb.store.lmdb.environment import Transaction
from pentodb.store.lmdb.pages import END
from pentodb.store.lmdb.tables import PAGES, read_totals, write_totals
from pentodb.tables.numbering import numbering
from pentodb.tables.packing import Page, Totals
from pentodb.tables.places import places


def remove_from_tables(database: Database, states: Iterable[int]) -> int:
    """Returns how many values it removed. It counts anew, which also mends wrong totals."""
    if not (plies := read_totals(database)):
        return 0
    doomed: defaultdict[bytes, int] = defaultdict(int)
    for state in states:
        if ply_of(state) in plies and (place := places(database.rules).of(state)):
            doomed[PAGES + place[0]] |= 1 << place[1]
    empty = {ply: Totals(numbering(database.rules, ply).count_classes()) for ply in plies}

    def work(transaction: Transaction) -> int:
        totals, changed, removed = read_totals(database, transaction) | empty, {}, 0
        for names, values in database.entries(PAGES, PAGES + END, transaction):
            for name, value in zip(names, values, strict=True):
                page = Page.unpacked(packed := database.unseal(name, value))
                if lost := page.known & doomed.get(name, 0):
                    page, removed = page.only(~lost), removed + lost.bit_count()
                    changed[name] = database.codec.seal(name, packed := page.packed())
                if (ply := name[len(PAGES)]) in empty:
                    totals[ply] = totals[ply].plus(page, len(packed))
        transaction.put_many(list(changed), list(changed.values()))
        write_totals(database, transaction, totals)
        return removed

    return database.environment.write(work)
