"""The verifier's search against the baseline, on the claims that a book's wins rest on."""

import time

from pentodb.rules import Rules
from pentodb.stop import Stop
from pentodb.verify.solver.root import find_winner, own_search
from pentodb.verify.solver.rules import own_rules
from tools.benchmarks.baseline import benchmark_positions, run_baseline

_CLAIMS_A_TURN = 4


def run(quick: bool) -> None:
    """Each claim is that a ply-2 position's winning move leaves a lost position."""
    wins = [row for row in benchmark_positions() if row.position.count(" ") == 1]
    claims = [f"{row.position} {row.move}" for row in wins][: 12 if quick else None]
    rules = own_rules(8, 8)
    own_search()
    ours = theirs = 0.0
    # The two take turns, so that a change in the machine's speed meets both.
    for first in range(0, len(claims), _CLAIMS_A_TURN):
        for answer in run_baseline(claims[first : first + _CLAIMS_A_TURN]):
            state = Rules().parse(answer.position).state
            start = time.process_time()
            move = find_winner(rules, state, rules.longest_game - 3, Stop()).winner
            ours += time.process_time() - start
            theirs += answer.seconds
            if move is not None or answer.value != "loss":
                raise SystemExit(f"{answer.position} should be lost for both solvers")
    print(f"Verifier, {len(claims)} lost positions at ply 3, CPU time a claim")
    print(f"  baseline  {theirs / len(claims) * 1000:6.1f} ms")
    print(f"  verifier  {ours / len(claims) * 1000:6.1f} ms  ({theirs / ours:.2f} times as fast)")
