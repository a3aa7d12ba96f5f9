"""The wait for a first answer, against the release: from an empty cache, then under other rules."""

import random
import tempfile
from pathlib import Path

from pentodb import Rules
from tools.benchmarks.process import measure
from tools.benchmarks.releases import RELEASE, release_and_now, variables_for
from tools.benchmarks.sampling import random_position

STEPS = {
    "": Rules(),
    "--misere": Rules(misere=True),
    "--hands FLNUVY": Rules(hands="FLNUVY"),
    "--length": Rules(),
    "--pieces hexominoes": Rules(pieces="hexominoes"),
    "--board 9x8": Rules("9x8"),
}


def run(quick: bool) -> None:
    print(f"{'seconds for a solve at ply 4':30}{RELEASE:>10}       now  ratio")
    with tempfile.TemporaryDirectory() as folder:
        trees = release_and_now(Path(folder))
        for step, (flags, rules) in enumerate(list(STEPS.items())[: 1 if quick else None]):
            position, seconds = str(random_position(4, random.Random(1), rules)), []
            for number, tree in enumerate(trees):
                words = ["solve", position, *flags.split(), f"--db={folder}/db{step}-{number}"]
                variables = variables_for(tree) | {"PENTODB_CACHE": f"{folder}/cache{number}"}
                seconds.append(measure(words, variables).seconds)
            before, now = seconds
            title = f"then {flags}" if flags else "first"
            print(f"  {title:28}{before:10.1f}{now:10.1f}{before / now:7.1f}", flush=True)
