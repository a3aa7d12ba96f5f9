"""Scores against plain minimax, one at a time and in arrays."""

from itertools import product

import numpy as np
import pytest

from pentodb.game.value import CODES, DRAWN, LOST, OPEN, WON
from pentodb.records.score import UNBOUNDED, Score, best_of
from tests.support.games import best_play
from tests.support.truths import every_kind_of_rules, true_tree

SPANS = [(0, UNBOUNDED), (3, UNBOUNDED), (0, 4), (2, 6), (5, 5), (0, 0)]
FACTS = [(OPEN, 0, UNBOUNDED), (DRAWN, 0, UNBOUNDED)]
FACTS += [(value, *span) for value in (WON, LOST) for span in SPANS]


def games_allowed_by(value, least, most):
    ends = {(v, n) for v in (WON, LOST) for n in range(least, min(most, 9) + 1)} | {(DRAWN, None)}
    return {end for end in ends if value in (OPEN, end[0])}


@pytest.mark.parametrize("ply", [0, 7])
def test_a_fact_comes_back_from_its_score(ply):
    for value, least, most in FACTS:
        score = Score.of(value, least, most, ply)
        assert (score.value, *score.lengths(ply)) == (value, least, most)
    score = Score.of(*np.array(FACTS).T, ply)
    assert np.array_equal(np.transpose([score.value, *score.lengths(ply)]), FACTS)


def test_joining_keeps_the_games_that_both_facts_allow():
    for one, other in product(FACTS, repeat=2):
        both, allowed = (
            Score.of(*one) & Score.of(*other),
            games_allowed_by(*one) & games_allowed_by(*other),
        )
        assert (
            set() if both.is_empty else games_allowed_by(both.value, *both.lengths())
        ) == allowed


@pytest.mark.parametrize("rules", every_kind_of_rules(), ids=str)
def test_a_parent_is_the_negamax_of_its_children_and_the_rules_allow_it(rules):
    def true_score(state, ply):
        value, length = best_play(rules, state)
        return Score.of(CODES[value], length or 0, length or 0, ply)

    for state, *_ in true_tree(rules, seed=2, most_moves=20):
        score = true_score(state, ply := len(rules.game_to(state)))
        assert score.possible(ply, rules.longest_game, rules.misere) == score
        assert not score.low or score.possible(ply + 1, rules.longest_game, rules.misere).is_empty
        if moves := rules.legal(state):
            assert best_of(-true_score(state | move, ply + 1) for move in moves) == score
