"""Other rules against general.c, on one core, on random positions that take it 0.1 s or more."""

import random

from pentodb import Rules
from tools.benchmarks.baseline import run_general
from tools.benchmarks.sampling import random_position, time_solving

LEAST_SECONDS = 0.1
SECONDS_EACH = 20  # of general.c, after which no more positions are drawn
VARIANTS = {
    "hands": (Rules(hands="FILNTU"), 2),
    "misere": (Rules(misere=True), 2),
    "hexominoes": (Rules(pieces="hexominoes"), 2),
    "9x8": (Rules("9x8"), 3),
}


def run(quick: bool) -> None:
    print(f"{'CPU seconds':22}positions general.c   pentodb  ratio")
    for name, (rules, ply) in VARIANTS.items():
        chance, count, theirs, ours = random.Random(1), 0, 0.0, 0.0
        time_solving([str(random_position(4, random.Random(0), rules))], 1, rules)
        while theirs < (LEAST_SECONDS if quick else SECONDS_EACH):
            position = random_position(ply, chance, rules)
            [(value, seconds)] = run_general([(position, -1)])
            if seconds >= LEAST_SECONDS:
                timing = time_solving([str(position)], 1, rules)
                if timing.answers[0].value != value:
                    raise SystemExit(f"pentodb and general.c disagree on {position} ({rules})")
                count, theirs, ours = count + 1, theirs + seconds, ours + timing.cpu
        title = f"{name}, ply {ply}"
        print(f"  {title:20}{count:9}{theirs:10.2f}{ours:10.2f}{theirs / ours:7.1f}", flush=True)
