"""Builds on a real Dask cluster, whose scheduler and workers listen on loopback only."""

import os
import pickle
import signal
import socket
import sys
import time

import pytest
from click.testing import CliRunner

from pentodb.builder import searching
from pentodb.builder.builder import build
from pentodb.cli.main import main
from pentodb.errors import ClusterError, InputError
from pentodb.jobs import open_runner
from pentodb.rules import Rules
from pentodb.solve.kernel import kernel_for
from pentodb.version import VERSION
from tests.support.databases import assert_sound, opened, values
from tests.support.games import position, true_values
from tools.benchmarks.cluster import loopback_cluster

distributed = pytest.importorskip("distributed")


def start_cluster(workers):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=50,
    )


@pytest.fixture(scope="module")
def cluster_client():
    kernel_for(Rules("4x4")).prepare()  # so that the workers find it compiled
    with start_cluster(2) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture
def client(cluster_client):
    cluster_client.wait_for_workers(2, timeout=120)
    yield cluster_client
    set_version(cluster_client, VERSION)


def set_version(client, version, workers=None):
    def pretend():
        sys.modules.pop("pentodb.version", None)
        import pentodb.version

        sys.modules["pentodb.version"].VERSION = version
        if version is None:
            sys.modules[pentodb.version.__name__] = None

    client.run(pretend, workers=workers)


def test_a_cluster_builds_a_table(tmp_path, client):
    with opened(tmp_path, "4x5") as store:
        report = build(store, position("4x5"), 2, table=True, scheduler=client.scheduler.address)
        assert report.complete and report.searched
        truth = true_values(store.rules, 2)
        assert {state: store.get(state).value == "win" for state in truth} == truth


def test_a_cluster_build_survives_a_killed_worker(tmp_path, client, monkeypatch):
    monkeypatch.setattr(searching, "LARGEST_JOB", 32)
    monkeypatch.setattr("pentodb.builder.run.PROGRESS_SECONDS", -1)
    victims = list(client.run(os.getpid).values())[:1]

    def kill_midway(doing, done, total):
        if victims and total / 4 < done < total * 3 / 4:
            os.kill(victims.pop(), signal.SIGKILL)

    with opened(tmp_path, "4x5") as store:
        address = client.scheduler.address
        report = build(store, position("4x5"), 2, scheduler=address, progress=kill_midway)
        assert report.complete and not victims
        assert values(store, 2) == true_values(Rules("4x5"), 2)
        assert_sound(store)


@pytest.mark.parametrize("version", ["0.0.1", None])
def test_a_worker_of_another_version_gets_no_work(tmp_path, client, caplog, version):
    stranger = min(client.nthreads())
    set_version(client, version, [stranger])
    with opened(tmp_path, "4x4") as store:
        build(store, position("4x4"), 2, scheduler=client.scheduler.address)
        assert values(store, 2) == true_values(Rules("4x4"), 2)
    assert f"{stranger} has {'pentodb 0.0.1' if version else 'no pentodb'}" in caplog.text


def test_a_worker_on_another_python_is_refused_and_is_sent_no_bytecode(
    tmp_path, client, monkeypatch
):
    monkeypatch.setattr("pentodb.jobs.cluster._OURS", f"pentodb {VERSION} on Python 3.99")
    sent, submit = [], distributed.Client.submit

    def spy(client, *task, **options):
        sent.append(pickle.dumps(task))  # plain pickle refuses code
        return submit(client, *task, **options)

    monkeypatch.setattr(distributed.Client, "submit", spy)
    with opened(tmp_path, "4x4") as store, pytest.raises(ClusterError, match="Python 3.99"):
        build(store, position("4x4"), 2, scheduler=client.scheduler.address)
    assert sent


@pytest.mark.parametrize("patience", [2, 600])
def test_a_frozen_scheduler_ends_the_build_and_the_work_is_kept(tmp_path, monkeypatch, patience):
    def freeze(*_):
        if store.database.tally().positions():
            monkeypatch.setattr("pentodb.jobs.cluster.CONNECT_SECONDS", patience)
            scheduler.send_signal(signal.SIGSTOP)

    with (
        loopback_cluster(tmp_path, 1) as (address, scheduler),
        opened(tmp_path / "db", "7x7") as store,
    ):
        options = {"scheduler": address, "progress": freeze}
        if patience == 2:
            with pytest.raises(ClusterError, match="not answered for 2 seconds"):
                build(store, position("7x7"), 3, **options)
        else:
            assert not build(store, position("7x7"), 3, time_limit=4, **options).complete
        assert values(store)


def test_a_cluster_of_another_version_is_an_error(tmp_path, client):
    set_version(client, "0.0.1")
    with opened(tmp_path, "4x4") as store:
        with pytest.raises(ClusterError, match="every worker was refused.*0.0.1"):
            build(store, position("4x4"), 2, scheduler=client.scheduler.address)
        assert not values(store)


def test_leaving_a_run_stops_the_work_on_the_workers(tmp_path, client):
    started, ended = tmp_path / "started", tmp_path / "ended"

    def tick():
        if started.exists():
            raise TimeoutError

    with open_runner(scheduler=client.scheduler.address) as runner, pytest.raises(TimeoutError):
        list(runner.run(wait_for_stop, [(started, ended)], tick))
    deadline = time.monotonic() + 30
    while not ended.exists():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def wait_for_stop(files, stop):
    files[0].touch()
    while not stop.is_set():
        time.sleep(0.01)
    files[1].touch()


def test_a_build_waits_for_workers_and_notices_a_lost_scheduler(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr("pentodb.jobs.cluster.CONNECT_SECONDS", 1)
    with start_cluster(0) as cluster, opened(tmp_path, "4x4") as store:
        address = cluster.scheduler_address
        report = build(store, position("4x4"), 2, scheduler=address, time_limit=0.3)
        assert not report.complete and "Waiting for workers" in caplog.text
        with pytest.raises(ClusterError, match="lost the scheduler"):
            build(
                store,
                position("4x4"),
                2,
                scheduler=address,
                progress=lambda *_: cluster.close(),
            )


def test_an_unreachable_scheduler_is_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.setattr("pentodb.jobs.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours while the test lasts, and never listening
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        arguments = ["build", "--ply", "1", "--db", str(tmp_path / "db"), "--scheduler", address]
        result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 1 and f"cannot reach a Dask scheduler at {address}" in result.stderr
    assert not (tmp_path / "db").exists()


@pytest.mark.parametrize("address", ["", "pigeon://127.0.0.1:1", "tcp://127.0.0.1:port"])
def test_what_is_no_address_is_bad_input(address):
    with pytest.raises(InputError, match="tcp://host:8786"):
        open_runner(scheduler=address)


def test_a_scheduler_without_dask_says_what_to_install(monkeypatch):
    monkeypatch.delitem(sys.modules, "pentodb.jobs.cluster", raising=False)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"pentodb\[cluster\]"):
        open_runner(scheduler="unused")
