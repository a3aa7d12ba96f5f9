"""What happens on a Dask worker."""

import pickle
import threading
from collections.abc import Callable
from typing import Any

from distributed import get_worker

from pentodb.stop import Stop

WATCH_SECONDS = 0.1


def make_doorman() -> Callable[[str, bytes], tuple[str, str | None, bytes | None]]:
    """The function that every task starts in.

    It is a local function so that it travels as code and not as a name. It therefore runs on a
    worker with any pentodb or none, and the scheduler needs none.
    """

    def pentodb_batch(version: str, work: bytes) -> tuple[str, str | None, bytes | None]:
        """The worker's address, its version, and the result if that version is right."""
        from distributed import get_worker

        try:
            from pentodb.version import VERSION
        except ImportError:
            return get_worker().address, None, None
        if version != VERSION:
            return get_worker().address, VERSION, None
        from pentodb.jobs.remote import run_batch

        return get_worker().address, VERSION, run_batch(work)

    return pentodb_batch


def run_batch(work: bytes) -> bytes:
    """Dask cannot interrupt a task, so a thread sets `stop` once nobody wants the result."""
    function, batch = pickle.loads(work)
    worker = get_worker()
    task: Any = worker.state.tasks.get(worker.get_current_task())
    stop, ended = Stop(), threading.Event()

    def watch() -> None:
        while not ended.wait(WATCH_SECONDS):
            if task is None or task.state == "cancelled" or worker.status.name.startswith("clos"):
                stop.set()

    threading.Thread(target=watch, daemon=True).start()
    try:
        return pickle.dumps(function(batch, stop))
    finally:
        ended.set()
