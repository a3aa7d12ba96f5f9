"""A move on time. How close to the limit it comes is for the benchmark to say."""

import os
import re
import threading
import time

import pytest

from pentodb import CorruptionError, InputError, Pentodb, Rules, Stop, Stopped
from pentodb.play import choice
from pentodb.play.clock import Alarm, Clock
from pentodb.solve.solver import Solver
from tests.play.faults import fake_clock, searches_stuck, storing_fails
from tests.support.commands import cli
from tests.support.games import SQUARE, best_play, random_position, wins
from tests.support.variants import DRAWISH, EVERYTHING, outcomes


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
        clock = fake_clock(monkeypatch)
        with searches_stuck(monkeypatch, lambda: clock.advance(1)):
            assert values[db.choose_move(position, time_limit=0.5)] == "unknown"


@pytest.mark.parametrize("as_a_whole", [True, False])
@pytest.mark.parametrize("rules", [SQUARE, DRAWISH, EVERYTHING], ids=str)
def test_with_time_enough_the_move_keeps_the_value(tmp_path, monkeypatch, rules, as_a_whole):
    if not as_a_whole:
        monkeypatch.setattr(choice, "_MOST_SECONDS_AS_A_WHOLE", 1e-9)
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
    clock, alarm, answered = Clock(), Alarm(), threading.Event()

    def fail():
        raise CorruptionError("a page is damaged")

    def search():
        alarm.set()
        answered.wait()
        fail()

    clock.run(search, alarm)
    answered.set()
    with pytest.raises(CorruptionError):
        clock.finish()
    with pytest.raises(CorruptionError):
        clock.run(fail, Alarm())


def test_a_fork_waits_for_a_search_that_is_winding_down(tmp_path, monkeypatch):
    """The lock stands for any that a search takes: the database's, the compiler's, an import's."""
    clock, lock, answered = fake_clock(monkeypatch), threading.Lock(), threading.Event()

    def slow_to_stop(*arguments, **options):
        with lock:
            clock.advance(1)
            answered.wait()
            time.sleep(0.2)
            db.solve("I:a3b3c3d3e3 L:a1b1c1d1a2")  # needs the locks that other fork hooks take
        raise Stopped

    with Pentodb(tmp_path, rules=SQUARE) as db:
        monkeypatch.setattr(Solver, "prove_all", slow_to_stop)
        db.choose_move("I:a1a2a3a4a5", time_limit=0.5)
        answered.set()
        if not (child := os.fork()):
            try:
                os._exit(lock.locked() or db.solve("I:a1a2a3a4a5").value != "win")
            finally:
                os._exit(2)
        assert os.waitpid(child, 0)[1] == 0


@pytest.mark.parametrize("time_limit", [None, 600])
@pytest.mark.parametrize("fault", ["create", "add"])
def test_failing_to_store_costs_neither_value_nor_length(
    tmp_path, monkeypatch, caplog, fault, time_limit
):
    monkeypatch.setattr("pentodb.solve.time_limit.BRIEF_SECONDS", 600)
    storing_fails(monkeypatch, fault, cause := f"cannot write to {tmp_path}")
    with Pentodb(tmp_path, rules=SQUARE) as db:
        for position in (random_position(SQUARE, seed, 1 + seed % 2) for seed in range(6)):
            move = db.choose_move(position, time_limit=time_limit)
            assert outcomes(SQUARE, position.state)[move] == best_play(SQUARE, position.state)
    assert caplog.messages == [f"{cause}; playing on without storing"]


def test_play_moves_and_hints_without_a_proof(tmp_path):
    words = "play", "--side", "second", "--no-book", "--time-limit", "0.02", "--db", tmp_path
    printed = cli(*words, stdin="hint\n").stdout
    assert "The engine plays" in printed and re.search("looks best, but|looked best in", printed)
