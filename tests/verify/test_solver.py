"""The verifier's own rules and search, against the game's rules and known answers."""

import threading

import pytest

from pentodb.errors import Stopped
from pentodb.game.rules import Rules
from pentodb.stop import Stop
from pentodb.verify.solver.layout import MAX_MOVES
from pentodb.verify.solver.root import winning_move
from pentodb.verify.solver.rules import own_rules
from tests.support.commands import python
from tests.support.games import is_won, random_position, states_along
from tests.support.known import known

BOARDS = [Rules("8x8"), Rules("5x5"), Rules("7x9"), Rules("26x2"), Rules("1x64"), Rules("2x2")]


def solve(rules, state, among=None):
    return winning_move(own_rules(rules.width, rules.height), state, Stop(), among)


@pytest.mark.parametrize("rules", BOARDS, ids=str)
def test_both_sets_of_rules_agree(rules):
    own, symmetry = own_rules(rules.width, rules.height), rules.symmetry
    assert tuple(own.moves) == rules.placements
    for state in states_along(random_position(rules, 1)):
        moves = rules.legal(state)
        assert [own.moves[number] for number in own.legal(state)] == moves
        assert own.canonical(state) == symmetry.canonical(state)
        children = own.children(state)
        assert children.keys() == {symmetry.canonical(state | move) for move in moves}
        assert all(symmetry.canonical(state | move) == c for c, move in children.items())
        assert set(own.games(state)) == set(rules.cuts(state))


def test_no_board_has_more_moves_than_a_level_holds():
    assert max(len(Rules(f"{w}x{64 // w}").placements) for w in range(1, 9)) == MAX_MOVES


def test_ancestors_come_from_every_cut():
    rules, own = Rules(), own_rules(8, 8)
    state = rules.parse("F:b1c1a2b2b3 L:c2d2e2f2c3").state
    earlier = ["start", "F:b1c1a2b2b3", "L:c2d2e2f2c3", "F:b1a2b2b3c3", "L:c1c2d2e2f2"]
    expected = {own.canonical(rules.parse(text).state) for text in earlier}
    assert own.ancestors(state) == expected


@pytest.mark.parametrize(
    "rules", [Rules("8x8"), Rules("5x7"), Rules("21x3"), Rules("1x64")], ids=str
)
def test_search_agrees_with_plain_recursion_on_every_move(rules):
    values = set()
    for seed in range(12):
        for state in states_along(random_position(rules, seed)):
            moves = rules.legal(state)
            if len(moves) > 70:
                continue
            winners = {m for m in moves if not is_won(rules, state | m)}
            assert solve(rules, state) in (winners or {None})
            assert solve(rules, state, [move for move in moves if move not in winners]) is None
            assert all(solve(rules, state, [move]) == move for move in winners)
            values.add(bool(winners))
    assert values == {True, False}


def test_search_agrees_with_the_baseline_on_8x8():
    rules = Rules()
    rows = known("positions.tsv") + [r for r in known("benchmark.tsv") if r.position.ply > 2][::8]
    for text, value, move, *_ in rows:
        state = rules.parse(text).state
        assert (solve(rules, state) is not None) == (value == "win"), text
        if value == "win":
            assert solve(rules, rules.parse(f"{text} {move}").state) is None, text


def test_search_agrees_with_the_baseline_on_empty_boards():
    for start, value, *_ in known("boards.tsv"):
        if (rules := start.rules).size <= 32:
            assert (solve(rules, 0) is not None) == (value == "win"), rules


def test_a_position_too_large_for_one_word_a_move():
    rules = Rules()
    opening = rules.parse("L:c4d4e4f4c5")
    own = own_rules(8, 8)
    replies = [rules.parse(text).state for text in ("X:f6e7f7g7f8", "V:b1c1d1d2d3")]
    assert all(own.is_legal(opening.state, reply) for reply in replies)
    assert solve(rules, opening.state, replies) is None  # only the I piece refutes this opening
    strip = Rules("1x64")  # all 64 bits are cells; the first I ends the game
    assert solve(strip, 0) in strip.placements


def test_a_stopped_search_proves_nothing():
    stop = Stop()
    state = Rules().parse(known("refutations.tsv")[0][0]).state
    solve(Rules("2x2"), 0)
    threading.Timer(0.05, stop.set).start()
    with pytest.raises(Stopped):
        winning_move(own_rules(8, 8), state, stop)


def test_a_second_process_runs_the_cached_search_and_loads_no_solver():
    solve(Rules("2x2"), 0)
    script = (
        "import sys, pentodb.verify.run, pentodb.verify.proof, pentodb.stop\n"
        "from pentodb.verify.solver import root, rules\n"
        "print(root.winning_move(rules.own_rules(4, 4), 0, pentodb.stop.Stop()))\n"
        "print([m for m in sys.modules if m.startswith(('pentodb.kernel', 'pentodb.solve'))])"
    )
    result = python("-c", script)
    assert (result.stdout, result.stderr) == ("None\n[]\n", "")
