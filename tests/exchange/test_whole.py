"""Every count and export covers the whole database: records, tables and a draft's splits."""

import gzip
import os
from pathlib import Path

import numpy as np
import pytest

from pentodb import InputError, Pentodb, Rules
from tests.support.commands import cli, cli_json, refusal
from tests.support.databases import make_database, name, plant, true_records
from tests.support.games import SMALL, classes, is_won
from tests.support.truths import lies_about, true_record
from tests.support.variants import VARIANTS

DRAFTED = Rules("4x5", pieces="LNPU")


def values_in(db, ply=None):
    parts = db.arrays(ply)
    return {
        tuple(row): value
        for rows, values in parts
        for row, value in zip(rows.tolist(), values.tolist(), strict=True)
    }


@pytest.fixture
def db(isolated):
    with Pentodb("db", rules=SMALL, workers=1) as db:
        db.build(3, table=True)
        db.solve(name(next(s for s in classes(3) if is_won(SMALL, s))), length=True)
        yield db


def test_stats_counts_each_value_once(db):
    stats = db.stats()
    assert stats.positions == len(values_in(db))
    assert [ply.wins + ply.losses for ply in stats.plies[:4]] == [len(classes(p)) for p in range(4)]
    assert all(ply.complete for ply in stats.plies[:4]) and sum(stats.plies[3].lengths) == 1
    db.export_to("3.table", ply=3)
    Pentodb("shard").import_from("3.table", trust=True)
    assert f": {len(classes(3)):,} positions" in cli("stats", "--db", "shard").stdout


@pytest.mark.parametrize(
    ("file", "ply"),
    [("a.tsv", None), ("a.npz", None), ("a.csv", 3), ("a.parquet", None), ("a.table.gz", 3)],
)
def test_an_export_has_the_tables_values(db, file, ply):
    count = db.export_to(file, ply=ply).positions
    assert Pentodb("copy", rules=SMALL).import_from(file, trust=True).added == count
    assert values_in(Pentodb("copy")) == values_in(db, ply) and count == len(values_in(db, ply))
    before = db.stats().origins  # no value of a table becomes a record
    assert db.import_from(file).added == 0 and db.stats().origins == before


def test_a_win_that_came_without_its_move_gets_one_when_asked(db):
    db.export_to("a.tsv", ply=3)
    (copy := Pentodb("copy")).import_from("a.tsv", trust=True)
    for state in [state for state in classes(3) if is_won(SMALL, state)][:5]:
        assert not is_won(SMALL, state | copy.query(name(state)).move.state)
        assert copy.solve(name(state), length=True).plies_left == 1
    assert copy.verify(sample=50, length=True).ok


def test_a_proof_goes_on_through_the_tables(isolated):
    with Pentodb("db", board="4x6", workers=1) as db:
        db.build(4, table=True)
        lost = next(o.move for o in db.openings() if o.value == "loss")
        db.export_to("proof.tsv", proof=lost)
    (copy := Pentodb("copy", workers=1)).import_from("proof.tsv")
    assert [ply.ply for ply in copy.stats().plies] == [1, 2, 3, 4]


@pytest.mark.parametrize("rules", VARIANTS, ids=str)
def test_whatever_is_built_comes_back_from_every_format(isolated, rules):
    with Pentodb("db", rules=rules, workers=1) as db:
        db.build(1, length=True), db.build(2, table=True)
        for file in "a.tsv.xz", "a.csv", "a.parquet", "a.npz", "a.table":
            ply = 2 if file == "a.table" else None
            db.export_to(file, ply=ply)
            with Pentodb(":memory:", rules=rules, workers=1) as copy:
                copy.import_from(file)
                assert values_in(copy) == values_in(db, ply)
                assert ply or copy.query().plies_left == db.query().plies_left


