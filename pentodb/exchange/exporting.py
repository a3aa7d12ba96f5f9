"""Writing values out as text."""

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
) -> ExportReport:
    chosen = _book_records(store, proof) if book else _own_records(store, proof)
    parts = reporting(chosen, progress, "Positions read")
    if (file := os.fspath(file)).lower().endswith(".npz"):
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


def _own_records(store: Store, proof: Position | None) -> Iterable[Records]:
    store.require()
    if proof is not None:
        return _proof_records(store, proof)
    store.warn_of_splits('export "$split.tsv" --db "$split"')
    return Bulk(database).records() if (database := store.database) else ()


def _book_records(store: Store, proof: Position | None) -> Iterable[Records]:
    if proof is not None:
        raise InputError("give --book or --proof, not both; a proof draws on the book anyway")
    if store.book is None:
        flags = " ".join(store.rules.flags)
        raise InputError(f"no book is in use: there is none for `{flags}`, or it is ignored")
    return map(store.book.arrays.records, range(LAST_PLY + 1))  # what its digest covers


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
    arrays = array_rules(store.rules)
    settle_endings(level := store.find(arrays.rows([position.canonical().state])))
    if not level.is_known[0]:
        raise InputError(f"there is no stored proof yet; run `pentodb solve {position}` first")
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
