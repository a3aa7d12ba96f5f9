"""Writing values out as text."""

import gzip
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from pentodb.errors import InputError
from pentodb.exchange.export_text import Sums, sorted_rows
from pentodb.files import AnyPath, writing
from pentodb.game.position import Position
from pentodb.game.value import LOSS
from pentodb.progress import Progress, reporting
from pentodb.results import Result
from pentodb.store.folder import DATA, LABEL, LOCK
from pentodb.store.record import Origin, Record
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
    records = reporting(chosen, progress, "Positions read")
    sums = Sums(store.rules)
    with _writing(os.fspath(file)) as text, sorted_rows(store.rules, records) as rows:
        text.write(sums.header)
        text.writelines(map(sums.line, reporting(rows, progress, "Positions written")))
        text.writelines(f"# {name} {value}\n" for name, value in sums.footer().items())
    return ExportReport(store.rules.board, sums.positions, sums.digest)


def _own_records(store: Store, proof: Position | None) -> Iterable[Record]:
    store.require()
    if proof is not None:
        return _proof_records(store, proof)
    return store.database.records() if store.database else ()


def _book_records(store: Store, proof: Position | None) -> Iterable[Record]:
    if proof is not None:
        raise InputError("give --book or --proof, not both; a proof draws on the book anyway")
    if store.book is None:
        raise InputError(f"no book is in use: the {store.rules} board has none, or it is ignored")
    return store.book.records()


@contextmanager
def _writing(file: str) -> Iterator[IO[str]]:
    if file == STDOUT:
        yield sys.stdout
        sys.stdout.flush()
        return
    path = Path(os.path.realpath(file))
    if path.name in (DATA, LOCK, LABEL) and os.path.exists(path.with_name(LABEL)):
        raise InputError(f"cannot write {file}: it is part of a database")
    with ExitStack() as stack:
        raw: Any = stack.enter_context(writing(file))
        if file.lower().endswith(".gz"):
            # Without a name and a time, the same records give the same bytes.
            raw = stack.enter_context(gzip.GzipFile("", "wb", 6, raw, mtime=0))
        yield stack.enter_context(io.TextIOWrapper(raw, encoding="utf-8", newline="\n"))


def _proof_records(store: Store, position: Position) -> Iterator[Record]:
    """The known positions below one: after a win's move, and after every move of a loss."""
    rules, canonical = store.rules, store.rules.symmetry.canonical
    if store.get(position.state) is None:
        if not position.is_over():
            raise InputError(f"there is no stored proof yet; run `pentodb solve {position}` first")
        yield Record(canonical(position.state), LOSS, None, Origin.SEARCH)
    level = {canonical(position.state)}
    while level:
        below: set[int] = set()
        for state in level:
            if known := store.get(state):
                yield Record(state, known.value, known.move, Origin.SEARCH)
                moves = [known.move] if known.move else rules.legal(state)
                below.update(canonical(state | move) for move in moves)
        level = below
