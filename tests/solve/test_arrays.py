"""Batches agree with single lookups."""

import numpy as np
import pytest

import pentodb
from pentodb import CorruptionError, InputError, Pentodb, Rules
from pentodb.store.shipped.book import book_path
from tests.support.commands import cli_json
from tests.support.databases import (
    edit_raw,
    key_of,
    make_database,
    stored,
    true_records,
    write_book,
)
from tests.support.games import SMALL, SQUARE, best_play, classes, random_position, random_rules
from tests.support.variants import DRAWISH, EVERYTHING, outcomes

pytestmark = pytest.mark.usefixtures("isolated")

CODES = {"win": 1, "loss": -1, "draw": 0, "unknown": pentodb.UNKNOWN}


@pytest.mark.parametrize("seed", range(12))
def test_packing_unpacking_and_planes_under_any_rules(seed):
    rules = random_rules(seed)
    positions = [random_position(rules, n, n % 5) for n in range(30)]
    batch = rules.pack(positions)
    assert rules.unpack(batch) == positions
    assert (rules.pack(map(str, rules.unpack(batch))) == batch).all()
    for position, covered, used in zip(positions, *rules.planes(batch), strict=True):
        points = {point for move in position.moves for point in move.points}
        assert {(file, rank) for rank, file in np.argwhere(covered)} == points
        assert {p.name for p, on in zip(rules.pieces, used, strict=True) if on} == {
            move.piece for move in position.moves
        }


def test_a_sample_is_seeded_and_even():
    batch = SMALL.sample(ply=1, count=100_000, seed=1)
    assert (batch == SMALL.sample(1, 100_000, 1)).all() and (
        batch != SMALL.sample(1, 100_000, 2)
    ).any()
    _, counts = np.unique(batch, axis=0, return_counts=True)
    assert len(counts) == len(SMALL.placements) and counts.std() < 1.2 * counts.mean() ** 0.5
    assert [position.ply for position in SMALL.unpack(SMALL.sample(3, 50, 1))] == [3] * 50
    for ply, count, cause in [(5, 1, "from 0 to 4"), (1, -1, "the count")]:
        with pytest.raises(InputError, match=cause):
            SMALL.sample(ply, count)
    with pytest.raises(InputError, match="lasted 2 plies"):
        Rules("1x10").sample(2, 1)


def test_values_equal_single_lookups_in_every_orientation_and_with_repeats():
    states = [
        i for s in classes(1) + classes(2)[::9] + classes(4)[:9] for i in SMALL.symmetry.images(s)
    ]
    positions = [SMALL.position_of(state) for state in states * 2]
    with Pentodb(make_database("db", true_records(1, 2)[::2])) as db:
        found = db.values(SMALL.pack(positions))
        assert found.tolist() == [CODES[db.query(position).value] for position in positions]
        assert found.dtype == np.int8 and set(found.tolist()) == {1, -1, pentodb.UNKNOWN}
        assert db.values(SMALL.pack([])).shape == (0,) and SMALL.unpack(SMALL.pack([])) == []
        searched = db.values(SMALL.pack(positions), search=True)
        assert searched.tolist() == [CODES[best_play(SMALL, state)[0]] for state in states * 2]


def test_arrays_hold_each_class_of_the_database_and_the_book_once():
    write_book(book_path(SMALL), SMALL, true_records(1)[:60])
    with Pentodb(make_database("db", true_records(0, 1)[40:])) as db:
        for ply in (1, None):
            batch, values = map(np.concatenate, zip(*db.arrays(ply=ply), strict=True))
            assert sorted(p.state for p in SMALL.unpack(batch)) == list(classes(1))
            assert (db.values(batch) == values).all()
        assert list(db.arrays(3)) == []


@pytest.mark.parametrize(
    ("batch", "cause"),
    [
        (["start"], "not list"),
        (np.zeros((2, 3), np.uint64), r"shape \(2, 3\)"),
        (np.zeros((2, 2)), "float64"),
        (np.array([[0, 0], [1 << 40, 0]], np.uint64), "row 1 "),
        (np.array([[0, 1 << 12]], np.uint64), "row 0 "),
        (np.array([[0, 0], [0, 0], [31, 1]], np.uint64), "row 2 "),
    ],
)
def test_a_malformed_batch_is_bad_input(batch, cause):
    db = Pentodb(rules=SQUARE)
    for call in (db.values, db.action_values, SQUARE.unpack, SQUARE.planes, SQUARE.masks):
        with pytest.raises(InputError, match=cause):
            call(batch)


