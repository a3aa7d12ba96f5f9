"""A clock that moves only when told, a search that hangs, and a disk that fails."""

import threading
from contextlib import contextmanager

from pentodb import DatabaseError
from pentodb.solve.solver import Solver
from pentodb.store.store import Store


class FakeTime:
    def __init__(self):
        self._now, self._looks = 0.0, threading.Semaphore(0)

    def monotonic(self):
        self._looks.release()
        return self._now

    def advance(self, seconds):
        self._now += seconds

    def wait_until_seen(self):
        """Fails unless the engine goes on looking at the clock, as it does while it thinks."""
        self._looks = threading.Semaphore(0)
        assert all(self._looks.acquire(timeout=20) for _ in range(3))


def fake_clock(monkeypatch):
    clock = FakeTime()
    for module in ("pentodb.play.clock", "pentodb.stop"):
        monkeypatch.setattr(f"{module}.time", clock)
    return clock


@contextmanager
def searches_stuck(monkeypatch, when_stuck=lambda: None):
    """As on a disk that does not answer: no search begins, or notices a stop, within the block."""
    released, prove_all = threading.Event(), Solver.prove_all

    def stuck(*arguments, **options):
        when_stuck()
        released.wait()
        return prove_all(*arguments, **options)

    monkeypatch.setattr(Solver, "prove_all", stuck)
    try:
        yield
    finally:
        released.set()


def storing_fails(monkeypatch, method, cause):
    """At `create` the database is read-only; at `add` its disk is full."""

    def fail(*arguments, **options):
        raise DatabaseError(cause)

    monkeypatch.setattr(Store, method, fail)
