"""How quick the explorer's lookups stay under load."""

import json
import random
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlencode, urlsplit

from pentodb.api import Pentodb
from tools.benchmarks.sampling import random_position
from tools.serving import PENTODB, served

WORKERS = 2
CLIENTS = 20


def run(quick: bool) -> None:
    _lookups_under_load(1 if quick else 4)


def _random_position(ply: int, seed: int) -> str:
    return str(random_position(ply, random.Random(f"{ply} {seed}")))


def connect(url: str) -> closing[HTTPConnection]:
    return closing(HTTPConnection(urlsplit(url).netloc))


def get(connection: HTTPConnection, route: str, **parameters: str) -> Any:
    connection.request("GET", f"/api/{route}?{urlencode(parameters)}")
    response = connection.getresponse()
    answer = json.load(response)
    if response.status != 200:
        raise SystemExit(f"/api/{route} failed: {answer}")
    return answer


def _latencies(url: str, positions: list[str], seconds: float) -> list[float]:
    """Each client asks again as soon as it is answered, so the server is never idle."""
    deadline = time.perf_counter() + seconds

    def client(seed: int) -> list[float]:
        waits, chance = [], random.Random(seed)
        with connect(url) as connection:
            while (asked := time.perf_counter()) < deadline:
                get(connection, "query", position=chance.choice(positions))
                waits.append(time.perf_counter() - asked)
        return waits

    with ThreadPoolExecutor(CLIENTS) as clients:
        return [wait for waits in clients.map(client, range(CLIENTS)) for wait in waits]


@contextmanager
def _searching(url: str) -> Iterator[None]:
    """Keeps the server analyzing one position after another."""
    done = threading.Event()

    def search() -> None:
        for seed in range(1000, 10_000):
            with connect(url) as connection:
                query = urlencode({"position": _random_position(2, seed), "stream": "true"})
                connection.request("GET", f"/api/analyze?{query}")
                for line in connection.getresponse():
                    if b'"error"' in line:
                        raise SystemExit(f"the search failed: {line!r}")
                    if done.is_set():
                        return

    with ThreadPoolExecutor(1) as thread:
        searcher = thread.submit(search)
        try:
            yield
        finally:
            done.set()
        searcher.result()


@contextmanager
def _building(url: str, options: list[str]) -> Iterator[None]:
    """A build in another process, from its first commit to the server's database."""
    command = [*PENTODB, "build", "--ply", "2", "--time-limit", "120", *options]
    with connect(url) as connection:
        before = get(connection, "stats")["positions"]
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as build:
            try:
                while build.poll() is None and get(connection, "stats")["positions"] == before:
                    time.sleep(0.2)
                yield
                if build.poll() is not None:
                    raise SystemExit("the build ended before the lookups did")
            finally:
                build.terminate()


def _lookups_under_load(seconds: float) -> None:
    print(f"/api/query: {CLIENTS} clients on loopback, without pause, for {seconds} s")
    positions = [_random_position(4, seed) for seed in range(100)]
    with tempfile.TemporaryDirectory() as db:
        with Pentodb(db, book=False) as pentodb:
            list(pentodb.solve_many(positions))
        options = ["--db", db, "--no-book", "--workers", str(WORKERS)]
        with served(*options) as url:
            _latencies(url, positions, 0.3)  # starts the server's threads
            results = {"alone": _latencies(url, positions, seconds)}
            with _searching(url):
                results["during a search"] = _latencies(url, positions, seconds)
            with _building(url, options):
                results["during a build"] = _latencies(url, positions, seconds)
    p99 = {name: statistics.quantiles(waits, n=100)[-1] for name, waits in results.items()}
    for name, waits in results.items():
        print(
            f"  {name}: median {1000 * statistics.median(waits):.0f} ms, "
            f"99th percentile {1000 * p99[name]:.0f} ms ({p99[name] / p99['alone']:.1f} times "
            f"alone), {len(waits) / seconds:.0f} a second"
        )
