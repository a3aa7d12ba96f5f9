"""Makes sure that Ctrl-C and SIGTERM end a command, whatever it is doing.

Python raises KeyboardInterrupt in whatever code runs next. A `__del__` or a callback from C drops
it, and an extension module that is loading may replace it with another error.
"""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

_SECONDS_TO_REPEAT = 0.01


@contextmanager
def interruptible() -> Iterator[None]:
    """Once a signal has come, the block ends soon, and with KeyboardInterrupt."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    interrupted = ended = False

    class Interrupt(KeyboardInterrupt):
        def __del__(self) -> None:
            if not ended:  # it was dropped on its way up, so an alarm raises another
                signal.setitimer(signal.ITIMER_REAL, _SECONDS_TO_REPEAT)

    def interrupt(*_: object) -> NoReturn:
        nonlocal interrupted
        interrupted = True
        take(signal.SIGALRM)
        raise Interrupt

    def take(number: int) -> None:
        handlers.setdefault(number, signal.signal(number, interrupt))

    def report_others(dropped: Any) -> None:
        if not isinstance(dropped.exc_value, Interrupt):
            report(dropped)

    handlers: dict[int, Any] = {}
    report, sys.unraisablehook = sys.unraisablehook, report_others
    try:
        take(signal.SIGTERM)
        if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # as it is for a background job
            take(signal.SIGINT)
        yield
    finally:
        ended, sys.unraisablehook = True, report
        if interrupted:
            signal.setitimer(signal.ITIMER_REAL, 0)
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if interrupted:
            raise KeyboardInterrupt
