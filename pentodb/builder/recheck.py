"""A quick test of imported lengths, before a build backs them up to the start."""

from contextlib import suppress
from threading import Timer

from pentodb.errors import InputError, Stopped
from pentodb.records.arrays import Records
from pentodb.records.record import Origin
from pentodb.solve.kernel import EXACTLY, kernel_for
from pentodb.stop import Stop
from pentodb.store.store import Store

RECHECK_SECONDS = 2


def recheck_imported_lengths(store: Store, plies: range) -> None:
    """Searches as many again as a moment allows, the cheapest plies first. It proves nothing."""
    totals = store.create().tally().plies
    if not (imported := [ply for ply in plies if totals.get(ply, {}).get("import")]):
        return
    (kernel := kernel_for(store.rules)).prepare(length=True)
    (timer := Timer(RECHECK_SECONDS, (stop := Stop()).set)).start()
    try:
        with suppress(Stopped, InputError):  # the latter, for a position too large to search
            for part in (part for ply in reversed(imported) for part in store.records(ply)):
                stop.check()
                for given in part[(part.origin == Origin.IMPORT) & part.has_bounds].chunks(16):
                    kernel.answer(found := Records.of(store.rules, given.states), stop, EXACTLY)
                    found.refuse_conflicts(given, "the database")
    finally:
        timer.cancel()
