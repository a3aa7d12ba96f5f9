"""Lookups, exchange, checks and builds, against the same in the release, which git provides."""

import json
import tempfile
from pathlib import Path

from pentodb import Pentodb, Rules
from tools.benchmarks.baseline import ROOT
from tools.benchmarks.process import measure
from tools.benchmarks.releases import RELEASE, release_and_now, seconds_for, variables_for
from tools.benchmarks.sampling import fill_with_proofs

FILE_LINES = 100_000


def run(quick: bool) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        trees = release_and_now(folder)
        batch = fill_with_proofs(folder / "db", 20_000 if quick else 1_000_000)
        label = folder / "db/pentodb.json"  # these records are the same in the release's format
        label.write_text(json.dumps(json.loads(label.read_text()) | {"format": 2}))
        lines = [f"{position}\n" for position in Rules().unpack(batch[:FILE_LINES])]
        (folder / "positions.txt").write_text("".join(lines))
        with Pentodb(folder / "db", book=False) as db:
            print(f"{db.stats().positions:,} records; seconds{RELEASE:>14}       now  ratio")

        def compare(name: str, times: int = 1) -> None:
            rounds = [[seconds_for(tree, name, folder) for tree in trees] for _ in range(times)]
            _report(name, *map(min, zip(*rounds, strict=True)))

        compare("query")
        _report("query --file", *(_query_file(tree, folder, "positions.txt")[0] for tree in trees))
        for kind in ("export", "import", "merge", "verify", "stats"):
            compare(kind)
        for work in ("solve 5", "solve 7", "analyze 2", "analyze 5", "analyze 6"):
            compare(work)
        compare("tile", 3)
        for build in ["build 4x5 3"] if quick else ["build 5x5 5", "build 7x6 2"]:
            compare(f"{build} 1")
            rounds = [[seconds_for(ROOT, f"{build} {n}", folder) for n in (1, 2)] for _ in range(2)]
            one, two = map(min, zip(*rounds, strict=True))
            print(f"    on two cores: {one / two:.2f} times one")
        (folder / "long.txt").write_text("".join(lines) * 5)
        short, long = (_query_file(ROOT, folder, file)[1] for file in ("positions.txt", "long.txt"))
        print(f"query --file: {short:.0f} MiB, and {long:.0f} MiB with five times the lines")


def _query_file(tree: Path, folder: Path, file: str) -> tuple[float, float]:
    arguments = ["query", "--file", str(folder / file), "--db", str(folder / "db"), "--no-book"]
    finished = measure(arguments, variables_for(tree))
    return finished.seconds, finished.peak_mebibytes


def _report(name: str, before: float, now: float) -> None:
    print(f"  {name:28}{before:10.3f}{now:10.3f}{before / now:7.1f}", flush=True)
