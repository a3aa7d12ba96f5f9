"""Parts of a table on their way into the package, and as a source once they are there."""

from collections import Counter
from io import BytesIO
from pathlib import Path

import pytest

from pentodb import Pentodb, PentodbError
from pentodb.store.lmdb.tables import add_pages
from pentodb.store.shipped import book, tables
from pentodb.store.table_file import TableFile, write_table
from pentodb.tables.packing import Page
from pentodb.tables.places import places
from pentodb.verify import scope
from tests.support.databases import true_records, write_book
from tests.support.games import SMALL, classes, is_won
from tools.count_third_moves import count_third_moves
from tools.ship_table import ship


@pytest.fixture(autouse=True)
def large_samples(isolated, monkeypatch):
    monkeypatch.setattr(scope, "SAMPLED_ONE_IN", 10)


def ship_all(ply, parts, book_plies):
    write_book(book.book_path(SMALL), SMALL, true_records(*book_plies))
    with Pentodb("work", rules=SMALL) as db:
        assert all(ship(db, ply, (k + 1, parts)).startswith("Wrote") for k in range(parts))
        assert "already" in ship(db, ply, (1, parts))


@pytest.fixture
def shipped():
    ship_all(3, 4, [0, 1, 2])


def turn_all_values(path):
    """Of the games that are not over, so that only a search can tell. The file stays sound."""
    part = TableFile(BytesIO(path.read_bytes()), path)
    pages = {key: Page.unpacked(packed) for key, packed in part.pages.items()}
    for key, slot in map(places(SMALL).of, filter(SMALL.count_legal, classes(part.ply))):
        if key in pages:
            pages[key] = pages[key]._replace(lost=pages[key].lost ^ 1 << slot)
    with path.open("wb") as file:
        write_table(file, SMALL, part.ply, part.totals.positions, pages.items())
    tables._read_part.cache_clear()


def test_the_shipped_parts_answer_but_only_those_who_ask_get_all_of_them(shipped):
    tables.part_path(SMALL, 3, 4, 4).unlink()
    batch = SMALL.pack(map(SMALL.position_of, classes(3)))
    with Pentodb(":memory:", rules=SMALL) as db:
        [table] = db.stats().tables
        assert (table.source, table.positions) == (
            "book",
            len(classes(3)),
        ) and 0 < table.known < len(batch)
        assert (db.values(batch, search=True) == Pentodb("work").values(batch)).all()
    with Pentodb(":memory:", rules=SMALL) as db:
        position = next(p for p in SMALL.unpack(batch) if p.count_moves())
        assert db.query(position).source == "table"
        assert Pentodb(rules=SMALL, book=False).query(position).value == "unknown"
        assert sum(len(rows) for rows, _ in db.arrays()) == db.stats().book.positions
        assert sum(len(rows) for rows, _ in db.arrays(3)) == table.known
        assert db.export_to("a.tsv", book=True).positions == db.stats().book.positions
        assert db.export_to("a.table", book=True, ply=3).positions == table.known


@pytest.mark.parametrize("shard", [None, (2, 4)])
def test_a_build_does_not_copy_the_shipped_table(shipped, shard):
    with Pentodb("db", rules=SMALL) as db:
        report = db.build(3, table=True, shard=shard)
        assert report.complete and report.earlier == report.positions > 0 == report.stored
        assert [table.source for table in db.stats().tables] == ["book"]


@pytest.mark.parametrize("scope", [{}, {"level": "records"}, {"sample": 50}])
def test_checking_the_book_finds_a_missing_part(shipped, scope):
    assert Pentodb(rules=SMALL).verify(book=True, **scope).ok
    path = tables.part_path(SMALL, 3, 2, 4)
    missing = TableFile(BytesIO(path.read_bytes()), path).totals.known
    path.unlink()
    [fault] = Pentodb(rules=SMALL).verify(book=True, **scope).faults
    assert f"lacks {missing:,} of its {len(classes(3)):,} positions" in fault.problem


def test_checking_the_book_reads_every_value_of_the_table(shipped):
    db = Pentodb(rules=SMALL)
    assert db.verify(book=True).records == len(classes(3)) + db.stats().book.positions


@pytest.mark.parametrize("number", [1, 2, 3, 4])
def test_preparing_opens_every_part_and_so_finds_a_damaged_one(shipped, number):
    path = tables.part_path(SMALL, 3, number, 4)
    path.write_bytes(path.read_bytes()[:-1])
    tables._read_part.cache_clear()
    with pytest.raises(PentodbError, match="cut off or damaged"):
        tables.ShippedTables(SMALL).prepare()


def test_proving_the_book_proves_a_sample_of_every_part(shipped):
    sizes = [
        TableFile(BytesIO(path.read_bytes()), path).totals.known for path in tables.FOLDER.iterdir()
    ]
    report = Pentodb(rules=SMALL).verify(book=True, level="proof")
    assert report.ok
    assert f"a sample of {sum(map(scope.sample_size, sizes)):,} " in report.not_checked[-1]


def test_that_sample_finds_false_values_that_contradict_nothing():
    ship_all(2, 1, [0])
    turn_all_values(tables.part_path(SMALL, 2, 1, 1))
    assert Pentodb(rules=SMALL).verify(book=True).ok
    assert not Pentodb(rules=SMALL).verify(book=True, level="proof").ok


def test_a_part_that_fails_its_check_is_not_shipped(shipped):
    path = tables.part_path(SMALL, 3, 2, 4)
    turn_all_values(path)
    with Pentodb("false", rules=SMALL, book=False) as db:
        part = TableFile(BytesIO(path.read_bytes()), path)
        pages = {key: Page.unpacked(packed) for key, packed in part.pages.items()}
        add_pages(db._store.create(), 3, part.totals.positions, pages)  # no import would take them
        path.unlink()
        with pytest.raises(PentodbError, match="fails its check"):
            ship(db, 3, (2, 4))
    assert not path.exists()


def test_the_winning_third_moves_are_those_of_minimax(shipped):
    winning = {
        state: [move for move in SMALL.legal(state) if not is_won(SMALL, state | move)]
        for state in classes(2)
    }
    counted = count_third_moves(Pentodb(rules=SMALL))
    pairs_with = Counter(dict(enumerate(counted["pairs_by_winning_moves"])))
    assert pairs_with == Counter(map(len, winning.values()))
    assert counted["only_moves"] == {
        SMALL.describe(state): SMALL.move_of(moves[0])
        for state, moves in winning.items()
        if len(moves) == 1
    }

    (path := tables.part_path(SMALL, 3, 2, 4)).rename("kept.table")
    with pytest.raises(SystemExit, match="lacks a child"):
        count_third_moves(Pentodb(rules=SMALL))

    turn_all_values(Path("kept.table").rename(path))
    with pytest.raises(SystemExit, match="disagree"):
        count_third_moves(Pentodb(rules=SMALL))
    assert "logic" in {fault.kind for fault in Pentodb(rules=SMALL).verify(book=True).faults}
