"""Positions for the benchmarks, and timing them in an empty database."""

import random
import tempfile
import time
from collections import deque
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pentodb import Answer
from pentodb.api import Pentodb
from pentodb.game.arrays.batches import Batch
from pentodb.rules import Position, Rules
from tools.records import book_records

RULES = Rules()


class Timing(NamedTuple):
    answers: list[Answer]
    cpu: float
    wall: float


def random_position(ply: int, chance: random.Random, rules: Rules = RULES) -> Position:
    position = rules.start
    while position.ply < ply:
        position = position.play(chance.choice(position.legal_moves()))
    return position


@cache
def book_wins() -> tuple[tuple[int, int], ...]:
    """Each won pair of the book, with its winning move."""
    return tuple((r.state, r.move) for r in book_records(2) if r.move)


def time_solving(
    positions: list[str], workers: int, rules: Rules = RULES, length: bool = False
) -> Timing:
    """Through the public interface, with parsing and storing, and without the book."""
    with (
        tempfile.TemporaryDirectory() as db,
        Pentodb(db, rules=rules, book=False, workers=workers) as pentodb,
    ):
        pentodb.prepare()
        cpu, wall = time.process_time(), time.perf_counter()
        answers = list(pentodb.solve_many(positions, length=length))
        return Timing(answers, time.process_time() - cpu, time.perf_counter() - wall)


def fill_with_proofs(path: Path, count: int) -> Batch:
    """Stores about `count` true records: random positions at ply 5, and the losses behind wins.

    Returns `count` stored positions, in random order and orientation.
    """
    batch = RULES.sample(ply=5, count=count * 51 // 100, seed=1)
    with Pentodb(path, book=False) as db:
        deque(db.solve_many(RULES.unpack(batch)), maxlen=0)
    return batch[np.random.default_rng(1).integers(len(batch), size=count)]


@cache
def warm_up(workers: int) -> None:
    """Loads the kernel, and has the rules make their arrays."""
    time_solving([str(random_position(3, random.Random(n))) for n in range(8)], workers)
