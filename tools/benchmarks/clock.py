"""How long after its time limit `choose_move` returns, at every ply of random games.

Each game has a new database on disk, so creating it and committing to it are counted.
"""

import random
import statistics
import tempfile
import time

from pentodb import Pentodb, Rules

CASES = [
    (Rules(), True),
    (Rules(), False),
    (Rules("10x10"), True),
    (Rules(misere=True), True),
    (Rules(hands="FILNPT", draws=True), True),
    (Rules("16x16", pieces="pentominoes,hexominoes"), True),  # too large to search, at first
]
LIMITS = 0.01, 0.1


def run(quick: bool) -> None:
    print(f"{'ms after the limit':46}moves  cut short  median   worst")
    for rules, book in CASES[:2] if quick else CASES:
        games = 1 if quick or rules.size > 100 else 4
        late = [
            ms
            for seed in range(games)
            for limit in LIMITS
            for ms in _game(rules, book, seed, limit)
        ]
        cut, name = [ms for ms in late if ms >= 0], f"{rules}{'' if book else ' --no-book'}"
        print(
            f"  {name:42}{len(late):7}{len(cut):11}{statistics.median(cut):8.1f}{max(cut):8.1f}",
            flush=True,
        )


def _game(rules: Rules, book: bool, seed: int, limit: float) -> list[float]:
    position, chance, late = rules.start, random.Random(seed), []
    with Pentodb(":memory:", rules=rules) as warming:
        warming.prepare()
    with tempfile.TemporaryDirectory() as folder, Pentodb(folder, rules=rules, book=book) as db:
        while moves := position.legal_moves():
            started = time.perf_counter()
            move = db.choose_move(position, time_limit=limit)
            late.append(1000 * (time.perf_counter() - started - limit))
            assert move in moves
            position = position.play(chance.choice(moves))
    return late
