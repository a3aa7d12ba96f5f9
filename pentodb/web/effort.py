"""A guess at how long a search would take. It decides what the page offers, and never a value."""

import math
import random
from statistics import mean

from pentodb import Position

# Limits on log10 of the number of games that can follow. On 8x8 that is 19 at the start, 16 after
# one move, where valuing every move takes minutes, and 13 after two, where it takes seconds.
_QUICK, _LONG = 14.5, 24
_GAMES = 4


def search_effort(position: Position) -> str:
    """One of "quick", "long" and "too_large"."""
    chance = random.Random(0)
    digits = mean(_digits_of_a_game(position, chance) for _ in range(_GAMES))
    return "quick" if digits <= _QUICK else "long" if digits <= _LONG else "too_large"


def _digits_of_a_game(position: Position, chance: random.Random) -> float:
    """log10 of the product of the move counts along a random game. Stops once far too large."""
    digits = 0.0
    while digits < _LONG + 3 and (moves := position.legal_moves()):
        digits += math.log10(len(moves))
        position = position.play(chance.choice(moves))
    return digits