def test_the_shipped_table_is_exported_when_its_ply_is_asked_for(tmp_path):
    [report] = cli_json("export", tmp_path / "3.table", "--book", "--ply", 3, "--db", ":memory:")
    assert report["positions"] == 63_982_681


def test_an_export_of_nothing_is_refused_and_keeps_the_old_file(db):
    db.export_to("a.tsv")
    before = Path("a.tsv").read_bytes()
    assert "nothing to export" in refusal("export", "a.tsv", "--board", "4x5")
    assert "at ply 2" in refusal(
        "export", "a.tsv", "--ply", 2, "--db", make_database("start", true_records(0))
    )
    assert Path("a.tsv").read_bytes() == before


@pytest.mark.parametrize("start", [b"", b"pentodb table 1\n", "header"])
def test_a_huge_file_that_is_no_table_is_refused_without_being_read(db, start):
    db.export_to("big.table", ply=3)
    if start == "header":
        start = b"".join(Path("big.table").read_bytes().splitlines(True)[:2])
    Path("big.table").write_bytes(start)
    os.truncate("big.table", 1 << 40)
    assert "big.table is" in refusal("import", "big.table", "--db", "copy")


@pytest.mark.parametrize("spoil", ["values", "moves", "positions", "rules", "zip"])
def test_arrays_that_are_no_export_are_refused(db, spoil):
    db.export_to("a.npz", ply=1)
    arrays = dict(np.load("a.npz"))
    np.savez(
        "a.npz",
        **arrays
        | {spoil: arrays.get(spoil, np.zeros(1))[None] if spoil == "rules" else np.array([7777])},
    )
    if spoil == "zip":
        Path("a.npz").write_bytes(Path("a.npz").read_bytes()[:-50])
    assert "no pentodb export" in refusal("import", "a.npz", "--db", "copy")


@pytest.fixture
def drafted(isolated):
    with Pentodb("db", rules=DRAFTED, workers=1) as db:
        list(db.draft())
        yield db


def test_stats_and_merge_cover_a_drafts_splits(drafted):
    stats = drafted.stats()
    counts = {
        folder.name: Pentodb(folder).stats().positions for folder in Path("db/draft").iterdir()
    }
    assert {split.hands: split.positions for split in stats.splits} == counts
    assert len(counts) == 6 and stats.positions == sum(counts.values())
    assert Pentodb("copy").merge("db").added == stats.positions
    assert {split.source for split in list(Pentodb("copy").draft())[:-2]} == {"database"}


@pytest.mark.parametrize(
    ("file", "ply"), [("a.tsv.gz", None), ("a.npz", None), ("a.parquet", None), ("a.table", 0)]
)
def test_an_export_covers_them(drafted, file, ply):
    count = drafted.export_to(file, ply=ply).positions
    assert count == (drafted.stats().positions if ply is None else 6)
    assert drafted.verify(file=file).records == Pentodb("copy").import_from(file).added == count
    ours, theirs = ([split.value for split in db.draft()] for db in (drafted, Pentodb("copy")))
    assert ours == theirs and Pentodb("copy").stats().positions == count


def test_an_export_that_lacks_its_last_split_is_refused(drafted):
    drafted.export_to("a.gz")
    text = gzip.decompress(Path("a.gz").read_bytes())
    Path("cut.tsv").write_bytes(text[: text.rindex(b"# pentodb export")])
    with pytest.raises(InputError, match="lacks 1 of its draft's splits"):
        Pentodb("copy").import_from("cut.tsv")


def test_verify_covers_them(drafted):
    assert drafted.verify(level="proof").records == drafted.stats().checked.positions > 6
    rules = Rules(**DRAFTED.arguments, hands="LN")
    _, lie = next(lies_about(rules, true_record(rules, 0)))
    plant("db/draft/LN", lie)
    assert drafted.stats().checked.added_since > 0
    report = drafted.verify(level="proof", repair=True)
    assert "with the hands LN" in report.faults[0].problem and drafted.verify(level="proof").ok
