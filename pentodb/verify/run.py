"""`verify`: opens what is to be checked, audits it, repairs it if asked, and reports."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from pentodb.errors import ConflictError, CorruptionError, InputError
from pentodb.exchange.importing import Intake
from pentodb.exchange.staging import Staged
from pentodb.progress import Progress
from pentodb.rules import Rules
from pentodb.store.lmdb.failures import damaged
from pentodb.store.lmdb.salvage import salvage
from pentodb.store.marks import Mark, leave_mark, remove_mark, stamp_of
from pentodb.store.shipped.atlas import Atlas
from pentodb.store.sources import Source
from pentodb.store.store import Store, shipped_sources
from pentodb.verify.audit import Audit
from pentodb.verify.evidence import Evidence
from pentodb.verify.repair import repair
from pentodb.verify.report import DAMAGE, LOGIC, PROOF, VerifyReport
from pentodb.verify.scope import Scope

_COUNTS = "records", "claims", "resumed", "assumed", "cpu_seconds", "removed", "strays"


def verify(store: Store, scope: Scope, workers: int | None, progress: Progress) -> VerifyReport:
    if scope.book:
        return _verify_book(store, scope, workers, progress)
    store.require()
    stores = store.with_splits() if scope.position is None else [store]
    return _joined(
        (each.rules, _verify_database(each, scope, workers, progress)) for each in stores
    )


def verify_file(
    store: Store,
    file: str,
    scope_for: Callable[[Rules], Scope],
    workers: int | None,
    progress: Progress,
) -> VerifyReport:
    """The `store` is an empty one, which gives the rules and what is shipped."""
    reports = []
    with Intake(store, progress) as intake:
        intake.read_file(file)
        scope = scope_for(store.rules)
        for each, staged in intake.each():
            audit = Audit(each.rules, staged.sources, _shipped(each), scope, progress)
            reports.append((each.rules, _report("file", audit, workers)))
            if scope.position is not None:
                break
    return _joined(reports)


def faults_of_input(
    store: Store, staged: Staged, *, prove: bool, workers: int | None, progress: Progress
) -> dict[object, str]:
    """For an import or merge. All that is shipped counts, even if the store is to ignore it."""
    scope = Scope(level=PROOF if prove else LOGIC, length=prove, only_new=True)
    others = [*store.own.sources, *shipped_sources(store.rules)]
    audit = Audit(store.rules, staged.sources, others, scope, progress)
    audit.run(workers)
    if audit.findings.bad_keys:
        raise damaged(store.path, "some of its records cannot be read")
    return {key: str(fault) for key, fault in audit.findings.by_key.items()}


def _shipped(store: Store) -> Sequence[Source]:
    return store.known.sources[len(store.own.sources) :]


def _report(source: str, audit: Audit, workers: int | None) -> VerifyReport:
    """Runs the audit. An error that ends it is a fault like the others."""
    try:
        audit.run(workers)
    except CorruptionError as error:
        audit.findings.add_general(DAMAGE, str(error))
    except ConflictError as error:  # a file that gives one position twice
        audit.findings.add_general(LOGIC, str(error).partition("; ")[0])
    return audit.report(source)


def _verify_book(
    store: Store, scope: Scope, workers: int | None, progress: Progress
) -> VerifyReport:
    try:
        book = store.book
    except CorruptionError as error:
        audit = Audit(store.rules, (), (), scope, progress)
        audit.findings.add_general(DAMAGE, str(error))
        return audit.report("book")
    if not book:
        raise InputError(f"no book is in use for `{' '.join(store.rules.flags)}`")
    subject = [source for source in _shipped(store) if not isinstance(source, Atlas)]
    audit = Audit(store.rules, subject, (), scope, progress)
    return replace(_report("book", audit, workers), digest=book.digest)


def _verify_database(
    store: Store, scope: Scope, workers: int | None, progress: Progress, may_salvage: bool = True
) -> VerifyReport:
    stamp = stamp_of(store.path)
    audit = Audit(store.rules, store.own.sources, _shipped(store), scope, progress)
    report = _report("database", audit, workers)
    if not report.ok:
        remove_mark(store.path)
    elif scope.is_whole:
        leave_mark(
            store.path, Mark(stamp, scope.level, scope.length, store.own.tally().positions())
        )
    if scope.repair and not audit.is_finished and may_salvage:
        store.close()
        saved = salvage(store.path, store.rules)
        after = _verify_database(store, scope, workers, progress, may_salvage=False)
        damage = [fault for fault in report.faults if fault.kind == DAMAGE]
        return replace(
            after,
            ok=False,
            faults=(*damage, *after.faults),
            saved=saved.records,
            strays=saved.strays,
            damaged_file=str(saved.original),
        )
    if not audit.is_finished:
        return report
    if scope.repair and not report.ok and store.database:
        own = Evidence(store.own.sources, audit.findings)
        report = replace(report, removed=repair(audit.rules, store.database, own))
    if scope.position is None and not store.database:
        missing = f"the database {store.path}, which does not exist"
        report = replace(report, checked=(), not_checked=(missing,))
    if scope.position is None and store.book:
        report = replace(
            report, not_checked=(*report.not_checked, "the book as a whole (--book does)")
        )
    return report


def _joined(reports: Iterable[tuple[Rules, VerifyReport]]) -> VerifyReport:
    """One report for a database and the splits of its draft, which follow it."""
    (_, whole), *splits = reports
    for rules, split in splits:
        hands = f"with the hands {rules.arguments['hands']}, "
        sums = {name: getattr(whole, name) + getattr(split, name) for name in _COUNTS}
        whole = replace(
            whole,
            ok=whole.ok and split.ok,
            faults=(*whole.faults, *(replace(f, problem=hands + f.problem) for f in split.faults)),
            not_checked=tuple(dict.fromkeys(whole.not_checked + split.not_checked)),
            saved=whole.saved if split.saved is None else split.saved + (whole.saved or 0),
            damaged_file=whole.damaged_file or split.damaged_file,
            **sums,
        )
    return whole
