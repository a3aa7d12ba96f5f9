"""Removes each suspect, and the positions above it, as their values may have been backed up."""

import numpy as np

from pentodb.game.arrays.rules import Numbers
from pentodb.store.lmdb.bulk import Bulk
from pentodb.store.lmdb.database import Database
from pentodb.store.lmdb.mending import remove_from_tables
from pentodb.verify.evidence import Evidence
from pentodb.verify.findings import Findings
from pentodb.verify.solver.rules import OwnRules

MOST_UNSTORED = 10_000
"""Ancestors double with each ply. Past so many, the walk goes on only through stored ones, which
are all that a value is ever backed up through."""


def repair(rules: OwnRules, database: Database, own: Evidence, findings: Findings) -> int:
    """Returns how many entries it removed."""
    doomed = set(findings.suspects)
    suspects = rules.rows(doomed)
    layer: Numbers = suspects[rules.are_reachable(suspects)[0]]
    while len(layer):
        above: set[int] = set()
        for some in np.array_split(layer, 1 + len(layer) // 100):
            parents = rules.distinct(rules.parents(some)[1])
            if len(above) + len(parents) > MOST_UNSTORED:
                parents = parents[own.find(parents).is_known]
            above |= set(rules.states(parents)) - doomed
        doomed |= above
        layer = rules.rows(above)
    removed = Bulk(database).remove(doomed, findings.bad_keys)
    return removed + remove_from_tables(database, doomed)
