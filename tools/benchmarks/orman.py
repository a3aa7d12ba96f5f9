"""Orman's open problem, the hexominoes on 15x15: how a search's cost grows towards the start."""

import random
import resource
import statistics
import tempfile
import time

from pentodb import Pentodb, Position, Rules, Value

RULES = Rules("15x15", pieces="hexominoes")
POSITIONS, MOST_SECONDS = 7, 8


def run(quick: bool) -> None:
    chance = random.Random(1)
    print(f"medians of {POSITIONS} random positions, one core\n  ply  legal moves  CPU seconds")
    with tempfile.TemporaryDirectory() as folder, Pentodb(folder, rules=RULES, workers=1) as db:
        db.prepare()
        for ply in range(21, 18 if quick else 0, -1):
            positions = [_sample(ply, chance) for _ in range(POSITIONS)]
            moves = statistics.median(position.count_moves() for position in positions)
            seconds = statistics.median(_seconds(db, position) for position in positions)
            print(f"{ply:5}{moves:13,}{seconds:13.3f}", flush=True)
            if seconds > MOST_SECONDS / 4:
                break
    print(f"at most {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MiB")


def _sample(ply: int, chance: random.Random) -> Position:
    position = RULES.start
    while position.ply < ply:
        moves = RULES.legal(position.state)
        position = position.play(RULES.move_of(chance.choice(moves))) if moves else RULES.start
    return position


def _seconds(db: Pentodb, position: Position) -> float:
    """Infinite if it ran out of time."""
    started = time.process_time()
    if db.solve(position, time_limit=MOST_SECONDS).value is Value.UNKNOWN:
        return float("inf")
    return time.process_time() - started
