"""Ending work early: when another thread says so, or when its time is up."""

import ctypes
import time

from pentodb.errors import InputError, Stopped


class Stop:
    """Cancels the calls that were given it, once `set` from any thread. They raise `Stopped`."""

    def __init__(self) -> None:
        self._word = ctypes.c_int64(0)
        self.address = ctypes.addressof(self._word)  # compiled code reads the flag from here

    def set(self) -> None:
        self._word.value = 1

    def is_set(self) -> bool:
        return bool(self._word.value)

    def check(self) -> None:
        if self._word.value:
            raise Stopped("the work was stopped")


class OutOfTime(Stopped):
    pass


def check_time_limit(seconds: float | None) -> None:
    if seconds is not None and not (hasattr(seconds, "__float__") and seconds > 0):
        raise InputError(f"the time limit must be more than 0 seconds, not {seconds!r:.40}")


class Deadline(Stop):
    """A `Stop` whose `check` raises OutOfTime after so many seconds, or never if they are None.

    The clock starts at the first `check`, so compiling does not count. It obeys `stop` too.
    """

    def __init__(self, seconds: float | None, stop: Stop | None = None) -> None:
        check_time_limit(seconds)
        super().__init__()
        self._seconds, self._stop = seconds or float("inf"), stop
        self._end: float | None = None

    def check(self) -> None:
        if self._stop:
            self._stop.check()
        if self._end is None:
            self._end = time.monotonic() + self._seconds
        elif time.monotonic() > self._end:
            raise OutOfTime("the time ran out")
