"""A file is what its name says."""

import gzip
import lzma
from pathlib import Path

import pytest

from pentodb import InputError, Pentodb
from tests.support.games import SMALL


@pytest.fixture
def db(isolated):
    with Pentodb("db", rules=SMALL) as db:
        db.build(1, length=True)
        db.export_to("plain.tsv")
        yield db


@pytest.mark.parametrize(
    ("name", "opener", "plain"),
    [("a.txt", open, "b.tsv"), ("a.xz", lzma.open, "b.tsv"), ("A.CSV.GZ", gzip.open, "b.csv")],
)
def test_an_export_is_written_and_read_as_its_name_says(db, name, opener, plain):
    assert (report := db.export_to(name)) == db.export_to(plain)
    with opener(name, "rt") as text:
        assert text.read() == Path(plain).read_text()
    assert Pentodb("copy", rules=SMALL).import_from(name).added == report.positions
    assert len(list(db.read_positions(name))) == report.positions


@pytest.mark.parametrize("name", ["a.csv", "a.xz", "a.zst", "a.parquet"])
def test_the_plain_text_that_a_release_wrote_under_such_a_name_imports(db, name):
    Path("plain.tsv").rename(name)
    assert Pentodb("copy").import_from(name).added == db.stats().positions


@pytest.mark.parametrize("name", ["a.zst", "a.tsv.zst", "a.xlsx", "a.tar.gz", "a.parquet.gz"])
def test_a_format_that_we_do_not_write_is_refused(db, name):
    with pytest.raises(InputError, match="does not write"):
        db.export_to(name)
    assert not Path(name).exists()


@pytest.mark.parametrize("name", ["v1.2.txt", "values", "backup.3"])
def test_a_plain_name_gets_text(db, name):
    db.export_to(name)
    assert Path(name).read_bytes() == Path("plain.tsv").read_bytes()


def test_a_cut_off_xz_file_is_refused(db):
    db.export_to("a.xz")
    Path("a.xz").write_bytes(Path("a.xz").read_bytes()[:-40])
    with pytest.raises(InputError, match="cut off"):
        Pentodb("copy").import_from("a.xz")


def test_a_merge_keeps_the_count_of_positions_searched(db):
    with Pentodb("copy") as copy:
        copy.merge("db"), copy.merge("db")
        assert copy.stats().nodes == db.stats().nodes > 0
