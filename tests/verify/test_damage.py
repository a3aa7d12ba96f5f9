"""Damaged files are reported, and repaired. PENTODB_DAMAGE_ROUNDS asks for more."""

import os
import random
import shutil

import pytest

from pentodb.store.lmdb.pages import snapshots
from tests.support.commands import cli
from tests.support.databases import (
    falsified,
    found,
    key_of,
    make_database,
    plant,
    stored,
    true_records,
    verify,
)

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
        if report.ok:
            assert stored(copy) == stored(db)
        else:
            assert verify(copy).ok
            assert stored(copy).items() <= stored(db).items()
        reported += not report.ok
    assert reported


def test_a_truncated_file_gives_a_message_and_exit_1_and_its_records_are_saved(db):
    truth, size = stored(db), (db / "data.mdb").stat().st_size // 2
    os.truncate(db / "data.mdb", size)
    result = cli("verify", "--db", db)
    assert result.exit_code == 1 and "is damaged" in result.stdout and "--repair" in result.stdout
    result = cli("verify", "--db", db, "--repair")
    saved = stored(db)
    assert result.exit_code == 1 and f"Saved {len(saved):,} records" in result.stdout
    assert "count as trusted" in result.stdout
    assert len(saved) > len(truth) / 3 and saved.items() < truth.items()
    assert (db / "damaged-1.mdb").stat().st_size == size


def test_a_file_that_is_cut_off_during_the_check_is_reported_as_damage(db):
    def cut_the_open_file(*_):
        os.truncate(db / "data.mdb", 0)

    report = verify(db, sample=5, level="logic", progress=cut_the_open_file)
    assert (found(report), report.checked) == ([("damage", None)], ())
    assert "is truncated" in report.faults[0].problem


def test_a_record_that_was_removed_as_false_is_not_saved_again(db):
    lie = falsified(true_records(1)[0])
    plant(db, lie)
    assert verify(db, level="proof", repair=True).removed
    with (db / "data.mdb").open("r+b") as file:
        newest = snapshots(file.fileno())[0]
        os.pwrite(file.fileno(), bytes(PAGE), newest.span(key_of(lie.state))[0] * PAGE)
    assert verify(db, repair=True).saved
    assert lie.state not in stored(db) and verify(db, level="proof").ok
