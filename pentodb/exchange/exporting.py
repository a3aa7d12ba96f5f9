"""Writes values out: as text, as plain columns, as arrays or as a table."""

import gzip
import hashlib
import lzma
import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, NamedTuple
from zipfile import ZipFile

from pentodb.errors import InputError
from pentodb.exchange.export_text import Rows, Sums, sorted_rows
from pentodb.exchange.names import CSV, NPZ, PARQUET, TABLE, format_to_write
from pentodb.exchange.npz import write_npz
from pentodb.exchange.parquet import parquet_writer
from pentodb.exchange.plain import Columns, columns_of, csv_writer
from pentodb.exchange.proofs import stage_proof
from pentodb.exchange.staging import Staged, StagedTables
from pentodb.files import AnyPath, writing
from pentodb.game.bits import ply_of
from pentodb.progress import Progress, reporting
from pentodb.records.arrays import Records
from pentodb.results import Result
from pentodb.rules import Position
from pentodb.store.shards import Shard, finished_shards
from pentodb.store.shipped.book import LAST_PLY
from pentodb.store.sources import Sources
from pentodb.store.store import SPLITS_FOLDER, Store
from pentodb.store.table_file import write_table
from pentodb.whole_numbers import whole_number

STDOUT = "-"

Written = tuple[int, str]
"""How many positions, and their digest."""


@dataclass(frozen=True)
class ExportReport(Result):
    """`digest` depends on the positions and their values alone."""

    board: str
    positions: int
    digest: str


class Section(NamedTuple):
    """What a file holds under one set of rules. The first says how many `splits` follow it."""

    sources: Sources
    plies: Sequence[int]
    splits: int = 0
    shards: Sequence[Shard] = ()

    def is_empty(self) -> bool:
        return not any(t.positions(ply) for t in self.sources.tallies() for ply in self.plies)

    def records(self, progress: Progress) -> Iterator[Records]:
        parts = (part for ply in self.plies for part in self.sources.records(ply))
        return reporting(parts, progress, "Positions read")

    def rows(self, progress: Progress) -> Iterator[Rows]:
        with sorted_rows(self.sources.rules, self.records(progress)) as in_order:
            yield from reporting(in_order, progress, "Positions written")


def export_to(
    store: Store,
    file: AnyPath,
    proof: Position | None,
    progress: Progress,
    *,
    book: bool = False,
    ply: int | None = None,
) -> ExportReport:
    kind, compression = format_to_write(file := os.fspath(file))
    plies: Sequence[int] = range(1 + (LAST_PLY if book else store.rules.longest_game))
    if ply is not None:
        plies = [whole_number(ply, "the ply", 0, store.rules.longest_game)]
    elif kind == TABLE:
        raise InputError(f"a {TABLE} file holds one ply; say which, with --ply N")
    with ExitStack() as stack:
        if book:
            sections = iter([Section(_book_sources(store, proof), plies)])
        elif proof is not None:
            stage_proof(staged := stack.enter_context(Staged(store.rules)), store, proof, ply)
            sections = iter([Section(staged, plies)])
        else:
            sections = _own_sections(store, plies)
        if (first := next(sections)).is_empty() and not first.splits:
            raise _nothing_to_export(store, file, ply, is_own=not book and proof is None)
        raw: Any = None if file == STDOUT else stack.enter_context(writing(file))
        if compression == ".gz":  # without a name and a time, the same values give the same bytes
            raw = stack.enter_context(gzip.GzipFile("", "wb", 6, raw, mtime=0))
        elif compression:
            raw = stack.enter_context(lzma.LZMAFile(raw, "wb", preset=2))
        elif kind == NPZ:
            raw = stack.enter_context(ZipFile(raw, "w"))
        if kind == PARQUET:
            raw = stack.enter_context(parquet_writer(raw, store.rules, bool(first.splits)))
        elif kind == CSV:
            raw = csv_writer(raw, bool(first.splits))

        def write(section: Section) -> Written:
            if kind == NPZ:
                return _write_arrays(raw, section, section is not first, progress)
            if kind == TABLE:
                return _write_table(raw, section, store)
            if kind in (CSV, PARQUET):
                return _write_columns(raw, section, progress)
            return _write_text(raw, section, progress)

        counts, digests = zip(write(first), *map(write, sections), strict=True)
    joined = f"sha256:{hashlib.sha256(' '.join(digests).encode()).hexdigest()}"
    return ExportReport(store.rules.board, sum(counts), joined if first.splits else digests[0])


def _own_sections(store: Store, plies: Sequence[int]) -> Iterator[Section]:
    def splits() -> Iterator[Section]:
        each = (Section(split.own, plies) for split in store.with_splits() if split is not store)
        return (section for section in each if not section.is_empty())

    store.require()
    shards = sorted(s for s in finished_shards(store) if ply_of(s.start) + s.depth in plies)
    yield Section(store.own, plies, sum(1 for _ in splits()), shards)
    yield from splits()


def _book_sources(store: Store, proof: Position | None) -> Sources:
    if proof is not None:
        raise InputError("give --book or --proof, not both; a proof draws on the book anyway")
    if store.book is None:
        flags = " ".join(store.rules.flags)
        raise InputError(f"no book is in use: there is none for `{flags}`, or it is ignored")
    return Sources(store.rules, [store.book, *filter(None, [store.shipped_tables])])


def _nothing_to_export(store: Store, file: str, ply: int | None, is_own: bool) -> InputError:
    """An empty file could take the place of a full one, after a slip in the database's name."""
    where = f" in the database {store.path}" * is_own + f" at ply {ply}" * (ply is not None)
    command = f"pentodb export {shlex.quote(file)} --book" + f" --ply {ply}" * (ply is not None)
    advice = f"; `{command}` writes the shipped values" if is_own and store.book else ""
    return InputError(f"there is nothing to export{where}{advice}")


def _write_text(raw: Any, section: Section, progress: Progress) -> Written:
    def write(text: str) -> None:
        if raw:
            raw.write(text.encode())
        else:
            print(text, end="", flush=True)

    write((sums := Sums(section.sources.rules)).header)
    for rows in section.rows(progress):
        write(sums.add(rows.text()))
    footer = sums.footer() | ({"splits": str(section.splits)} if section.splits else {})
    write("".join(f"# {name} {value}\n" for name, value in footer.items()))
    write("".join(f"# shard {shard}\n" for shard in section.shards))
    return sums.positions, sums.digest


def _write_columns(
    write: Callable[[Columns], None], section: Section, progress: Progress
) -> Written:
    sums = Sums(section.sources.rules)
    for rows in section.rows(progress):
        sums.add_values(rows.positions, rows.values)
        write(columns_of(rows))
    return sums.positions, sums.digest


def _write_arrays(
    archive: ZipFile, section: Section, is_split: bool, progress: Progress
) -> Written:
    rules = section.sources.rules
    prefix = f"{SPLITS_FOLDER}/{rules.arguments['hands']}/" if is_split else ""
    return write_npz(archive, rules, section.records(progress), prefix)


def _write_table(raw: Any, section: Section, store: Store) -> Written:
    rules, [ply] = section.sources.rules, section.plies
    table = StagedTables(rules)
    table.add(ply, ())
    for source in section.sources.sources:
        table.add_source(source, ply)
    positions = table.count_positions(ply, store.known.sources if rules is store.rules else ())
    pages = sorted(table.pages[ply].items())
    shards = [str(shard._replace(length=False)) for shard in section.shards if not shard.start]
    totals, digest = write_table(raw, rules, ply, positions, pages, section.splits, shards)
    return totals.known, digest
