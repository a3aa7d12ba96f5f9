"""Other rules against general.c, on one core. Every position that is drawn counts."""

import os
import random
import tempfile
from pathlib import Path
from typing import Any

from pentodb import Rules
from tools.benchmarks.baseline import run_general
from tools.benchmarks.cpus import CPUS, two_processes
from tools.benchmarks.process import measure
from tools.benchmarks.sampling import random_position, time_solving

VARIANTS: list[tuple[dict[str, Any], int, int]] = [  # the rules, the ply, and how many positions
    ({"misere": True}, 2, 16),
    ({"hands": "FLNUVY"}, 2, 1000),
    ({"pieces": "hexominoes"}, 2, 8),
    ({"board": "9x8"}, 3, 60),
]


def run(quick: bool) -> None:
    for cpu, without_avx512 in CPUS.items():
        print(f"{cpu + ', CPU seconds':30}positions general.c solve_many ratio  command ratio")
        with two_processes(without_avx512) as pool:
            rows = [
                pool.submit(_compare, options, ply, 1 if quick else count)
                for options, ply, count in VARIANTS
            ]
            for row in rows:
                print(row.result(), flush=True)


def _compare(options: dict[str, Any], ply: int, count: int) -> str:
    rules, chance = Rules(**options), random.Random(1)
    flags = [
        f"--{name}" if value is True else f"--{name}={value}" for name, value in options.items()
    ]
    positions = [random_position(ply, chance, rules) for _ in range(count)]
    texts, late = list(map(str, positions)), str(random_position(4, random.Random(0), rules))
    time_solving([late], 1, rules)  # compiles
    values, seconds = zip(*run_general([(position, -1) for position in positions]), strict=True)
    timing, theirs = time_solving(texts, 1, rules), sum(seconds)
    if tuple(answer.value for answer in timing.answers) != values:
        raise SystemExit(f"pentodb and general.c disagree under {rules}")
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "positions.txt")).write_text("\n".join(texts))
        words = ["solve", f"--file={file}", f"--db={folder}/db", "--no-book", "--workers=1"]
        command = measure([*words, *flags], dict(os.environ)).cpu_seconds
    title = f"{' '.join(flags)}, ply {ply}"
    return (
        f"  {title:28}{count:9}{theirs:10.2f}{timing.cpu:11.2f}{theirs / timing.cpu:6.1f}"
        f"{command:9.2f}{theirs / command:6.1f}"
    )
