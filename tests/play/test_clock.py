"""A move on time. How close to the limit it comes is for the benchmark to say."""

import re
import threading
from contextlib import contextmanager

import pytest

from pentodb import DatabaseError, InputError, Pentodb, Rules, Stop, Stopped
from pentodb.play.clock import Clock
from pentodb.solve.searching import Searching
from pentodb.solve.solver import Solver
from pentodb.stop import OutOfTime
from tests.support.commands import cli
from tests.support.games import SQUARE, best_play, random_position, wins
from tests.support.variants import DRAWISH, EVERYTHING, outcomes


@contextmanager
def searches_stuck(monkeypatch):
    """As on a disk that does not answer: no search begins, or notices a stop, within the block."""
    released, start = threading.Event(), Searching.__init__
    monkeypatch.setattr(Searching, "__init__", lambda *a: released.wait() and start(*a))
    try:
        yield
    finally:
        released.set()


def test_the_book_move_is_played_however_short_the_time(tmp_path):
    with Pentodb(tmp_path) as db:
        position = db.rules.parse("N:d4e4f4c5d5 F:a1a2b2c2b3")
        move = db.choose_move(position, time_limit=1e-6)
        assert {m.move: m.value for m in db.query(position, moves=True).moves}[move] == "win"


def test_a_search_that_is_stuck_leaves_a_move_that_is_not_known_to_lose(tmp_path, monkeypatch):
    position = SQUARE.parse("I:a1a2a3a4a5")
    *others, spared = (m for m in position.legal_moves() if wins(position.play(m).state))
    images = {position.play(move).canonical() for move in others}
    with Pentodb(tmp_path, rules=SQUARE) as db:
        list(db.solve_many(images - {position.play(spared).canonical()}))
        values = {entry.move: entry.value for entry in db.query(position, moves=True).moves}
        assert "win" not in values.values() and list(values.values()).count("loss") > 200
        with searches_stuck(monkeypatch):
            assert values[db.choose_move(position, time_limit=0.5)] == "unknown"


@pytest.mark.parametrize("as_a_whole", [True, False])
@pytest.mark.parametrize("rules", [SQUARE, DRAWISH, EVERYTHING], ids=str)
def test_with_time_enough_the_move_keeps_the_value(tmp_path, monkeypatch, rules, as_a_whole):
    prove_all = Solver.prove_all

    def out_of_time_on_a_share(solver, *arguments, **options):
        if solver.stop._seconds < 600:
            raise OutOfTime
        return prove_all(solver, *arguments, **options)

    if not as_a_whole:
        monkeypatch.setattr(Solver, "prove_all", out_of_time_on_a_share)
    with Pentodb(tmp_path, rules=rules) as db:
        for position in (random_position(rules, seed, 1 + seed % 2) for seed in range(8)):
            if move := db.choose_move(position, time_limit=600):
                value, _ = outcomes(rules, position.state)[move]
                assert value == best_play(rules, position.state)[0]


def test_a_position_with_too_many_moves_to_search_still_gets_one(tmp_path):
    rules = Rules("8x8", pieces="hexominoes,pentominoes,tetrominoes,trominoes")
    with Pentodb(tmp_path, rules=rules) as db:
        assert len(rules.actions) > 10_240
        for seed in range(3):
            assert db.choose_move(level="easy", seed=seed, time_limit=600) in rules.actions


def test_a_stop_still_cancels_and_a_bad_limit_is_refused(tmp_path):
    (stop := Stop()).set()
    with Pentodb(tmp_path, book=False) as db:
        with pytest.raises(Stopped):
            db.choose_move(time_limit=600, stop=stop)
        for limit in (0, -1, float("nan"), "1"):
            with pytest.raises(InputError, match="more than 0 seconds"):
                db.choose_move(time_limit=limit)


def test_an_error_is_raised_even_if_it_comes_after_the_answer():
    clock, answered = Clock(), threading.Event()

    def think(over):
        yield "move"
        answered.wait()
        raise DatabaseError("the disk is full")

    assert clock.best_within(0.001, think, lambda: False) == "move"
    answered.set()
    with pytest.raises(DatabaseError):
        clock.finish()
    with pytest.raises(DatabaseError):
        clock.best_within(600, think, lambda: False)


def test_play_moves_and_hints_without_a_proof(tmp_path):
    words = "play", "--side", "second", "--no-book", "--time-limit", "0.02", "--db", tmp_path
    printed = cli(*words, stdin="hint\n").stdout
    assert "The engine plays" in printed and re.search("looks best, but|looked best in", printed)