@pytest.mark.parametrize("damage", ["value", "key"])
def test_a_damaged_record_is_an_error(tmp_path, damage):
    db, key = make_database(tmp_path / "db", true_records(1)), key_of(classes(1)[5])
    if damage == "value":
        edit_raw(db, lambda t: t.put(key, t.get(key)[:-1] + b"?"))
    else:
        edit_raw(db, lambda t: t.put(key[:-1] + bytes([key[-1] ^ 1]), t.pop(key)))
    with pytest.raises(CorruptionError, match="is damaged"), Pentodb(db) as opened:
        opened.values(SMALL.pack([SMALL.position_of(classes(1)[5])]))


def test_an_npz_export_holds_the_database():
    make_database("db", true_records(0, 1, 2))
    assert cli_json("export", "all.npz", "--db", "db") == cli_json("export", "all", "--db", "db")
    with np.load("all.npz") as file:
        moves = [*(move.state for move in SMALL.start.legal_moves()), None]
        found = zip(SMALL.unpack(file["positions"]), file["moves"], strict=True)
        assert {position.state: moves[move] for position, move in found} == stored("db")
        assert (file["values"] == np.where(file["moves"] < 0, -1, 1)).all() and file[
            "board"
        ] == "4x5"


def values_of_moves(db, position):
    found = {entry.move: CODES[entry.value] for entry in db.query(position, moves=True).moves}
    return [found.get(move, pentodb.ILLEGAL) for move in db.rules.actions]


def test_action_values_say_what_a_query_says_of_each_move(monkeypatch):
    monkeypatch.setattr("pentodb.solve.values._ROWS_AT_ONCE", 500)
    positions = [random_position(SMALL, seed, seed % 4) for seed in range(40)]
    with Pentodb(make_database("db", true_records(0, 1)[::2] + true_records(2)[::3])) as db:
        found = db.action_values(SMALL.pack(positions))
        assert found.tolist() == [values_of_moves(db, position) for position in positions]
        assert found.dtype == np.int8
        assert set(found.ravel()) == {1, -1, pentodb.UNKNOWN, pentodb.ILLEGAL}
        assert db.action_values(SMALL.pack([])).shape == (0, len(SMALL.actions))


@pytest.mark.parametrize("rules", [SMALL, DRAWISH, EVERYTHING], ids=str)
def test_searched_action_values_are_true(rules):
    positions = [random_position(rules, seed, 1 + seed % 4) for seed in range(20)]
    with Pentodb("db", rules=rules) as db:
        found = db.action_values(rules.pack(positions), search=True)
    for position, row in zip(positions, found.tolist(), strict=True):
        true = {move: CODES[value] for move, (value, _) in outcomes(rules, position.state).items()}
        assert row == [true.get(move, pentodb.ILLEGAL) for move in rules.actions]


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_a_matrix_or_a_masked_array_is_a_batch_unless_something_is_masked():
    batch, db = SMALL.sample(np.int64(2), np.uint8(3), np.int64(1)), Pentodb(rules=SMALL)
    for call in (db.values, db.action_values, SMALL.masks, SMALL.unpack):
        for kind in (np.matrix, np.ma.array):
            assert np.array_equal(call(kind(batch)), call(batch))
        with pytest.raises(InputError, match="masked entries"):
            call(np.ma.array(batch, mask=batch > 0))


@pytest.mark.parametrize("bad", [1.5, 2.0, "2", [2]])
def test_an_argument_that_is_no_whole_number_is_bad_input(bad):
    db = Pentodb(rules=SMALL)
    for call in [
        lambda: SMALL.sample(bad, 3),
        lambda: SMALL.sample(2, bad),
        lambda: SMALL.sample(2, 3, bad),
        lambda: db.arrays(bad),
        lambda: db.build(bad),
        lambda: db.census(exact=bad),
        lambda: db.census(seed=bad),
        lambda: db.verify(sample=bad),
        lambda: Pentodb(rules=SMALL, workers=bad).solve(),
    ]:
        with pytest.raises(InputError, match="must be a whole number"):
            call()


@pytest.mark.parametrize("bad", [None, 3, "start"])
def test_an_argument_that_is_no_list_is_bad_input(bad):
    db = Pentodb(rules=SMALL)
    for call in (SMALL.pack, db.solve_many, db.review_many):
        with pytest.raises(InputError, match="takes a list of positions"):
            call(bad)
