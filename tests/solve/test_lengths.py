"""Values, lengths and lines through the database, against plain minimax."""

import pytest

from pentodb import Pentodb, Rules
from pentodb.solve import parallel
from tests.support.databases import opened, records_of
from tests.support.games import best_play, classes_after, random_position, random_rules
from tests.support.known import KNOWN


def assert_true_bounds(path, rules):
    with opened(path, rules) as store:
        for record in records_of(store.database):
            value, length = best_play(rules, record.state)
            assert record.value == value
            assert length is None or record.least <= length <= record.most
            if record.move:
                after, rest = best_play(rules, record.state | record.move)
                assert after == record.value.opposite and (rest or 0) < record.most


def assert_best_play(position, answer):
    assert (answer.value, answer.plies_left) == best_play(position.rules, position.state)
    if answer.value != "draw":
        assert len(answer.line) == answer.plies_left
        assert answer.value == "loss" or not answer.line or answer.move == answer.line[0]
        for number, move in enumerate(answer.line, 1):
            position = position.play(move)
            assert best_play(position.rules, position.state)[1] == answer.plies_left - number
        assert position.is_over()


def small_rules(count):
    every = (random_rules(seed) for seed in range(1000))
    return [r for r in every if r.words == 2 and 20 < len(r.placements) < 220][:count]


@pytest.mark.parametrize("dealt", [False, True])
@pytest.mark.parametrize("rules", [Rules("4x5"), *small_rules(16)], ids=lambda r: r.board)
def test_solve_finds_best_play(tmp_path, monkeypatch, rules, dealt):
    monkeypatch.setattr(parallel, "COSTLY_FREE_CELLS", 0 if dealt else 99)
    positions = [random_position(rules, seed, seed % 5) for seed in reversed(range(12))]
    with Pentodb(tmp_path, rules=rules) as db:
        for position in positions[::2]:
            assert db.solve(position).value == best_play(rules, position.state)[0]
            assert_best_play(position, db.solve(position, length=True))
        for position, answer in zip(positions, db.solve_many(positions, length=True), strict=True):
            assert_best_play(position, answer)
            assert db.query(position).plies_left == answer.plies_left
        for entry in db.analyze(positions[-2], length=True).moves:
            value, length = best_play(rules, positions[-2].play(entry.move).state)
            assert (entry.value.opposite, entry.plies_left) == (
                value,
                None if length is None else length + 1,
            )
    assert_true_bounds(tmp_path, rules)


@pytest.mark.parametrize("rules", [Rules("4x4"), *small_rules(10)], ids=lambda r: r.board)
def test_a_build_gains_lengths_and_backs_them_up(tmp_path, rules):
    ply = min(rules.longest_game, 3 if len(rules.placements) < 100 else 2)
    with Pentodb(tmp_path, rules=rules) as db:
        assert db.build(ply).complete
        assert db.build(ply, length=True).complete
        for state in (s for depth in range(ply + 1) for s in classes_after(rules, 0, depth)):
            answer = db.query(rules.position_of(state))
            assert (answer.value, answer.plies_left) == best_play(rules, state)
        assert db.build(ply, length=True).nodes == 0
    assert_true_bounds(tmp_path, rules)


def test_a_lookup_finds_the_line_that_was_solved_among_many_of_equal_length(tmp_path):
    with Pentodb(tmp_path, board="5x6", workers=1) as db:
        db.build(2, length=True)
        for opening in db.openings()[::5]:
            solved = db.solve(opening.move, length=True)
            assert len(db.query(opening.move, length=True).line) == solved.plies_left


def test_known_lengths(tmp_path):
    for line in (KNOWN / "lengths.tsv").read_text().splitlines():
        board, position, value, plies = line.split("\t")
        with Pentodb(tmp_path / board, board=board, book=False) as db:
            answer = db.solve(position, length=True)
        assert (answer.value, answer.plies_left, len(answer.line)) == (
            value,
            int(plies),
            int(plies),
        )
