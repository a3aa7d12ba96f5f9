"""How long `solve` takes after three or four moves, on two cores, each in an empty database.

Random positions understate the cost, so half are the roomiest ones and those of best play.
The worst that we know are added: the lost triples behind the book that have the most legal moves.
"""

import heapq
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache

from pentodb.api import Pentodb
from pentodb.rules import Position
from pentodb.solve.kernel import kernel_for
from tools.benchmarks.sampling import RULES, book_wins, random_position, warm_up

WORKERS = 2
AMONG_THE_BEST = 20

Sampler = Callable[[int, random.Random], Position]


def run(quick: bool) -> None:
    warm_up(WORKERS)
    print(f"solve, {WORKERS} workers, milliseconds{'positions':>10}  median    99th   worst")
    everything = []
    for name, positions in _samples(20 if quick else 1):
        timings = [(_seconds(position), str(position)) for position in positions]
        _report(name, timings)
        everything += timings
    _report("all", everything)
    slow = sum(seconds > 1 for seconds, _ in everything)
    print(f"  {slow} took over a second; the worst is {max(everything)[1]}")


def _samples(step: int) -> Iterator[tuple[str, list[Position]]]:
    canonical = RULES.symmetry.canonical
    kinds: dict[str, tuple[Sampler, int]] = {
        "random": (random_position, 500),
        "most legal moves": (_roomy, 200),
        "best play": (_best_play, 300),
    }
    for ply in (3, 4):
        for name, (sampler, count) in kinds.items():
            chance, positions = random.Random(ply), dict[int, Position]()
            while len(positions) < count // step:
                position = sampler(ply, chance)
                positions[canonical(position.state)] = position
            yield f"ply {ply}, {name}", list(positions.values())
    lost = {canonical(state | move) for state, move in book_wins()[::step]}
    largest = heapq.nlargest(100 // step, lost, key=lambda state: RULES.count_legal(state))
    yield "ply 3, largest lost", [RULES.position_of(state) for state in largest]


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
    moves = sorted(RULES.legal(state), key=lambda move: -RULES.count_legal(state | move))
    return moves[: AMONG_THE_BEST * (1 if state else 8)]


def _roomy(ply: int, chance: random.Random) -> Position:
    """Each move is one of those that leave the most replies."""
    position = RULES.start
    while position.ply < ply:
        position = position.play(RULES.move_of(chance.choice(_roomiest_moves(position.state))))
    return position


def _best_play(ply: int, chance: random.Random) -> Position:
    """The book's winning third move, which leaves a loss, then one of the best replies to it."""
    state, move = chance.choice(book_wins())
    position = RULES.position_of(state).play(RULES.move_of(move))
    if ply == 3:
        return position
    best = kernel_for(RULES).rank(position.state)[:AMONG_THE_BEST]
    return position.play(RULES.move_of(RULES.placements[chance.choice(best.tolist())]))
