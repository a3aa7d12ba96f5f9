"""The engine, reviews, openings, statistics and arrays under any rules, against plain minimax."""

from collections import Counter
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from pentodb import DatabaseError, InputError, Pentodb, Rules
from pentodb.builder import classes
from pentodb.solve import time_limit
from tests.support.games import (
    SQUARE,
    best_play,
    classes_after,
    random_position,
    states_along,
    wins,
)
from tests.support.variants import DRAWISH, VARIANTS, games_by_kind, outcomes

RANKS = {"loss": 0, "draw": 1, "win": 2}
each_variant = pytest.mark.parametrize("rules", VARIANTS, ids=str)


@pytest.fixture(autouse=True)
def time_enough(monkeypatch):
    monkeypatch.setattr(time_limit, "BRIEF_SECONDS", 600)


def cut_short(monkeypatch, looks):
    monkeypatch.setattr("pentodb.stop.time", SimpleNamespace(monotonic=count().__next__))
    monkeypatch.setattr(time_limit, "BRIEF_SECONDS", looks)


@each_variant
def test_the_engine_keeps_the_value_and_with_time_the_length(tmp_path, monkeypatch, rules):
    positions = [random_position(rules, seed, seed % 4) for seed in range(8)]
    with Pentodb(tmp_path, rules=rules) as db:
        for looks in (0.5, 3, 10**6):
            cut_short(monkeypatch, looks)
            for position in (p for p in positions if not p.is_over()):
                best = best_play(rules, position.state)
                chosen = outcomes(rules, position.state)[db.choose_move(position, seed=looks)]
                assert chosen[0] == best[0] and (looks < 10 or chosen == best)


def test_a_read_only_database_still_gives_the_moves_that_it_knows(tmp_path, monkeypatch):
    with Pentodb(tmp_path, rules=SQUARE) as db:
        move = db.solve().move

    def refuse(_):
        raise DatabaseError("it is read-only")

    monkeypatch.setattr("pentodb.store.lmdb.database.Database.check_writable", refuse)
    with Pentodb(tmp_path) as db:
        assert not wins(db.choose_move().state) and db.review(move).moves[0].value == "win"
        assert db.query().plies_left is None


def test_a_review_tells_mistakes_from_slower_wins(tmp_path):
    kinds = set()
    for number, rules in enumerate(VARIANTS):
        with Pentodb(tmp_path / str(number), rules=rules) as db:
            for game in set(games_by_kind(rules).values()):
                review, states = db.review(game), states_along(game)
                assert review.finished and review.value == best_play(rules, game.state)[0]
                for move, state, after in zip(review.moves, states, states[1:], strict=False):
                    assert_judged(rules, move, state, after)
                    kinds.add((move.best_value, move.value, bool(move.quicker)))
                assert review.to_svg().count("Move ") == sum(m.mistake for m in review.moves)
    assert len(kinds) == 7  # each value with each that is no better, and a slower win


def assert_judged(rules, move, state, after):
    choices, best = outcomes(rules, state), best_play(rules, state)
    value, length = choices[move.move]
    assert (move.value, move.best_value) == (value, best[0])
    assert move.mistake == (RANKS[value] < RANKS[best[0]]) == (move.better is not None)
    assert (move.quicker is not None) == (value == "win" and length > best[1])
    assert move.quicker is None or choices[move.quicker] == best
    assert move.plies_left == length or (value != "win" and move.plies_left is None)
    assert move.best_plies_left == best[1] or (value != "win" and move.best_plies_left is None)
    if move.mistake:
        assert choices[move.better][0] == best[0]
        assert move.winning_moves == ([v for v, _ in choices.values()].count("win") or None)
        replies = outcomes(rules, after)
        assert not replies or replies[move.punishment][0] == best_play(rules, after)[0]


def test_a_review_out_of_time_claims_only_what_is_proved(tmp_path, monkeypatch):
    game, seen = games_by_kind(DRAWISH)["draw", "loss", False], set()
    for looks in (0.5, 4, 8, 10**6):
        cut_short(monkeypatch, looks)
        with Pentodb(tmp_path / str(looks), rules=DRAWISH) as db:
            review = db.review(game, time_limit=looks)
        for move, state in zip(review.moves, states_along(game), strict=False):
            value, best = outcomes(DRAWISH, state)[move.move][0], best_play(DRAWISH, state)[0]
            assert move.value in ("unknown", value) and move.mistake in (None, value != best)
            seen.add(move.mistake)
    assert seen == {None, False, True}


