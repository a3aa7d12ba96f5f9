"""How much of its time `pentodb engine` leaves, as a referee sees it through pipes.

It is asked at every ply of random games, on an idle machine and with every core kept busy.
"""

import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pentodb import Rules
from tools.serving import PENTODB

CASES = [
    (Rules(), []),
    (Rules(), ["--no-book"]),
    (Rules("10x10"), []),
    (Rules(misere=True), []),
    (Rules("16x16", pieces="pentominoes,hexominoes"), []),  # too large to search, at first
]
MOVETIME = 100
MOVES = 100


def run(quick: bool) -> None:
    print(f"{f'ms to spare, of {MOVETIME}':50}load  moves  late  median   least")
    for rules, flags in CASES[:1] if quick else CASES:
        for busy in (0, os.cpu_count() or 1):
            spare = _margins(rules, flags, busy, MOVES // 5 if quick else MOVES)
            print(
                f"  {' '.join([str(rules), *flags]):42}{'busy' if busy else 'idle':>10}"
                f"{len(spare):7}{sum(ms < 0 for ms in spare):6}"
                f"{statistics.median(spare):8.1f}{min(spare):8.1f}",
                flush=True,
            )


def _margins(rules: Rules, flags: list[str], busy: int, moves: int) -> list[float]:
    command, pipe = [*PENTODB, "engine", *rules.flags, *flags], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as engine:

        def ask(lines: str, reply: str) -> str:
            print(lines, file=engine.stdin, flush=True)
            return next(line for line in engine.stdout or () if line.startswith(reply)).split()[-1]

        ask("isready", "readyok")
        position, chance, spare = rules.start, random.Random(0), list[float]()
        with _busy(busy):
            while len(spare) < moves:
                ask(f"position fen {position}\nisready", "readyok")
                started = time.perf_counter()
                move = ask(f"go movetime {MOVETIME}", "bestmove")
                spare.append(MOVETIME - 1000 * (time.perf_counter() - started))
                assert move in (legal := position.legal_moves())
                position = position.play(chance.choice(legal))
                position = rules.start if position.is_over() else position
    return spare


@contextmanager
def _busy(cores: int) -> Iterator[None]:
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(cores)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()
