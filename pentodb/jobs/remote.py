"""What happens on a Dask worker."""

import pickle
import threading
from typing import Any

from distributed import get_worker

from pentodb.stop import Stop

WATCH_SECONDS = 0.1

# Every task runs this first. It is sent as source, since the worker may have any pentodb or none,
# and bytecode crashes another version of Python.
VERSION_CHECK = """
import sys
from distributed import get_worker

try:
    from pentodb.version import VERSION
    has = "pentodb %s on Python %d.%d" % (VERSION, *sys.version_info[:2])
except ImportError:
    has = "no pentodb"
if has == wanted:
    from pentodb.jobs.remote import run_batch
answer = get_worker().address, has, run_batch(work) if has == wanted else None
"""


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
