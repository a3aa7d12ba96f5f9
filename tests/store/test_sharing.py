"""One database among forks, many readers, slow writers, and people who replace it."""

import fcntl
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest

from pentodb import DatabaseError, Pentodb, Stop, Stopped
from tests.support.commands import python
from tests.support.databases import falsified, make_database, name, stored, true_records
from tests.support.games import classes
from tests.support.known import FIXTURES

pytestmark = pytest.mark.usefixtures("isolated")


@pytest.fixture
def db(tmp_path):
    with Pentodb(make_database(tmp_path / "db", true_records(0))) as opened:
        assert opened.query().value == "win"
        yield opened


def test_a_database_opens_while_another_thread_closes_its_file(db, tmp_path):
    environment, other = db._store.database.environment, make_database(tmp_path / "other", [])
    environment._file.close()  # as it is half-way through closing
    with Pentodb(other) as opened:
        assert opened.stats().positions == 0


def ask_often(number):
    with Pentodb("db") as db:
        db.solve(name(classes(1)[number]))
        return {db.query().value for _ in range(300)}


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pool_of_processes_reads_and_writes(db, method):
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map(ask_often, range(4)) == [{"win"}] * 4
    assert all(db.query(name(state)).source == "database" for state in classes(1)[:4])


def test_an_object_that_was_open_before_a_fork_works_in_both_processes(db):
    if not (child := os.fork()):
        os._exit(any(db.query().value != "win" for _ in range(300)))
    assert os.waitpid(child, 0)[1] == 0 and db.query().value == "win"


MANY_READERS = """
import os, signal, lmdb, pentodb
def start(count, read):
    children, (ready, tell) = [], os.pipe()
    for _ in range(count):
        if not (child := os.fork()):
            try:
                kept, good = read()
                os.write(tell, b"y" if good else b"n")
                signal.pause()
            finally:
                os.write(tell, b"n")
                os._exit(1)
        children.append(child)
        assert os.read(ready, 1) == b"y"
    return children
def kill(children):
    for child in children:
        os.kill(child, signal.SIGKILL), os.waitpid(child, 0)
db = pentodb.Pentodb("db")
db.query()
readers = start(500, lambda: (db, db.query().value == "win"))
kill(readers)
# These die in the middle of a read, and so leave every slot taken.
kill(start(126, lambda: (lmdb.open("db").begin(), True)))
print(db.query().value)
"""


def test_500_readers_and_killed_ones_lock_nobody_out(db):
    run = python("-c", MANY_READERS)
    assert run.stdout == "win\n", run.stderr


@contextmanager
def holding(script):
    command = [sys.executable, "-c", f"{script}; print(flush=True); input()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline()
            yield
        finally:
            process.kill()


def another_writer():
    return holding("import lmdb; handle = lmdb.open('db'); writing = handle.begin(write=True)")


@pytest.mark.parametrize(
    "command", [["import", FIXTURES / "format-1/export.tsv"], ["build", "--ply", "1"]]
)
def test_a_waiting_command_says_so_and_ctrl_c_ends_it(db, command):
    command = [sys.executable, "-m", "pentodb", *command, "--db", "db"]
    with another_writer(), subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("Waiting for another writer" in line for line in process.stderr)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
        finally:
            process.kill()
    assert list(stored("db")) == [0]


def test_reads_go_on_while_a_write_waits_and_the_write_follows(tmp_path):
    waiting = threading.Event()
    make_database(tmp_path / "other", true_records(1))
    with Pentodb(make_database("db", true_records(0)), progress=lambda *_: waiting.set()) as db:
        merging = threading.Thread(target=db.merge, args=["other"])
        with another_writer():
            merging.start()
            assert waiting.wait(60) and db.query().value == "win" and merging.is_alive()
        if not (child := os.fork()):  # perhaps in the middle of that write
            os._exit(db.query().value != "win")
        assert os.waitpid(child, 0)[1] == 0
        merging.join()
        assert db.stats().positions == 1 + len(classes(1))


def test_a_write_that_was_given_up_never_happens(db, tmp_path):
    make_database(tmp_path / "other", true_records(1))
    stop = Stop()
    with another_writer(), pytest.raises(Stopped):
        threading.Timer(0.5, stop.set).start()
        db.merge("other", stop=stop)
    assert db.merge("other").added == len(classes(1))


def test_a_process_with_our_process_id_is_named_as_the_cause():
    make_database("db", true_records(0))
    # LMDB marks each process by a lock on the byte of that number.
    claim = f"fcntl.lockf(file, {fcntl.LOCK_EX}, 1, {os.getpid()})"
    with (
        holding(f"import fcntl; file = open('db/lock.mdb', 'r+'); {claim}"),
        pytest.raises(DatabaseError, match="same process id"),
    ):
        Pentodb("db").query()


def move_in(source, target):
    shutil.rmtree(target)
    source.rename(target)


def copy_over(source, target):
    shutil.copyfile(source / "data.mdb", target / "data.mdb")


@pytest.mark.parametrize("replace", [move_in, copy_over])
def test_answers_come_from_what_is_on_disk_now(db, tmp_path, replace):
    before = db.openings()
    make_database(tmp_path / "other", true_records(2)[:1])
    replace(make_database(tmp_path / "other", [falsified(true_records(0)[0])]), tmp_path / "db")
    assert (db.query().value, db.stats().positions) == ("loss", 2) and db.openings() != before
    shutil.rmtree("db")
    assert db.query().value == "unknown"
    assert db.solve().source == "search" and Pentodb("db").query().value == "win"
