"""What sharing proofs saves in one part of ply 3, and what the whole ply would take."""

import tempfile
import time

import numpy as np

from pentodb import Pentodb, Rules
from pentodb.records.arrays import Records
from pentodb.solve.kernel import kernel_for
from pentodb.tables.numbering import numbering
from tools.ship_table import PARTS

RULES = Rules()
PART = 45  # one whole block: the F near the centre, which takes about a quarter of a CPU-hour
SAMPLE = 10_000


def run(quick: bool) -> None:
    shard = (5000, 15_000) if quick else (PART, PARTS)
    with tempfile.TemporaryDirectory() as folder, Pentodb(folder, book=False) as db:
        db.build(3, table=True, shard=shard, time_limit=0.01)  # counts the ply, and compiles
        started = time.process_time()
        report = db.build(3, table=True, shard=shard)
        shared = time.process_time() - started
    print(f"part {shard}: {report.searched:,} searches for {report.positions:,} positions")
    count = SAMPLE // 20 if quick else SAMPLE
    (seconds, nodes), (whole, _) = unshared(shard, count), unshared((1, 1), count)
    print(f"CPU seconds: {shared:,.0f}; with nothing shared, by a sample, {seconds:,.0f}")
    print(f"positions searched: {report.nodes:,}; with nothing shared, {nodes:,.0f}")
    print(f"all of ply 3: {whole / 3600:.0f} CPU-hours with nothing shared")


def unshared(shard: tuple[int, int], count: int) -> tuple[float, float]:
    """The CPU seconds and the nodes that a part would take, from a uniform sample of its slots."""
    numbers = numbering(RULES, 3)
    start, end = numbers.pages[list(numbers.part(*shard))].tolist()
    listings = [
        numbers.listing(at, at + 1) for at in np.random.default_rng(1).integers(start, end, count)
    ]
    records = Records.of(RULES, np.concatenate([states[is_used] for states, is_used in listings]))
    (kernel := kernel_for(RULES)).prepare()
    started = time.process_time()
    kernel.answer(records)
    scale = (end - start) / count
    return (time.process_time() - started) * scale, int(records.nodes.sum()) * scale
