"""The values and lengths of whole batches of positions."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from pentodb.errors import InputError
from pentodb.game.arrays.batches import Batch, as_batch, games_of, rows_of
from pentodb.game.value import CODES
from pentodb.native.arguments import Column, Matrix
from pentodb.records.arrays import MOST, OPEN, VALUE
from pentodb.records.counting import lengths_of
from pentodb.records.deduction import is_exact, settle_endings
from pentodb.solve.lookup import from_atlas
from pentodb.solve.solver import Solver
from pentodb.store.bulk_store import BulkStore
from pentodb.store.store import Store

Codes = NDArray[np.int8]

_ROWS_AT_ONCE = 1 << 20


def values(solver: Solver, batch: Batch, search: bool) -> Codes:
    return _joined(table[:, VALUE] for table in _look_up(solver, batch, search))


def lengths(solver: Solver, batch: Batch, search: bool) -> Codes:
    return _joined(map(lengths_of, _look_up(replace(solver, length=True), batch, search)))


def _joined(parts: Iterable[Column]) -> Codes:
    return np.concatenate([np.zeros(0, np.int8), *(part.astype(np.int8) for part in parts)])


def _look_up(solver: Solver, batch: Batch, search: bool) -> Iterator[Matrix]:
    rules, stored = solver.store.rules, BulkStore(solver.store)
    rows = rows_of(batch, rules)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        stored.arrays.canonicalize(states := rows[start : start + _ROWS_AT_ONCE])
        table = stored.find(states)
        missing = np.flatnonzero(table[:, VALUE] == OPEN)
        empty = missing[~states[missing].any(axis=1)]
        if len(empty) and not search and (known := from_atlas(solver.store, 0)):
            table[empty, VALUE] = CODES[known.value]
        games_of(states[missing], rules, start + missing)  # what is stored is a position
        settle_endings(stored.arrays, table, missing)
        if solver.length:
            table[stored.arrays.count_legal(table) == 0, MOST] = 0
        if search:
            asked = np.flatnonzero(~is_exact(table) if solver.length else table[:, VALUE] == OPEN)
            if len(asked):
                with solver.searching() as searching:
                    table[asked] = searching.prove_table(states[asked])
        yield table


def arrays(store: Store, ply: int | None) -> Iterator[tuple[Batch, Codes]]:
    store.require()
    if ply is not None and not 0 <= ply <= store.rules.longest_game:
        raise InputError(f"the ply must be from 0 to {store.rules.longest_game}, not {ply}")
    return (
        (as_batch(table, store.rules), table[:, VALUE].astype(np.int8))
        for each in (range(store.rules.longest_game + 1) if ply is None else [ply])
        for table in BulkStore(store).tables(each)
        if len(table)
    )
