"""Damaged files are reported, also when they crash LMDB. PENTODB_DAMAGE_ROUNDS asks for more."""

import os
import random
import shutil
import signal
import sys

import pytest

from pentodb import DatabaseError
from pentodb.verify.isolation import IsolatedDatabase
from tests.support.commands import cli
from tests.support.databases import found, make_database, stored, true_records, verify
from tests.support.games import SMALL

pytestmark = pytest.mark.usefixtures("isolated")

PAGE = 4096
ROUNDS = int(os.environ.get("PENTODB_DAMAGE_ROUNDS", 4))


@pytest.fixture
def db(tmp_path):
    return make_database(tmp_path / "db", true_records(0, 1, 2))


def zero_a_page(content, chance):
    start = chance.randrange(len(content) // PAGE) * PAGE
    content[start : start + PAGE] = bytes(PAGE)


def flip_bits(content, chance):
    for _ in range(8):
        content[chance.randrange(len(content))] ^= 1 << chance.randrange(8)


def garble_page_headers(content, chance):
    for start in range(2 * PAGE, len(content), PAGE):
        content[start + chance.randrange(10, 24)] ^= 1 << chance.randrange(8)


def truncate(content, chance):
    del content[chance.randrange(len(content)) :]


@pytest.mark.parametrize("damage", [zero_a_page, flip_bits, garble_page_headers, truncate])
def test_damage_is_reported_unless_it_missed_every_record(db, tmp_path, damage):
    reported = 0
    for seed in range(ROUNDS):
        copy = shutil.copytree(db, tmp_path / f"copy{seed}")
        content = bytearray((copy / "data.mdb").read_bytes())
        damage(content, random.Random(seed))
        (copy / "data.mdb").write_bytes(content)
        report = verify(copy, level="records", repair=True)
        kinds = {fault.kind for fault in report.faults}
        if report.ok:
            assert stored(copy) == stored(db)
        elif "damage" not in kinds:
            assert verify(copy).ok
            assert stored(copy).items() <= stored(db).items()
        reported += not report.ok
    assert reported


def test_a_truncated_file_gives_a_message_and_exit_1(db):
    os.truncate(db / "data.mdb", 3 * PAGE)
    result = cli("verify", "--db", db, "--repair")
    assert result.exit_code == 1
    assert "is damaged" in result.stdout and "cannot mend this corruption" in result.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="a mapped file cannot be cut there")
def test_a_real_crash_of_lmdb_is_reported_as_corruption(db):
    def cut_the_open_file(*_):
        os.truncate(db / "data.mdb", 0)

    report = verify(db, sample=5, level="logic", progress=cut_the_open_file)
    assert (found(report), report.checked) == ([("damage", None)], ())
    assert "LMDB crashed (SIGBUS)" in report.faults[0].problem


@pytest.mark.skipif(sys.platform == "win32", reason="no signals")
def test_a_killed_reader_is_not_called_corruption(db):
    database = IsolatedDatabase(db, SMALL)
    database._process.send_signal(signal.SIGKILL)
    with pytest.raises(DatabaseError, match=r"ended \(SIGKILL\)"):
        database.call("start_scan")
    database.close()
