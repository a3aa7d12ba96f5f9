"""Each kind of fault is planted, caught at its level, named, and repaired."""

import json

import pytest

from pentodb import InputError, Pentodb
from pentodb.records.record import Origin
from pentodb.store.lmdb.encoding import Codec
from pentodb.store.shipped.book import book_path
from pentodb.verify.proof import prover as proof
from tests.support.commands import cli, refusal
from tests.support.databases import (
    edit_raw,
    falsified,
    found,
    key_of,
    make_database,
    name,
    plant,
    record_of,
    snapshot,
    stored,
    true_records,
    verify,
    write_book,
)
from tests.support.games import SMALL, classes, last_moves, winning_move

pytestmark = pytest.mark.usefixtures("isolated")

canonical = SMALL.symmetry.canonical


@pytest.fixture
def db(tmp_path):
    return make_database(tmp_path / "db", true_records(0, 1, 2))


@pytest.fixture(params=["quickly", "whole", "in parts"])
def either_way(request, monkeypatch):
    """On small boards, every search would be a quick one."""
    if request.param != "quickly":
        monkeypatch.setattr(proof, "MOST_MOVES_IN_A_QUICK_SEARCH", 0)
    if request.param == "in parts":
        monkeypatch.setattr(proof, "MOST_MOVES_IN_ONE_SEARCH", 5)


def a_loss(ply):
    return next(r for r in true_records(ply) if r.move is None and SMALL.legal(r.state))


def a_win(ply):
    """One with a losing move too, and that move."""
    wins = (record for record in true_records(ply) if record.move is not None)
    return next((r, m) for r in wins for m in SMALL.legal(r.state) if winning_move(r.state | m))


def test_a_true_database_passes_each_level_unchanged(db, either_way):
    before = snapshot(db)[db / "data.mdb"]
    for depth, level in enumerate(["records", "logic", "proof"], 1):
        report = verify(db, level=level)
        assert (report.ok, report.records, report.assumed) == (True, len(stored(db)), 0)
        assert (len(report.checked), len(report.not_checked)) == (depth, 3 - depth)
        assert (report.claims > 0) == (level == "proof")
    assert verify(db).level == "logic"
    assert snapshot(db)[db / "data.mdb"] == before


def test_a_bad_checksum_names_the_position_and_is_repaired(db):
    state = classes(2)[7]
    key = key_of(state)
    edit_raw(db, lambda t: t.put(key, b"\1" + t.get(key)[1:-1] + b"?"))
    assert found(verify(db, level="records")) == [("records", name(state))]
    assert found(verify(db, name(state))) == [("records", name(state))]
    gone = {0, state} | {canonical(move) for move in last_moves(SMALL, state)}
    assert verify(db, repair=True).removed == len(gone)
    assert stored(db).keys() == {record.state for record in true_records(0, 1, 2)} - gone


@pytest.mark.parametrize("fault", ["wrong key", "stray key", "no such move", "lost record"])
def test_other_broken_entries_are_caught_and_repaired(db, fault):
    record, codec = true_records(2)[3], Codec(SMALL)
    key = key_of(record.state)
    wrong = key[:1] + bytes(4) + key[5:]
    edits = {
        "wrong key": lambda t: t.put(wrong, codec.seal(wrong, t.get(key)[:-4])),
        "stray key": lambda t: t.put(b"\xff", b""),
        "no such move": lambda t: t.put(key, codec.seal(key, b"\x0f\xff")),
        "lost record": lambda t: t.delete(key),
    }
    edit_raw(db, edits[fault])
    assert [kind for kind, _ in found(verify(db, level="records", repair=True))] == ["records"]
    assert verify(db).ok


