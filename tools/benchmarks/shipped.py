"""`analyze` after two moves, from the shipped table, against the release, which searches."""

import tempfile
from pathlib import Path

from pentodb import Rules
from tools.benchmarks.releases import RELEASE, release_and_now, seconds_for


def run(quick: bool) -> None:
    rules, count = Rules(), 1 if quick else 100
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pairs = rules.unpack(rules.sample(2, 1 + count, seed=0))  # the first is not timed
        (folder / "pairs.txt").write_text("".join(f"{pair}\n" for pair in pairs))
        before, now = (seconds_for(tree, "analyze", folder) for tree in release_and_now(folder))
    print(
        f"seconds for each of {count} pairs: {RELEASE} {before / count:.2f}, now {now / count:.3f}"
    )
    print(f"ratio: {before / now:.0f}")
