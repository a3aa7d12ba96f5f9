"""What the tests of analysis, play and the explorer share."""

import threading
from contextlib import closing, contextmanager

from click.testing import CliRunner
from proofs import is_won, random_position

from pentodb.cli.main import main
from pentodb.errors import Stopped
from pentodb.game.board import Board
from pentodb.game.notation import parse_moves
from pentodb.solve.solver import Solver
from pentodb.store.store import Knowledge
from pentodb.web.explorer import Explorer
from pentodb.web.server import listen

BOARD = Board(5, 5)
# The first two moves each throw away a win; the first player then finishes the game.
GAME = "I:a1a2a3a4a5 L:b1c1d1e1e2 V:c2c3c4d4e4"
PATIENCE = 60


def wins(state, board=BOARD):
    return is_won(board, state)


def state_of(text):
    return sum(parse_moves(BOARD, text))


def random_game(seed, plies=12):
    return random_position(BOARD, seed, plies)


def run(tmp_path, *words, stdin=None, board=BOARD):
    options = ["--db", str(tmp_path / "db"), "--board", str(board)]
    return CliRunner().invoke(main, [*words, *options], input=stdin, catch_exceptions=False)


@contextmanager
def serving(db, board=BOARD, limits=None):
    """A real server on a free loopback port, without the book."""
    with closing(Knowledge(db, board, book=False)) as knowledge, listen("127.0.0.1", 0) as listener:
        explorer = Explorer(knowledge, 1, "127.0.0.1", listener, limits)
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

        def prove_one(solver, states, stop=None, store=True):
            yield from prove_all(solver, list(states)[:1], stop, store)
            self.started.release()
            while not stop.is_set():
                threading.Event().wait(0.01)
            self.stopped.release()
            raise Stopped("the search was stopped")

        monkeypatch.setattr(Solver, "prove_all", prove_one)
