"""Whole processes, once compiled: a `query` of the book, one that probes, and a `tile`."""

import os
import subprocess
import sys
import tempfile
import time

from tools.benchmarks.baseline import benchmark_positions


def run(quick: bool) -> None:
    pentodb = [sys.executable, "-m", "pentodb"]
    positions = [row.position for row in benchmark_positions() if row.position.count(" ") == 3]
    best: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as folder:
        # Bytecode is cached, as it is after an install.
        variables = {"PYTHONPYCACHEPREFIX": f"{folder}/bytecode", "PYTHONDONTWRITEBYTECODE": ""}
        variables["PENTODB_DB"] = f"{folder}/db"
        subprocess.check_output([*pentodb, "solve"], env=os.environ | variables)  # creates it
        for position in positions[: 3 if quick else 20]:
            commands = {
                "query": [*pentodb, "query", position.split()[0]],
                "query at ply 4": [*pentodb, "query", position],
                "tile 6x10 --count": [*pentodb, "tile", "6x10", "--count"],
                "import click, lmdb, xxhash": [sys.executable, "-c", "import click, lmdb, xxhash"],
            }
            for name, command in commands.items():
                started = time.perf_counter()
                subprocess.check_output(command, env=os.environ | variables)
                best[name] = min(time.perf_counter() - started, best.get(name, float("inf")))
    for name, seconds in best.items():
        print(f"  {name:28}{seconds * 1000:6.0f} ms{seconds / best['query']:6.2f} times `query`")
