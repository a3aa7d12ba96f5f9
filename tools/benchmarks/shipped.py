"""`analyze` after two moves, from the shipped table, against the release, which searches."""

import random
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from pentodb import Pentodb, Position
from pentodb.game.value import UNKNOWN
from tools.benchmarks.releases import RELEASE, release_and_now, seconds_for
from tools.benchmarks.sampling import random_position


def run(quick: bool) -> None:
    count = 1 if quick else 20
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pairs = islice(_covered_pairs(), 1 + count)  # the first is not timed
        (folder / "pairs.txt").write_text("".join(f"{pair}\n" for pair in pairs))
        before, now = (seconds_for(tree, "analyze", folder) for tree in release_and_now(folder))
    print(
        f"seconds for each of {count} pairs: {RELEASE} {before / count:.2f}, now {now / count:.3f}"
    )
    print(f"ratio: {before / now:.0f}")


def _covered_pairs() -> Iterator[Position]:
    """Random pairs, but for those with a child in a part that is not shipped."""
    chance = random.Random(2)
    with Pentodb(":memory:") as db:
        while True:
            pair = random_position(2, chance)
            if all(entry.value is not UNKNOWN for entry in db.query(pair, moves=True).moves or ()):
                yield pair
