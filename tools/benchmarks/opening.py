"""All 1197 replies to Orman's winning opening, against the C baseline on one core."""

from pentodb.game.position import Position
from tools.benchmarks.sampling import BOARD
from tools.benchmarks.search import compare

OPENING = "N:d4e4f4c5d5"


def run(quick: bool) -> None:
    opening = Position.parse(BOARD, OPENING)
    replies = BOARD.legal_moves(opening.state)[:: 200 if quick else 1]
    compare(f"replies to {OPENING}", [str(opening.play(reply)) for reply in replies])
