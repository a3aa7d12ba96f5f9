"""A table against the same ply as records, its lookups against LMDB's, and the cost of shards."""

import os
import tempfile
import time
from pathlib import Path

from pentodb import UNKNOWN, Pentodb, Rules
from tools.benchmarks.process import measure

LOOKUPS = 1_000_000
SHARDS = 4


def run(quick: bool) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _against_records(folder, Rules("5x5" if quick else "7x6"))
        _shards(folder, Rules("5x5" if quick else "7x6"))


def _against_records(folder: Path, rules: Rules) -> None:
    plain, table = folder / "plain", folder / "table"
    costs = []
    for db, flags in (plain, []), (table, ["--table"]):
        words = ["build", "--ply", "3", "--workers", "1", *flags]
        measure([*words, "--board", "4x5", "--db", f"{db}-warm"], dict(os.environ))  # compiles
        build = measure([*words, *rules.flags, "--db", str(db), "--json"], dict(os.environ))
        costs.append((build.cpu_seconds, (db / "data.mdb").stat().st_size))
        print(
            f"{rules} ply 3, {'table' if flags else 'records'}: {costs[-1][0]:.1f} CPU seconds, "
            f"{costs[-1][1] / 1e6:,.1f} MB, {build.answer['searched']:,} searches",
            flush=True,
        )
    (old_seconds, old_size), (seconds, size) = costs
    print(f"time: 1/{old_seconds / seconds:.1f}; disk: 1/{old_size / size:.0f}")

    batch, answers = rules.sample(3, LOOKUPS, seed=1), []
    for db in (plain, table):
        with Pentodb(db) as opened:
            for title in ("first pass", "second pass"):
                started = time.process_time()
                answers.append(opened.values(batch))
                rate = LOOKUPS / (time.process_time() - started)
                print(f"values, {db.name}, {title}: {rate:,.0f} a CPU second")
            for stats in opened.stats().tables:
                print(f"the table's pages: {8 * stats.bytes / stats.known:.2f} bits a position")
    if (answers[0] != answers[-1]).any() or (answers[0] == UNKNOWN).any():
        raise SystemExit("the table and the records disagree")


def _shards(folder: Path, rules: Rules) -> None:
    def searches(name: str, shard: tuple[int, int] | None) -> int:
        with Pentodb(folder / name, rules=rules, workers=1) as db:
            return db.build(3, table=True, shard=shard).searched

    whole = searches("whole", None)
    parts = sum(searches(f"part{k}", (k, SHARDS)) for k in range(1, SHARDS + 1))
    with Pentodb(folder / "merged") as merged, Pentodb(folder / "whole") as one:
        merged.merge(*(folder / f"part{k}" for k in range(1, SHARDS + 1)))
        if len({db.export_to(folder / "x.table", ply=3).digest for db in (merged, one)}) > 1:
            raise SystemExit("the shards merge to another digest")
    print(f"{rules} ply 3: {SHARDS} shards make {parts / whole:.2f} times the searches of one")
