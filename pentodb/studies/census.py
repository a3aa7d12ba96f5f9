"""How large a game is, ply by ply: counted near the start, and estimated beyond."""

import math
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pentodb.builder.lister import Lister
from pentodb.errors import InputError
from pentodb.game.arrays.rules import ArrayRules, Numbers, array_rules, plies_of
from pentodb.game.game import Game
from pentodb.progress import Progress
from pentodb.results import Result
from pentodb.rules import Rules
from pentodb.solve.solver import Solver
from pentodb.studies.shares import Valuer, share_of

MOST_WORK = 10**9  # sets of moves walked through, unless `exact` is given: a minute or so
_WORK_A_SEARCH = 100
SAMPLES = 32
_STUDENT_95 = 2.04  # for SAMPLES - 1 degrees of freedom
_GAMES_A_SAMPLE = 20_000
_MOST_CUT_UP = 4_000  # of a sample's games, at each ply
_STEPS_A_SAMPLE = 200_000  # for that; the cost of the ply before says how many games it buys
_MOST_STEPS_A_GAME = 1_000_000
_ROOMINESS = 2


@dataclass(frozen=True)
class PlyCount(Result):
    """`classes` are positions up to symmetry, and `games` the sequences of moves to them.

    Unless `exact`, all three are unbiased estimates, and `positions` lies between `low` and `high`
    with 95% confidence. Only `games` is known where positions are too large to cut up.

    If values were asked for, `lost` and `drawn` are shares of `positions`, for the player to move.
    An estimate of `lost` lies between `lost_low` and `lost_high` with 95% confidence.
    """

    ply: int
    positions: int | None
    classes: int | None
    games: int
    exact: bool
    low: int | None = None
    high: int | None = None
    lost: float | None = None
    drawn: float | None = None
    lost_low: float | None = None
    lost_high: float | None = None


def census(
    rules: Rules, exact: int | None, seed: int, progress: Progress, solver: Solver | None = None
) -> Iterator[PlyCount]:
    """With a `solver`, it gives the shares of the values too."""
    if exact is not None and exact < 0:
        raise InputError(f"the last ply to count exactly must be 0 or more, not {exact}")
    if seed < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}")

    def counts() -> Iterator[PlyCount]:
        with Valuer(solver) if solver else nullcontext() as valuer:
            yield from _census(array_rules(rules), exact, seed, progress, valuer)

    return counts()


