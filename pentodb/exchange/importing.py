"""Takes values in, from files or from other databases: stage all, check all, then store all."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, nullcontext
from dataclasses import dataclass
from itertools import chain, dropwhile
from operator import getitem
from typing import Any

import numpy as np

from pentodb.errors import ConflictError, CorruptionError, InputError
from pentodb.exchange.export_reader import is_title, read_export
from pentodb.exchange.names import NPZ, PARQUET, TABLE, TEXT, format_of
from pentodb.exchange.npz import read_npz
from pentodb.exchange.parquet import read_parquet
from pentodb.exchange.plain import has_no_plies_left, read_csv, rules_in_doubt
from pentodb.exchange.staging import Staged, StagedTables
from pentodb.files import AnyPath
from pentodb.game.arrays.rules import Unreachable
from pentodb.game.value import DRAWN, LOST, WON
from pentodb.notation.sheets import is_blank
from pentodb.progress import Progress, reporting
from pentodb.records.arrays import Records
from pentodb.records.record import Origin
from pentodb.results import Result
from pentodb.rules import Rules
from pentodb.store.lmdb.bulk import Bulk
from pentodb.store.lmdb.environment import Transaction
from pentodb.store.lmdb.failures import damaged
from pentodb.store.lmdb.folder import LABEL
from pentodb.store.lmdb.tables import join_pages
from pentodb.store.shards import finished_shards, note_shards, read_shards
from pentodb.store.store import Store
from pentodb.store.table_file import TableFile
from pentodb.tables.packing import Page
from pentodb.text_input import STDIN, display_name, numbered_lines, open_bytes

Check = Callable[[Store, Staged], Mapping[object, str]]
"""The faults that staged values would bring to a store. A position's is under its state."""


@dataclass(frozen=True)
class ImportReport(Result):
    """What an import or merge did. If anything is conflicting, nothing is added."""

    added: int
    known: int
    conflicting: int


class Intake(ExitStack):
    """For a `with` block. It holds what has been read, for a store and for its draft's splits."""

    def __init__(self, store: Store, progress: Progress) -> None:
        super().__init__()
        self._store, self._progress = store, progress
        self._staged: dict[Rules, Staged] = {}
        self._names: list[str] = []
        self._doubt = ""
        self._shards: list[str] = []

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:
        """Names the input in a conflict, in place of advice that is meant for a database."""
        super().__exit__(kind, error, traceback)
        if isinstance(error, ConflictError):
            name = self._names[0] if len(self._names) == 1 else "the input"
            refusal = f"{name} is refused, so nothing was added: {error}".split("; check")[0]
            error.args = (refusal + self._doubt,)

    def read_file(self, file: AnyPath, trust: bool = False) -> None:
        file, origin = os.fspath(file), Origin.TRUSTED if trust else Origin.IMPORT
        if file != STDIN and os.path.exists(os.path.join(file, LABEL)):
            raise InputError(f"{file} is a database, not an export; use `pentodb merge`")
        self._names.append(display_name(file))
        kind = format_of(file).kind
        if kind in (TABLE, NPZ, PARQUET) and _is_text(file):
            kind = TEXT
        if kind == TABLE:
            self._read_tables(file, trust)
            return
        for number, (rules, parts) in enumerate(self._sections(file, kind)):
            self._add(self._staged_for(rules, number > 0), parts, lambda _: origin)

    def _sections(self, file: str, kind: str) -> Iterator[tuple[Rules, Iterable[Records]]]:
        """The first has the file's rules. Later ones have those too, or those of a split."""
        if kind == NPZ:
            return read_npz(file)
        if kind == PARQUET:
            return read_parquet(file, self._assumed_rules)
        numbered = self.enter_context(closing(numbered_lines(file)))
        if not (first := next(dropwhile(lambda line: is_blank(line[1]), numbered), None)):
            raise InputError(f"{display_name(file)} is empty")
        lines = chain([first], numbered)
        if is_title(first[1]):
            return read_export(file, lines, self._shards)
        return read_csv(file, lines, self._assumed_rules())

    def _assumed_rules(self) -> Rules:
        """For a file that names none."""
        self._doubt = rules_in_doubt(self._names[-1], self._store.rules)
        return self._store.rules

    def read_database(self, folder: AnyPath) -> None:
        """What it took on trust stays marked as such."""
        with closing(Store(folder, None, book=False)) as other:
            if other.database is None:
                raise InputError(f"the database {other.path} does not exist")
            self._names.append(f"the database {other.path}")
            self._shards += map(str, finished_shards(other))
            for source in other.with_splits():
                staged = self._staged_for(source.rules, source is not other)
                self._add(staged, _reachable_records(source), _kept)
                for ply, totals in source.tables.totals().items():
                    staged.tables.add_source(source.tables, ply)
                    staged.given += totals.known

    def _staged_for(self, rules: Rules, is_split: bool) -> Staged:
        store, name = self._store, self._names[-1]
        if not self._staged:
            store.adopt_rules(rules, name)
        unsplit = {key: value for key, value in rules.arguments.items() if key != "hands"}
        if rules is not store.rules and not (is_split and unsplit == store.rules.arguments):
            raise InputError(f"{name} is for {rules.instead_of(store.rules)}")
        if rules not in self._staged:
            self._staged[rules] = self.enter_context(Staged(rules))
        return self._staged[rules]

    def _add(
        self, staged: Staged, parts: Iterable[Records], origin: Callable[[Records], Any]
    ) -> None:
        for records in reporting(parts, self._progress, "Positions read"):
            records.origin = origin(records)
            staged.listed.add(records)
            staged.given += len(records)

    def _read_tables(self, file: str, trust: bool) -> None:
        try:
            with open_bytes(file) as stream:
                tables = [TableFile(stream, file)]
                tables += (TableFile(stream, file) for _ in range(tables[0].splits))
                if stream.read(1):
                    raise CorruptionError(f"{file} is damaged: it goes on after its checksum")
            self._shards += tables[0].shards
            for table in tables:
                staged = self._staged_for(table.rules, table is not tables[0])
                pages = _sound_pages(table, file, self._progress).items()
                staged.tables.add(
                    table.ply, ((key, p._replace(trusted=p.known * trust)) for key, p in pages)
                )
                staged.given += table.totals.known
        except CorruptionError as error:
            raise InputError(str(error)) from None

    def each(self) -> Iterator[tuple[Store, Staged]]:
        for rules, staged in self._staged.items():
            is_split = rules is not self._store.rules
            with (
                closing(self._store.of_split(rules)) if is_split else nullcontext(self._store) as to
            ):
                yield to, staged

    def store(self, check: Check) -> ImportReport:
        """Checks everything before it writes, so that other writers wait only briefly."""
        faults: list[str] = []
        added = known = 0
        for store, staged in self.each():
            if store.database:
                store.database.check_writable()
            faults += (found := check(store, staged)).values()
            added += (new := _count_new(store, staged))
            known += staged.given - new - sum(_both_hold(store, staged, key) for key in found)
        if faults:
            error = ConflictError(
                faults[0] + f" (and {len(faults) - 1:,} more)" * (len(faults) > 1)
            )
            error.report = ImportReport(0, known, len(faults))
            raise error
        for store, staged in self.each():
            _write(store, staged, self._progress)
        note_shards(self._store, read_shards(self._shards))
        return ImportReport(added, known, 0)


