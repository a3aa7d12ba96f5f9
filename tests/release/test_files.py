"""What the commands of each release wrote on 8x8, and what they answered from it."""

import gzip
import json
import shutil

import pytest

from pentodb import Pentodb
from tests.support.exports import rows_in
from tests.support.known import FIXTURES


@pytest.fixture(params=["format-1", "format-2"])  # by c3e9b1b, and by b42cbe8
def written(request):
    return FIXTURES / request.param / "8x8"


@pytest.fixture
def stats(written):
    return json.loads((written / "stats.json").read_text())


@pytest.fixture
def old(tmp_path, written):
    with Pentodb(shutil.copytree(written / "database", tmp_path / "old"), book=False) as db:
        yield db


def assert_holds(new, released):
    """Equal, but for added fields."""
    if isinstance(released, dict):
        for name, value in released.items():
            assert_holds(new[name], value)
    elif isinstance(released, list):
        for pair in zip(new, released, strict=True):
            assert_holds(*pair)
    else:
        assert new == released


def assert_answers(db, written):
    answers = [json.loads(line) for line in (written / "answers.jsonl").read_text().splitlines()]
    assert_holds([db.query(answer["position"]).to_dict() for answer in answers], answers)


def test_its_database_answers_the_same_and_reading_changes_nothing(old, tmp_path, written, stats):
    assert_answers(old, written)
    assert_holds(old.stats().to_dict(), stats)
    assert old.verify().ok
    old.export_to(tmp_path / "new.tsv")
    released = gzip.decompress((written / "export.tsv.gz").read_bytes()).decode()
    assert rows_in((tmp_path / "new.tsv").read_text()) == rows_in(released)
    for file in (written / "database").iterdir():
        assert (tmp_path / "old" / file.name).read_bytes() == file.read_bytes()


def test_its_database_takes_more_work(old, written, stats):
    assert old.build(3, time_limit=0.2).stored == old.stats().positions - stats["positions"]
    assert_answers(old, written)


def test_its_export_imports_whole(tmp_path, written, stats):
    with Pentodb(tmp_path, book=False) as db:
        assert db.import_from(written / "export.tsv.gz").added == stats["positions"]
        assert_answers(db, written)
