"""Two Dask workers against two local ones, and how many workers one writer can feed.

Both build the same beginning of ply 3, whose short searches ask the most of the writer. The
scheduler and the workers are processes of their own, started by the usual commands, on loopback.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock

from distributed import Client

from pentodb.api import Pentodb
from pentodb.builder import searching
from pentodb.builder.run import BuildReport
from pentodb.rules import Rules
from pentodb.solve.kernel import kernel_for

WORKERS, MANY_WORKERS = 2, 1000


def run(quick: bool) -> None:
    """The two take turns, so that a change in the machine's speed meets both."""
    turns, seconds = (1, 3) if quick else (3, 20)
    kernel_for(Rules()).prepare()
    _cheap_searches()
    _table_writer(5 if quick else 40)
    local: list[BuildReport] = []
    remote: list[BuildReport] = []
    writer_seconds = 0.0
    for _ in range(turns):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            local.append(_build(folder / "local", seconds, None)[0])
            with loopback_cluster(folder, WORKERS) as (address, _):
                _build(folder / "warm-up", 4, address)
                report, cpu = _build(folder / "dask", seconds, address)
            remote.append(report)
            writer_seconds += cpu
    for label, reports in (("local", local), ("Dask", remote)):
        rates = ", ".join(f"{_rate([report]):.0f}" for report in reports)
        print(f"{WORKERS} {label} workers: {_rate(reports):.0f} searches/s ({rates})")
    print(f"Dask reaches {_rate(remote) / _rate(local):.0%} of the local searches/s")
    ceiling = sum(report.searched for report in remote) / writer_seconds
    print(
        f"the writer's ceiling, per second of its CPU time: {ceiling:,.0f} searches, "
        f"{sum(report.stored for report in remote) / writer_seconds:,.0f} records; "
        f"that feeds {ceiling / (_rate(remote) / WORKERS):.0f} such workers at ply 3"
    )


def _cheap_searches() -> None:
    """They come in large batches, and so show what the writer can do at best."""
    with tempfile.TemporaryDirectory() as folder, Pentodb(folder, board="5x6", workers=1) as db:
        db.build(1)
        started = time.process_time()
        report = db.build(3)
        rate = report.searched / (time.process_time() - started)
    print(f"5x6, ply 3: {rate:,.0f} searches a CPU second of the whole build, search included")


def _table_writer(seconds: float) -> None:
    """Short jobs against long ones tell what a job costs the writer, and what it needs anyway."""
    paces, busy = (searching.JOB_SECONDS, MANY_WORKERS / searching.WORKERS_A_SECOND), []
    for pace in paces:
        with (
            tempfile.TemporaryDirectory() as name,
            loopback_cluster(Path(name), WORKERS) as (address, _),
            mock.patch.object(searching, "JOB_SECONDS", pace),
        ):
            report, cpu = _build(Path(name, "db"), seconds + 2 * pace, address, table=True)
        busy.append(cpu / report.seconds)
        print(f"a table, in jobs of {pace} s: the writer is busy {busy[-1]:.1%} of the time")
    a_job = (busy[0] - busy[1]) / (WORKERS / paces[0] - WORKERS / paces[1])
    spare = 1 - busy[1] + a_job * WORKERS / paces[1]
    print(f"{1000 * a_job:.0f} ms a job, which feeds {spare / a_job * paces[1]:.0f} workers")


def _rate(reports: list[BuildReport]) -> float:
    return sum(report.searched for report in reports) / sum(report.seconds for report in reports)


def _build(
    path: Path, seconds: float, scheduler: str | None, table: bool = False
) -> tuple[BuildReport, float]:
    """The report, and this process's CPU seconds from the first progress report on."""
    clock: list[float] = []

    def progress(doing: str, *_: object) -> None:
        clock.extend([time.process_time()] * doing.startswith("Ply"))

    with Pentodb(path, book=False, workers=WORKERS, progress=progress) as db:
        report = db.build(3, table=table, time_limit=seconds, scheduler=scheduler)
    return report, clock[-1] - clock[0]


@contextmanager
def loopback_cluster(folder: Path, workers: int) -> Iterator[tuple[str, subprocess.Popen[bytes]]]:
    """The scheduler's address, and its process."""
    file = folder / "scheduler.json"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(*arguments: str) -> subprocess.Popen[bytes]:
            command = [sys.executable, "-m", "dask", *arguments, *common]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0", "--scheduler-file", str(file))
        while not (file.exists() and file.read_text().endswith("}")):
            if scheduler.poll() is not None:
                raise SystemExit("`dask scheduler` did not start")
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        for _ in range(workers):
            start("worker", address, "--nthreads", "1", "--no-nanny")
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
        yield address, scheduler
