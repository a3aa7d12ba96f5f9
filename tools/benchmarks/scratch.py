"""`pentodb solve --no-book` of the empty board, from an empty database."""

import tempfile

from pentodb.api import Pentodb
from tools.benchmarks.baseline import benchmark_positions
from tools.benchmarks.process import Finished, run_command

ORMAN_POSITIONS = 22e9


def run(quick: bool) -> None:
    board = "6x6" if quick else "8x8"
    with tempfile.TemporaryDirectory() as folder:
        late = benchmark_positions()[-1].position
        run_command("solve", late, "--no-book", "--db", f"{folder}/warm")  # compiles
        proof = _solve(folder, board, "db")
        again = _solve(folder, board, "db").seconds
        with Pentodb(f"{folder}/db", book=False) as pentodb:
            nodes = pentodb.stats().nodes
    print(
        f"the empty {board} board on all cores: {proof.answer['move']} wins. "
        f"{proof.seconds:.1f} s, {proof.peak_mebibytes:.0f} MiB, "
        f"{nodes:,} positions ({nodes / ORMAN_POSITIONS:.1%} of Orman's); again: {again:.2f} s"
    )


def _solve(folder: str, board: str, db: str) -> Finished:
    return run_command("solve", "--no-book", "--board", board, "--db", f"{folder}/{db}")
