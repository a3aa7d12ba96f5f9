import random

import pytest

from pentodb.builder import lister
from pentodb.builder.lister import Lister
from pentodb.game.arrays.rules import array_rules
from pentodb.rules import Rules
from pentodb.tables import numbering
from tests.support.games import classes_after, last_moves, position
from tests.support.variants import VARIANTS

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


@pytest.fixture(params=["numbered", "too large"])
def short_spans(request, monkeypatch):
    monkeypatch.setattr(lister, "SHORTEST_SPAN", 20)
    monkeypatch.setattr(lister, "_SETS_AT_ONCE", 50)
    monkeypatch.setattr(lister, "numbering", numbering.Numbering)  # which keeps none
    if request.param == "too large":
        monkeypatch.setattr(numbering, "MOST_SLOTS", 150)
        monkeypatch.setattr(numbering, "MOST_ROWS", 150)


def listed(rules, spans):
    return [state for span in spans for state in array_rules(rules).states(span.states)]


@pytest.mark.parametrize("parts", [1, 3])
@pytest.mark.parametrize(("size", "start", "depth"), CASES)
def test_each_class_comes_once(size, start, depth, parts, short_spans):
    root, found = position(size, start), []
    for number in range(1, parts + 1):
        shard = Lister(root.rules, root.state, depth, (number, parts))
        spans = list(shard.spans([shard.slots.start], 100, threads=number - 1))
        found += listed(root.rules, spans)
        for span in spans if shard.is_numbered else ():
            assert (shard.numbers.slots_of(span.states) == span.slots).all()
            assert shard.is_in_shard(span.slots).all()
    assert sorted(found) == sorted(classes_after(root.rules, root.state, depth))


@pytest.mark.parametrize("rules", VARIANTS, ids=str)
def test_each_class_comes_once_from_a_position_under_any_rules(rules):
    start = rules.legal(0)[3]
    for depth in range(min(rules.longest_game, 4)):
        found = listed(rules, Lister(rules, start, depth).spans([0]))
        assert sorted(found) == sorted(classes_after(rules, start, depth))


def test_a_listing_goes_on_from_the_place_of_any_span(short_spans):
    ply = Lister(rules := Rules("4x5"), 0, 3)
    spans = list(ply.spans([0], 100))
    assert len(spans) > 10
    for at in range(0, len(spans), len(spans) // 10):
        assert listed(rules, ply.spans(spans[at].place, 70)) == listed(rules, spans[at:])


def test_the_class_counts_of_the_full_board():
    sizes = [[len(s.states) for s in Lister(Rules(), 0, depth).spans([0])] for depth in range(3)]
    assert sizes == [[1], [296], [213_259]]


@pytest.mark.parametrize(("ply", "classes"), [(3, 6.5e7), (4, 8e9)])
def test_the_size_of_a_large_ply_is_estimated(ply, classes):
    assert Lister(Rules(), 0, ply).estimate() == pytest.approx(classes, rel=0.25)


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
