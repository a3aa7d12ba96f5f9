"""Removes each suspect, and the positions above it, as their values may have been backed up."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from pentodb.game.arrays.rules import Numbers
from pentodb.game.bits import ply_of
from pentodb.store.lmdb.bulk import Bulk
from pentodb.store.lmdb.database import Database
from pentodb.store.lmdb.environment import Transaction
from pentodb.store.lmdb.pages import END
from pentodb.store.lmdb.tables import PAGES, read_totals, write_totals
from pentodb.tables.numbering import numbering
from pentodb.tables.packing import Page, Totals
from pentodb.tables.places import places
from pentodb.verify.evidence import Evidence
from pentodb.verify.solver.rules import OwnRules

MOST_UNSTORED = 10_000
"""The walk upwards also passes through unstored positions, but they double with each ply. Past so
many it follows only stored ones, which is enough: no value is backed up through the others."""


def repair(rules: OwnRules, database: Database, own: Evidence) -> int:
    """Returns how many entries it removed."""
    doomed = set(own.findings.suspects)
    suspects = rules.rows(doomed)
    layer: Numbers = suspects[rules.are_reachable(suspects)[0]]
    while len(layer):
        above: set[int] = set()
        for some in np.array_split(layer, 1 + len(layer) // 100):
            parents = rules.parents(some)[1]
            if len(above) + len(parents) > MOST_UNSTORED:
                parents = parents[own.find(parents).is_known]
            above |= set(rules.states(parents)) - doomed
        doomed |= above
        layer = rules.rows(above)
    removed = Bulk(database).remove(doomed, own.findings.bad_keys)
    return removed + _remove_from_tables(database, doomed)


def _remove_from_tables(database: Database, states: Iterable[int]) -> int:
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
                    changed[name] = packed = page.packed()
                if (ply := name[len(PAGES)]) in empty:
                    totals[ply] = totals[ply].plus(page, len(packed))
        database.put(transaction, changed)
        write_totals(database, transaction, totals)
        return removed

    return database.environment.write(work)
