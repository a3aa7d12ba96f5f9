"""Times one piece of work with whichever pentodb is on the path. It uses the public names alone.

`python workloads.py NAME FOLDER` prints the seconds. The caller has filled the folder.
"""

import os
import shutil
import sys
import time
from collections.abc import Callable
from inspect import signature
from pathlib import Path
from typing import Any

from pentodb import Pentodb, Rules, tile

QUERIES = 100_000


def prepare(name: str, folder: Path) -> Callable[[], object]:
    """Does all that is not to be timed, which includes compiling."""
    shutil.rmtree(folder / "new", ignore_errors=True)
    kind, *words = name.split()
    if kind == "tile":
        tile("3x20").count()
        return lambda: [tile("6x10", workers=1).count() for _ in range(20)]
    if kind == "build":
        board, ply, workers = words
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(workers)])  # the writer too
        Pentodb(folder / "new/warm", board="4x5", workers=int(workers)).build(3)
        fresh = Pentodb(folder / "new/db", board=board, workers=int(workers))
        return lambda: fresh.build(int(ply))
    if kind in ("analyze", "solve"):
        positions = Rules().unpack(Rules().sample(int(words[0]), 120, seed=0))
        call = getattr(Pentodb(folder / "new/db", workers=1), kind)
        list(map(call, positions[:20]))
        return lambda: list(map(call, positions[20:]))
    warm = Pentodb(folder / "new/warm", board="4x5", workers=1)
    warm.build(1)
    warm.export_to(folder / "new/warm.tsv")
    warm.import_from(folder / "new/warm.tsv")
    warm.verify()
    full = Pentodb(folder / "db", book=False, workers=1)
    empty = Pentodb(folder / "new/db", book=False)
    texts = (folder / "positions.txt").read_text().splitlines()[:QUERIES]
    unproved: dict[str, Any] = (
        {"trust": True} if "trust" in signature(empty.import_from).parameters else {}
    )
    works: dict[str, Callable[[], object]] = {
        "query": lambda: list(map(full.query, texts)),
        "export": lambda: full.export_to(folder / "export.tsv"),
        "import": lambda: empty.import_from(folder / "export.tsv", **unproved),
        "merge": lambda: empty.merge(folder / "db"),
        "verify": lambda: full.verify().ok or sys.exit("the database fails its check"),
        "stats": full.stats,
    }
    return works[kind]


if __name__ == "__main__":
    work = prepare(sys.argv[1], Path(sys.argv[2]))
    started = time.perf_counter()
    work()
    print(time.perf_counter() - started)
