"""What retrograde steps save in `build --ply 2`.

Savings come from pairs that share a lost triple, so no small set of pairs shows them. A smaller
board is therefore built whole, with the steps and without. On 8x8, a build is replayed from the
book's winning moves, and a sample of its pairs is searched both ways.
"""

import random
import tempfile
import time
from contextlib import closing

from pentodb.build.builder import build
from pentodb.build.open_pairs import OpenPairs
from pentodb.game.board import Board
from pentodb.game.cuts import last_moves
from pentodb.game.position import Position
from pentodb.game.symmetry import symmetry_of
from pentodb.solve.kernel import engine_for
from pentodb.store.store import Knowledge
from tools.benchmarks.sampling import BOARD, book_wins

Cost = tuple[int, float]
"""Searches, and CPU seconds."""


def run(quick: bool) -> None:
    board = Board(5, 5) if quick else Board(7, 6)
    engine_for(board)
    _report(f"{board}, built whole", _build(board, False), _build(board, True))
    step = 20_000 if quick else 100
    _report(f"8x8, replayed, every {step:,}th pair searched", *_replay(step))


def _report(title: str, without: Cost, helped: Cost) -> None:
    print(title)
    for label, (searches, seconds) in (("without", without), ("with", helped)):
        print(f"  {label:7} retrograde steps: {searches:,} searches, {seconds:.1f} CPU seconds")
    saved = [1 - ours / plain for ours, plain in zip(helped, without, strict=True)]
    print(f"  saved: {saved[0]:.1%} of the searches, {saved[1]:.1%} of the time", flush=True)


def _build(board: Board, retrograde: bool) -> Cost:
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Knowledge(folder, board, book=False)) as knowledge,
    ):
        started = time.process_time()
        report = build(knowledge, Position(board), 2, workers=1, retrograde=retrograde)
        return report.searched, time.process_time() - started


def _replay(step: int) -> tuple[Cost, Cost]:
    """The sample's cost without the steps, and with them, when a settled pair costs nothing.

    The lost pairs are left out: no step settles them, and one would outweigh hundreds of others.
    """
    engine, canonical = engine_for(BOARD), symmetry_of(BOARD).canonical
    pairs = list(book_wins())
    random.Random(0).shuffle(pairs)
    waiting = {state for state, _ in pairs}
    open_pairs = OpenPairs(BOARD, waiting)
    plain: list[float] = []
    helped: list[float] = []
    for number, (state, move) in enumerate(pairs):
        if number % step == 0:
            started = time.process_time()
            engine.solve(state)
            plain.append(time.process_time() - started)
            if state in waiting:
                started = time.process_time()
                engine.solve(state, also_settled=open_pairs.also_settled(state))
                helped.append(time.process_time() - started)
        if state in waiting:
            lost = state | move
            for parent in {canonical(lost ^ last) for last in last_moves(BOARD, lost)} & waiting:
                waiting.remove(parent)
                open_pairs.close(parent)
    return (len(plain), sum(plain)), (len(helped), sum(helped))
