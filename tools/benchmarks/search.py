"""The search against the C baseline: with and without AVX-512, and on two cores."""

import random
from collections import defaultdict
from itertools import chain, groupby

import numpy as np
from numpy.typing import NDArray

from tools.benchmarks.baseline import BaselineAnswer, benchmark_positions, run_baseline
from tools.benchmarks.cpus import CPUS, two_processes
from tools.benchmarks.sampling import random_position, time_solving, warm_up

FRESH = {2: 100, 3: 200, 4: 1000}
A_ROUND = 50
CHEAP_PLY = 4  # its positions make one round, wins and losses together


def run(quick: bool) -> None:
    step = 20 if quick else 1
    fixed = [row.position for row in benchmark_positions()[::step]]
    seed = random.randrange(10**6)
    chance = random.Random(seed)
    fresh = [
        str(random_position(ply, chance)) for ply, n in FRESH.items() for _ in range(n // step)
    ]
    compare("benchmark.tsv", fixed)
    compare(f"fresh positions, seed {seed}", fresh)

    warm_up(2)
    rounds = [[time_solving(fixed, workers).wall for workers in (1, 2)] for _ in range(2)]
    one, two = map(sum, zip(*rounds, strict=True))
    print(f"benchmark.tsv on two cores: {two / len(rounds):.2f} s, {one / two:.2f} times one core")


def _kind(answer: BaselineAnswer) -> str:
    ply = len(answer.position.split())
    return f"ply {ply} {answer.value if ply < CHEAP_PLY else ''}"


def _round(positions: list[str]) -> list[tuple[str, int, float, float]]:
    """For each ply and value: the positions, the baseline's CPU seconds, and ours."""
    warm_up(1)
    rows = []
    for kind, members in groupby(sorted(run_baseline(positions), key=_kind), _kind):
        group = list(members)
        timing = time_solving([answer.position for answer in group], workers=1)
        if [ours.value for ours in timing.answers] != [answer.value for answer in group]:
            raise SystemExit(f"pentodb and the baseline disagree on one of {group}")
        rows.append((kind, len(group), sum(answer.seconds for answer in group), timing.cpu))
    return rows


def compare(title: str, positions: list[str]) -> None:
    """Prints CPU seconds by ply and value, for each setting of the CPU.

    The two programs alternate in short rounds, so that a change in the machine's speed meets both.
    Two processes share the rounds, which halves the wait; each program runs on one core.
    """
    cheap = [position for position in positions if len(position.split()) >= CHEAP_PLY]
    costly = [position for position in positions if position not in cheap]
    rounds = [costly[first : first + A_ROUND] for first in range(0, len(costly), A_ROUND)]
    rounds += [cheap] * bool(cheap)
    for cpu, without_avx512 in CPUS.items():
        totals: defaultdict[str, NDArray[np.float64]] = defaultdict(lambda: np.zeros(3))
        with two_processes(without_avx512) as pool:
            for kind, *figures in chain.from_iterable(pool.map(_round, rounds)):
                totals[kind] += figures
                totals["total"] += figures
        print(f"{title}, {cpu}, one core, CPU seconds")
        print(f"{'positions':>24}  baseline   pentodb  ratio")
        for row, (count, theirs, ours) in sorted(totals.items()):
            print(f"  {row:12}{count:10.0f}{theirs:10.3f}{ours:10.3f}{theirs / ours:7.1f}")
