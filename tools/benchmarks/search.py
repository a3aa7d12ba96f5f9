"""The search against the C baseline: on one core, on two, and without AVX-512."""

import os
import random
import subprocess
import sys
from collections import Counter
from itertools import groupby

from llvmlite.binding import get_host_cpu_features

from tools.benchmarks.baseline import BaselineAnswer, benchmark_positions, run_baseline
from tools.benchmarks.sampling import random_position, time_solving, warm_up

FRESH = {2: 100, 3: 200, 4: 200}
A_TURN = 50


def run(quick: bool) -> None:
    step = 20 if quick else 1
    fixed = [row.position for row in benchmark_positions()[::step]]
    seed = random.randrange(10**6)
    chance = random.Random(seed)
    fresh = [
        str(random_position(ply, chance)) for ply, n in FRESH.items() for _ in range(n // step)
    ]
    warm_up(1)
    baseline_seconds = compare("benchmark.tsv", fixed)
    compare(f"fresh positions, seed {seed}", fresh)

    warm_up(2)
    rounds = [[time_solving(fixed, workers).wall for workers in (1, 2)] for _ in range(3)]
    one, two = map(sum, zip(*rounds, strict=True))
    print(f"benchmark.tsv on two cores: {two / 3:.2f} s, {one / two:.2f} times one core")

    features = get_host_cpu_features()
    if features.get("avx512f"):
        plain = [f"{'-+'[on and 'avx512' not in name]}{name}" for name, on in features.items()]
        environment = os.environ | {"NUMBA_CPU_FEATURES": ",".join(plain)}
        command = [sys.executable, "-m", __name__, *fixed]
        seconds = float(subprocess.check_output(command, env=environment))
        print(
            f"benchmark.tsv with our AVX-512 off: {seconds:.2f} s, "
            f"{baseline_seconds / seconds:.1f} times the baseline"
        )


def compare(title: str, positions: list[str]) -> float:
    """Prints CPU seconds by ply and value, and returns the baseline's total."""

    def kind(answer: BaselineAnswer) -> str:
        return f"ply {len(answer.position.split())} {answer.value}"

    counts: Counter[str] = Counter()
    seconds: dict[str, tuple[float, float]] = {}
    # The two take turns, so that a change in the machine's speed meets both.
    for first in range(0, len(positions), A_TURN):
        answers = sorted(run_baseline(positions[first : first + A_TURN]), key=kind)
        for name, members in groupby(answers, kind):
            group = list(members)
            timing = time_solving([answer.position for answer in group], workers=1)
            if timing.values != [answer.value for answer in group]:
                raise SystemExit(f"pentodb and the baseline disagree on one of {group}")
            for row in (name, "total"):
                theirs, ours = seconds.get(row, (0, 0))
                seconds[row] = theirs + sum(answer.seconds for answer in group), ours + timing.cpu
                counts[row] += len(group)
    print(f"{title}, one core, CPU seconds\n{'positions':>24}  baseline   pentodb  ratio")
    for row, (theirs, ours) in sorted(seconds.items()):
        print(f"  {row:12}{counts[row]:10}{theirs:10.3f}{ours:10.3f}{theirs / ours:7.1f}")
    return seconds["total"][0]


if __name__ == "__main__":
    warm_up(1)
    print(time_solving(sys.argv[1:], workers=1).cpu)
