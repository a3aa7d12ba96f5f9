"""Gets an answer on time from a search that takes as long as it takes.

A search can be slow to stop: it may be ordering moves, writing to disk, or waiting for another
writer. So it runs in a thread of its own, which is left to wind down when the time is up.
"""

import math
import os
import threading
import time
from collections.abc import Callable
from functools import cache

from pentodb.errors import Stopped
from pentodb.stop import Stop

_POLL_SECONDS = 0.005

_winding_down: set[threading.Thread] = set()


class Alarm(Stop):
    """A `Stop` that also sets itself, some seconds after `start`."""

    def __init__(self) -> None:
        super().__init__()
        self._end = math.inf

    def start(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def seconds_left(self) -> float:
        return 0 if self.is_set() else self._end - time.monotonic()

    def check(self) -> None:
        if self.seconds_left() <= 0:
            raise Stopped("the time for the move is up")


class Clock:
    """Runs the timed searches of one database, which must stay open until they have wound down."""

    def __init__(self) -> None:
        self._threads: set[threading.Thread] = set()
        self._late_errors: list[BaseException] = []

    def run(self, search: Callable[[], None], alarm: Alarm, stop: Stop | None = None) -> None:
        """Returns when `search` ends or the `alarm` goes off. `search` must obey that too."""
        errors: list[BaseException] = []
        returned = threading.Event()

        def run_search() -> None:
            try:
                search()
            except Stopped:
                pass
            except BaseException as error:
                (self._late_errors if returned.is_set() else errors).append(error)

        _make_forks_wait()
        thread = threading.Thread(target=run_search, name="pentodb-clock")
        try:
            thread.start()
            while thread.is_alive() and (left := alarm.seconds_left()) > 0:
                thread.join(min(left, _POLL_SECONDS))
                if stop:
                    stop.check()
        finally:
            returned.set()
            alarm.set()
            for threads in (self._threads, _winding_down):
                threads.add(thread)
                threads -= {ended for ended in list(threads) if not ended.is_alive()}
        if errors:
            raise errors[0]

    def wait(self) -> None:
        """Until the searches that were left behind have stored what they proved."""
        _wait_for(self._threads)

    def finish(self) -> None:
        """Waits, and raises an error that came after its move."""
        self.wait()
        if self._late_errors:
            raise self._late_errors.pop(0)


def _wait_for(threads: set[threading.Thread]) -> None:
    for thread in list(threads):
        thread.join()


@cache
def _make_forks_wait() -> None:
    """A child has none of our threads, so a lock that one of them held would never be released.

    Hooks run in reverse order. This one is registered as late as can be, so that it runs before
    those of the database and the thread pools, which take locks that a search needs to end.
    """
    os.register_at_fork(before=lambda: _wait_for(_winding_down))
