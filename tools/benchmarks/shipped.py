"""`analyze` after two moves, from the shipped table, against the release, which searches."""

import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pentodb import UNKNOWN, Pentodb, Position
from tools.benchmarks.releases import RELEASE, release_and_now, seconds_for

PAIRS_AT_ONCE = 1000


def run(quick: bool) -> None:
    count = 1 if quick else 20
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pairs = itertools.islice(_covered_pairs(), 1 + count)  # the first is not timed
        (folder / "pairs.txt").write_text("".join(f"{pair}\n" for pair in pairs))
        before, now = (seconds_for(tree, "analyze", folder) for tree in release_and_now(folder))
    print(
        f"seconds for each of {count} pairs: {RELEASE} {before / count:.2f}, now {now / count:.3f}"
    )
    print(f"ratio: {before / now:.0f}")


def _covered_pairs() -> Iterator[Position]:
    """Random pairs, but for those with a child in a part that is not shipped."""
    with Pentodb(":memory:") as db:
        for seed in itertools.count():
            pairs = db.rules.sample(2, PAIRS_AT_ONCE, seed=seed)
            yield from db.rules.unpack(pairs[(db.action_values(pairs) != UNKNOWN).all(axis=1)])
