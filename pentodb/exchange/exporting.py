"""Writes values out: as text, as arrays or as a table."""

import gzip
import io
import logging
import lzma
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import PurePath
from typing import IO, Any

from pentodb.errors import InputError
from pentodb.exchange.export_text import Sums, sorted_lines
from pentodb.exchange.npz import write_npz
from pentodb.exchange.tables import GatheredTables
from pentodb.files import AnyPath, writing
from pentodb.game.arrays.rules import array_rules
from pentodb.progress import Progress, reporting
from pentodb.records.arrays import WON, Records
from pentodb.records.deduction import (
    settle_endings,
)
from pentodb.results import Result
from pentodb.rules import Position
from pentodb.store.lmdb.bulk import Bulk, distinct
from pentodb.store.shipped.book import LAST_PLY
from pentodb.store.store import Store
from pentodb.tables.file import SUFFIX, write_table
from pentodb.tables.numbering import numbering
from pentodb.tables.page_arrays import pages_of
from pentodb.tables.source import Tables
from pentodb.whole_numbers import whole_number

STDOUT = "-"
_OTHER_FORMATS = re.findall(
    r"\S+",
    ".7z .br .bz2 .lz .lz4 .lzma .rar .tar .tgz .z .zip .zst .zstd .arrow .avro .db .feather .h5 "
    ".hdf5 .json .jsonl .mat .mdb .npy .ods .orc .parquet .pickle .pkl .sqlite .xls .xlsx .xml",
)


@dataclass(frozen=True)
class ExportReport(Result):
    """`digest` depends on the positions and their values alone."""

    board: str
    positions: int
    digest: str


def export_to(
    store: Store,
    file: AnyPath,
    proof: Position | None,
    progress: Progress,
    *,
    book: bool = False,
    ply: int | None = None,
) -> ExportReport:
    file = os.fspath(file)
    if ply is not None:
        ply = whole_number(ply, "the ply", 0, store.rules.longest_game)
    chosen = _book_records(store, proof, ply) if book else _own_records(store, proof, ply)
    tables = None if proof else store.shipped_tables if book else store.tables
    if file.lower().endswith(SUFFIX):
        return _export_table(store, file, ply, tables, chosen)
    is_npz = file.lower().endswith(".npz")
    if tables and is_npz and ply is not None:
        chosen = _with_table(chosen, tables, ply)
    elif tables and (
        left_out := [each for each in tables.plies() if ply == each or (ply is None and not book)]
    ):
        logging.getLogger("pentodb").warning(
            f"Note: this leaves out the table of ply {left_out[0]}. With --ply {left_out[0]}, "
            "a .table or .npz file holds it."
        )
    parts = reporting(chosen, progress, "Positions read")
    if is_npz:
        with writing(file) as raw:
            return ExportReport(store.rules.board, *write_npz(raw, store.rules, parts))
    suffixes = PurePath(file.lower()).suffixes
    kind = "".join([suffix for suffix in suffixes if suffix not in (".gz", ".xz")][-1:])
    separator = "," if kind == ".csv" else "\t"
    if kind in _OTHER_FORMATS:
        logging.getLogger("pentodb").warning(
            "Warning: %s is tab-separated text, not %s; pentodb writes .tsv, .csv and .npz, and "
            "compresses to .gz and .xz.",
            file,
            kind,
        )
    with _writing(file) as text, sorted_lines(store.rules, parts) as in_order:
        sums = Sums(store.rules, in_order.version)
        text.write(sums.header)
        for lines in reporting(in_order, progress, "Positions written"):
            text.write(sums.add("\n".join(lines) + "\n").replace("\t", separator))
        text.writelines(f"# {name} {value}\n" for name, value in sums.footer().items())
    return ExportReport(store.rules.board, sums.positions, sums.digest)


def _export_table(
    store: Store, file: str, ply: int | None, tables: Tables | None, parts: Iterable[Records]
) -> ExportReport:
    """The table's values and those of the records, without their moves."""
    if ply is None:
        raise InputError(f"a {SUFFIX} file holds one ply; say which, with --ply N")
    gathered = GatheredTables(store.rules)
    if tables:
        gathered.add_tables(tables, ply)
    gathered.add_records(ply, parts)
    positions, pages = gathered.totals()[ply].positions, gathered.pages(ply).items()
    with writing(file) as raw:
        totals, digest = write_table(raw, store.rules, ply, positions, pages)
    return ExportReport(store.rules.board, totals.known, digest)


def _own_records(store: Store, proof: Position | None, ply: int | None) -> Iterable[Records]:
    store.require()
    if proof is not None:
        parts = _proof_records(store, proof)
        return (part if ply is None else part[part.ply == ply] for part in parts)
    store.warn_of_splits('export "$split.tsv" --db "$split"')
    return Bulk(database).records(ply) if (database := store.database) else ()


def _book_records(store: Store, proof: Position | None, ply: int | None) -> Iterable[Records]:
    if proof is not None:
        raise InputError("give --book or --proof, not both; a proof draws on the book anyway")
    if store.book is None:
        flags = " ".join(store.rules.flags)
        raise InputError(f"no book is in use: there is none for `{flags}`, or it is ignored")
    whole = range(LAST_PLY + 1)  # what its digest covers
    return map(store.book.arrays.records, (each for each in whole if ply in (None, each)))


def _with_table(parts: Iterable[Records], tables: Tables, ply: int) -> Iterator[Records]:
    """The records of a ply, and then the positions that only its table has."""
    seen = GatheredTables(tables.rules)
    for part in parts:
        if ply in tables.plies():
            seen.add(ply, 0, pages_of(numbering(tables.rules, ply), part))
        yield part
    for part in tables.records(ply):
        yield part[~held.is_known] if (held := seen.find(part.states)) else part


@contextmanager
def _writing(file: str) -> Iterator[IO[str]]:
    if file == STDOUT:
        yield sys.stdout
        sys.stdout.flush()
        return
    with ExitStack() as stack:
        raw: Any = stack.enter_context(writing(file))
        if file.lower().endswith(".gz"):
            # Without a name and a time, the same records give the same bytes.
            raw = stack.enter_context(gzip.GzipFile("", "wb", 6, raw, mtime=0))
        elif file.lower().endswith(".xz"):
            raw = stack.enter_context(lzma.LZMAFile(raw, "wb", preset=2))
        yield stack.enter_context(io.TextIOWrapper(raw, encoding="utf-8", newline="\n"))


def _proof_records(store: Store, position: Position) -> Iterator[Records]:
    """The known positions below one: after a win's move, and after every move of any other."""
    arrays, store = array_rules(store.rules), store.without_tables()  # a proof needs moves
    settle_endings(level := store.find(arrays.rows([position.canonical().state])))
    if not level.is_known[0]:
        # A plain `solve` would answer from a table, and store nothing.
        flag = " --length" * bool(
            (known := store.for_lookups.get(position.state)) and known.source == "table"
        )
        raise InputError(
            f"there is no stored proof yet; run `pentodb solve {position}{flag}` first"
        )
    is_stored = position.ply or position.is_over() or (store.database and store.database.get(0))
    if not (is_stored or any(store.records(1))):
        raise InputError(
            "the value is known, but its proof is not stored; "
            "run `pentodb solve start --no-book` first"
        )
    while level:
        yield level
        wins = level[(level.value == WON) & level.has_move]
        others = level[level.value != WON].chunks(1000)
        below = []
        for states in chain([wins.after_moves()], (arrays.children(o.states)[0] for o in others)):
            arrays.canonicalize(states)
            below.append((found := store.find(states))[found.is_known])
        level = distinct(Records.joined(below))[1]
