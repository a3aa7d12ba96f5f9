"""Positions for the benchmarks, and timing them in an empty database."""

import random
import tempfile
import time
from functools import cache
from typing import NamedTuple

from pentodb import Value
from pentodb.api import Pentodb
from pentodb.game.position import Position
from pentodb.game.rules import Rules
from tools.records import book_records

RULES = Rules()


class Timing(NamedTuple):
    values: list[Value]
    cpu: float
    wall: float


def random_position(ply: int, chance: random.Random) -> Position:
    position = RULES.start
    while position.ply < ply:
        position = position.play(chance.choice(position.legal_moves()))
    return position


@cache
def book_wins() -> tuple[tuple[int, int], ...]:
    """Each won pair of the book, with its winning move."""
    return tuple((r.state, r.move) for r in book_records(2) if r.move)


def time_solving(positions: list[str], workers: int) -> Timing:
    """Through the public interface, with parsing and storing, and without the book."""
    with tempfile.TemporaryDirectory() as db, Pentodb(db, book=False, workers=workers) as pentodb:
        cpu, wall = time.process_time(), time.perf_counter()
        values = [answer.value for answer in pentodb.solve_many(positions)]
        return Timing(values, time.process_time() - cpu, time.perf_counter() - wall)


def warm_up(workers: int) -> None:
    """Loads the kernel, and gives each thread its tables."""
    time_solving([str(random_position(3, random.Random(n))) for n in range(8)], workers)
