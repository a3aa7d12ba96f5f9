"""A database that leaves no file."""

import os
import tempfile

import pytest

from pentodb import ConflictError, InputError, Pentodb, Rules
from tests.support.commands import cli, cli_json
from tests.support.databases import add, falsified, opened, records_of, true_records
from tests.support.games import GAME, SMALL


@pytest.mark.parametrize(
    "words",
    [
        ["solve", "--length"],
        ["analyze", "I:a1a2a3a4a5"],
        ["strategy", "I:a3b3c3d3e3"],
        ["review", GAME],
        ["build", "--ply", "2"],
        ["draft", "--pieces", "LP"],
        ["verify", "start"],
    ],
)
def test_a_command_that_searches_answers_as_on_disk_and_leaves_no_file(isolated, words):
    words = [*words, "--board", "5x5", "--workers", "1"]
    values = [line.get("value") for line in cli_json(*words, "--db", ":memory:")]
    assert os.listdir() == []
    assert values == [line.get("value") for line in cli_json(*words)]


def test_it_holds_what_a_folder_would(isolated):
    digests = []
    for name in (":memory:", "disk"):
        with Pentodb(name, rules=SMALL) as db:
            assert db.build(3).complete and db.verify().ok
            digests.append(db.export_to("all.tsv").digest)
    assert digests[0] == digests[1]
    with Pentodb(":memory:") as db:
        assert db.import_from("all.tsv").added == db.stats().positions > 0
        Pentodb("other", rules=Rules("3x5")).build(1)
        with pytest.raises(InputError, match="3x5 board, not 4x5"):
            db.merge("other")


def test_a_write_that_fails_adds_nothing():
    first, *others = true_records(1)
    with opened(":memory:", SMALL) as store:
        add(store, [first])
        with pytest.raises(ConflictError):
            add(store, [*others, falsified(first)])
        assert records_of(store.database) == [first]


def test_it_leaves_no_temporary_file_and_grows_as_needed(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with opened(":memory:", SMALL) as store:
        for record in true_records(1)[:3]:
            assert store.database.get(record.state) is None
            add(store, [record])
            store.database.set_note(f"ballast {record.state}", bytes(3 << 20))
            assert store.database.get(record.state) == record
        assert os.listdir(tmp_path) == []


def test_a_forked_child_has_a_copy_of_its_own():
    before, parents, childs = true_records(1)[:3]
    with opened(":memory:", SMALL) as store:
        add(store, [before])
        assert store.database.get(before.state) == before
        wait, go = os.pipe()
        if not (child := os.fork()):
            try:
                os.read(wait, 1)
                add(store, [childs])
                os._exit(set(records_of(store.database)) != {before, childs})
            finally:
                os._exit(2)
        add(store, [parents])
        os.write(go, b"!")
        assert os.waitpid(child, 0)[1] == 0
        assert set(records_of(store.database)) == {before, parents}


def test_an_answer_from_the_book_creates_no_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("solve", "start", "--length").exit_code == 0
    assert os.listdir() == []
