"""Actions on batches agree with moves on positions."""

import hashlib

import numpy as np
import pytest

from pentodb import InputError, Rules
from tests.support.games import SQUARE, random_position
from tests.support.variants import EVERYTHING, VARIANTS

WIDE = Rules("9x8", pieces="IX,H07", holes="a1,i8")
KINDS = [Rules(), WIDE, *VARIANTS]


@pytest.mark.parametrize("rules", KINDS, ids=str)
def test_masks_and_steps_follow_random_games(rules):
    chance, positions = np.random.default_rng(1), [rules.start] * 10
    batch = rules.pack(positions)
    while positions:
        masks = rules.masks(batch)
        assert masks.dtype == bool and masks.shape == (len(batch), len(rules.actions))
        for position, mask in zip(positions, masks, strict=True):
            assert [rules.actions[a] for a in np.flatnonzero(mask)] == position.legal_moves()
        going = np.flatnonzero(masks.any(axis=1))
        actions = [chance.choice(np.flatnonzero(masks[row])) for row in going]
        positions = [positions[row].play(a) for row, a in zip(going, actions, strict=True)]
        assert [p.moves[-1] for p in positions] == [rules.actions[a] for a in actions]
        batch = rules.step(batch[going], actions)
        assert (batch == rules.pack(positions)).all()


@pytest.mark.parametrize(("rules", "count"), [(Rules(), 8), (Rules("4x5"), 4), (WIDE, 2)])
def test_action_symmetries_are_the_turns_and_flips_that_keep_the_holes(rules, count):
    right, top = rules.width - 1, rules.height - 1
    turns = [lambda x, y: (x, y), lambda x, y: (right - x, top - y)]
    turns += [lambda x, y: (right - x, y), lambda x, y: (x, top - y)]
    turns += [lambda x, y, turn=turn: turn(y, x) for turn in turns]
    number = {(move.piece, frozenset(move.points)): n for n, move in enumerate(rules.actions)}
    expected = [
        [number[move.piece, frozenset(turn(*p) for p in move.points)] for move in rules.actions]
        for turn in turns[:count]
    ]
    assert sorted(rules.action_symmetries.tolist()) == sorted(expected)
    assert rules.action_symmetries[0].tolist() == expected[0]


@pytest.mark.parametrize(
    ("rules", "count", "digest"),
    [
        (Rules(), 2308, "2152bf5d89f8"),
        (WIDE, 270, "c479abd458cd"),
        (EVERYTHING, 119, "b3c6acc8d620"),
    ],
)
def test_action_numbers_never_change(rules, count, digest):
    assert len(rules.actions) == count
    assert hashlib.sha256(" ".join(rules.actions).encode()).hexdigest()[:12] == digest


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        ([0, 0], "row 1: action 0 is not legal"),
        ([0, -1], "row 1: an action is from 0 to 570, not -1"),
        (np.array([2**63, 0], np.uint64), "row 0: an action is from 0"),
        ([0], "2 whole numbers, one for each row"),
        ([0.0, 1.0], "not float64"),
        ([0, [1]], "2 whole numbers"),
        (None, "2 whole numbers"),
        (np.ma.array([0, 1], mask=[0, 1]), "masked"),
    ],
)
def test_bad_actions_are_bad_input(actions, cause):
    with pytest.raises(InputError, match=cause):
        SQUARE.step(SQUARE.pack(["start", SQUARE.actions[0]]), actions)


def test_an_action_out_of_the_other_hand_or_of_no_kind_is_refused():
    second = random_position(EVERYTHING, 0, 1).legal_moves()[0]
    with pytest.raises(InputError, match="row 0"):
        EVERYTHING.step(EVERYTHING.pack(["start"]), [EVERYTHING.actions.index(second)])
    for action, cause in [(-1, "from 0 to 570"), (1.0, "whole"), (None, "whole"), (0, "move 1")]:
        with pytest.raises(InputError, match=cause):
            SQUARE.start.play(0).play(action)
