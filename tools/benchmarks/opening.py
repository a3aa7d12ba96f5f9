"""All 1197 replies to Orman's winning opening, against the C baseline on one core."""

from tools.benchmarks.sampling import RULES
from tools.benchmarks.search import compare

OPENING = "N:d4e4f4c5d5"


def run(quick: bool) -> None:
    opening = RULES.parse(OPENING)
    replies = opening.legal_moves()[:: 200 if quick else 1]
    compare(f"replies to {OPENING}", [str(opening.play(reply)) for reply in replies])
