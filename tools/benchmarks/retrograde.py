"""What retrograde steps save: one build with them and without.

Savings come from positions that share a lost child, so a sample must be closed enough to hold
both: here, a whole ply of a smaller board. `python -m tools.benchmarks.retrograde DB` measures a
database that holds a real ply-2 build, by searching a sample of what its retrograde steps settled.
"""

import random
import sys
import tempfile
import time
from contextlib import closing

from pentodb.game.board import Board
from pentodb.game.position import Position
from pentodb.search.builder import BuildReport, build
from pentodb.search.engine import engine_for
from pentodb.store.knowledge import Knowledge
from pentodb.store.record import Origin

SAMPLE = 1000


def run(quick: bool) -> None:
    board = Board(5, 5) if quick else Board(6, 6)
    engine_for(board)
    without, plain_seconds = _build(board, retrograde=False)
    helped, seconds = _build(board, retrograde=True)
    print(f"build --ply 2 --board {board}, one worker")
    for label, report, cpu in (("without", without, plain_seconds), ("with", helped, seconds)):
        print(
            f"  {label:7} retrograde steps: {report.searched:,} searches, "
            f"{report.nodes:,} nodes, {cpu:.1f} CPU seconds"
        )
    print(
        f"  saved: {1 - helped.searched / without.searched:.1%} of the searches, "
        f"{1 - helped.nodes / without.nodes:.1%} of the nodes, "
        f"{1 - seconds / plain_seconds:.1%} of the time"
    )


def _build(board: Board, retrograde: bool) -> tuple[BuildReport, float]:
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Knowledge(folder, board, book=False)) as knowledge,
    ):
        started = time.process_time()
        report = build(knowledge, Position(board), 2, workers=1, retrograde=retrograde)
        return report, time.process_time() - started


def measure_database(path: str) -> None:
    with closing(Knowledge(path, None, book=False)) as knowledge:
        records = list(knowledge.database.records(2)) if knowledge.database else []
        engine = engine_for(knowledge.board)
    settled = [record.state for record in records if record.origin is Origin.RETROGRADE]
    if not settled:
        raise SystemExit(f"{path} holds no ply-2 value from a retrograde step")
    sample = random.Random(0).sample(settled, min(SAMPLE, len(settled)))
    saved = sum(engine.solve(state).nodes for state in sample) * len(settled) / len(sample)
    spent = sum(record.nodes for record in records)
    print(
        f"retrograde steps settled {len(settled):,} of {len(records):,} ply-2 positions. "
        f"By a search of {len(sample):,} of them, they saved {saved:.3g} nodes beside "
        f"{spent:.3g} searched: {saved / (saved + spent):.1%}"
    )


if __name__ == "__main__":
    measure_database(sys.argv[1])
