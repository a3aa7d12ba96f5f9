"""What 49b7e7c wrote under rules with draws: a whole table, half of another, and files of them."""

import json
import shutil

import pytest

from pentodb import Pentodb
from tests.support.known import FIXTURES

WRITTEN = FIXTURES / "table-1"
ANSWERS = [json.loads(line) for line in (WRITTEN / "answers.jsonl").read_text().splitlines()]


def assert_answers(db, ply=None):
    for answer in ANSWERS:
        if ply in (None, db.rules.parse(answer["position"]).ply):
            assert db.query(answer["position"], move=False).value == answer["value"]


def test_the_database_opens_whole_and_its_build_goes_on(tmp_path):
    with Pentodb(shutil.copytree(WRITTEN / "database", tmp_path / "db")) as db:
        assert_answers(db)
        db.export_to(tmp_path / "again.table", ply=2)
        assert (tmp_path / "again.table").read_bytes() == (WRITTEN / "ply-2.table").read_bytes()
        half = db.stats().tables[1]
        assert 0 < half.known == db.build(3).earlier < half.positions
        assert db.stats().tables[1].known == half.positions and db.verify(level="proof").ok


@pytest.mark.parametrize(("file", "ply"), [("ply-2.table", 2), ("ply-1.csv", 1), ("ply-1.npz", 1)])
def test_its_files_import_whole(file, ply):
    with Pentodb(":memory:") as db:
        db.import_from(WRITTEN / file)
        assert_answers(db, ply)
        assert db.stats().plies[0].complete
