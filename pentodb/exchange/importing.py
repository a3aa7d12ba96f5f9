"""Taking values in, from text or from another database."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass

from pentodb.errors import ConflictError, InputError
from pentodb.exchange.export_text import ExportReader, game_reaching
from pentodb.exchange.spool import sorted_on_disk
from pentodb.files import AnyPath
from pentodb.game.value import Value
from pentodb.progress import Progress, reporting
from pentodb.results import Result
from pentodb.store.database import Database
from pentodb.store.encoding import STATE_BYTES, key_of
from pentodb.store.folder import LABEL
from pentodb.store.record import Origin, Record
from pentodb.store.store import Store
from pentodb.text_input import STDIN, display_name


@dataclass(frozen=True)
class ImportReport(Result):
    """What an import or merge did. If anything is conflicting, nothing is added."""

    added: int
    known: int
    conflicting: int


def import_from(store: Store, file: AnyPath, progress: Progress) -> ImportReport:
    file = os.fspath(file)
    if file != STDIN and os.path.exists(os.path.join(file, LABEL)):
        raise InputError(f"{file} is a database, not an export; use `pentodb merge`")
    reader = ExportReader(file)
    store.adopt_rules(reader.rules, display_name(file))
    return _take_in(store, reader.records(), display_name(file), progress)


def merge(store: Store, db: AnyPath, progress: Progress) -> ImportReport:
    with closing(Store(db, None, book=False)) as other:
        database = other.database
        if database is None:
            raise InputError(f"the database {other.path} does not exist")
        name = f"the database {other.path}"
        store.adopt_rules(other.rules, name)
        return _take_in(store, _checked_records(database), name, progress)


def _checked_records(database: Database) -> Iterator[Record]:
    for record in database.records():
        game_reaching(database.rules, record)
        yield record


def _take_in(
    store: Store, records: Iterable[Record], source: str, progress: Progress
) -> ImportReport:
    """Reads and checks everything before it writes, so that other writers wait only briefly."""
    if store.database:
        store.database.check_writable()
    canonical = map(store.canonical, reporting(records, progress, "Positions read"))
    index, moves = store.rules.placement_index, (*store.rules.placements, None)
    keyed = ((key_of(r.state), str(r.value), index.get(r.move or 0, -1)) for r in canonical)
    with sorted_on_disk(keyed, 3) as rows:

        def staged(doing: str) -> Iterator[Record]:
            for key, value, move in reporting(rows, progress, doing, rows.count):
                state = int.from_bytes(key[-STATE_BYTES:])
                yield Record(state, Value(value), moves[move], Origin.IMPORT)

        _refuse_conflicts(store, staged("Positions compared"), source)
        added = store.create().add_stream(
            lambda: staged("Positions stored"),
            rows.count,
            lambda: progress("Positions stored", 0, rows.count),
        )
        return ImportReport(added=added, known=rows.count - added, conflicting=0)


def _refuse_conflicts(store: Store, records: Iterable[Record], source: str) -> None:
    """Records of one state must be adjacent."""
    repeated = conflicting = 0
    example = ""
    previous = None
    for record in records:
        if previous and previous.state == record.state:
            value, holder = previous.value, "another of its lines"
        elif known := store.get(record.state):
            value, holder = known.value, f"the {known.source}"
        else:
            previous = record
            continue
        if value is record.value:
            repeated += holder != "the book"
            continue
        conflicting += 1
        example = example or (
            f"it has {store.rules.describe(record.state)} as a {record.value}, "
            f"and {holder} as a {value}"
        )
    if conflicting:
        error = ConflictError(
            f"{source} conflicts with what is known: {example}. "
            f"Nothing was added; {repeated:,} already known, {conflicting:,} conflicting"
        )
        error.report = ImportReport(added=0, known=repeated, conflicting=conflicting)
        raise error