def test_positions_that_are_not_canonical_or_not_reachable(db):
    turned = max(SMALL.symmetry.images(classes(1)[0]))
    impossible = 1 << 64 | 0b11111
    plant(db, record_of(turned, None, Origin.IMPORT), record_of(impossible, None, Origin.IMPORT))
    report = verify(db, level="records", repair=True)
    assert {fault.position: fault.problem for fault in report.faults} == {
        name(turned): "it is not stored in its canonical orientation",
        f"state {impossible:#x}": "no game reaches this position",
    }
    assert verify(db).ok


def test_an_illegal_winning_move(db):
    record, _ = a_win(1)
    plant(db, record._replace(move=record.state))
    assert verify(db, level="records").ok
    assert found(verify(db)) == found(verify(db, level="proof")) == [("logic", name(record.state))]


def test_a_winning_move_into_a_stored_win(db):
    record, losing = a_win(1)
    plant(db, record._replace(move=losing))
    assert verify(db, level="records").ok
    (fault,) = verify(db).faults
    assert (fault.kind, fault.position) == ("logic", name(record.state))
    assert name(canonical(record.state | losing)) in fault.problem


@pytest.mark.parametrize("ply", [0, 1, 2])
def test_a_loss_with_a_lost_child(tmp_path, ply):
    record = next(record for record in true_records(ply) if record.move)
    child = record_of(canonical(record.state | record.move), None, Origin.SEARCH)
    db = make_database(tmp_path / "db", [falsified(record), child])
    assert found(verify(db)) == [("logic", name(record.state))]


@pytest.mark.parametrize("lie", ["win as loss", "loss as win", "losing move"])
def test_a_well_formed_false_value_needs_the_proof_level(tmp_path, either_way, lie):
    win, losing = a_win(1)
    false = {
        "win as loss": falsified(win),
        "loss as win": falsified(a_loss(1)),
        "losing move": win._replace(move=losing),
    }[lie]
    db = make_database(tmp_path / "db", true_records(1))
    assert verify(db, level="proof").ok  # what this saves must not hide the lie
    plant(db, false)
    assert verify(db).ok
    for _ in range(2):
        assert found(verify(db, level="proof")) == [("proof", name(false.state))]
    report = verify(db, name(false.state))
    assert (found(report), report.value) == ([("proof", name(false.state))], None)
    refutation = report.faults[0].problem.removesuffix(" wins").split()[-1]
    with Pentodb(board="4x5") as pentodb:
        line = name(false.state | (false.move or 0))
        assert winning_move(pentodb.rules.parse(f"{line} {refutation}").state) is None


def test_every_false_value_is_caught(tmp_path, either_way):
    lies = [falsified(r) for r in true_records(2) if SMALL.legal(r.state)]
    report = verify(make_database(tmp_path / "db", lies), level="proof")
    assert sorted(found(report)) == sorted(("proof", name(record.state)) for record in lies)


def test_a_false_leaf_under_a_consistent_proof_is_repaired_and_built_again(tmp_path):
    parent = a_loss(1)
    move = next(m for m in SMALL.legal(parent.state))
    leaf = record_of(canonical(parent.state | move), None, Origin.IMPORT)
    bystander = next(r for r in true_records(2) if r.move and r.state != leaf.state)
    db = make_database(
        tmp_path / "db", [record_of(parent.state, move, parent.origin), leaf, bystander]
    )
    assert verify(db).ok
    assert found(verify(db, name(parent.state))) == [("proof", name(leaf.state))]
    assert verify(db, level="proof", repair=True).removed == 2
    assert stored(db).keys() == {bystander.state}
    with Pentodb(db, workers=1) as pentodb:
        pentodb.build(2)
    assert (stored(db)[parent.state], verify(db, level="proof").ok) == (None, True)


def test_one_position_in_any_orientation_stored_or_not(db, tmp_path, either_way):
    empty = make_database(tmp_path / "empty", [])
    for record in (a_win(1)[0], a_loss(1), true_records(0)[0]):
        text = name(max(SMALL.symmetry.images(record.state)))
        for path in (db, empty):
            report = verify(path, text)
            assert (report.ok, report.level, report.position) == (True, "proof", text)
            assert report.value == ("loss" if record.move is None else "win")
            assert (0 < report.records < len(stored(db))) == (path == db)


