"""`pentodb solve --no-book` as a new user meets it: no database and no compiled code."""

import json
import os
import subprocess
import tempfile
import time

from pentodb.api import Pentodb
from tools.serving import PENTODB

ORMAN_POSITIONS = 22e9


def run(quick: bool) -> None:
    board = "6x6" if quick else "8x8"
    with tempfile.TemporaryDirectory() as folder:
        first, _, _ = _solve(folder, "4x4", "compiling")
        cached, _, _ = _solve(folder, "4x4", "cached")
        print(f"first-run compilation: {first - cached:.1f} s; start-up after it: {cached:.1f} s")
        seconds, megabytes, move = _solve(folder, board, "db")
        again, _, _ = _solve(folder, board, "db")
        with Pentodb(f"{folder}/db", book=False) as pentodb:
            nodes = pentodb.stats().nodes
    print(
        f"the empty {board} board on all cores: {move} wins. {seconds:.1f} s, {megabytes:.0f} MiB, "
        f"{nodes:,} positions ({nodes / ORMAN_POSITIONS:.1%} of Orman's); again: {again:.2f} s"
    )


def _solve(folder: str, board: str, db: str) -> tuple[float, float, str]:
    """Seconds, peak MiB and the winning move."""
    command = [*PENTODB, "solve", "--no-book", "--json", "--board", board, "--db", f"{folder}/{db}"]
    environment = os.environ | {"PENTODB_CACHE": f"{folder}/cache"}
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdout
        answer = json.load(process.stdout)
        _, _, usage = os.wait4(process.pid, 0)
    return time.perf_counter() - started, usage.ru_maxrss / 1024, answer["move"]
