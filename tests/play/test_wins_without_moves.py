"""A source may give the value of a win or a draw without its move."""

import pytest

from pentodb import CorruptionError, Pentodb, Value
from pentodb.store.sources import Known
from pentodb.store.store import Store
from tests.support.games import GAME, SQUARE, best_play, random_position, wins
from tests.support.variants import DRAWISH, outcomes


@pytest.fixture(autouse=True)
def values_only(monkeypatch):
    def get(store, state):
        return (
            Known(Value(best_play(store.rules, state)[0]), None, "table") if early(state) else None
        )

    def early(state):
        return (state >> 64).bit_count() in (1, 2)

    stored = Store.get
    monkeypatch.setattr(
        Store, "get", lambda store, state: get(store, state) or stored(store, state)
    )


@pytest.mark.parametrize("time_limit", [None, 600])
@pytest.mark.parametrize("rules", [SQUARE, DRAWISH], ids=str)
def test_the_engine_searches_for_the_move(tmp_path, rules, time_limit):
    with Pentodb(tmp_path, rules=rules) as db:
        for position in (random_position(rules, seed, 1 + seed % 2) for seed in range(6)):
            move = db.choose_move(position, time_limit=time_limit)
            value, _ = best_play(rules, position.state)
            assert position.is_over() or outcomes(rules, position.state)[move][0] == value


def test_reviews_and_strategies_search_for_it_too(tmp_path):
    with Pentodb(tmp_path, rules=SQUARE) as db:
        opening = SQUARE.parse(GAME).undo().undo()
        for review in (*db.review_many([GAME]), db.review(GAME)):
            mistake = review.moves[1]
            assert not wins(opening.play(mistake.better).state)
            assert not wins(opening.play(mistake.move).play(mistake.punishment).state)
        for row in db.strategy("I:a3b3c3d3e3")[:10]:
            assert not wins(SQUARE.parse(f"I:a3b3c3d3e3 {row.reply} {row.answer}").state)


def test_a_win_that_no_move_achieves_is_reported(tmp_path, monkeypatch):
    lost = SQUARE.parse("I:a3b3c3d3e3")
    false = {lost.state: Known(Value.WIN, None, "table")}
    monkeypatch.setattr(Store, "get", lambda store, state: false.get(state))
    with Pentodb(tmp_path, rules=SQUARE) as db, pytest.raises(CorruptionError, match="as a win"):
        db.choose_move(lost)
