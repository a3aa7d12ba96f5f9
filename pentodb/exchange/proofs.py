"""Gathers what is known below one position, for `export --proof`."""

import numpy as np

from pentodb.errors import InputError
from pentodb.exchange.staging import Staged
from pentodb.game.arrays.rules import Numbers, array_rules
from pentodb.game.value import WON
from pentodb.records.arrays import Records
from pentodb.records.deduction import back_up, settle_endings
from pentodb.rules import Position
from pentodb.store.lmdb.bulk import distinct
from pentodb.store.shipped.tables import ShippedTables
from pentodb.store.sources import Sources
from pentodb.store.store import Store

_PARENTS_AT_ONCE = 1000


def stage_proof(staged: Staged, store: Store, position: Position, ply: int | None) -> None:
    """It follows the move of a win, and every move of a loss or a draw."""
    store.require()
    known, shipped = store.known, store.shipped_tables
    if shipped and not {position.ply, ply} & set(shipped.plies()):
        known = known.without(ShippedTables)
    root = array_rules(store.rules).rows([position.canonical().state])
    settle_endings(level := known.find(root))
    if not level.is_known[0]:
        # Where `solve` would probe, it would store nothing.
        command = (
            f"build --ply 0 --from '{position}'"
            if store.probes(position.ply)
            else f"solve {position}"
        )
        raise InputError(f"there is no stored proof yet; run `pentodb {command}` first")
    if not (position.ply or position.is_over() or store.own.get(0) or any(store.records(1))):
        raise InputError(
            "the value is known, but its proof is not stored; "
            "run `pentodb solve start --no-book` first"
        )
    while level:
        below = []
        for some in level.chunks(_PARENTS_AT_ONCE):
            _fill_in_moves(some, known)
            after_wins = some[(some.value == WON) & some.has_move].after_moves()
            after_others = some.arrays.children(some.states[some.value != WON]).states
            found = _find(known, np.concatenate([after_wins, after_others]))
            below.append(found[found.is_known])
        staged.listed.add(level)
        level = distinct(Records.joined(below))[1]


def _fill_in_moves(records: Records, known: Sources) -> None:
    """A table's win has no move, but a child that is known to be lost gives it one."""
    rows = np.flatnonzero(records.lacks_move & (records.value == WON))
    rows = rows[records.arrays.count_legal(records.states[rows]) > 0]
    if len(rows):
        states, moves, parents = records.arrays.children(records.states[rows])
        settle_endings(children := _find(known, states))
        decided = back_up(records.states[rows], children, moves, parents)
        is_won = decided.value == WON
        records.move[rows[is_won]] = decided.move[is_won]


def _find(known: Sources, states: Numbers) -> Records:
    array_rules(known.rules).canonicalize(states)
    return known.find(states)