def _is_text(file: str) -> bool:
    """Earlier releases wrote text under any name."""
    with open_bytes(file) as stream:
        return stream.read(1) == b"#"


def _reachable_records(store: Store) -> Iterator[Records]:
    for records in Bulk(store.database).records() if store.database else ():
        try:
            records.arrays.require_reachable(records.states)
        except Unreachable as error:
            cause = f"no game reaches its state {records.at(error.args[0]).state:#x}"
            raise damaged(store.path, cause) from None
        yield records


def _kept(records: Records) -> Any:
    return np.where(records.origin == Origin.TRUSTED, Origin.TRUSTED, Origin.IMPORT)


def _sound_pages(table: TableFile, name: str, progress: Progress) -> dict[bytes, Page]:
    """A checksum cannot show that the values lie where positions do, so this lists them."""
    if not 0 <= table.ply <= table.rules.longest_game:
        raise InputError(f"{name} is a table of ply {table.ply}, which no game reaches")
    (alone := StagedTables(table.rules)).add(
        table.ply, ((key, Page.unpacked(packed)) for key, packed in table.pages.items())
    )
    met: Counter[int] = Counter()
    for part in reporting(alone.records(table.ply), progress, "Positions read", table.totals.known):
        met.update({value: int(np.sum(part.value == value)) for value in (WON, DRAWN, LOST)})
    if not table.totals[1:4] == alone.totals()[table.ply][1:4] == (met[WON], met[DRAWN], met[LOST]):
        raise InputError(f"{name} is damaged: its values do not match its header and its ply")
    return alone.pages[table.ply]


def _count_new(store: Store, staged: Staged) -> int:
    count, held = 0, {ply for tally in store.own.tallies() for ply in tally.plies}
    for ply in (tally := staged.tally()).plies:
        count += tally.positions(ply)
        for part in staged.records(ply) if ply in held else ():
            answers = filter(None, (source.find(part.states) for source in store.own.sources))
            count -= int(np.any([answer.is_known for answer in answers], axis=0).sum())
    return count


def _both_hold(store: Store, staged: Staged, state: object) -> bool:
    return isinstance(state, int) and all(
        any(source.get(state) for source in side.sources) for side in (store.own, staged)
    )


def _write(store: Store, staged: Staged, progress: Progress) -> None:
    tally, tables = staged.listed.tally(), staged.tables
    sizes = {ply: tables.count_positions(ply, store.known.sources) for ply in tables.plies()}

    def parts() -> Iterator[Records]:
        return (part for ply in sorted(tally.plies) for part in staged.listed.records(ply))

    def beyond_the_tables(part: Records) -> Any:
        """A record that says no more than a table and the rules do is left out."""
        if not (held := store.tables.find(part.states)):
            return slice(None)
        held.most[has_no_plies_left(held)] = 0
        return held.tighten(part)

    needed = list(map(beyond_the_tables, parts()))
    database, total = store.create(), tally.positions()

    def write_tables(transaction: Transaction) -> None:
        for ply, size in sizes.items():
            join_pages(database, transaction, ply, size, tables.pages[ply])

    Bulk(database).add_stream(
        lambda: reporting(map(getitem, parts(), needed), progress, "Positions stored", total),
        total,
        lambda: progress("Positions stored", 0, total),
        write_tables,
    )
