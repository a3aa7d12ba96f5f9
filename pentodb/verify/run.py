"""`verify`: opens what is to be checked, audits it, repairs it if asked, and reports."""

import tempfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from pentodb.errors import ConflictError, CorruptionError, InputError
from pentodb.exchange.importing import import_from
from pentodb.progress import Progress
from pentodb.rules import Rules
from pentodb.store.lmdb.salvage import salvage
from pentodb.store.marks import edition_of, leave_mark, remove_mark
from pentodb.store.store import Store
from pentodb.verify.audit import Audit
from pentodb.verify.repair import repair
from pentodb.verify.report import DAMAGE, LOGIC, VerifyReport
from pentodb.verify.scope import Scope


def verify(store: Store, scope: Scope, workers: int | None, progress: Progress) -> VerifyReport:
    if scope.repair:
        store.book  # noqa: B018  # a damaged book must not pass for damage of the database
    report = _audit(store, scope, workers, progress)
    damage = [fault for fault in report.faults if fault.kind == DAMAGE]
    if not (scope.repair and damage):
        return report
    store.close()
    saved = salvage(store.path, store.rules)
    report = _audit(store, scope, workers, progress)
    return replace(
        report,
        ok=False,
        faults=(*damage, *report.faults),
        saved=saved.records,
        strays=saved.strays,
        damaged_file=str(saved.original),
    )


def verify_file(
    like: Store,
    file: str,
    scope_for: Callable[[Rules], Scope],
    workers: int | None,
    progress: Progress,
) -> VerifyReport:
    """Imports an export into a temporary database, and checks that."""
    with tempfile.TemporaryDirectory() as folder, closing(like.elsewhere(folder)) as store:
        conflict = None
        try:
            import_from(store, file, progress)
        except ConflictError as error:
            conflict = str(error).partition(". Nothing was added")[0]
        scope = scope_for(store.rules)
        if conflict:
            audit = Audit(store.rules, scope, progress)
            audit.findings.add_general(LOGIC, conflict)
            report = _report(store, scope, audit, False, 0)
            report = replace(
                report, not_checked=("anything else, since the file contradicts what is known",)
            )
        else:
            report = _audit(store, scope, workers, progress)
        remove_mark(store.path)
    return replace(report, source="file")


def _audit(store: Store, scope: Scope, workers: int | None, progress: Progress) -> VerifyReport:
    audit = Audit(store.rules, scope, progress)
    evidence, finished, removed = audit.evidence, False, 0
    try:
        evidence.book = store.book
        if scope.book and not evidence.book:
            raise InputError(f"no book is in use for `{' '.join(store.rules.flags)}`")
        if not scope.book:
            store.require()
            store.warn_of_splits(f'verify --level {scope.level} --db "$split"')
            evidence.database, evidence.own_tables = store.database, store.tables
        evidence.shipped_tables = store.shipped_tables
        edition = edition_of(evidence.database) if evidence.database and scope.is_whole else None
        audit.run(workers)
        finished = True
        if edition and evidence.database and not audit.findings.faults:
            leave_mark(evidence.database, edition, scope.level, scope.length)
        if scope.repair and evidence.database and audit.findings.faults:
            removed = repair(audit.rules, evidence.database, store.tables, audit.findings)
    except CorruptionError as error:
        audit.findings.add_general(DAMAGE, str(error))
    if audit.findings.faults and not scope.book:
        remove_mark(store.path)
    return _report(store, scope, audit, finished, removed)


def _report(store: Store, scope: Scope, audit: Audit, finished: bool, removed: int) -> VerifyReport:
    evidence, checked = audit.evidence, scope.checked()
    not_checked = scope.not_checked(audit.population, audit.assumed, audit.has_bounds)
    if count := audit.findings.too_crowded:
        not_checked.append(f"whether a game reaches positions too crowded to cut up ({count:,})")
    if audit.sampled:
        not_checked.append(
            "whether the shipped table's values are true, but for those that the book rests on "
            f"and a sample of {audit.sampled:,} with seed {scope.seed}"
        )
    if not finished:
        checked, not_checked = [], ["anything past the damage, which ended the check"]
    elif not scope.book and scope.position is None:
        if not evidence.database:
            checked, not_checked = [], [f"the database {store.path}, which does not exist"]
        if evidence.book:
            not_checked.append("the book as a whole (--book does)")
    return VerifyReport(
        ok=not audit.findings.faults,
        source="book" if scope.book else "database",
        level=scope.level,
        position=None if scope.position is None else str(scope.position),
        value=audit.value,
        digest=evidence.book.digest if scope.book and evidence.book else None,
        records=audit.records + len(audit.findings.unreadable),
        claims=audit.totals.claims,
        resumed=audit.totals.resumed,
        assumed=audit.assumed,
        cpu_seconds=round(audit.totals.cpu_seconds, 3),
        removed=removed,
        faults=audit.findings.faults,
        checked=tuple(checked),
        not_checked=tuple(not_checked),
        plies_left=audit.plies_left,
    )
