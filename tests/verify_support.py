"""For the verifier's tests: ways to plant faults."""

import lmdb
from store_support import SMALL, opened

from pentodb import Pentodb
from pentodb.game.position import Position


def name(state, board=SMALL):
    return str(Position.from_state(board, state))


def verify(path, position=None, *, board=None, progress=None, **options):
    with Pentodb(path, board=board, workers=2, progress=progress) as pentodb:
        return pentodb.verify(position, **options)


def plant(path, *records):
    """Stores the records as they are, well-formed, in place of any for the same states."""
    with opened(path) as knowledge:
        knowledge.database.remove([record.state for record in records])
        knowledge.database.add(records)


def edit_raw(path, edit):
    with lmdb.open(str(path), 1 << 24) as handle, handle.begin(write=True) as transaction:
        edit(transaction)


def found(report):
    return [(fault.kind, fault.position) for fault in report.faults]
