"""What holds for all of Pentodb's methods: positions as objects, plain JSON, and cancelling."""

import threading

import pytest

from pentodb import InputError, Pentodb, Rules, Stop, Stopped, Value, tile
from tests.support.games import GAME, SQUARE, wins

OPENING = SQUARE.parse("I:a1a2a3a4a5")


@pytest.fixture
def db(tmp_path):
    with Pentodb(tmp_path / "db", rules=SQUARE) as opened:
        yield opened


def test_every_method_takes_a_position_as_it_takes_text(db, tmp_path):
    db.analyze(OPENING)
    for call in [
        db.query,
        db.solve,
        db.analyze,
        db.review,
        db.strategy,
        lambda position: list(db.solve_many([position])),
        lambda position: db.choose_move(position, seed=1),
        lambda position: db.build(0, start=position).start,
        lambda position: db.verify(position, level="logic"),
        lambda position: db.export_to(tmp_path / "proof", proof=position),
        lambda position: list(tile("5x5", pieces="LP", start=position, spare=True)),
    ]:
        assert call(OPENING) == call(str(OPENING))


def test_rules_come_from_the_argument_or_the_database(db, tmp_path):
    db.solve(GAME)
    with Pentodb(tmp_path / "db") as again:
        assert again.rules == db.rules == Rules(board="5x5")
    with pytest.raises(InputError, match="for the 8x8 board, not 5x5"):
        db.query(Rules().start)
    for options in ({"rules": SQUARE, "board": "5x5"}, {"rules": "5x5"}):
        with pytest.raises(InputError, match="either rules"):
            Pentodb(tmp_path, **options)


def test_answers_hold_values_and_moves_and_their_json_is_plain(db):
    answer = db.analyze(OPENING)
    assert answer.value is Value.WIN and answer.move in OPENING.legal_moves()
    fields = answer.to_dict()
    texts = [fields["value"], fields["move"], *(entry["move"] for entry in fields["moves"])]
    assert set(map(type, texts)) == {str}


def test_an_analysis_yields_each_move_once_with_its_true_value(db):
    analysis = db.analysis(OPENING)
    first = next(analysis)
    assert db.query(OPENING).value == analysis.known.value == "unknown"
    values = [first, *analysis]
    assert sorted(entry.move for entry in values) == sorted(OPENING.legal_moves())
    assert all((v.value == "loss") == wins(OPENING.play(v.move).state) for v in values)
    assert set(analysis.answer().moves) == set(values)


def test_an_analysis_that_was_closed_gives_no_answer(db):
    analysis = db.analysis(OPENING)
    next(analysis)
    analysis.close()
    with pytest.raises(Stopped):
        analysis.answer()


@pytest.mark.parametrize(
    "call",
    [
        lambda db, stop: db.solve(stop=stop),
        lambda db, stop: list(db.solve_many(["start"], stop=stop)),
        lambda db, stop: db.solve(time_limit=600, stop=stop),
        lambda db, stop: db.strategy("start", stop=stop),
        lambda db, stop: db.analyze(stop=stop),
        lambda db, stop: db.review("start", stop=stop),
        lambda db, stop: db.choose_move(stop=stop),
        lambda db, stop: db.build(3, stop=stop),
        lambda db, stop: db.verify("start", stop=stop),
        lambda db, stop: tile("8x8", spare=True, stop=stop).count(),
    ],
)
def test_a_long_call_can_be_cancelled_and_then_proves_nothing(tmp_path, call):
    stop = Stop()
    with Pentodb(tmp_path / "db", book=False) as db:
        db.prepare()
        threading.Timer(0.1, stop.set).start()
        with pytest.raises(Stopped):
            call(db, stop)
        assert db.query().value == "unknown"


def test_a_cancelled_exchange_changes_nothing(db, tmp_path, monkeypatch):
    monkeypatch.setattr("pentodb.progress.ITEMS_A_REPORT", 1)
    stop = Stop()
    stop.set()
    db.solve(OPENING)
    db.export_to(tmp_path / "whole.tsv")
    with Pentodb(tmp_path / "new") as new:
        for call in (
            lambda: db.export_to(tmp_path / "cut.tsv", stop=stop),
            lambda: new.import_from(tmp_path / "whole.tsv", stop=stop),
            lambda: new.merge(tmp_path / "db", stop=stop),
        ):
            with pytest.raises(Stopped):
                call()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["db", "whole.tsv"]
