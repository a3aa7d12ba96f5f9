"""Finds the opening of the standard game with the smallest certificate.

    python -m tools.choose_opening

Each round proves a sample of every remaining opening's replies, and keeps the best for a larger
sample. It prints the estimated answers. The winner is `SIMPLEST_OPENING` in the writer.
"""

import math
import tempfile

from pentodb import Pentodb, Position, Stop, Value
from pentodb.solve.certificate.prover import Prover

ROUNDS = (200, 48), (40, 12), (8, 3), (1, 1)  # one reply in so many; how many openings stay


def estimate(prover: Prover, opening: Position, every: int, enough: float) -> float:
    """The answers of its proof with first wins only. It gives up when there are `enough`."""
    replies = opening.count_moves()
    scale, size = replies / len(range(every // 2, replies, every)), 0.0
    for ranks in prover.answers(opening, Stop(), wins=1, every=every):
        if (size := size + scale * len(ranks)) > enough:
            return math.inf
    return size


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Pentodb(folder) as pentodb:
        start, moves = pentodb.rules.start, pentodb.query(moves=True).moves or ()
    winning = {start.play(each.move).canonical() for each in moves if each.value is Value.WIN}
    openings = sorted(winning, key=lambda opening: (opening.count_moves(), str(opening)))
    prover = Prover(start.rules)
    for every, kept in ROUNDS:
        best: list[tuple[float, Position]] = []
        for opening in openings:
            enough = best[-1][0] if len(best) == kept else math.inf
            best.append((estimate(prover, opening, every, enough), opening))
            best = sorted(best, key=lambda pair: pair[0])[:kept]
        print(f"The best of {len(openings)}, by one reply in {every}:")
        for size, opening in best:
            print(f"  {opening}  {opening.count_moves()} replies  {size:12,.0f}", flush=True)
        openings = [opening for _, opening in best]


if __name__ == "__main__":
    main()
