import random

import pytest

from pentodb.builder import frontier
from pentodb.builder.frontier import Frontier
from pentodb.game.arrays.rules import array_rules
from pentodb.rules import Rules
from tests.support.games import classes_after, last_moves, position

CASES = [
    *[("3x5", "start", depth) for depth in range(4)],
    ("4x4", "start", 2),
    ("4x4", "start", 3),
    ("5x5", "I:a3b3c3d3e3", 2),
    ("5x5", "X:c2b3c3d3c4", 3),
    ("4x5", "L:a1b1a2a3a4", 2),
    ("5x6", "I:a1a2a3a4a5 L:b1c1b2b3b4", 4),
    ("4x5", "U:b2c2c3b4c4", 3),
    ("2x2", "start", 0),
    ("2x3", "P:a1b1a2b2a3", 2),
]


@pytest.mark.parametrize(("size", "start", "depth"), CASES)
def test_each_class_comes_once_and_in_its_own_block(size, start, depth, monkeypatch):
    root = position(size, start)
    monkeypatch.setattr(frontier, "CHUNK", 50)
    monkeypatch.setattr(frontier, "_STEPS_A_CALL", 1000)
    monkeypatch.setattr(frontier, "_MOST_IN_A_CHUNK", 60)
    walk = Frontier(root.rules, root.state, depth, first=depth // 2)
    found = []
    for chunk in walk.chunks():
        assert (walk.places_of(chunk.states) == chunk.places).all()
        found += array_rules(root.rules).states(chunk.states)
    assert sorted(found) == sorted(classes_after(root.rules, root.state, depth))


def test_the_class_counts_of_the_full_board():
    sizes = [[len(c.states) for c in Frontier(Rules(), 0, depth).chunks()] for depth in range(3)]
    assert sizes == [[1], [296], [213_259]]


def test_the_first_blocks_of_ply_3_are_a_fair_sample():
    walk = Frontier(Rules(), 0, 3)
    chunk = next(walk.chunks())
    assert len(chunk.states) * walk.blocks / chunk.end == pytest.approx(6.5e7, rel=0.1)
    assert len(set(chunk.states[:, 1])) > 200  # of the 220 sets of three pieces


def test_parents_agree_with_forward_moves():
    rules = Rules("4x5")
    level = {0}
    for _ in range(2):
        level = {state | move for state in level for move in rules.legal(state)}
    chance = random.Random(1)
    parents = [state for state in chance.sample(sorted(level), 600) if rules.legal(state)]
    children = [state | chance.choice(rules.legal(state)) for state in parents]
    for child in children:
        forward = {m for m in rules.placements if m & child == m and child ^ m in level}
        assert last_moves(rules, child) == forward
        steps = array_rules(rules).parents(array_rules(rules).rows([child]))
        assert sorted(rules.placements[move] for move in steps.moves) == sorted(forward)
    assert any(len(last_moves(rules, child)) > 3 for child in children)
