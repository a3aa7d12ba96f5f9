"""What can happen to the process of a build."""

import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from pentodb.builder.builder import build
from pentodb.rules import Rules
from tests.support.databases import assert_sound, opened, problems_of, values
from tests.support.games import position, true_values
from tests.support.known import ROOT

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")


@pytest.fixture(autouse=True)
def compiled(tmp_path_factory):
    with opened(tmp_path_factory.mktemp("compiled"), "4x4") as store:
        build(store, position("4x4"), 1)


@contextmanager
def building(path, size, ply, **options):
    command = ["build", "--db", str(path), "--board", size, "--ply", str(ply), "--no-book"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "pentodb", *command], **pipes, **options) as child:
        try:
            yield child
        finally:
            child.kill()


def wait_for_records(store, child):
    while not (store.database and store.database.tally().positions()):
        assert child.poll() is None, child.stderr.read()
        time.sleep(0.05)


def test_kill_9_at_random_moments_loses_nothing():
    command = [sys.executable, "-m", "tools.kill_builds", "--rounds", "6"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert result.stdout.startswith("6 kills")


@pytest.mark.parametrize(("number", "ply"), [(signal.SIGINT, 3), (signal.SIGTERM, 1)])
def test_a_signal_ends_a_build_within_two_seconds(tmp_path, number, ply):
    with (
        opened(tmp_path, "8x8") as store,
        building(tmp_path, "8x8", ply) as child,
    ):
        wait_for_records(store, child)
        before = values(store)
        child.send_signal(number)
        _, errors = child.communicate(timeout=2)
        assert child.returncode == 130 and "Traceback" not in errors
        assert before.items() <= values(store).items()


def test_two_builds_share_one_database(tmp_path):
    with building(tmp_path, "4x5", 2) as one, building(tmp_path, "4x5", 2) as other:
        for child in (one, other):
            output, errors = child.communicate()
            assert child.returncode == 0 and "is complete" in output, errors
    with opened(tmp_path, "4x5") as store:
        assert values(store, 2) == true_values(Rules("4x5"), 2)
        assert not problems_of(store.database)
        assert_sound(store)


def test_a_full_disk_is_a_message_and_the_build_can_go_on(tmp_path):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    with building(tmp_path, "8x8", 3, preexec_fn=fill_disk) as child:
        _, errors = child.communicate()
    assert child.returncode == 1 and "Traceback" not in errors and str(tmp_path) in errors
    with opened(tmp_path, "8x8") as store:
        kept = values(store)
        assert kept and not problems_of(store.database)
        assert build(store, position("8x8"), 3, time_limit=1).searched
        assert kept.items() < values(store).items()
