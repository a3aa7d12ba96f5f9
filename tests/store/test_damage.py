"""Every kind of page is damaged in many ways. PENTODB_DAMAGE_TRIALS asks for more of them."""

import collections
import json
import os
import random
import shutil
import struct
import traceback
from contextlib import suppress
from operator import methodcaller
from pathlib import Path

import lmdb.verify
import pytest

from pentodb import CorruptionError, Pentodb
from pentodb.store.lmdb.pages import END, Damage, snapshots
from tests.support.commands import python
from tests.support.databases import add, make_database, opened, stored, true_records

TRIALS = int(os.environ.get("PENTODB_DAMAGE_TRIALS", 8))
KINDS = {"header", "branch", "leaf", "overflow", "free list", "unused"}


def make_whole():
    """A database with every kind of page, and their numbers."""
    records = true_records(0, 1) + true_records(2)[:900]
    with opened(make_database(Path("whole"), records[:600])) as store:
        add(store, records[600:])
        for note in (b"old", b"new"):
            store.database.set_note("large", note * 2000)
    with open("whole/data.mdb", "rb") as file:
        newest = snapshots(file.fileno())[0]
        content, size, free = file.read(), newest.page_size, newest.free_pages()
        free_list = {number for level in newest._levels(newest._free) for number in level}
    pages = collections.defaultdict(list)
    for number in range(len(content) // size):
        [flags] = struct.unpack_from("=H", content, number * size + 10)
        kind = {1: "branch", 2: "leaf", 8: "header"}.get(flags, "overflow")
        kind = "unused" if number in free else "free list" if number in free_list else kind
        pages[kind].append(number * size)
    return content, size, pages


def spoil(page, trial, chance):
    if trial < 2:
        return bytes(len(page)) if trial else chance.randbytes(len(page))
    # Aim at the header and the offsets, at the nodes, or at anything that is not zero.
    used = [at for at, byte in enumerate(page) if byte] or [0]
    targets = [range(24), range(160), range(len(page) - 120, len(page)), used][trial % 4]
    for _ in range(1 + trial % 3):
        page[chance.choice(targets)] ^= 1 << chance.randrange(8)
    return page


def use(truth):
    """Reads, writes and repairs the database "trial". An answer is right, or it is refused."""
    refusals = 0
    for work in (look_up, scan, write, look_up):
        try:
            work(truth)
        except CorruptionError:
            refusals += 1
    with Pentodb("trial") as db:
        report = db.verify(repair=True)
        assert report.ok <= (not refusals) and db.verify().ok
    assert report.ok or not lmdb.verify.verify("trial")
    saved = stored("trial")
    assert all(truth.get(state, move) == move for state, move in saved.items())
    assert len(saved.keys() & truth.keys()) > len(truth) / 2
    make_database("trial", true_records(2)[-50:])
    return "harmless" if report.ok else "noticed"


def look_up(truth):
    with opened("trial") as store:
        for state, move in truth.items():
            with suppress(CorruptionError):
                assert store.get(state).move == move


def scan(truth):
    assert stored("trial") == truth


def write(_):
    make_database("trial", true_records(3)[:60])


def run_trials():
    """Each trial forks, so that a crash is counted."""
    content, size, pages = make_whole()
    truth, chance = stored("whole"), random.Random(3)
    true_records(2, 3), Pentodb("whole").verify()
    outcomes = collections.defaultdict(collections.Counter)
    for kind, trial in ((kind, trial) for kind in sorted(pages) for trial in range(TRIALS)):
        at = chance.choice(pages[kind])
        page = spoil(bytearray(content[at : at + size]), trial, chance)
        shutil.rmtree("trial", ignore_errors=True)
        shutil.copytree("whole", "trial")
        Path("trial/data.mdb").write_bytes(content[:at] + page + content[at + size :])
        if not os.fork():
            try:
                os._exit(["harmless", "noticed"].index(use(truth)))
            except BaseException:
                traceback.print_exc()
                os._exit(2)
        code = os.waitstatus_to_exitcode(os.wait()[1])
        outcomes[kind][{0: "harmless", 1: "noticed", 2: "wrong"}.get(code, "crashed")] += 1
    print(json.dumps(outcomes))


def test_no_damage_ends_in_a_signal_or_a_wrong_answer_and_repair_saves_the_rest(tmp_path):
    script = "from tests.store.test_damage import *; run_trials()"
    run = python("-c", script, cwd=tmp_path, timeout=120 + 10 * TRIALS)
    print(run.stdout)
    outcomes = json.loads(run.stdout)
    assert outcomes.keys() == KINDS
    assert outcomes.pop("unused") == {"harmless": TRIALS}, run.stderr
    for counts in outcomes.values():
        assert counts.keys() <= {"harmless", "noticed"} and counts["noticed"], run.stderr


def overstate_overflows(path):
    """Each large value claims one page more than it has."""
    content = bytearray(path.read_bytes())
    with path.open("rb") as file:
        size = snapshots(file.fileno())[0].page_size
    for at in range(0, len(content), size):
        number, flags, count = struct.unpack_from("=Q2xHI", content, at)
        if (number, flags) == (at // size, 4):
            struct.pack_into("=I", content, at + 12, count + 1)
    path.write_bytes(content)


def test_a_large_value_that_claims_its_neighbours_page_does_not_free_it(tmp_path):
    path = make_database(tmp_path / "db", true_records(0, 1))
    with opened(path) as store:
        store.database.set_note("large", b"old" * 2000)
        add(store, true_records(2)[:900])
    truth = stored(path)
    overstate_overflows(path / "data.mdb")
    with opened(path) as store, pytest.raises(CorruptionError, match="damaged page"):
        store.database.set_note("large", None)
    with Pentodb(path) as db:
        assert not db.verify(repair=True).ok and db.verify().ok
    assert stored(path) == truth


def test_nor_does_a_long_list_of_free_pages(tmp_path):
    path = make_database(tmp_path / "db", true_records(0, 1))
    with opened(path) as store:
        for note in (bytes(5_000_000), None):
            store.database.set_note("large", note)
        store.database.set_note("last in the file", bytes(6_000_000))
    with open(path / "data.mdb", "rb") as file:
        assert len(snapshots(file.fileno())[0].free_pages()) > 1000
        overstate_overflows(path / "data.mdb")
        with pytest.raises(Damage, match="list of free pages"):
            snapshots(file.fileno())[0].free_pages()


@pytest.mark.parametrize("size", [1, 150, 10**6])
def test_a_scan_gives_each_entry_once_and_stops_short_of_a_zeroed_leaf(tmp_path, size):
    path = make_database(tmp_path / "db", true_records(0, 1, 2))
    with lmdb.open(str(path)) as handle, handle.begin() as transaction:
        entries = list(transaction.cursor())

    def read(start, end):
        with opened(path) as store:
            while start < end:
                chunk = methodcaller("chunk", start, end, size)
                keys, values, start = store.database.environment.read(chunk)
                yield from zip(keys, values, strict=True)

    assert list(read(b"", END)) == entries
    assert list(read(entries[90][0], entries[700][0])) == entries[90:700]
    with open(path / "data.mdb", "r+b") as file:
        newest = snapshots(file.fileno())[0]
        number, low, _ = newest.span(entries[700][0])
        os.pwrite(file.fileno(), bytes(newest.page_size), number * newest.page_size)
    assert list(read(b"", entries[300][0])) == entries[:300]
    # To learn that it has reached `low`, a cursor would step into the zeroed leaf.
    with pytest.raises(CorruptionError, match=f"damaged page, number {number}"):
        list(read(b"", low))
