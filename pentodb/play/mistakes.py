"""Sums up the mistakes of many reviewed games."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from pentodb.game.value import LOSS
from pentodb.play.review import Review, ReviewedMove
from pentodb.results import Result


@dataclass(frozen=True)
class PlyMistakes(Result):
    """All the `moves` that `player` made at one ply, which counts from 1.

    `at_stake` counts the judged moves that had a win or a draw to keep, and `mistakes` those of
    them that threw it away. `unjudged` counts the moves for which the time ran out.
    """

    ply: int
    player: str
    moves: int
    at_stake: int
    mistakes: int
    unjudged: int


def mistakes_by_ply(reviews: Iterable[Review]) -> list[PlyMistakes]:
    """One entry for each ply that some game reached."""
    by_ply: defaultdict[int, list[ReviewedMove]] = defaultdict(list)
    for review in reviews:
        for move in review.moves:
            by_ply[move.number].append(move)
    return [
        PlyMistakes(
            ply=ply,
            player=moves[0].player,
            moves=len(moves),
            at_stake=sum(m.mistake is not None and m.best_value is not LOSS for m in moves),
            mistakes=sum(m.mistake is True for m in moves),
            unjudged=sum(m.mistake is None for m in moves),
        )
        for ply, moves in by_ply.items()
    ]
