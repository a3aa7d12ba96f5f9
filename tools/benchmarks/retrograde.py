"""What retrograde steps save in `build --ply 2`.

Savings come from pairs that share a lost triple, so no small set of pairs shows them. A smaller
board is therefore built whole, with the steps and without. On 8x8, a build is replayed from the
book's winning moves, and a sample of its pairs is searched both ways.
"""

import random
import tempfile
import time
from contextlib import closing

import numpy as np

from pentodb.builder.builder import build
from pentodb.builder.sharing import Sharing
from pentodb.game.arrays.rules import array_rules
from pentodb.records.arrays import Records
from pentodb.rules import Rules
from pentodb.solve.kernel import kernel_for
from pentodb.stop import Stop
from pentodb.store.store import Store
from pentodb.tables.numbering import numbering
from tools.benchmarks.sampling import RULES, book_wins
from tools.records import search

Cost = tuple[int, float]
"""Searches, and CPU seconds."""


def run(quick: bool) -> None:
    for rules in map(Rules, ["5x5"] if quick else ["6x6", "7x6", "7x7"]):
        _build(Rules("4x4"), True)  # compiles
        _report(f"{rules}, built whole", _build(rules, False), _build(rules, True))
    step = 20_000 if quick else 100
    _report(f"8x8, replayed, every {step:,}th pair searched", *_replay(step))


def _report(title: str, without: Cost, helped: Cost) -> None:
    print(title)
    for label, (searches, seconds) in (("without", without), ("with", helped)):
        print(f"  {label:7} retrograde steps: {searches:,} searches, {seconds:.1f} CPU seconds")
    saved = [1 - ours / plain for ours, plain in zip(helped, without, strict=True)]
    print(f"  saved: {saved[0]:.1%} of the searches, {saved[1]:.1%} of the time", flush=True)


def _build(rules: Rules, retrograde: bool) -> Cost:
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Store(folder, rules, book=False)) as store,
    ):
        started = time.process_time()
        report = build(store, rules.start, 2, workers=1, retrograde=retrograde)
        return report.searched, time.process_time() - started


def _replay(step: int) -> tuple[Cost, Cost]:
    """The sample's cost without the steps, and with them, when a settled pair costs nothing.

    The lost pairs are left out: no step settles them, and one would outweigh hundreds of others.
    So is what a build's searches learn from each other's refutations.
    """
    kernel, canonical = kernel_for(RULES), RULES.symmetry.canonical
    pairs = list(book_wins())
    random.Random(0).shuffle(pairs)
    waiting = {state for state, _ in pairs}
    arrays, numbers = array_rules(RULES), numbering(RULES, 2)
    sharing, is_open = Sharing(arrays, numbers, 0, numbers.size), np.zeros(numbers.size + 1, bool)
    is_open[numbers.slots_of(arrays.rows(waiting))] = True
    plain: list[float] = []
    helped: list[float] = []
    for number, (state, move) in enumerate(pairs):
        if number % step == 0:
            started = time.process_time()
            search(kernel, state)
            plain.append(time.process_time() - started)
            if state in waiting:
                started = time.process_time()
                slots = numbers.slots_of(arrays.rows([state]))
                pair = Records.of(kernel.rules, sharing.states(slots))
                kernel.answer_with_refutations(pair, Stop(), sharing.weights(slots, is_open))
                helped.append(time.process_time() - started)
        if state in waiting:
            lost = state | move
            for parent in {
                canonical(lost ^ last) for cut in RULES.cuts(lost) for last in cut
            } & waiting:
                waiting.remove(parent)
                is_open[numbers.slots_of(arrays.rows([parent]))] = False
    return (len(plain), sum(plain)), (len(helped), sum(helped))
