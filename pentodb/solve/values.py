"""The values and lengths of whole batches of positions."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from pentodb.errors import InputError
from pentodb.game.arrays.batches import Batch, as_batch, games_of, rows_of
from pentodb.game.arrays.rules import Numbers, array_rules
from pentodb.records.arrays import Records
from pentodb.records.deduction import (
    settle_endings,
)
from pentodb.solve.solver import Solver
from pentodb.store.store import Store

Codes = NDArray[np.int8]

_ROWS_AT_ONCE = 1 << 20


def values(solver: Solver, batch: Batch, search: bool) -> Codes:
    return _joined(records.value for records in _look_up(solver, batch, search))


def lengths(solver: Solver, batch: Batch, search: bool) -> Codes:
    return _joined(part.length for part in _look_up(replace(solver, length=True), batch, search))


def _joined(parts: Iterable[Numbers]) -> Codes:
    return np.concatenate([np.zeros(0, np.int8), *(part.astype(np.int8) for part in parts)])


def _look_up(solver: Solver, batch: Batch, search: bool) -> Iterator[Records]:
    store, arrays = solver.store, array_rules(solver.store.rules)
    rows = rows_of(batch, store.rules)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        arrays.canonicalize(states := rows[start : start + _ROWS_AT_ONCE])
        records = (store.for_searches if search else store.for_lookups).find(states)
        missing = np.flatnonzero(~records.is_known)
        games_of(states[missing], store.rules, start + missing)  # raises if a row is no position
        settle_endings(records, missing)
        if solver.length:
            records.most[arrays.count_legal(states) == 0] = 0
        if search and (asked := ~records.is_exact if solver.length else ~records.is_known).any():
            with solver.searching() as searching:
                records[asked] = searching.prove_array(states[asked])
        yield records


def arrays(store: Store, ply: int | None) -> Iterator[tuple[Batch, Codes]]:
    store.require()
    if ply is not None and not 0 <= ply <= store.rules.longest_game:
        raise InputError(f"the ply must be from 0 to {store.rules.longest_game}, not {ply}")
    return (
        (as_batch(records.states, store.rules), records.value.astype(np.int8))
        for each in (range(store.rules.longest_game + 1) if ply is None else [ply])
        for records in store.records(each)
        if records
    )
