"""A database and an export in format 2, with holes, hands, draws and lengths."""

import json
import shutil

from pentodb import Pentodb
from tests.support.known import FIXTURES

WRITTEN = FIXTURES / "format-2"
ANSWERS = [json.loads(line) for line in (WRITTEN / "answers.jsonl").read_text().splitlines()]
FIELDS = "value", "move", "plies_left"


def assert_whole(db, export):
    for answer in ANSWERS:
        found = db.query(answer["position"]).to_dict()
        assert [found[name] for name in FIELDS] == [answer[name] for name in FIELDS]
    db.export_to(export)
    assert export.read_bytes() == (WRITTEN / "export.tsv").read_bytes()


def test_the_database_opens_whole(tmp_path):
    with Pentodb(shutil.copytree(WRITTEN / "database", tmp_path / "db")) as db:
        assert_whole(db, tmp_path / "again.tsv")
        assert db.verify(length=True).ok


def test_the_export_imports_whole(tmp_path):
    with Pentodb(tmp_path / "db") as db:
        assert db.import_from(WRITTEN / "export.tsv").added == len(ANSWERS)
        assert_whole(db, tmp_path / "again.tsv")
