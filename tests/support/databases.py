"""Making databases, true and false, and reading them back."""

from contextlib import closing

import lmdb

from pentodb import Pentodb, Rules, Value
from pentodb.game.bits import ply_of
from pentodb.store.record import Origin, Record
from pentodb.store.store import Store
from tests.support.games import SMALL, classes, is_won, winning_move


def record_of(state, move, origin, nodes=0):
    """A win by the move, or without one, a loss."""
    return Record(state, Value.WIN if move else Value.LOSS, move, origin, nodes)


def true_records(*plies):
    return [record_of(s, winning_move(s), Origin.SEARCH) for ply in plies for s in classes(ply)]


def falsified(record):
    move = SMALL.legal(record.state)[0] if record.move is None else None
    return record_of(record.state, move, record.origin, record.nodes)


def opened(path, rules=None, book=False):
    return closing(Store(path, Rules(rules) if isinstance(rules, str) else rules, book=book))


def make_database(path, records, rules=SMALL):
    with opened(path, rules) as store:
        store.add(records)
    return path


def stored(path):
    with opened(path) as store:
        return {record.state: record.move for record in store.database.records()}


def values(store, to_ply=12):
    records = store.database.records()
    return {r.state: r.value == "win" for r in records if ply_of(r.state) <= to_ply}


def assert_sound(store):
    """Every record is true, and every winning move is legal and leads to a stored loss."""
    rules = store.rules
    for record in store.database.records():
        assert is_won(rules, record.state) == (record.value == "win") == (record.move is not None)
        if record.move is not None:
            assert record.move in rules.placement_index and not record.move & record.state
            assert store.get(record.state | record.move).value == "loss"


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def plant(path, *records):
    """Stores the records as they are, well-formed, in place of any for the same states."""
    with opened(path) as store:
        store.database.remove([record.state for record in records])
        store.database.add(records)


def edit_raw(path, edit):
    with lmdb.open(str(path), 1 << 24) as handle, handle.begin(write=True) as transaction:
        edit(transaction)


def name(state, rules=SMALL):
    return str(rules.position_of(state))


def verify(path, position=None, *, board=None, progress=None, **options):
    with Pentodb(path, board=board, workers=2, progress=progress) as pentodb:
        return pentodb.verify(position, **options)


def found(report):
    return [(fault.kind, fault.position) for fault in report.faults]
