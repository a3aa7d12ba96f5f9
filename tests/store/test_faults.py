"""Full disks, read-only files, growing maps, and files that are cut off or edited."""

import ctypes
import json
import os
import random
import resource
import shutil
import subprocess
import sys

import lmdb
import pytest

from pentodb import CorruptionError
from pentodb.store.lmdb.bulk import Bulk
from pentodb.store.lmdb.pages import snapshots
from tests.support.commands import cli_json, python, refusal
from tests.support.databases import (
    key_of,
    make_database,
    opened,
    problems_of,
    records_of,
    snapshot,
    stored,
    true_records,
)

pytestmark = pytest.mark.usefixtures("isolated")

PAGE = resource.getpagesize()
PRELUDE = "".join(
    f"from tests.support.{name} import *\n" for name in ("games", "databases", "commands")
)

FILL_THE_DISK = """
import os, shutil
from pentodb import DatabaseError
records, kept = true_records(2), []
with opened("disk/db", SMALL) as store:
    try:
        for start in range(0, len(records), 100):
            kept += add(store, records[start : start + 100])
    except DatabaseError as error:
        print(error)
assert 0 < len(kept) < len(records)
assert stored("disk/db") == {record.state: record.move for record in kept}
shutil.copytree("disk/db", "rescued")
result = cli("export", "disk/export.tsv", "--db", "disk/db")
print(result.exit_code, result.stderr, os.listdir("disk"))
"""


FULL_FROM_THE_START = """
import os, shutil
from pentodb import DatabaseError, Pentodb
for free_pages in range(9):
    with open("disk/filler", "wb") as filler:
        disk = os.statvfs("disk")
        filler.write(bytes((disk.f_bavail - free_pages) * disk.f_frsize))
    with Pentodb(f"disk/{free_pages}", rules=SMALL) as db:
        try:
            db.merge("other")
        except DatabaseError as error:
            print(error)
        os.remove("disk/filler")
        assert db.merge("other").added == len(true_records(0, 1, 2))
    shutil.rmtree(f"disk/{free_pages}")
"""


def on_a_small_disk(script, size):
    os.mkdir("disk")
    mount = f'mount -t tmpfs -o size={size} none disk && exec "$@"'
    prefix = ["unshare", "-rm", "sh", "-c", mount, "sh"]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"]).returncode:
        pytest.skip("cannot mount a small disk here")
    command = [*prefix, sys.executable, "-c", PRELUDE + script]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run


def test_a_disk_that_is_full_at_any_step_of_creation_says_so_and_recovers(tmp_path):
    make_database(tmp_path / "other", true_records(0, 1, 2))
    messages = on_a_small_disk(FULL_FROM_THE_START, "2m").stdout.splitlines()
    assert [message.split(": ")[-1] for message in messages] == ["the disk is full"] * 9


def test_a_full_disk_keeps_what_was_committed(tmp_path):
    run = on_a_small_disk(FILL_THE_DISK, "160k")
    assert "the disk is full" in run.stdout
    assert "1 Error: cannot write disk/export.tsv: No space left on device\n ['db']" in run.stdout
    assert len(stored(make_database(tmp_path / "rescued", true_records(2)))) == len(true_records(2))


def test_a_file_size_limit_leaves_the_database_as_it_was(tmp_path):
    make_database(tmp_path / "other", true_records(0, 1))
    make_database(tmp_path / "db", true_records(2))
    before, size = stored("db"), (tmp_path / "db/data.mdb").stat().st_size

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    run = python("-m", "pentodb", "merge", "other", "--db", "db", preexec_fn=limit)
    assert run.returncode == 1 and run.stderr.startswith("Error: cannot write to the database")
    assert stored("db") == before


def obey_file_modes():
    """Root gives up its right to write everywhere (PR_CAPBSET_DROP, CAP_DAC_OVERRIDE)."""
    if os.geteuid() == 0:
        assert ctypes.CDLL(None).prctl(24, 1, 0, 0, 0) == 0


@pytest.mark.parametrize("lock_file", [True, False])
def test_a_read_only_database_answers_and_refuses_to_write(tmp_path, lock_file):
    db = make_database(tmp_path / "db", true_records(0))
    make_database(tmp_path / "other", true_records(1))
    if not lock_file:
        (db / "lock.mdb").unlink()
    for path in [*db.iterdir(), db]:
        path.chmod(0o555)
    before = snapshot(db)

    def run(*command):
        return python("-m", "pentodb", *command, "--db", "db", "--json", preexec_fn=obey_file_modes)

    for command in ("query", "solve"):
        assert json.loads(run(command, "start").stdout)["source"] == "database"
    refused = run("merge", "other")
    assert refused.returncode == 1 and "it is read-only" in refused.stderr
    assert snapshot(db) == before


