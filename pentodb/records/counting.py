"""Keeps a `Tally` up with tables of records."""

import numpy as np

from pentodb.game.arrays.lookups import as_states
from pentodb.game.arrays.rules import plies_of
from pentodb.native.arguments import Column, Matrix
from pentodb.records.arrays import DRAWN, FIELDS, LEAST, LOST, MOST, NODES, ORIGIN, VALUE, WON
from pentodb.records.record import Origin
from pentodb.records.tally import COLUMNS, Tally

COSTLIEST = 10
NO_LENGTH = -1
_VALUE_COLUMNS = {"wins": WON, "losses": LOST, "draws": DRAWN}


def lengths_of(table: Matrix) -> Column:
    """Each record's `plies_left`, or NO_LENGTH for a draw and for one that is only bounded."""
    exact = (table[:, LEAST] == table[:, MOST]) & (table[:, VALUE] != DRAWN)
    return np.where(exact, table[:, MOST], NO_LENGTH)


def count(tally: Tally, table: Matrix, sign: int = 1) -> None:
    """Adds records; or with a `sign` of -1, takes back those that tighter ones will replace."""
    plies = plies_of(table)
    for ply in np.flatnonzero(np.bincount(plies)).tolist():
        part, row = table[plies == ply], tally.plies.setdefault(ply, dict.fromkeys(COLUMNS, 0))
        exact = np.bincount((lengths := lengths_of(part))[lengths != NO_LENGTH])
        counts = {name: np.count_nonzero(part[:, VALUE] == v) for name, v in _VALUE_COLUMNS.items()}
        counts |= {o.name.lower(): np.count_nonzero(part[:, ORIGIN] == o) for o in Origin}
        counts |= {f"length {length}": number for length, number in enumerate(exact)}
        for name, number in (counts | {"nodes": part[:, NODES].sum()}).items():
            row[name] = row.get(name, 0) + sign * int(number)
            if not row[name] and name not in COLUMNS:
                del row[name]
    if sign > 0 and len(table):
        least = max(1, np.sort(table[:, NODES])[-COSTLIEST:][0])
        costly = table[table[:, NODES] >= least]
        states = as_states(costly, table.shape[1] - FIELDS)
        efforts = {state: nodes for nodes, state in tally.costliest}
        efforts.update(zip(states, costly[:, NODES].tolist(), strict=True))
        tally.costliest = sorted((nodes, state) for state, nodes in efforts.items())[-COSTLIEST:]
