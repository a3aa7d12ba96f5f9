"""Ten minutes of `pentodb build --ply 3` on all cores, and what the whole ply would take."""

import tempfile

from pentodb.api import Pentodb
from tools.benchmarks.process import Finished, run_command
from tools.benchmarks.sampling import warm_up

RESUMED_SECONDS = 1


def run(quick: bool) -> None:
    warm_up(1)
    with tempfile.TemporaryDirectory() as db:
        build = _build(db, 5 if quick else 600)
        with Pentodb(db) as pentodb:
            stats = pentodb.stats()
        resumed = _build(db, RESUMED_SECONDS)
    searched = build.answer["searched"]
    triples = next(ply for ply in stats.plies if ply.ply == 3)
    assert triples.classes
    print(
        f"{build.seconds:.0f} s, {build.cpu_seconds:.0f} CPU seconds, at most "
        f"{build.peak_mebibytes:.0f} MiB: {searched:,} searches and "
        f"{build.answer['retrograde']:,} positions settled by retrograde steps; "
        f"{triples.losses:,} lost; {stats.positions:,} records in {stats.bytes / 1e6:.1f} MB"
    )
    print(
        f"resumed: {resumed.answer['searched']:,} searches in a process of "
        f"{resumed.seconds:.1f} s and {resumed.peak_mebibytes:.0f} MiB"
    )
    # Retrograde steps settle the fewer open positions the further a build is, so these are bounds.
    deeper = stats.positions - triples.wins - triples.losses
    for name, done in (
        ("retrograde steps kept this rate", triples.wins + triples.losses),
        ("every position were searched", searched),
    ):
        scale = triples.classes / done
        print(
            f"all {triples.classes:,} positions, if {name}: "
            f"{scale * build.cpu_seconds / 3600:.0f} CPU-hours, "
            f"{(triples.classes + scale * deeper) / 1e6:.0f} million records"
        )


def _build(db: str, seconds: int) -> Finished:
    return run_command("build", "--ply", "3", "--time-limit", str(seconds), "--db", db)