GROW = """
with opened("db") as store:
    records = true_records(2)
    for start in range(0, len(records), 300):
        add(store, records[start : start + 300])
        store.database.set_note(f"ballast {start}", bytes(1 << 20))
"""


def test_a_reader_follows_another_process_that_grows_the_map(tmp_path):
    truth = true_records(0, 1, 2)
    with opened(make_database(tmp_path / "db", true_records(0, 1))) as reader:
        assert reader.get(0).move == truth[0].move
        with subprocess.Popen([sys.executable, "-c", PRELUDE + GROW]) as writer:
            while writer.poll() is None:
                assert set(true_records(0, 1)) <= set(records_of(reader.database)) <= set(truth)
        assert writer.returncode == 0 and reader.database.size_on_disk() > 2 << 22
        assert [reader.database.get(record.state) for record in truth] == truth


def test_a_reader_does_not_wait_for_a_writer(tmp_path):
    make_database(tmp_path / "db", true_records(0))
    with lmdb.open("db") as handle, handle.begin(write=True) as transaction:
        transaction.delete(key_of(0))
        assert "From the database" in python("-m", "pentodb", "query", "start", "--db", "db").stdout


def test_a_truncated_file_gives_a_message(tmp_path):
    data = make_database(tmp_path / "db", true_records(0, 1, 2)) / "data.mdb"
    size = data.stat().st_size
    os.truncate(data, size - PAGE)
    run = python("-m", "pentodb", "export", "x", "--db", "db")
    assert run.returncode == 1 and "data.mdb is truncated" in run.stderr
    for length in (size // 2, 2 * PAGE, PAGE + 9, 100, 0):
        os.truncate(data, length)
        assert "data.mdb is truncated" in refusal("solve", "--db", "db", code=1)
        assert data.stat().st_size == length


def test_a_whole_file_that_ends_before_its_last_page_is_accepted(tmp_path):
    chance, short = random.Random(1), 0
    for trial in range(10):
        data = tmp_path / str(trial)
        with lmdb.open(str(data), 1 << 26, subdir=False, sync=False) as handle:
            for _ in range(6):
                with handle.begin(write=True) as transaction:
                    keys = [chance.randbytes(8) for _ in range(chance.randrange(1500))]
                    for key in keys:
                        transaction.put(key, bytes(200))
                    for key in keys[chance.choice([0, 5, 500]) :]:
                        transaction.delete(key)
                short += data.stat().st_size < (handle.info()["last_pgno"] + 1) * PAGE
                with data.open("rb") as file:
                    newest = snapshots(file.fileno())[0]
                    newest.check_length()
                    newest.check_for_writing()
    assert short


@pytest.mark.parametrize("old", [1, 2])
def test_an_old_label_is_raised_by_the_first_write_and_not_by_a_read(tmp_path, old):
    label = make_database(tmp_path / "db", true_records(0)) / "pentodb.json"
    new = json.loads(label.read_text())
    assert new["format"] == 3
    label.write_text(json.dumps(new | {"format": old}))
    with opened(tmp_path / "db") as store:
        assert store.database.get(0) and json.loads(label.read_text())["format"] == old
        store.database.set_note("any", b"thing")
    assert json.loads(label.read_text()) == new


def test_a_changed_record_or_label_is_an_error_and_can_be_removed(tmp_path):
    db = make_database(tmp_path / "db", true_records(0, 1))
    label = (db / "pentodb.json").read_text()
    for changed in (label.replace("4x5", "5x4"), label[:20]):
        (db / "pentodb.json").write_text(changed)
        assert "is damaged" in refusal("query", "start", "--db", "db", code=1)
    (db / "pentodb.json").write_text(label)
    with lmdb.open("db") as handle, handle.begin(write=True) as transaction:
        transaction.put(key_of(0), bytes(2) + transaction.get(key_of(0))[2:])
    assert "checksum does not match" in refusal("query", "start", "--db", "db", code=1)
    with opened(db) as store:
        bad = [problem.key for problem in problems_of(store.database)]
        assert bad == [key_of(0)] and Bulk(store.database).remove([], bad) == 1
    assert cli_json("stats", "--db", "db")[0]["positions"] == len(true_records(1))


def test_a_record_that_has_vanished_is_noticed(tmp_path):
    make_database(tmp_path / "db", true_records(0, 1))
    with lmdb.open("db") as handle, handle.begin(write=True) as transaction:
        transaction.delete(key_of(0))
    with pytest.raises(CorruptionError, match="records can be found"):
        stored("db")
    with opened("db") as store:
        assert "totals do not match" in problems_of(store.database)[-1].problem