def _census(
    arrays: ArrayRules, exact: int | None, seed: int, progress: Progress, valuer: Valuer | None
) -> Iterator[PlyCount]:
    rules = arrays.rules
    first_estimated, walked, work, games_next = rules.longest_game + 1, 0, 0, 1
    for ply in range(first_estimated):
        sets = games_next // _orders(rules, ply)
        walked += sets  # the walk to a ply passes through all before
        work += walked
        if valuer:
            work += _WORK_A_SEARCH * max(sets // rules.symmetry.count - valuer.known_at(ply), 0)
        if not games_next:
            return
        if work > MOST_WORK if exact is None else ply > exact:
            first_estimated = ply
            break
        count, games_next = _count(arrays, ply, progress, valuer)
        yield count
    if first_estimated <= rules.longest_game:
        yield from _estimates(arrays, first_estimated, seed, progress, valuer)


def _orders(rules: Game, ply: int) -> int:
    """In how many orders one set of moves can be played."""
    if rules.first_hand:
        return math.factorial(ply // 2) * math.factorial(ply - ply // 2)
    return math.factorial(ply)


def _count(
    arrays: ArrayRules, ply: int, progress: Progress, valuer: Valuer | None
) -> tuple[PlyCount, int]:
    """Also the number of games at the next ply."""
    lister, lookups = Lister(arrays.rules, 0, ply, numbered=3), arrays.lookups
    # Of a first move's images only one is listed, so its sets of moves stand for the others' too.
    images_of = arrays.count_images(lookups.placements)
    positions = classes = sets = sets_and_a_move = 0
    lost_and_drawn = np.zeros(2, np.int64)
    for slot, moves in lister.sets():
        if slot or classes:
            progress(f"Counting ply {ply}", slot, len(lister.slots))
        states, is_used = lister.numbers.listing_of(moves)
        classes += int(is_used.sum())
        positions += int((images := arrays.count_images(states)[is_used]).sum())
        if valuer:
            lost_and_drawn += images @ valuer.lost_and_drawn(states[is_used])
        weights = images_of[moves[:, 0]] if ply else np.ones(1, np.int64)
        if lookups.first_hand:
            weights *= plies_of(states & lookups.first_hand) == (ply + 1) // 2
        sets += int(weights.sum())
        sets_and_a_move += int(weights @ arrays.count_legal(states))
    orders = _orders(arrays.rules, ply)
    count = PlyCount(ply, positions, classes, sets * orders, True)
    if valuer:
        lost, drawn = (lost_and_drawn / positions).tolist()
        count = replace(count, lost=lost, drawn=drawn)
    return count, sets_and_a_move * orders


class _Sample:
    """Random games, each with a weight: how many games it stands for."""

    def __init__(self, arrays: ArrayRules, chance: np.random.Generator) -> None:
        self._arrays, self._chance = arrays, chance
        self._states = arrays.rows([0] * _GAMES_A_SAMPLE)
        self.weights = np.ones(_GAMES_A_SAMPLE)

    def play_on(self) -> None:
        """Few games last long, so roomy ones are copied, sharing their weight, and others end."""
        moves = self._arrays.count_legal(self._states).astype(float)
        if not (promise := self.weights * moves**_ROOMINESS).any():
            self.weights[:] = 0
            return
        kept = self._chance.choice(len(moves), len(moves), p=promise / promise.sum())
        self._states = self._states[kept]
        self.weights = self.weights[kept] * moves[kept] * (promise.mean() / promise[kept])
        self._arrays.play_at_random(self._states, self._chance)

    def measure(self, ply: int, games: int) -> tuple[Numbers, Any, float]:
        """Of the first games: their states, how many positions each stands for, and the mean of
        the steps that cutting one up took.

        A position is shared by every order of every way to cut it into its pieces.
        """
        states, weights = self._states[:games], self.weights[:games]
        cuts, steps = self._arrays.count_cuts(states)
        return states, weights / float(_orders(self._arrays.rules, ply)) / cuts, steps / len(states)


def _estimates(
    arrays: ArrayRules, first: int, seed: int, progress: Progress, valuer: Valuer | None
) -> Iterator[PlyCount]:
    samples = [_Sample(arrays, chance) for chance in np.random.default_rng(seed).spawn(SAMPLES)]
    steps = 0.0
    for ply in range(1, arrays.rules.longest_game + 1):
        cut_up = min(_MOST_CUT_UP, 1 + int(_STEPS_A_SAMPLE / (steps + 1)))
        found = []
        for sample in samples:
            progress("Plies sampled", ply - 1, arrays.rules.longest_game)
            sample.play_on()
            if steps <= _MOST_STEPS_A_GAME:
                found.append(sample.measure(ply, cut_up))
        if not (games := round(np.mean([sample.weights.mean() for sample in samples]))):
            return
        count = PlyCount(ply, None, None, games, False)
        if found:
            states, weights, costs = map(np.array, zip(*found, strict=True))
            states, steps = np.concatenate(states), costs.mean()
            count = _with_positions(count, weights, arrays.count_images(states))
            if valuer and ply >= first:
                count = _with_shares(count, arrays, states, weights, valuer)
        if ply >= first:
            yield count


def _with_positions(count: PlyCount, weights: Any, images: Numbers) -> PlyCount:
    """`weights` has a row for each sample."""
    positions, classes = weights.mean(), (weights.ravel() / images).mean()
    margin = _STUDENT_95 * weights.mean(axis=1).std(ddof=1) / math.sqrt(SAMPLES)
    low, high = max(math.floor(positions - margin), 0), math.ceil(positions + margin)
    return replace(count, positions=round(positions), classes=round(classes), low=low, high=high)


def _with_shares(
    count: PlyCount, arrays: ArrayRules, states: Numbers, weights: Any, valuer: Valuer
) -> PlyCount:
    arrays.canonicalize(states)
    flags, alive = np.zeros((*weights.shape, 2), np.bool_), weights > 0
    flags[alive] = valuer.lost_and_drawn(states[alive.ravel()])
    (low, lost, high), (_, drawn, _) = (
        share_of(weights, flags[..., n], _STUDENT_95) for n in (0, 1)
    )
    if count.ply == arrays.rules.longest_game:  # every game is over, so there is no doubt
        low = high = lost
    return replace(count, lost=lost, drawn=drawn, lost_low=low, lost_high=high)
