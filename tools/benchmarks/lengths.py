"""Lengths against general.c, asked limit by limit; and what stored values save."""

import random
import tempfile
import time

from pentodb import Pentodb, Position
from tools.benchmarks.baseline import run_general
from tools.benchmarks.sampling import RULES, random_position, time_solving

COUNTS = {3: 60, 4: 200}


def run(quick: bool) -> None:
    chance, step = random.Random(1), 12 if quick else 1
    time_solving([str(random_position(4, random.Random(0)))], 1, length=True)
    print(f"{'CPU seconds':10}positions general.c   pentodb  ratio; without the lines")
    for ply, count in COUNTS.items():
        positions = [random_position(ply, chance) for _ in range(count // step)]
        lengths, seconds = zip(*map(_limit_by_limit, positions), strict=True)
        timing = time_solving(list(map(str, positions)), 1, length=True)
        bare, bare_seconds = _lengths_alone(positions, book=False)
        if not [answer.plies_left for answer in timing.answers] == bare == list(lengths):
            raise SystemExit(f"pentodb and general.c disagree on a length at ply {ply}")
        theirs = sum(seconds)
        print(
            f"  ply {ply}{len(positions):13}{theirs:10.2f}{timing.cpu:10.2f}"
            f"{theirs / timing.cpu:7.1f}{bare_seconds:10.2f}{theirs / bare_seconds:7.1f}"
        )
    positions = [random_position(3, chance) for _ in range(COUNTS[3] // step)]
    empty, solved = (_lengths_alone(positions, known)[1] for known in (False, True))
    print(
        f"{len(positions)} lengths at ply 3: {empty:.2f} s from nothing, {solved:.2f} s "
        f"with their values stored: {1 - solved / empty:.0%} saved"
    )


def _limit_by_limit(position: Position) -> tuple[int, float]:
    [(value, total)] = run_general([(position, -1)])
    longest = RULES.longest_game - position.ply
    for limit in range(value == "win", longest - 1, 2):
        [(within, seconds)] = run_general([(position, limit)])
        total += seconds
        if within == value:
            return limit, total
    return longest - (longest % 2 != (value == "win")), total


def _lengths_alone(positions: list[Position], book: bool) -> tuple[list[int], float]:
    """With the `book`, the values are stored beforehand too."""
    batch = RULES.pack(positions)
    with tempfile.TemporaryDirectory() as folder, Pentodb(folder, book=book, workers=1) as db:
        if book:
            db.values(batch, search=True)
        started = time.process_time()
        return db.lengths(batch, search=True).tolist(), time.process_time() - started
