"""A real explorer on loopback, and a search that never ends."""

import threading
from contextlib import contextmanager

from pentodb import Pentodb
from pentodb.solve.solver import Solver
from pentodb.web.explorer import Explorer
from pentodb.web.server import listen
from tests.support.games import SQUARE

PATIENCE = 60


@contextmanager
def serving(db, rules=SQUARE, limits=None):
    """A real server on a free loopback port, without the book."""
    with (
        Pentodb(db, rules=rules, book=False, workers=1) as pentodb,
        listen("127.0.0.1", 0) as listener,
    ):
        explorer = Explorer(pentodb, "127.0.0.1", listener, limits)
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
