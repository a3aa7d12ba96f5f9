"""`query --file` on 200,000 lines of 6x6, against the first release."""

import tempfile
from pathlib import Path

from pentodb import Pentodb, Rules
from tools.benchmarks.process import measure
from tools.benchmarks.releases import release_and_now, variables_for

FIRST_RELEASE = "c3e9b1b"


def run(quick: bool) -> None:
    rules, count = Rules("6x6"), 10_000 if quick else 100_000
    with tempfile.TemporaryDirectory() as name:
        db, file = f"{name}/db", Path(name, "positions.txt")
        with Pentodb(db, rules=rules) as pentodb:
            pentodb.build(2)
        positions = (
            each for ply in (2, 3) for each in rules.unpack(rules.sample(ply, count, seed=1))
        )
        file.write_text("".join(f"{position}\n" for position in positions))
        seconds = []
        for tree in release_and_now(Path(name), FIRST_RELEASE):
            variables = variables_for(tree) | {"PYTHONUNBUFFERED": ""}
            measure(["query", "start", "--db", db], variables)  # so that Python has its bytecode
            seconds.append(
                measure(["query", "--file", str(file), "--db", db], variables).cpu_seconds
            )
    before, now = seconds
    print(f"CPU seconds: {FIRST_RELEASE} {before:.1f}, now {now:.2f}: {before / now:.1f} times")
