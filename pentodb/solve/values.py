"""The values and lengths of whole batches of positions."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from pentodb.game.arrays.batches import Batch, as_batch, reachable_rows, require_reachable, rows_of
from pentodb.game.arrays.rules import Numbers, array_rules
from pentodb.game.value import ILLEGAL
from pentodb.records.arrays import LOST, Records
from pentodb.records.deduction import settle_endings
from pentodb.solve.solver import Solver
from pentodb.store.shipped.tables import ShippedTables
from pentodb.store.store import Store
from pentodb.whole_numbers import whole_number

Codes = NDArray[np.int8]

WORTH_STORING = (
    1000  # nodes: a shorter search costs little more than storing and finding its result
)
_ROWS_AT_ONCE = 1 << 20


def values(solver: Solver, batch: Batch, search: bool) -> Codes:
    return _joined(records.value for records in _look_up(solver, batch, search))


def lengths(solver: Solver, batch: Batch, search: bool) -> Codes:
    return _joined(part.length for part in _look_up(replace(solver, length=True), batch, search))


def action_values(solver: Solver, batch: Batch, search: bool) -> Codes:
    rules = solver.store.rules
    rows = reachable_rows(batch, rules)
    found = np.full((len(rows), len(rules.placements)), ILLEGAL, np.int8)
    children_so_far = np.cumsum(array_rules(rules).count_legal(rows))
    cuts = np.flatnonzero(np.diff(children_so_far // _ROWS_AT_ONCE)) + 1
    for some, into in zip(np.split(rows, cuts), np.split(found, cuts), strict=True):
        _value_actions(solver, some, search, into)
    return found


def _value_actions(solver: Solver, rows: Numbers, search: bool, into: Codes) -> None:
    """Like `query --moves`, it uses what a position's own record says of its moves."""
    store, arrays = solver.store, array_rules(solver.store.rules)
    arrays.canonicalize(canonical := rows.copy())
    own = store.find(canonical)
    lost, others = np.flatnonzero(own.value == LOST), np.flatnonzero(own.value != LOST)
    into[lost] = np.where(arrays.legal_flags(rows[lost]), np.int8(LOST), np.int8(ILLEGAL))

    own, (states, moves, parents) = own[others], arrays.children(rows[others])
    arrays.canonicalize(states)
    children = store.find(states)
    # The stored move, and any move that is its mirror image, achieves the position's value.
    after_best = canonical[others]
    after_best[own.has_move] = own[own.has_move].after_moves()
    arrays.canonicalize(after_best)
    best = np.flatnonzero(states[:, 0] == after_best[parents, 0])  # one word first, for speed
    best = best[(states[best] == after_best[parents[best]]).all(axis=1)]
    children.value[best] = -own.value[parents[best]]
    settle_endings(children)
    _search_the_rest(solver, children, search)
    into[others[parents], moves] = -children.value.astype(np.int8)


def _search_the_rest(solver: Solver, records: Records, search: bool) -> None:
    """The probe takes what it can. With `search`, a search that stores takes the rest."""
    if not (search or solver.store.stored_plies):
        return
    asked = ~records.is_exact if solver.length else ~records.is_known
    if (probing := asked & solver.store.probes(records.ply)).any():
        from pentodb.solve.probe import probe

        part = Records.of(records.rules, records.states[probing])
        probe(part, solver.length, solver.stop, solver.workers if search else 1)
        part.refuse_conflicts(records[probing], "the database")
        records[probing] = part
    if search and (asked := asked & ~probing).any():
        with solver.searching(least_nodes=WORTH_STORING) as searching:
            records[asked] = searching.prove_array(records.states[asked])


def _joined(parts: Iterable[Numbers]) -> Codes:
    return np.concatenate([np.zeros(0, np.int8), *(part.astype(np.int8) for part in parts)])


def _look_up(solver: Solver, batch: Batch, search: bool) -> Iterator[Records]:
    store, arrays = solver.store, array_rules(solver.store.rules)
    rows = rows_of(batch, store.rules)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        arrays.canonicalize(states := rows[start : start + _ROWS_AT_ONCE])
        records = store.find(states)
        missing = np.flatnonzero(~records.is_known)
        require_reachable(states[missing], store.rules, start + missing)
        settle_endings(records, missing)
        if solver.length:
            records.most[arrays.count_legal(states) == 0] = 0
        _search_the_rest(solver, records, search)
        yield records


def arrays(store: Store, ply: int | None) -> Iterator[tuple[Batch, Codes]]:
    store.require()
    if ply is not None:
        ply = whole_number(ply, "the ply", 0, store.rules.longest_game)
    known = store.known.without(ShippedTables) if ply is None else store.known  # it is too large
    return (
        (as_batch(records.states, store.rules), records.value.astype(np.int8))
        for each in (range(store.rules.longest_game + 1) if ply is None else [ply])
        for records in known.records(each)
        if records
    )