@each_variant
def test_openings_statistics_and_arrays_as_a_database_grows(tmp_path, rules):
    with Pentodb(tmp_path / "db", rules=rules) as db:
        for work in (db.prepare, db.solve, lambda: db.build(2, length=True)):
            work()
            for opening in (openings := db.openings()):
                assert_true_opening(db, opening)
        assert sum(opening.images for opening in openings) == rules.start.count_moves()
        assert {o.move: (o.value, o.plies_left) for o in openings}.items() <= outcomes(
            rules, 0
        ).items()

        for row in db.stats().plies[:3]:
            states = classes_after(rules, 0, row.ply)
            values, lengths = zip(*(best_play(rules, state) for state in states), strict=True)
            assert [row.losses, row.draws, row.wins] == list(map(values.count, RANKS))
            assert +Counter(dict(enumerate(row.lengths))) == Counter(
                length for length in lengths if length is not None
            )
            assert classes.count_classes(rules, row.ply) == row.classes == len(states)

        positions = [random_position(rules, seed, seed % 5) for seed in range(20)]
        batch, stored = rules.pack(positions), [db.query(at).plies_left for at in positions]
        known, found = (
            [None if n < 0 else n for n in db.lengths(batch, s).tolist()] for s in (0, 1)
        )
        assert known == stored
        assert found == [best_play(rules, position.state)[1] for position in positions]

        db.export_to(tmp_path / "all.npz")
        with np.load(tmp_path / "all.npz") as file:
            early = np.bitwise_count(file["positions"][:, 1]) <= 2
            assert (file["plies_left"] == db.lengths(file["positions"]))[early].all()


def assert_true_opening(db, opening):
    replies, listed = outcomes(db.rules, opening.move.state), db.query(opening.move, moves=True)
    assert opening.replies == len(replies)
    assert opening.value in ("unknown", outcomes(db.rules, 0)[opening.move][0])
    assert listed.value in ("unknown", opening.value.opposite)
    refuting = [move for move, (value, _) in replies.items() if value == "win"]
    assert set(opening.refutations) == {m.move for m in listed.moves if m.value == "win"}
    assert opening.unknown_replies or opening.refutations == refuting


@each_variant
def test_a_strategy_and_a_stored_line_are_best_play(tmp_path, rules):
    opening = random_position(rules, 0, 1)
    with Pentodb(tmp_path, rules=rules) as db:
        assert db.query(opening, length=True).line is None
        solved = db.solve(opening, length=True)
        line, position = db.query(opening, length=True).line, opening
        assert (line is None) == (solved.line is None) and db.query(opening).line is None
        for move in line or ():
            assert outcomes(rules, position.state)[move] == best_play(rules, position.state)
            position = position.play(move)
        assert line is None or position.is_over()
        for row in db.strategy(opening):
            state = opening.play(row.reply).state
            value, length = best_play(rules, state)
            assert row.value == value and row.plies_left in (None, length)
            answers = outcomes(rules, state)
            assert (row.answer is None) == (value == "loss" or not answers)
            assert row.answer is None or answers[row.answer][0] == value


@pytest.mark.parametrize(
    "rules", [Rules("5x5", hands="FILNPT"), Rules("9x8", pieces="IXU")], ids=str
)
def test_an_estimate_is_near_the_number_of_classes(rules):
    ply = 3 if rules.hands else 2
    assert not classes.is_countable(rules, ply)
    assert 0.85 < classes.count_classes(rules, ply) / len(classes_after(rules, 0, ply)) < 1.15


def test_a_game_too_large_to_review_is_refused_at_once(tmp_path, monkeypatch):
    def too_many(self, state):
        if state.bit_count() < 10:
            raise InputError("too many fit")

    monkeypatch.setattr("pentodb.solve.kernel.Kernel.rank", too_many)
    game = random_position(SQUARE, 0)
    with Pentodb(tmp_path, rules=SQUARE) as db:
        with pytest.raises(InputError, match="too many fit.*a time limit"):
            db.review(game)
        assert db.query(game.undo()).value == "unknown"
        assert db.review(game, time_limit=600).moves[-1].value == "win"
