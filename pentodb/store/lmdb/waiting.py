"""Waiting for LMDB's write lock, which no signal can interrupt, in a thread of its own."""

import logging
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")

QUIET_SECONDS = 1.0
_TICK_SECONDS = 0.1


class Abandoned(Exception):
    """Nobody wants this write any more."""


class PendingWrite:
    """Shared by the writing thread, which calls `begin` once it has the lock, and its caller."""

    def __init__(self) -> None:
        self.begun = self.abandoned = False

    def begin(self) -> None:
        self.begun = True
        self.check()

    def check(self) -> None:
        if self.abandoned:
            raise Abandoned


def _waiting_message(name: object) -> str:
    """On macOS, LMDB locks with a semaphore, which a killed process does not give back."""
    on_macos = " If one was killed, its lock stays until every process has closed the database."
    return f"Waiting for another writer of {name}.{on_macos * (sys.platform == 'darwin')}"


def run_in_thread(
    write: Callable[[PendingWrite], Result], name: object, tick: Callable[[], None]
) -> Result:
    """The result of `write`. Ctrl-C, or an error from `tick`, ends it at its next check."""
    pending, ended = PendingWrite(), threading.Event()
    outcome: dict[str, Any] = {}

    def run() -> None:
        try:
            outcome["result"] = write(pending)
        except BaseException as error:
            outcome["error"] = error
        ended.set()

    threading.Thread(target=run, name="pentodb-writer", daemon=True).start()
    try:
        ticks = 0
        while not ended.wait(_TICK_SECONDS):
            ticks += 1
            if not pending.begun:
                if ticks == round(QUIET_SECONDS / _TICK_SECONDS):
                    logging.getLogger("pentodb").warning(_waiting_message(name))
                tick()
    except BaseException:
        pending.abandoned = True
        if pending.begun:
            ended.wait()
        raise
    if "error" in outcome:
        raise outcome.pop("error")
    return outcome["result"]
