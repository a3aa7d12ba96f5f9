"""Tilings: against xcover, with other prunings, on other boards, and on two cores."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pentodb import Rules
from pentodb.tiling.tilings import tile

KNOWN = Path(__file__).resolve().parents[2] / "tests/known/tilings.json"
WIDE = "wide blob, pinhole"


def _best(work: Callable[[], Any], runs: int, clock: Callable[[], float]) -> tuple[Any, float]:
    seconds = []
    for _ in range(runs):
        start = clock()
        result = work()
        seconds.append(clock() - start)
    return result, min(seconds)


def _count(board: str, workers: int = 1, runs: int = 5) -> tuple[tuple[int, int], float]:
    """The counts, and the best time of several, which leaves out the warming up."""
    clock = time.process_time if workers == 1 else time.perf_counter
    counts, seconds = _best(lambda: tile(board, workers=workers).count(), runs, clock)
    return (counts.distinct, counts.total), seconds


def _xcover(rules: Rules) -> tuple[int, float]:
    """xcover's count and CPU seconds, with X kept to one placement of each symmetric set."""
    from xcover import covers

    canonical = rules.symmetry.canonical
    options = [
        [move.piece, *move.cells]
        for move in rules.start.legal_moves()
        if move.piece != "X" or canonical(move.state) == move.state
    ]
    list(covers([["warm"], ["up"]]))
    return _best(lambda: sum(1 for _ in covers(options)), 1, time.process_time)


def _agree(name: str, found: object, expected: object) -> None:
    if found != expected:
        raise SystemExit(f"{name} counted {found}, not {expected}")


def run(quick: bool) -> None:
    wide = next(known for known in json.loads(KNOWN.read_text()) if known["name"] == WIDE)
    print("Tilings: one core, warm, CPU time, best of five, tables included")
    counts, ours = _count("6x10")
    _agree("6x10", counts, (2339, 9356))
    print(f"  6x10: {ours * 1e3:.0f} ms")
    for name, board, expected in [
        ("5x12", "5x12", (1010, 4040)),
        ("4x15", "4x15", (368, 1472)),
        ("3x20", "3x20", (2, 8)),
        ("a shape in an 11x7 box", "\n".join(wide["board"]), (wide["distinct"], wide["total"])),
    ]:
        found, seconds = _count(board)
        _agree(name, found, expected)
        print(f"  {name}: {seconds * 1e3:.0f} ms")
    _, listing = _best(lambda: list(tile("6x10", workers=1)), 3, time.process_time)
    print(f"  6x10, every tiling as a grid: {listing * 1e3:.0f} ms")

    _, one = _best(lambda: tile("6x10", workers=1).count(), 5, time.perf_counter)
    found, two = _count("6x10", workers=2)
    _agree("two workers", found, counts)
    print(f"  6x10 on two cores: {one / two:.2f} times as fast as on one (wall time)")
    command = [sys.executable, "-m", "pentodb", "tile", "--count", "--workers", "1", "6x10"]
    _, whole = _best(lambda: subprocess.check_output(command), 1 if quick else 3, time.perf_counter)
    print(f"  6x10, the whole process: {whole:.2f} s (wall time)")
    if quick:
        return

    distinct, theirs = _xcover(Rules("6x10"))
    _agree("xcover", distinct, counts[0])
    print(f"  6x10 by xcover, same symmetry reduction: {theirs:.1f} s, {theirs / ours:.0f} times")
