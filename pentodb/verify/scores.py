"""A value and its length as one number, so that one question serves all rules and all bounds.

A game's score for the player to move is 0 if it is drawn. Otherwise it counts down, to 1, with the
ply at which the game ends, and is negative if he loses. A position's score is the greatest negative
of its children's. A record says that the score lies between a `low` and a `high`.

The question is whether the player to move can beat a `bar`: whether the score is greater.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from pentodb.game.arrays.rules import Numbers
from pentodb.records.arrays import DRAWN, LOST, OPEN, WON, Records
from pentodb.verify.solver.rules import OwnRules, plies

ANY = 1000
"""Beyond every score."""


class Scores:
    """Without `lengths`, a record is read for its value alone. Methods take numbers or arrays."""

    def __init__(self, rules: OwnRules, lengths: bool) -> None:
        game, self.lengths = rules.game, lengths
        self._misere = game.misere
        self.can_draw = game.draws and rules.longest_game == len(game.shapes)
        self._last = rules.longest_game - self.can_draw  # the last ply at which somebody can win

    def of(self, records: Records) -> tuple[Numbers, Numbers]:
        """Each record's `low` and `high`. If no game could bear it out, `low` is the greater."""
        ply, values = plies(records.states), records.value
        least, most = (records.least, records.most) if self.lengths else (0, ANY)
        wins = values == WON
        best = self._last + 1 - self._last_end(ply + least + 1, ply, wins)
        worst = self._last + 1 - self._last_end(np.minimum(ply + most, self._last), ply, wins)
        kinds = [wins, values == LOST, values == OPEN, (values == DRAWN) & self.can_draw]
        low = np.select(kinds, [worst, -best, -ANY, 0], ANY)
        return low, np.select(kinds, [best, -worst, ANY, 0], -ANY)

    def at_end(self, ply: Any) -> Any:
        """For a player who cannot move."""
        return (self._last + 1 - ply) * (1 if self._misere else -1)

    def plies_to_decide(self, bar: Any, ply: Any) -> Any:
        """The mover beats the bar if he wins the game that is cut off after so many plies.

        To beat a bar of 0 or more he must win by some ply, and for a lower one he must not have
        lost by some ply. One ply later it is the other player's turn to lose for want of a move,
        so a cut there goes against whoever had to win. At 0 or less, no game can end by then.
        """
        end = np.where(bar >= 0, self._last - bar, self._last + 1 + bar)
        return self._last_end(end, ply, bar >= 0) + 1 - ply

    def is_about_length(self, bar: int, ply: int) -> bool:
        return bool(ply + self.plies_to_decide(bar, ply) < self._last)

    def beating(self, bar: int, ply: int) -> str:
        """What a move does that beats the bar, counting plies from before it."""
        if not self.is_about_length(bar, ply):
            return "does not lose" if self.can_draw and bar < 0 else "wins"
        count = self.plies_to_decide(bar, ply) - 1
        within = f"within {count} {'ply' if count == 1 else 'plies'}"
        return f"wins {within}" if bar >= 0 else f"does not lose {within}"

    def length(self, score: int, ply: int) -> int:
        return self._last + 1 - abs(score) - ply

    def narrow(self, beats: Callable[[int], bool], ply: int) -> tuple[int, int]:
        """A `low` and a `high`, from asking about bars. Short games are asked about first."""
        if not (wins := beats(0)) and self.can_draw and beats(-1):
            return 0, 0
        if not self.lengths:
            return (1, ANY) if wins else (-ANY, -1)
        *sooner, last = range(self._last + 1 - ply - (wins != self._misere), 0, -2)
        score = next((s for s in sooner if (beats(s - 1) if wins else not beats(-s))), last)
        return (score, score) if wins else (-score, -score)

    def _last_end(self, latest: Any, ply: Any, wins: Any) -> Any:
        """The last ply up to `latest` at which the end is a win, or a loss, for `ply`'s mover."""
        return latest - (latest - ply + (wins != self._misere)) % 2
