"""`pentodb solve --no-book` as a new user meets it: no database and no compiled code."""

import tempfile

from pentodb.api import Pentodb
from tools.benchmarks.process import Finished, run_command

ORMAN_POSITIONS = 22e9


def run(quick: bool) -> None:
    board = "6x6" if quick else "8x8"
    with tempfile.TemporaryDirectory() as folder:
        first = _solve(folder, "4x4", "compiling").seconds
        cached = _solve(folder, "4x4", "cached").seconds
        print(f"first-run compilation: {first - cached:.1f} s")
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
    arguments = "--no-book", "--board", board, "--db", f"{folder}/{db}"
    return run_command("solve", *arguments, PENTODB_CACHE=f"{folder}/cache")
