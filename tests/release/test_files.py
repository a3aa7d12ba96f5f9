"""What the commands of release c3e9b1b wrote on 8x8, and what they answered from it."""

import gzip
import json
import shutil

import pytest

from pentodb import Pentodb
from tests.support.known import FIXTURES

WRITTEN = FIXTURES / "format-1/8x8"
ANSWERS = [json.loads(line) for line in (WRITTEN / "answers.jsonl").read_text().splitlines()]
STATS = json.loads((WRITTEN / "stats.json").read_text())


@pytest.fixture
def old(tmp_path):
    with Pentodb(shutil.copytree(WRITTEN / "database", tmp_path / "old"), book=False) as db:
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


def assert_answers(db):
    assert_holds([db.query(answer["position"]).to_dict() for answer in ANSWERS], ANSWERS)


def test_its_database_answers_the_same_and_reading_changes_nothing(old, tmp_path):
    assert_answers(old)
    assert_holds(old.stats().to_dict(), STATS)
    assert old.verify().ok
    old.export_to(tmp_path / "new.tsv")
    assert (tmp_path / "new.tsv").read_bytes() == gzip.decompress(
        (WRITTEN / "export.tsv.gz").read_bytes()
    )
    for file in (WRITTEN / "database").iterdir():
        assert (tmp_path / "old" / file.name).read_bytes() == file.read_bytes()


def test_its_database_takes_more_work(old):
    assert old.build(3, time_limit=0.2).stored == old.stats().positions - STATS["positions"]
    assert_answers(old)


def test_its_export_imports_whole(tmp_path):
    with Pentodb(tmp_path, book=False) as db:
        assert db.import_from(WRITTEN / "export.tsv.gz").added == STATS["positions"]
        assert_answers(db)
