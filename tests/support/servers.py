"""A real explorer on loopback, a search that never ends, and answers that come late."""

import threading
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from pentodb.solve.solver import Solver
from pentodb.web import limits
from pentodb.web.explorer import Explorer
from pentodb.web.served import Served
from pentodb.web.server import listen
from tests.support.games import SQUARE

PATIENCE = 60


@contextmanager
def serving(db, rules=SQUARE, *, port=0, name="127.0.0.1", book=False, origins=(), **new_limits):
    """A real server on loopback, which answers to `name` too. Port 0 is a free one."""
    served = Served(db, rules=rules, book=book, workers=1)
    with served.db, listen("127.0.0.1", port) as listener, ExitStack() as patches:
        for limit, number in new_limits.items():
            patches.enter_context(patch.object(limits, limit, number))
        explorer = Explorer(served, name, listener, origins)
        thread = threading.Thread(target=explorer.serve_until_stopped)
        thread.start()
        try:
            yield explorer
        finally:
            explorer.should_exit = True
            thread.join()


class EndlessAnalysis:
    """Makes an analysis prove one move and then wait to be stopped."""

    def __init__(self, monkeypatch):
        self.started, self.stopped = threading.Semaphore(0), threading.Semaphore(0)
        prove_all = Solver.prove_all

        def prove_one(solver, states):
            yield from prove_all(solver, list(states)[:1])
            self.started.release()
            while not solver.stop.is_set():
                threading.Event().wait(0.01)
            self.stopped.release()
            solver.stop.check()

        monkeypatch.setattr(Solver, "prove_all", prove_one)


@contextmanager
def held_back(owner, method, when=lambda *arguments: True):
    """Delays the chosen calls of a method until the block ends. Yields a wait for one to come."""
    original, arrived, go = getattr(owner, method), threading.Semaphore(0), threading.Event()

    def delayed(self, *arguments, **options):
        if when(*arguments):
            arrived.release()
            go.wait(PATIENCE)
        return original(self, *arguments, **options)

    def wait():
        assert arrived.acquire(timeout=PATIENCE / 2), f"{method} was not called"

    with patch.object(owner, method, delayed):
        try:
            yield wait
        finally:
            go.set()
