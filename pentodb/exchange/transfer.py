"""Moving values out as text, and in from text or another database."""

import gzip
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO, Any

from pentodb.errors import ConflictError, DatabaseError, InputError
from pentodb.exchange.export_text import ExportReader, Sums, game_reaching, sorted_rows
from pentodb.exchange.spool import sorted_on_disk
from pentodb.files import replacing
from pentodb.game.position import Position
from pentodb.game.symmetry import symmetry_of
from pentodb.progress import Progress, reporting
from pentodb.store.database import Database, describe
from pentodb.store.encoding import STATE_BYTES, key_of
from pentodb.store.folder import DATA, LABEL, LOCK
from pentodb.store.record import Origin, Record
from pentodb.store.store import Knowledge
from pentodb.text_input import STDIN, display_name

STDOUT = "-"


@dataclass(frozen=True)
class ExportReport:
    """`digest` depends on the positions and their values alone."""

    board: str
    positions: int
    digest: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class ImportReport:
    """What an import or merge did. If anything is conflicting, nothing is added."""

    added: int
    known: int
    conflicting: int

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class ImportConflict(ConflictError):
    """Carries the counts, for the command line to print."""

    report: ImportReport


def export_to(
    knowledge: Knowledge,
    file: str | os.PathLike[str],
    proof: Position | None,
    progress: Progress | None,
) -> ExportReport:
    knowledge.require()
    records: Iterable[Record] = ()
    if proof is not None:
        records = _proof_records(knowledge, proof)
    elif knowledge.database:
        records = knowledge.database.records()
    records = reporting(records, progress, "Positions read")
    sums = Sums(knowledge.board)
    with _writing(os.fspath(file)) as text, sorted_rows(knowledge.board, records) as rows:
        text.write(sums.header)
        text.writelines(map(sums.line, reporting(rows, progress, "Positions written")))
        text.writelines(f"# {name} {value}\n" for name, value in sums.footer().items())
    return ExportReport(str(knowledge.board), sums.positions, sums.digest)


@contextmanager
def _writing(file: str) -> Iterator[IO[str]]:
    if file == STDOUT:
        yield sys.stdout
        sys.stdout.flush()
        return
    path = Path(file)
    opened = False
    try:
        if path.name in (DATA, LOCK, LABEL) and path.with_name(LABEL).exists():
            raise InputError(f"cannot write {file}: it is part of a database")
        with replacing(path) as draft, ExitStack() as stack:
            raw: Any = stack.enter_context(draft.open("wb"))
            opened = True
            if file.lower().endswith(".gz"):
                # Without a name and a time, the same records give the same bytes.
                raw = stack.enter_context(gzip.GzipFile("", "wb", 6, raw, mtime=0))
            yield stack.enter_context(io.TextIOWrapper(raw, encoding="utf-8", newline="\n"))
    except OSError as error:
        kind = DatabaseError if opened else InputError
        raise kind(f"cannot write {file}: {error.strerror}") from None


def _proof_records(knowledge: Knowledge, position: Position) -> Iterator[Record]:
    """The known positions below one: after a win's move, and after every move of a loss."""
    board, canonical = knowledge.board, symmetry_of(knowledge.board).canonical
    if knowledge.get(position.state) is None:
        if board.legal_moves(position.state):
            raise InputError(f"{position} has no stored proof; run `pentodb solve` on it first")
        yield Record(canonical(position.state), None, Origin.SEARCH)
    level = {canonical(position.state)}
    while level:
        below: set[int] = set()
        for state in level:
            if fact := knowledge.get(state):
                yield Record(state, fact.move, Origin.SEARCH)
                moves = board.legal_moves(state) if fact.move is None else [fact.move]
                below.update(canonical(state | move) for move in moves)
        level = below


def import_from(
    knowledge: Knowledge, file: str | os.PathLike[str], progress: Progress | None
) -> ImportReport:
    file = os.fspath(file)
    if file != STDIN and os.path.exists(os.path.join(file, LABEL)):
        raise InputError(f"{file} is a database, not an export; use `pentodb merge`")
    reader = ExportReader(file)
    knowledge.adopt_board(reader.board, display_name(file))
    return _take_in(knowledge, reader.records(), display_name(file), progress)


def merge(
    knowledge: Knowledge, db: str | os.PathLike[str], progress: Progress | None
) -> ImportReport:
    with closing(Knowledge(db, None, book=False)) as other:
        database = other.database
        if database is None:
            raise InputError(f"the database {other.path} does not exist")
        name = f"the database {other.path}"
        knowledge.adopt_board(other.board, name)
        return _take_in(knowledge, _checked_records(database), name, progress)


def _checked_records(database: Database) -> Iterator[Record]:
    for record in database.records():
        game_reaching(database.board, record)
        yield record


def _take_in(
    knowledge: Knowledge, records: Iterable[Record], source: str, progress: Progress | None
) -> ImportReport:
    """Reads and checks everything before it writes, so that other writers wait only briefly."""
    if knowledge.database:
        knowledge.database.check_writable()
    canonical = map(knowledge.canonical, reporting(records, progress, "Positions read"))
    with sorted_on_disk((key_of(r.state), r.move or 0) for r in canonical) as rows:

        def staged(doing: str) -> Iterator[Record]:
            for key, move in reporting(rows, progress, doing, rows.count):
                yield Record(int.from_bytes(key[-STATE_BYTES:]), move or None, Origin.IMPORT)

        _refuse_conflicts(knowledge, staged("Positions compared"), source)
        added = knowledge.create().add_stream(lambda: staged("Positions stored"), rows.count)
        return ImportReport(added=added, known=rows.count - added, conflicting=0)


def _refuse_conflicts(knowledge: Knowledge, records: Iterable[Record], source: str) -> None:
    """Records of one state must be adjacent."""
    known = conflicting = 0
    example = ""
    previous = None
    for record in records:
        if previous and previous.state == record.state:
            move, holder = previous.move, "another of its lines"
        elif fact := knowledge.get(record.state):
            move, holder = fact.move, f"the {fact.source}"
        else:
            previous = record
            continue
        if (move is None) == (record.move is None):
            known += holder != "the book"
            continue
        conflicting += 1
        theirs, ours = ("loss", "win") if record.move is None else ("win", "loss")
        example = example or (
            f"it has {describe(knowledge.board, record.state)} as a {theirs}, "
            f"and {holder} as a {ours}"
        )
    if conflicting:
        error = ImportConflict(
            f"{source} conflicts with what is known: {example}. "
            f"Nothing was added; {known:,} already known, {conflicting:,} conflicting"
        )
        error.report = ImportReport(added=0, known=known, conflicting=conflicting)
        raise error
