"""Removes each suspect, and the positions above it, as their values may have been backed up."""

import numpy as np

from pentodb.native.arguments import Table
from pentodb.store.bulk import Bulk
from pentodb.store.database import Database
from pentodb.store.tables import OPEN, VALUE
from pentodb.verify.findings import Findings
from pentodb.verify.solver.rules import OwnRules

MOST_UNSTORED = 10_000
"""Ancestors double with each ply. Past so many, the walk goes on only through stored ones, which
are all that a value is ever backed up through."""


def repair(rules: OwnRules, database: Database, findings: Findings) -> int:
    """Returns how many entries it removed."""
    bulk, doomed = Bulk(database), set(findings.suspects)
    suspects = rules.rows(doomed)
    layer: Table = suspects[rules.are_reachable(suspects)]
    while len(layer := rules.distinct(rules.parents(layer)[1])):
        if len(layer) > MOST_UNSTORED:
            layer = layer[bulk.find(layer, [])[:, VALUE] != OPEN]
        states = rules.states(layer)
        layer = layer[np.array([state not in doomed for state in states], bool)]
        doomed.update(states)
    return bulk.remove(doomed, findings.bad_keys)
