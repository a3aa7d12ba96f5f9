"""`verify`: opens what is to be checked, audits it, repairs it if asked, and reports."""

import os

from pentodb.errors import CorruptionError, InputError
from pentodb.game.position import Position
from pentodb.progress import Progress
from pentodb.store.folder import DATA
from pentodb.store.store import Knowledge
from pentodb.verify.audit import Audit
from pentodb.verify.isolation import IsolatedDatabase
from pentodb.verify.report import LOGIC, PROOF, VerifyReport
from pentodb.verify.scope import Scope
from pentodb.verify.sources import Unreadable
from pentodb.verify.stored import Stored


def verify(
    knowledge: Knowledge,
    position: Position | None,
    *,
    level: str | None,
    sample: int | None,
    seed: int,
    book: bool,
    repair: bool,
    workers: int | None,
    scheduler: str | None,
    progress: Progress | None,
) -> VerifyReport:
    """Never opens LMDB in this process, so that no damage can crash it."""
    if level is None:
        level = LOGIC if position is None and sample is None and scheduler is None else PROOF
    scope = Scope(position, level, sample, seed, book, repair, scheduler)
    stored = Stored(None, None)
    audit = Audit(knowledge.board, stored, scope, progress or (lambda *_: None))
    finished, removed = False, 0
    try:
        stored.book = knowledge.book
        if book and not stored.book:
            raise InputError(f"no book is in use for the {knowledge.board} board")
        if not book:
            knowledge.require()
            if os.access(knowledge.path / DATA, os.F_OK):
                stored.database = IsolatedDatabase(knowledge.path, knowledge.board)
        audit.run(workers)
        finished = True
        if repair and stored.database and audit.findings.faults:
            removed = _repair(audit, stored, stored.database)
    except CorruptionError as error:
        audit.findings.add_damage(str(error))
    finally:
        if stored.database:
            stored.database.close()
    return _report(knowledge, scope, stored, audit, finished, removed)


def _repair(audit: Audit, stored: Stored, database: IsolatedDatabase) -> int:
    """Removes each suspect, and every position above it, as its value may have been backed up."""
    states, keys = set(audit.findings.suspects), audit.findings.bad_keys
    for suspect in audit.findings.suspects:
        states |= audit.rules.ancestors(suspect)
    removed = database.call("remove", states, keys)
    for item in stored.scan_database():
        if item.state in states or (isinstance(item, Unreadable) and item.key in keys):
            audit.findings.add_damage("the file is too corrupt for its bad records to be removed")
            break
    return removed


def _report(
    knowledge: Knowledge, scope: Scope, stored: Stored, audit: Audit, finished: bool, removed: int
) -> VerifyReport:
    proof = audit.proof
    assumed = len(proof.assumed) if proof and finished and scope.sample else 0
    checked, not_checked = scope.checked(), scope.not_checked(audit.population, assumed)
    if not finished:
        checked, not_checked = [], ["anything past the damage, which ended the check"]
    elif not scope.book and scope.position is None:
        if not stored.database:
            checked, not_checked = [], [f"the database {knowledge.path}, which does not exist"]
        if stored.book:
            not_checked.append("the book as a whole (--book does)")
    return VerifyReport(
        ok=not audit.findings.faults,
        source="book" if scope.book else "database",
        level=scope.level,
        position=None if scope.position is None else str(scope.position),
        value=audit.value,
        digest=stored.book.digest if scope.book and stored.book else None,
        records=audit.records,
        claims=proof.claims if proof else 0,
        resumed=proof.resumed if proof else 0,
        assumed=assumed,
        cpu_seconds=round(proof.cpu_seconds, 3) if proof else 0.0,
        removed=removed,
        faults=audit.findings.faults,
        checked=tuple(checked),
        not_checked=tuple(not_checked),
    )
