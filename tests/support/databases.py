"""Making databases, true and false, and reading them back."""

from contextlib import closing

import lmdb
import numpy as np

from pentodb import Pentodb, Rules, Value
from pentodb.game.arrays.rules import array_rules
from pentodb.game.bits import ply_of
from pentodb.records.arrays import Records
from pentodb.records.record import Origin, Record
from pentodb.store.lmdb.bulk import Bulk
from pentodb.store.lmdb.encoding import Codec
from pentodb.store.shipped.book import Book
from pentodb.store.store import Store
from tests.support.games import SMALL, classes, is_won, winning_move
from tools import book_writing


def record_of(state, move, origin, nodes=0):
    """A win by the move, or without one, a loss."""
    return Record(state, Value.WIN if move else Value.LOSS, move, origin, nodes)


def as_array(rules, listed):
    return Records.listed(rules, list(listed))


def add(store, listed):
    """Stores records of any orientation. Returns the new ones, in canonical form and in order."""
    (records := as_array(store.rules, listed)).canonicalize()
    return sorted(store.add(records))


def records_of(holder, ply=None):
    """Of a database or a book."""
    parts = holder.records(ply) if isinstance(holder, Book) else Bulk(holder).records(ply)
    return [record for part in parts for record in part]


def problems_of(database):
    return [problem for _, problems in Bulk(database).scan() for problem in problems]


def write_book(path, rules, listed):
    return book_writing.write_book(path, rules, as_array(rules, listed))


def key_of(state):
    return Codec(SMALL).key_of(state)


def search(kernel, state, stop=None, moves=None, within=None):
    """A kernel's record of one state, as if `moves` were its only ones."""
    arrays, weights = array_rules(kernel.rules), None
    if moves is not None:
        weights = np.zeros((1, len(kernel.rules.placements)), np.uint8)
        weights[0, [kernel.rules.placement_index[move] for move in moves]] = 1
    kernel.answer(records := Records.of(kernel.rules, arrays.rows([state])), stop, within, weights)
    return list(records)[0]


def true_records(*plies):
    return [record_of(s, winning_move(s), Origin.SEARCH) for ply in plies for s in classes(ply)]


def falsified(record):
    move = SMALL.legal(record.state)[0] if record.move is None else None
    return record_of(record.state, move, record.origin, record.nodes)


def opened(path, rules=None, book=False):
    return closing(Store(path, Rules(rules) if isinstance(rules, str) else rules, book=book))


def make_database(path, records, rules=SMALL):
    with opened(path, rules) as store:
        add(store, records)
    return path


def stored(path):
    with opened(path) as store:
        return {record.state: record.move for record in records_of(store.database)}


def values(store, to_ply=12):
    records = records_of(store.database)
    return {r.state: r.value == "win" for r in records if ply_of(r.state) <= to_ply}


def assert_sound(store):
    """Every record is true, and every winning move is legal and leads to a stored loss."""
    rules = store.rules
    for record in records_of(store.database):
        assert is_won(rules, record.state) == (record.value == "win") == (record.move is not None)
        if record.move is not None:
            assert record.move in rules.placement_index and not record.move & record.state
            assert store.get(record.state | record.move).value == "loss"


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def plant(path, *records):
    """Stores the records as they are, well-formed, in place of any for the same states."""
    with opened(path) as store:
        Bulk(store.database).remove([record.state for record in records])
        Bulk(store.database).add(as_array(store.rules, records))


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
