"""Adds arrays of records to a `Tally`."""

import numpy as np

from pentodb.game.value import CODES
from pentodb.records.arrays import NO_LENGTH, Records
from pentodb.records.tally import ORIGIN_COLUMNS, VALUE_COLUMNS, Tally

COSTLIEST = 10


def count(tally: Tally, records: Records, sign: int = 1) -> None:
    """Adds records; or with a `sign` of -1, takes back those that tighter ones will replace."""
    plies = records.ply
    for ply in np.flatnonzero(np.bincount(plies)).tolist():
        part = records[plies == ply]
        exact = np.bincount((lengths := part.length)[lengths != NO_LENGTH])
        counts = {
            name: np.count_nonzero(part.value == CODES[v]) for v, name in VALUE_COLUMNS.items()
        }
        counts |= dict(zip(ORIGIN_COLUMNS, np.bincount(part.origin), strict=False))
        counts |= {f"length {length}": number for length, number in enumerate(exact)}
        tally.add(ply, counts | {"nodes": part.nodes.sum()}, sign)
    if sign > 0 and len(records):
        costly = records[records.nodes >= max(1, np.sort(records.nodes)[-COSTLIEST:][0])]
        efforts = {state: nodes for nodes, state in tally.costliest}
        efforts.update((record.state, record.nodes) for record in costly)
        tally.costliest = sorted((nodes, state) for state, nodes in efforts.items())[-COSTLIEST:]
