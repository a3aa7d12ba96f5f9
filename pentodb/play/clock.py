"""Gets an answer on time from work that takes as long as it takes.

A search can be slow to stop: it may be ordering moves, writing to disk, or waiting for another
writer. So it runs in a thread of its own, and the caller leaves with the best answer so far.
"""

import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from typing import TypeVar

from pentodb.errors import Stopped
from pentodb.stop import Deadline, Stop

Choice = TypeVar("Choice")

_POLL_SECONDS = 0.005


class Clock:
    """Keeps track of the threads that are still winding down after their answers were taken."""

    def __init__(self) -> None:
        self._threads: set[threading.Thread] = set()
        self._errors: list[BaseException] = []

    def best_within(
        self,
        seconds: float,
        think: Callable[[Stop], Generator[Choice, None, None]],
        is_urgent: Callable[[], bool | None],
    ) -> Choice:
        """The last choice that `think` yields before it ends, the time is up or it `is_urgent`.

        The first choice must come at once. `is_urgent` may also raise, to end without an answer.
        """
        end, over = time.monotonic() + seconds, Stop()
        self._raise_late_error()
        # The thread watches the time too, or it could keep the GIL from the caller for long.
        (deadline := Deadline(seconds, over)).check()
        choices = think(deadline)
        best, errors = next(choices), list[BaseException]()

        def improve() -> None:
            nonlocal best
            try:
                with suppress(Stopped), closing(choices):
                    for best in choices:  # noqa: B007
                        deadline.check()
            except BaseException as error:
                (self._errors if over.is_set() else errors).append(error)

        thread = threading.Thread(target=improve, name="pentodb-clock")
        self._threads -= {ended for ended in list(self._threads) if not ended.is_alive()}
        try:
            thread.start()
            self._threads.add(thread)
            while not is_urgent() and thread.is_alive() and (left := end - time.monotonic()) > 0:
                thread.join(min(left, _POLL_SECONDS))
        finally:
            over.set()
        if errors:
            raise errors[0]
        return best

    def finish(self) -> None:
        """Waits until all that was proved is stored."""
        for thread in list(self._threads):
            thread.join()
        self._raise_late_error()

    def _raise_late_error(self) -> None:
        """An error that came after its answer, such as a full disk, must not go unseen."""
        if self._errors:
            raise self._errors.pop(0)
