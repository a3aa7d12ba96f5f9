"""Random positions of the standard game, ply by ply, through every interface, beside baseline.c.

It runs on one core, without AVX-512. Each column has positions of its own, drawn afresh.
"""

import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from pentodb import Pentodb, Rules
from tools.benchmarks.baseline import run_baseline
from tools.benchmarks.cpus import HAS_AVX512, two_processes
from tools.benchmarks.explore import connect, get
from tools.serving import PENTODB, served

RULES = Rules()
MANY, SINGLES = 100_000, 100
FOR_THE_BASELINE = {2: 10, 3: 50, 4: 10_000}  # it would take hours for them all
COLUMNS = "ply baseline values query_many --file query solve analyze HTTP engine command"


def run(quick: bool) -> None:
    with two_processes(HAS_AVX512) as pool:
        pool.submit(_run, 50 if quick else 1).result()


def _run(fewer: int) -> None:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    chance = random.Random(seed := random.randrange(10**6))

    def texts(ply: int, count: int) -> list[str]:
        batch = RULES.sample(ply, max(count // fewer, 2), chance.getrandbits(32))
        return list(map(str, RULES.unpack(batch)))

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        db = stack.enter_context(Pentodb(folder / "db"))
        db.prepare()
        os.environ["PENTODB_DB"] = str(folder / "db")
        server = stack.enter_context(connect(stack.enter_context(served())))
        engine = _engine(stack)
        singles: list[Callable[[str], Any]] = [
            db.query,
            db.solve,
            db.analyze,
            lambda text: get(server, "query", position=text),
            engine,
            lambda text: _command("query", text),
        ]
        for call in singles:
            call(texts(4, 1)[0])
        run_baseline(texts(6, 1))  # builds it
        print(f"Microseconds on the clock for each position; seed {seed}")
        print("".join(f"{name:>11}" for name in COLUMNS.split()))
        for ply in range(2, 10):
            rival, many = texts(ply, FOR_THE_BASELINE.get(ply, MANY)), texts(ply, MANY)
            (folder / "many.txt").write_text("\n".join(many))
            batch = RULES.pack(texts(ply, MANY))
            server.close()  # the server hangs up on an idle client; the next request reconnects
            row = [
                _seconds(run_baseline, rival) / len(rival),
                _seconds(db.values, batch) / len(batch),
                _seconds(list, db.query_many(texts(ply, MANY), move=False)) / len(many),
                _seconds(_command, "query", "--no-move", "--file", folder / "many.txt") / len(many),
                *(_mean(call, texts(ply, SINGLES)) for call in singles[:4]),
                *(_mean(call, texts(ply, SINGLES // 20)) for call in singles[4:]),
            ]
            print(f"{ply:11}" + "".join(f"{1e6 * seconds:11,.1f}" for seconds in row), flush=True)
            if [a.value for a in run_baseline(many[:5])] != [db.query(t).value for t in many[:5]]:
                raise SystemExit("the baseline disagrees")


def _seconds(call: Callable[..., Any], *arguments: Any) -> float:
    started = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - started


def _mean(call: Callable[[str], Any], texts: Iterable[str]) -> float:
    return statistics.mean(_seconds(call, text) for text in texts)


def _command(*words: object) -> None:
    subprocess.run([*PENTODB, *map(str, words)], check=True, stdout=subprocess.DEVNULL)


def _engine(stack: ExitStack) -> Callable[[str], object]:
    """Asks for the best move, which takes the length too, with a second to think."""
    pipe = subprocess.PIPE
    engine = stack.enter_context(
        subprocess.Popen([*PENTODB, "engine"], stdin=pipe, stdout=pipe, text=True)
    )

    def ask(text: str) -> str:
        print(f"isready\nposition fen {text}\ngo movetime 1000", file=engine.stdin, flush=True)
        return next(line for line in engine.stdout or () if line.startswith("bestmove"))

    return ask
