"""The one question that the verifier's search answers: can the player to move beat a `bar`?

He beats it if his score, as in records/score.py, is greater. Every value and every bound on a
length, under any rules, comes down to such questions.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from pentodb.game.value import DRAWN
from pentodb.records.arrays import Records
from pentodb.records.score import TOP, Score
from pentodb.verify.solver.rules import OwnRules

ANY = TOP + 1
"""Beyond every score."""


class Bars:
    """Without `lengths`, a record is read for its value alone. Methods take numbers or arrays."""

    def __init__(self, rules: OwnRules, lengths: bool) -> None:
        self.rules, self.lengths, setup = rules, lengths, rules.setup
        self._misere = setup.misere
        self.can_draw = setup.draws and rules.longest_game == len(setup.shapes)
        self._last = rules.longest_game - self.can_draw  # the last ply at which somebody can win

    def score(self, records: Records) -> Score:
        """What each record claims. It is empty if no game could bear that out."""
        low, high = np.full(len(records), -ANY), np.full(len(records), ANY)
        ply = (known := records[rows := np.flatnonzero(records.is_known)]).ply
        claimed = known.score if self.lengths else Score.of(known.value, ply=ply)
        low[rows], high[rows] = claimed.possible(ply, self._last, self._misere)
        low[rows[(known.value == DRAWN) & (not self.can_draw)]] = ANY
        return Score(low, high)

    def at_end(self, ply: Any) -> Any:
        """The score of a player who cannot move."""
        return (TOP - ply) * (1 if self._misere else -1) * (ply <= self._last)

    def plies_to_decide(self, bar: Any, ply: Any) -> Any:
        """The mover beats the bar if he wins the game that is cut off after so many plies.

        To beat a bar of 0 or more he must win by some ply, and for a lower one he must not have
        lost by some ply. One ply later it is the other player's turn to lose for want of a move,
        so a cut there goes against whoever had to win. At 0 or less, no game can end by then.
        """
        end = np.minimum(np.where(bar >= 0, TOP - 1 - bar, TOP + bar), self._last)
        return end - (end - ply + ((bar >= 0) != self._misere)) % 2 + 1 - ply

    def is_about_length(self, bar: int, ply: int) -> bool:
        return bool(ply + self.plies_to_decide(bar, ply) < self._last)

    def beating(self, bar: int, ply: int) -> str:
        """What a move does that beats the bar, counting plies from before it."""
        if not self.is_about_length(bar, ply):
            return "does not lose" if self.can_draw and bar < 0 else "wins"
        count = self.plies_to_decide(bar, ply) - 1
        within = f"within {count} {'ply' if count == 1 else 'plies'}"
        return f"wins {within}" if bar >= 0 else f"does not lose {within}"

    def narrow(self, beats: Callable[[int], bool], ply: int) -> Score:
        """Finds a position's score by asking about bars. Short games are asked about first."""
        if not (wins := beats(0)) and self.can_draw and beats(-1):
            return Score(0, 0)
        if not self.lengths:
            return Score(1, TOP) if wins else Score(-TOP, -1)
        *sooner, last = range(TOP - ply - (wins != self._misere), TOP - self._last - 1, -2)
        score = next((s for s in sooner if (beats(s - 1) if wins else not beats(-s))), last)
        return Score(score, score) if wins else Score(-score, -score)
