"""Small rules of every kind, which need no search but those that the kernel's tests compile."""

from functools import cache

from pentodb import Rules
from tests.support.games import best_play, random_position, states_along

DRAWISH = Rules("4x4", pieces="2:I,4:IST", holes="b2", draws=True)
EVERYTHING = Rules(
    "5x4", pieces="H07,L,4:LO,2:I", holes="c2", hands="H07,4L,I", misere=True, draws=True
)
VARIANTS = [
    DRAWISH,
    EVERYTHING,
    Rules("6x3", pieces="3:I,4:I,L,H35", holes="b2"),
    Rules("6x3", pieces="1:O,2:I,UV", holes="a1", misere=True, draws=True),
    Rules("5x3", pieces="1:O,4:I,LV,H35", hands="L,V,H35"),
    Rules("5x4", pieces="1:O,4:OS,H07", holes="a1", hands="1O,H07", draws=True),
    Rules("5x4", pieces="3:I,4:O,LX,H35", holes="a1", hands="I,X,H35", misere=True),
    Rules("4x4", pieces="2:I,3:I,4:O,H07", hands="3I,O", misere=True, draws=True),
]


@cache
def outcomes(rules, state):
    """For each legal move: its value for the player who makes it, and the plies left with it."""
    found = {}
    for move in rules.legal(state):
        value, length = best_play(rules, state | move)
        opposite = {"win": "loss", "loss": "win"}.get(value, value)
        found[rules.move_of(move)] = opposite, None if length is None else length + 1
    return found


@cache
def games_by_kind(rules):
    """A game for each kind of move met: the best value, its own, and whether it is a slower win."""
    games = {}
    for game in (random_position(rules, seed) for seed in range(40)):
        for move, state in zip(game.moves, states_along(game), strict=False):
            best, own = best_play(rules, state), outcomes(rules, state)[move]
            games.setdefault((best[0], own[0], own[0] == "win" and own != best), game)
    return games
