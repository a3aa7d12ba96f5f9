"""Backs the shipped table up to ply 2: `python -m tools.count_third_moves`.

It counts the winning moves of each pair, and stops if the book says otherwise.
`tools.third_moves_page` reads the file that it writes.
"""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from pentodb import Pentodb
from pentodb.records.arrays import LOST, OPEN, WON

OUTPUT = Path(__file__).resolve().parents[1] / "docs" / "third-moves.json"
PAIRS_AT_ONCE = 1000


def count_third_moves(db: Pentodb) -> dict[str, Any]:
    rules, pairs_with, only_moves = db.rules, Counter[int](), {}
    for batch, stored in db.arrays(2):
        for start in range(0, len(batch), PAIRS_AT_ONCE):
            some = slice(start, start + PAIRS_AT_ONCE)
            pairs, values = batch[some], stored[some]
            rows, actions = np.nonzero(rules.masks(pairs))
            # Not `action_values`, which would take the pair's own value on trust.
            children = db.values(rules.step(pairs[rows], actions))
            for pair in rules.unpack(pairs[rows[children == OPEN][:1]]):
                raise SystemExit(f"the table lacks a child of {pair}")
            wins = np.bincount(rows[children == LOST], minlength=len(pairs))
            for pair in rules.unpack(pairs[(values == WON) != (wins > 0)]):
                raise SystemExit(f"the table and the book disagree on {pair}")
            pairs_with.update(wins.tolist())
            only = (wins == 1)[rows] & (children == LOST)
            for pair, action in zip(rules.unpack(pairs[rows[only]]), actions[only], strict=True):
                only_moves[str(pair)] = str(rules.actions[action])
    [table] = db.stats().tables
    return {
        "triples": {"positions": table.positions, "losses": table.losses},
        "pairs_by_winning_moves": [pairs_with[n] for n in range(max(pairs_with) + 1)],
        "only_moves": dict(sorted(only_moves.items())),
    }


if __name__ == "__main__":
    with Pentodb(":memory:") as shipped:
        OUTPUT.write_text(json.dumps(count_third_moves(shipped)) + "\n")
    print(f"Wrote {OUTPUT}")
