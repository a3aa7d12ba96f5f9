"""Adds arrays of records to a `Tally`."""

import numpy as np

from pentodb.records.arrays import DRAWN, LOST, NO_LENGTH, WON, Records
from pentodb.records.record import STORED_ORIGINS
from pentodb.records.tally import COLUMNS, Tally

COSTLIEST = 10
_VALUE_COLUMNS = {"wins": WON, "losses": LOST, "draws": DRAWN}


def count(tally: Tally, records: Records, sign: int = 1) -> None:
    """Adds records; or with a `sign` of -1, takes back those that tighter ones will replace."""
    plies = records.ply
    for ply in np.flatnonzero(np.bincount(plies)).tolist():
        part, row = records[plies == ply], tally.plies.setdefault(ply, dict.fromkeys(COLUMNS, 0))
        exact = np.bincount((lengths := part.length)[lengths != NO_LENGTH])
        counts = {name: np.count_nonzero(part.value == v) for name, v in _VALUE_COLUMNS.items()}
        counts |= {o.name.lower(): np.count_nonzero(part.origin == o) for o in STORED_ORIGINS}
        counts |= {f"length {length}": number for length, number in enumerate(exact)}
        for name, number in (counts | {"nodes": part.nodes.sum()}).items():
            row[name] = row.get(name, 0) + sign * int(number)
            if not row[name] and name not in COLUMNS:
                del row[name]
    if sign > 0 and len(records):
        costly = records[records.nodes >= max(1, np.sort(records.nodes)[-COSTLIEST:][0])]
        efforts = {state: nodes for nodes, state in tally.costliest}
        efforts.update((record.state, record.nodes) for record in costly)
        tally.costliest = sorted((nodes, state) for state, nodes in efforts.items())[-COSTLIEST:]
