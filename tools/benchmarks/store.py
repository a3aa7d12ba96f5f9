"""The store: `query` as a process, lookups and writes a second, and bytes a position.

Free pages weigh on a small database; `python -m tools.benchmarks.store` fills ten million records.
"""

import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice, pairwise
from pathlib import Path

from pentodb import Value
from pentodb.api import Pentodb
from pentodb.game.arrays.rules import array_rules
from pentodb.game.rules import Rules
from pentodb.store.book import book_path
from pentodb.store.bulk_store import BulkStore
from pentodb.store.record import Origin, Record
from pentodb.store.store import Store
from pentodb.store.tables import as_table, canonicalize

BATCH = 5000
_PAIR = "L:c4d4e4f4c5 I:c8d8e8f8g8"


def run(quick: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        database = Path(folder, "db")
        sample = fill(database, 50_000 if quick else 1_000_000)
        _lookups(database, sample)
        _query_process(database, Path(folder, "bytecode"), rounds=5 if quick else 30)


def _synthetic(rules: Rules, chance: random.Random) -> Iterator[Record]:
    """Random ply-3 positions, each with a made-up move and an effort of three bytes."""
    while True:
        moves = chance.choices(rules.placements, k=1000)
        pairs = [(a | b, b) for a, b in pairwise(moves) if not a & b]
        for gap in range(2, 10):
            for (first, _), (second, move) in zip(pairs, pairs[gap:], strict=False):
                if not first & second:
                    state, nodes = first | second ^ move, chance.getrandbits(20)
                    yield Record(state, Value.WIN, move, Origin.SEARCH, nodes)


def fill(path: Path, count: int) -> list[int]:
    """Stores `count` synthetic records as a build would, and returns some of their states."""
    rules = Rules()
    records = _synthetic(rules, random.Random(1))
    stored, offered, seconds, sample = 0, 0, 0.0, []
    with closing(Store(path, rules, book=False)) as store:
        while stored < count:
            batch = list(islice(records, min(BATCH, count - stored)))
            table = as_table(array_rules(rules), batch)
            start = time.process_time()
            canonicalize(array_rules(rules), table)
            stored += len(BulkStore(store).add(table))
            seconds += time.process_time() - start
            offered += len(batch)
            sample += [record.state for record in batch[: 5000 * BATCH // count + 1]]
        size = store.create().size_on_disk()
    print(f"{stored:,} synthetic records, {BATCH:,} a commit: {size / stored:.1f} bytes a position")
    print(f"writes: {offered / seconds:,.0f} records a CPU second")
    return sample


def _rate(count: int, work: Callable[[], object]) -> str:
    start = time.process_time()
    work()
    return f"{count / (time.process_time() - start):,.0f} a CPU second"


def _lookups(path: Path, states: list[int]) -> None:
    texts = [str(Rules().position_of(state)) for state in states]
    with closing(Store(path, None, book=False)) as store:
        print("lookups by state:", _rate(len(states), lambda: list(map(store.get, states))))
    with Pentodb(path, book=False) as pentodb:
        print("Pentodb.query:", _rate(len(texts), lambda: list(map(pentodb.query, texts))))


def _cpu_seconds(command: list[str], environment: dict[str, str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=environment)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def _query_process(path: Path, bytecode: Path, rounds: int) -> None:
    # Bytecode is cached, as it is after an install.
    environment = os.environ | {"PYTHONPYCACHEPREFIX": str(bytecode), "PYTHONDONTWRITEBYTECODE": ""}
    query = [sys.executable, "-m", "pentodb", "query", _PAIR, "--db", str(path)]
    commands = {
        "bare": [sys.executable, "-c", "import click, lmdb, xxhash"],
        "without the book": [*query, "--no-book"],
    }
    if book_path(Rules()).exists():
        commands["with the book"] = query
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(1 + rounds):
        for name, command in commands.items():
            seconds[name].append(_cpu_seconds(command, environment))
    bests = {name: min(times[1:]) for name, times in seconds.items()}
    bare = bests.pop("bare")
    for name, best in bests.items():
        print(
            f"query process {name}: {best * 1000:.0f} ms, {best / bare:.2f} times "
            f'`python -c "import click, lmdb, xxhash"` ({bare * 1000:.0f} ms)'
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        _lookups(Path(scratch), fill(Path(scratch), 10_000_000))
