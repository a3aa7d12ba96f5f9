"""Tables in files, in the package, and when they are false or damaged."""

import random
import shutil
from pathlib import Path

import numpy as np
import pytest

from pentodb import CorruptionError, InputError, Pentodb
from pentodb.store.lmdb.tables import PAGES
from pentodb.store.table_file import write_table
from pentodb.tables.packing import Page
from pentodb.tables.places import places
from tests.support.commands import cli_json, refusal
from tests.support.databases import falsified, make_database, true_records
from tests.support.games import SMALL, classes, is_won

LIVE = next(s for s in classes(2) if is_won(SMALL, s) and SMALL.count_legal(s) > 3)


@pytest.fixture
def db(isolated):
    with Pentodb("db", rules=SMALL) as db:
        db.build(2, table=True)
        yield db


def flip(folder, state):
    """Turns one value, and leaves the page and the totals well-formed."""
    key, slot = places(SMALL).of(state)
    with Pentodb(folder) as db:
        page, positions = (
            Page.unpacked(db._store.tables.read([key])[0]),
            db.stats().tables[0].positions,
        )
    with open("false.table", "wb") as file:
        write_table(file, SMALL, 2, positions, [(key, page._replace(lost=page.lost ^ 1 << slot))])
    return "false.table"


def test_a_table_goes_through_a_file_whole(db):
    report = db.export_to("a.table", ply=2)
    assert (
        cli_json("import", "a.table", "--db", "copy")[0]["added"]
        == report.positions
        == len(classes(2))
    )
    assert Pentodb("copy").import_from("a.table").known == report.positions
    assert Pentodb("copy").stats().tables == db.stats().tables
    assert "--ply N" in refusal("export", "b.table", "--db", "db")
    assert "4x5 board, not 5x5" in refusal("import", "a.table", "--db", "other", "--board", "5x5")


def test_a_ply_filters_other_exports(db):
    assert db.export_to("a.tsv", ply=1).positions == len(classes(1))
    db.solve(SMALL.position_of(LIVE), length=True)
    assert (
        db.export_to("a.npz", ply=2).positions == len(np.load("a.npz")["values"]) == len(classes(2))
    )


def test_text_that_a_release_wrote_under_such_a_name_imports(db):
    db.export_to("a.tsv", ply=1)
    assert Pentodb("copy").import_from(Path("a.tsv").rename("a.table")).added == len(classes(1))


def test_a_cut_off_or_changed_file_is_refused(db):
    db.export_to("a.table", ply=2)
    whole = Path("a.table").read_bytes()
    changed = [
        whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :] for at in range(1, len(whole), 37)
    ]
    for content in [b"", whole[:10], whole[:-1], whole[:-200], *changed]:
        Path("b.table").write_bytes(content)
        with pytest.raises(InputError):
            Pentodb("copy").import_from("b.table")
    assert not Path("copy").exists()


def test_values_where_no_position_lies_are_refused(isolated):
    with open("a.table", "wb") as file:
        write_table(file, SMALL, 2, len(classes(2)), [(b"\2\0\0\0", Page(1 << 4095))])
    assert "do not match" in refusal("import", "a.table")


def test_a_contradiction_is_refused_whichever_way_it_comes(db):
    Pentodb("false").import_from(flip("db", LIVE), trust=True)
    true = next(record for record in true_records(2) if record.state == LIVE)
    make_database("record", [true]), make_database("false record", [falsified(true)])
    for target, sources in [
        ("db", ["false"]),
        ("db", ["false record"]),
        ("record", ["false"]),
        ("new", ["db", "false"]),
        ("new", ["record", "false"]),
    ]:
        before = Pentodb(target).stats() if target != "new" else None
        assert SMALL.describe(LIVE).split()[0][0] in refusal(
            "merge", *sources, "--db", target, code=1
        )
        assert Pentodb(target).stats() == before if before else not Path(target).exists()


def test_a_false_value_is_found_and_repaired(db):
    shutil.copytree("db", "true")
    Pentodb("false").import_from(flip("db", LIVE), trust=True)
    with Pentodb("false") as false:
        assert [fault.position for fault in false.verify(level="proof", repair=True).faults] == [
            SMALL.describe(LIVE)
        ]
        assert (
            false.verify(level="proof").ok and false.stats().tables[0].known == len(classes(2)) - 1
        )
        assert false.build(2, table=True).searched == 1
        assert false.export_to("a.table", ply=2) == db.export_to("b.table", ply=2)
    assert not db.verify(file="false.table").ok


def test_a_false_win_is_an_error_when_its_move_is_asked_for(db):
    lost = next(s for s in classes(2) if not is_won(SMALL, s) and SMALL.count_legal(s))
    Pentodb("false").import_from(flip("db", lost), trust=True)
    with pytest.raises(CorruptionError, match="stored as a win"):
        Pentodb("false").query(SMALL.position_of(lost))


def test_a_flipped_bit_is_an_error_and_never_a_wrong_value(isolated):
    Pentodb("sound", rules=SMALL).build(3, table=True)
    data, batch = Path("sound/data.mdb").read_bytes(), SMALL.sample(3, 3000, seed=1)
    truth, chance, errors = Pentodb("sound").values(batch), random.Random(1), 0
    starts = [at for at in range(len(data)) if data.startswith(PAGES + b"\3", at)]
    for trial in range(20):
        folder = Path(shutil.copytree("sound", f"db{trial}"))
        damaged = bytearray(data)
        for start in chance.sample(starts, 3):
            damaged[start + chance.randrange(40)] ^= 1 << chance.randrange(8)
        (folder / "data.mdb").write_bytes(damaged)
        with Pentodb(folder) as db:
            try:
                assert (db.values(batch) == truth).all()
            except CorruptionError:
                errors += 1
                if errors <= 3:
                    assert not db.verify(repair=True).ok and db.verify().ok
                    assert db.stats().tables[0].known > 0 and db.build(3, table=True).complete
                    assert (db.values(batch) == truth).all()
    assert errors > 5
