"""Each library's own conformance tests, and that both play our game."""

import doctest
import pickle
import sys

import numpy as np
import pettingzoo
import pyspiel
import pytest
from pettingzoo.test import api_test, render_test, seed_test

from pentodb import InputError, Rules, draw
from pentodb.agents import openspiel_game, pettingzoo_env
from tests.support.games import SQUARE, best_play, random_position
from tests.support.known import DOCS
from tests.support.variants import EVERYTHING

DRAWISH = Rules("5x5", pieces="LNP", draws=True)
KINDS = [Rules(), Rules("6x6", hands="FILNPT"), Rules("5x5", misere=True), DRAWISH, EVERYTHING]
each_kind = pytest.mark.parametrize("rules", KINDS, ids=str)


# PettingZoo gives these two warnings for any game with a mask, except its own, which it lists.
@pytest.mark.filterwarnings("ignore:Observation is not a NumPy", "ignore:Observation space for")
@pytest.mark.filterwarnings("ignore:Action mask numpy array is all zeros")  # at the end of a game
@each_kind
def test_pettingzoo_conformance(rules):
    api_test(pettingzoo_env(rules), num_cycles=20)
    seed_test(lambda: pettingzoo_env(rules), num_cycles=20)
    render_test(lambda render_mode: pettingzoo_env(rules, render_mode=render_mode))


@each_kind
def test_openspiel_conformance(rules):
    game = openspiel_game(rules)
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)
    for again in (pyspiel.load_game(str(game)), pickle.loads(pickle.dumps(game))):
        assert again.rules is rules


@each_kind
def test_both_have_the_moves_planes_and_results_of_the_game(rules):
    env, results = pettingzoo_env(rules), set()
    for game in (random_position(rules, seed) for seed in range(12)):
        env.reset()
        state, position = openspiel_game(rules).new_initial_state(), rules.start
        for move in game.moves:
            seen, reward, over, *_ = env.last()
            legal = np.flatnonzero(seen["action_mask"]).tolist()
            assert [rules.actions[action] for action in legal] == position.legal_moves()
            assert state.legal_actions() == legal and not (reward or over)
            assert not env.observe(f"player_{1 - position.ply % 2}")["action_mask"].any()

            free, *unused, second = planes = seen["observation"].transpose(2, 0, 1)
            assert state.observation_tensor() == planes.ravel().tolist()
            taken = {*rules.holes, *(cell for move in position.moves for cell in move.cells)}
            assert {f"{'abcdefgh'[x]}{y + 1}" for y, x in np.argwhere(free == 0)} == taken
            used = {
                p.name for p, plane in zip(rules.pieces, unused, strict=True) if not plane.any()
            }
            assert used == {move.piece for move in position.moves}
            assert (second == position.ply % 2).all()

            env.step(action := rules.actions.index(move))
            state.apply_action(action)
            position = position.play(move)
        first = {"win": 1, "loss": -1, "draw": 0}[best_play(rules, game.state)[0]] * (
            -1
        ) ** game.ply
        assert state.is_terminal() and all(env.terminations.values())
        assert state.returns() == list(env.rewards.values()) == [first, -first]
        results.add(first)
    assert len(results) > 1 and (rules is not DRAWISH or 0 in results)


def test_an_illegal_action_loses_and_the_board_is_drawn_as_it_lies():
    text, picture = (pettingzoo_env(SQUARE, render_mode=mode) for mode in ("ansi", "rgb_array"))
    for env in (text, picture):
        env.reset()
        env.step(action := SQUARE.actions.index("I:a1b1c1d1e1"))
    assert text.render() == draw(SQUARE.parse("I:a1b1c1d1e1"))
    cells = picture.render()[::32, ::32].tolist()
    assert cells[0] == cells[3] != cells[4]
    text.step(action)
    assert text.rewards["player_1"] == -1 and all(text.terminations.values())


def test_pettingzoo_makes_the_environment_by_name():
    assert pettingzoo.make("aec", "pentodb_v0").unwrapped.rules is Rules()
    env = pettingzoo.make("aec", "pentodb_v0", rules=SQUARE, render_mode="ansi")
    env.reset()
    assert env.render() == draw(SQUARE.start)


def test_bad_rules_and_a_missing_library_are_explained(monkeypatch):
    for adapter in (pettingzoo_env, openspiel_game):
        for rules, cause in [("5x5", "give rules such as"), (Rules("3x3", pieces="IL"), "no move")]:
            with pytest.raises(InputError, match=cause):
                adapter(rules)
    monkeypatch.delitem(sys.modules, "pentodb.agents.openspiel", raising=False)
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    with pytest.raises(InputError, match=r"pentodb\[agents\]"):
        openspiel_game()


def test_the_manuals_examples_run():
    failed, attempted = doctest.testfile(str(DOCS / "programs.md"), module_relative=False)
    assert attempted and not failed
