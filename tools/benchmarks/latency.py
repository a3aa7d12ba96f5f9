"""How long one position past the book takes on two cores, each in an empty database.

Random positions understate the cost, so half are the roomiest ones and those of best play.
"""

import random
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import cache

from pentodb.api import Pentodb
from pentodb.game.position import Position
from pentodb.game.symmetry import symmetry_of
from pentodb.search.engine import engine_for
from pentodb.store.book import Book, book_path
from pentodb.store.lookup import count_moves
from tools.benchmarks.sampling import BOARD, random_position, warm_up

WORKERS = 2
AMONG_THE_BEST = 20

Sampler = Callable[[int, random.Random], Position]


def run(quick: bool) -> None:
    kinds: dict[str, tuple[Sampler, int]] = {
        "random": (random_position, 2500),
        "most legal moves": (_roomy, 1000),
        "best play": (_best_play, 1500),
    }
    warm_up(WORKERS)
    print(f"solve, {WORKERS} workers, milliseconds{'positions':>10}  median    99th   worst")
    everything = []
    for ply in (3, 4):
        for name, (sampler, count) in kinds.items():
            chance, positions = random.Random(ply), dict[int, Position]()
            while len(positions) < count // (100 if quick else 1):
                position = sampler(ply, chance)
                positions[symmetry_of(BOARD).canonical(position.state)] = position
            timings = [(_seconds(position), str(position)) for position in positions.values()]
            _report(f"ply {ply}, {name}", timings)
            everything += timings
    _report("all", everything)
    print(f"  the worst is {max(everything)[1]}")


def _seconds(position: Position) -> float:
    with tempfile.TemporaryDirectory() as db, Pentodb(db, workers=WORKERS) as pentodb:
        started = time.perf_counter()
        pentodb.solve(str(position))
        return time.perf_counter() - started


def _report(name: str, timings: list[tuple[float, str]]) -> None:
    cuts = statistics.quantiles([1000 * s for s, _ in timings], n=100, method="inclusive")
    worst = 1000 * max(timings)[0]
    print(f"  {name:28}{len(timings):10}{cuts[49]:8.1f}{cuts[98]:8.1f}{worst:8.1f}", flush=True)


@cache
def _roomiest_moves(state: int) -> list[int]:
    moves = sorted(BOARD.legal_moves(state), key=lambda move: -count_moves(BOARD, state | move))
    return moves[: AMONG_THE_BEST * (1 if state else 8)]


def _roomy(ply: int, chance: random.Random) -> Position:
    """Each move is one of those that leave the most replies."""
    position = Position(BOARD)
    while position.ply < ply:
        position = position.play(chance.choice(_roomiest_moves(position.state)))
    return position


@cache
def _book() -> tuple[list[int], Book]:
    book = Book(book_path(BOARD), BOARD)
    return [record.state for record in book.records(2)], book


def _best_play(ply: int, chance: random.Random) -> Position:
    """The book's winning third move, which leaves a loss, then one of the best replies to it."""
    pairs, book = _book()
    while not ((record := book.get(chance.choice(pairs))) and record.move):
        pass
    position = Position.from_state(BOARD, record.state).play(record.move)
    if ply == 3:
        return position
    return position.play(chance.choice(engine_for(BOARD).rank(position.state)[:AMONG_THE_BEST]))
