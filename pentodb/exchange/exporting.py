"""Writing values out as text."""

import gzip
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import IO, Any

import numpy as np

from pentodb.errors import InputError
from pentodb.exchange.export_text import Sums, sorted_lines
from pentodb.exchange.npz import write_npz
from pentodb.files import AnyPath, writing
from pentodb.game.arrays.lookups import NO_MOVE
from pentodb.native.arguments import Matrix
from pentodb.progress import Progress, reporting
from pentodb.records.arrays import MOVE, OPEN, VALUE, WON, after_moves
from pentodb.records.deduction import settle_endings
from pentodb.results import Result
from pentodb.rules import Position
from pentodb.store.bulk_store import BulkStore
from pentodb.store.lmdb.bulk import Bulk, distinct
from pentodb.store.shipped.book import LAST_PLY
from pentodb.store.shipped.book_arrays import book_table
from pentodb.store.store import Store

STDOUT = "-"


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
    tables = reporting(chosen, progress, "Positions read")
    if (file := os.fspath(file)).lower().endswith(".npz"):
        with writing(file) as raw:
            return ExportReport(store.rules.board, *write_npz(raw, store.rules, tables))
    with _writing(file) as text, sorted_lines(store.rules, tables) as parts:
        sums = Sums(store.rules, parts.version)
        text.write(sums.header)
        for lines in reporting(parts, progress, "Positions written"):
            text.write(sums.add("\n".join(lines) + "\n"))
        text.writelines(f"# {name} {value}\n" for name, value in sums.footer().items())
    return ExportReport(store.rules.board, sums.positions, sums.digest)


def _own_records(store: Store, proof: Position | None) -> Iterable[Matrix]:
    store.require()
    if proof is not None:
        return _proof_records(store, proof)
    return Bulk(database).tables() if (database := store.database) else ()


def _book_records(store: Store, proof: Position | None) -> Iterable[Matrix]:
    if proof is not None:
        raise InputError("give --book or --proof, not both; a proof draws on the book anyway")
    if store.book is None:
        flags = " ".join(store.rules.flags)
        raise InputError(f"no book is in use: there is none for `{flags}`, or it is ignored")
    return map(book_table(store.book).table, range(LAST_PLY + 1))  # what its digest covers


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
        yield stack.enter_context(io.TextIOWrapper(raw, encoding="utf-8", newline="\n"))


def _proof_records(store: Store, position: Position) -> Iterator[Matrix]:
    """The known positions below one: after a win's move, and after every move of any other."""
    stored = BulkStore(store)
    arrays = stored.arrays
    level = stored.find(arrays.rows([position.canonical().state]))
    settle_endings(arrays, level)
    if level[0, VALUE] == OPEN:
        raise InputError(f"there is no stored proof yet; run `pentodb solve {position}` first")
    while len(level):
        yield level
        wins = level[(level[:, VALUE] == WON) & (level[:, MOVE] != NO_MOVE)]
        others = level[level[:, VALUE] != WON]
        children = (arrays.children(others[at : at + 1000]) for at in range(0, len(others), 1000))
        below = []
        for states in chain([after_moves(arrays, wins)], children):
            arrays.canonicalize(states)
            below.append((found := stored.find(states))[found[:, VALUE] != OPEN])
        level = distinct(arrays, np.concatenate(below))[1]
