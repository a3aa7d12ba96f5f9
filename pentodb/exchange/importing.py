"""Taking values in, from text or from another database."""

import os
import shlex
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass

from pentodb.errors import ConflictError, InputError
from pentodb.exchange.conflicts import Claims
from pentodb.exchange.export_reader import ExportReader
from pentodb.exchange.export_text import games_of
from pentodb.exchange.spool import Spool
from pentodb.files import AnyPath
from pentodb.progress import Progress, reporting
from pentodb.records.arrays import Records
from pentodb.results import Result
from pentodb.store.lmdb.bulk import Bulk
from pentodb.store.lmdb.database import Database
from pentodb.store.lmdb.folder import LABEL
from pentodb.store.store import SPLITS_FOLDER, Store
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
    if file.lower().endswith(".npz"):
        raise InputError(f"{file} is for NumPy to read; `import` takes an export as text")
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
        report = _take_in(store, _checked_records(database), name, progress)
        inner = shlex.quote(str(store.path / SPLITS_FOLDER))
        other.warn_of_splits(f'merge "$split" --db {inner}/"${{split##*/}}"')
        return report


def _checked_records(database: Database) -> Iterator[Records]:
    for records in Bulk(database).records():
        games_of(records)
        yield records


def _take_in(
    store: Store, parts: Iterable[Records], source: str, progress: Progress
) -> ImportReport:
    """Reads and checks everything before it writes, so that other writers wait only briefly."""
    if store.database:
        store.database.check_writable()
    with Spool() as spool:
        claims = Claims(store, spool)
        for records in reporting(parts, progress, "Positions read"):
            claims.add(records)
        total = claims.count
        for _ in reporting(claims.compare(), progress, "Positions compared", total):
            pass
        if claims.disputed:
            report = ImportReport(0, claims.count_repeated(), len(claims.disputed))
            error = ConflictError(
                f"{source} conflicts with what is known: {claims.example}. Nothing was added; "
                f"{report.known:,} already known, {report.conflicting:,} conflicting"
            )
            error.report = report
            raise error
        added = Bulk(store.create()).add_stream(
            lambda: reporting(claims.records(), progress, "Positions stored", total),
            total,
            lambda: progress("Positions stored", 0, total),
        )
    return ImportReport(added=added, known=total - added, conflicting=0)