def test_a_sample_is_seeded_and_says_what_it_assumed(tmp_path):
    lies = [falsified(r) for r in true_records(2) if SMALL.legal(r.state)]
    db = make_database(tmp_path / "lies", lies)
    first, again, other = (verify(db, sample=10, seed=seed) for seed in (1, 1, 2))
    assert (first.records, len(first.faults)) == (10, 10)
    assert first.faults == again.faults != other.faults

    record, _ = a_win(1)
    child = record_of(canonical(record.state | record.move), None, Origin.SEARCH)
    db = make_database(tmp_path / "pair", [record, child])
    reports = [verify(db, sample=1, seed=seed) for seed in range(5)]
    assert {(report.assumed, report.claims) for report in reports} == {(1, 0), (0, 1)}
    assert all(("assumed true" in r.not_checked[-1]) == bool(r.assumed) for r in reports)
    assert verify(db, sample=5).not_checked == ()


def test_the_book(tmp_path, either_way):
    book = write_book(book_path(SMALL), SMALL, true_records(0, 1, 2))
    report = verify(None, board="4x5", book=True, level="proof")
    assert (report.ok, report.digest, report.source) == (True, book.digest, "book")
    assert not (tmp_path / "data").exists()

    lie = falsified(a_loss(1))
    write_book(book_path(SMALL), SMALL, [lie])
    assert found(verify(None, board="4x5", book=True, level="proof")) == [
        ("proof", name(lie.state))
    ]
    book_path(SMALL).write_bytes(book_path(SMALL).read_bytes()[:-1])
    assert found(verify(None, board="4x5", book=True)) == [("damage", None)]


def test_a_database_is_checked_with_the_book_records_it_rests_on(tmp_path):
    parent = a_loss(1)
    move = SMALL.legal(parent.state)[0]
    leaf = record_of(canonical(parent.state | move), None, Origin.SEARCH)
    db = make_database(tmp_path / "db", [record_of(parent.state, move, parent.origin)])
    write_book(book_path(SMALL), SMALL, [leaf])
    assert found(verify(db, level="proof")) == [("proof", name(leaf.state))]
    write_book(book_path(SMALL), SMALL, [parent])
    assert found(verify(db)) == [("logic", name(parent.state))]


def test_the_command_reports_and_exits_with_1_on_a_fault(db):
    result = cli("verify", "--db", db)
    assert result.exit_code == 0
    assert "No fault" in result.stdout and "Not checked:\n  whether the values" in result.stdout
    lie = falsified(a_loss(2))
    plant(db, lie)
    result = cli("verify", "--db", db, "--level", "proof")
    assert (result.exit_code, f"{name(lie.state)}: " in result.stdout) == (1, True)
    result = cli("verify", "--db", db, "--level", "proof", "--repair", "--json")
    assert (result.exit_code, json.loads(result.stdout)["removed"] > 0) == (1, True)
    assert cli("verify", "--db", db, "--level", "proof").exit_code == 0


def test_bad_requests_are_refused(db, tmp_path):
    assert "does not exist" in refusal("verify", "--db", tmp_path / "none")
    assert "at least 1" in refusal("verify", "--db", db, "--sample", 0)
    assert "no book" in refusal("verify", "--book", "--board", "4x5")
    assert "cannot be repaired" in refusal("verify", "--book", "--repair")
    assert "5 cells" in refusal("verify", "--db", db, "a1a2")
    assert "only the proof" in refusal("verify", "--level", "logic", "--scheduler", "unused")
    with pytest.raises(InputError, match="level must be"):
        verify(db, level="deep")


def test_without_a_database_nothing_is_claimed_to_be_checked(tmp_path):
    report = verify(None)
    assert (report.ok, report.records, report.checked) == (True, 0, ())
    assert "does not exist" in report.not_checked[0]
    assert not (tmp_path / "data").exists()
