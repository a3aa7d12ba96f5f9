"""A check leaves a mark, which lasts only as long as it is true; and checks of a file."""

import os
import shutil
import tempfile

import pytest

from pentodb import Pentodb
from pentodb.verify.proof import journal, prover
from tests.support.commands import cli, cli_json
from tests.support.databases import falsified, make_database, name, plant, true_records


@pytest.fixture
def db(isolated):
    with Pentodb(make_database("db", true_records(1)[:20])) as db:
        assert db.stats().checked is None and db.verify(level="proof").ok
        yield db


def test_stats_says_what_was_checked_and_what_was_added_since(db):
    assert "Checked: 20 positions passed the proof level\n" in cli("stats", "--db", "db").stdout
    added = db.build(1).stored
    db.verify(), db.verify(sample=1)
    assert db.stats().checked.to_dict() == {
        "level": "proof",
        "length": False,
        "positions": 20,
        "added_since": added,
    }
    assert f"added since, and not checked: {added:,}" in cli("stats", "--db", "db").stdout
    db.verify(length=True)
    assert (db.stats().checked.length, db.stats().checked.added_since) == (True, 0)


def test_a_mark_does_not_outlive_an_import_a_merge_or_a_repair(db):
    other = Pentodb(make_database("other", true_records(1)[20:22]))
    other.export_to("other.tsv")
    tighter = Pentodb(make_database("tighter", true_records(1)[:1]))
    tighter.build(0, start=name(true_records(1)[0].state), length=True)
    for change in (lambda: db.import_from("other.tsv"), lambda: db.merge("tighter")):
        assert db.verify(level="proof").ok and db.stats().checked
        change()
        assert db.stats().checked is None
    assert db.verify(level="proof").ok and db.merge("tighter").added == 0 and db.stats().checked
    plant("db", falsified(true_records(1)[5]))
    assert not db.verify(level="proof", repair=True).ok and db.stats().checked is None


def test_a_copy_or_a_new_database_in_its_place_has_no_mark(db):
    shutil.copytree("db", "copy")
    assert Pentodb("copy").stats().checked is None
    shutil.rmtree("db")
    assert Pentodb(make_database("db", true_records(1))).stats().checked is None


def test_a_mark_ends_when_the_data_file_is_swapped_for_another(db):
    shutil.copytree("db", "twin")
    plant("twin", falsified(true_records(1)[5]))
    db.close()
    shutil.copy2("twin/data.mdb", "db/data.mdb")
    assert db.stats().positions == 20 and db.stats().checked is None


def test_a_mark_outlives_a_new_length_but_does_not_cover_it(db):
    assert db.verify(length=True).ok and db.stats().checked.length
    db.solve(name(true_records(1)[0].state), length=True)
    checked = db.stats().checked
    assert (checked.level, checked.length, checked.positions) == ("proof", False, 20)


def test_a_changed_solver_proves_its_claims_again(db, monkeypatch):
    monkeypatch.setattr(prover, "MOST_MOVES_IN_A_QUICK_SEARCH", 0)
    db.verify(level="proof")
    assert db.verify(level="proof").resumed > 0
    monkeypatch.setattr(journal, "_SOLVER_SOURCE", journal._SOLVER_SOURCE[:-1])
    monkeypatch.setattr(journal, "solver_digest", journal.solver_digest.__wrapped__)
    assert db.verify(level="proof").resumed == 0


def test_a_false_value_in_a_file_is_found_and_no_database_is_left(isolated, tmp_path, monkeypatch):
    true = true_records(1)[:5]
    lies = {"true": true, "false": [falsified(true[0]), *true[1:]]}
    lies["conflicting"] = [*map(falsified, true_records(0)), *true_records(1)]
    for kind, records in lies.items():
        Pentodb(make_database(kind, records)).export_to(f"{kind}.tsv")
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    before = os.listdir()
    [report] = cli_json("verify", "--file", "true.tsv")
    assert (report["source"], report["level"], report["records"]) == ("file", "proof", 5)
    result = cli("verify", "--file", "false.tsv")
    assert result.exit_code == 1 and f"{name(true[0].state)}: it is recorded as" in result.stdout
    assert cli("verify", "--file", "conflicting.tsv").exit_code == 1
    assert os.listdir() == before and os.listdir(scratch) == []
