"""Taking values in, from a file or from other databases."""

import os
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from pentodb.errors import ConflictError, InputError
from pentodb.exchange.conflicts import Claims
from pentodb.exchange.export_reader import ExportReader
from pentodb.exchange.export_text import games_of
from pentodb.exchange.spool import Spool
from pentodb.exchange.tables import GatheredTables, read_table_file
from pentodb.files import AnyPath
from pentodb.progress import Progress, reporting
from pentodb.records.arrays import Records
from pentodb.results import Result
from pentodb.store.lmdb.bulk import Bulk
from pentodb.store.lmdb.folder import LABEL
from pentodb.store.store import SPLITS_FOLDER, Store
from pentodb.tables.file import is_table_file
from pentodb.tables.source import Tables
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
    if is_table_file(file):
        table = read_table_file(file)
        store.adopt_rules(table.rules, file)
        (tables := GatheredTables(store.rules)).add_file(table, file)
        return _take_in(store, (), tables, file, progress)
    reader = ExportReader(file)
    store.adopt_rules(reader.rules, display_name(file))
    return _take_in(
        store, reader.records(), GatheredTables(store.rules), display_name(file), progress
    )


def merge(store: Store, folders: Sequence[AnyPath], progress: Progress) -> ImportReport:
    with ExitStack() as stack:
        others = [stack.enter_context(closing(Store(db, None, book=False))) for db in folders]
        for other in others:
            if other.database is None:
                raise InputError(f"the database {other.path} does not exist")
            if other.rules is not others[0].rules:
                raise InputError(
                    f"the database {other.path} is for {other.rules.instead_of(others[0].rules)}"
                )
        name = f"the database {others[0].path}" if len(others) == 1 else "what is being merged"
        store.adopt_rules(others[0].rules, f"the database {others[0].path}")
        tables = GatheredTables(store.rules)
        with _refusing(name):
            for other in others:
                tables.add_tables(other.tables)
        report = _take_in(store, _checked_records(others), tables, name, progress)
        inner = shlex.quote(str(store.path / SPLITS_FOLDER))
        for other in others:
            other.warn_of_splits(f'merge "$split" --db {inner}/"${{split##*/}}"')
        return report


def _checked_records(stores: Sequence[Store]) -> Iterator[Records]:
    for database in filter(None, (store.database for store in stores)):
        for records in Bulk(database).records():
            games_of(records)
            yield records


@contextmanager
def _refusing(source: str) -> Iterator[None]:
    """A table stops at its first conflict, so it has no counts to report."""
    try:
        yield
    except ConflictError as error:
        raise ConflictError(f"{source} conflicts, so nothing was added: {error}") from None


def _take_in(
    store: Store, parts: Iterable[Records], tables: GatheredTables, source: str, progress: Progress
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
        with _refusing(source):
            _check_tables(store, tables, claims)
        database = store.create()
        added = Bulk(database).add_stream(
            lambda: reporting(claims.records(), progress, "Positions stored", total),
            total,
            lambda: progress("Positions stored", 0, total),
            lambda transaction: tables.write(database, transaction),
        )
    return ImportReport(added=added, known=total + tables.count - added, conflicting=0)


def _check_tables(store: Store, tables: GatheredTables, claims: Claims) -> None:
    near = {ply + step for ply in tables.plies() for step in (-1, 0, 1)} - {-1}
    tables.check_records(claims.records() if near else (), "one of its records")
    for known in store.for_searches.sources:
        if isinstance(known, Tables):
            tables.check_tables(known, "the database" if known is store.tables else "the book")
        else:
            parts = (part for ply in near for part in known.records(ply))
            tables.check_records(parts, f"the {known.name}")
