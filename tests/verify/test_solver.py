"""The verifier's own rules and search, against the game's rules and known answers."""

import threading
from functools import cache

import numpy as np
import pytest

from pentodb.errors import Stopped
from pentodb.game.bits import ply_of
from pentodb.rules import Rules
from pentodb.stop import Stop
from pentodb.verify.solver import levels
from pentodb.verify.solver.root import GAVE_UP, OVER, find_winner, search_each
from pentodb.verify.solver.rules import own_rules, setup_of
from tests.support.commands import python
from tests.support.games import last_moves, late_position, random_position, states_along
from tests.support.known import known
from tests.support.truths import every_kind_of_rules

UNUSUAL = [
    *map(Rules, ["8x8", "7x9", "26x2", "1x64", "2x2", "16x16"]),
    Rules(holes="d4,e4,d5,e5", hands="FILNPT"),
    Rules("9x9", holes="a1,i9", pieces="tetrominoes,pentominoes"),
    Rules("8x8", holes="a1,a2,a3,a4,a5,a6,a7,a8,b1,c1,d1,e1,f1,g1,h1"),  # 7x7 in a corner
    Rules("11x12", pieces="hexominoes", misere=True),
]


def own(rules):
    return own_rules(*setup_of(rules))


def solve(rules, state, among=None, left=None, **options):
    """The winning move as a state, OVER or None."""
    left = rules.longest_game - ply_of(state) if left is None else left
    numbers = among and [rules.placement_index[move] for move in among]
    if among == []:
        return None
    winner = find_winner(own(rules), state, left, Stop(), numbers, **options).winner
    return winner if winner in (None, OVER) else rules.placements[winner]


def wins(rules, state, left):
    return _wins(rules, tuple(m for m in rules.placements if not m & state), ply_of(state), left)


@cache
def _wins(rules, fitting, ply, left):
    if not left or not (moves := [move for move in fitting if move & rules.hand_at(ply)]):
        return rules.misere
    afters = (tuple(m for m in fitting if not m & move) for move in moves)
    return any(not _wins(rules, after, ply + 1, left - 1) for after in afters)


@pytest.mark.parametrize("rules", UNUSUAL + every_kind_of_rules(), ids=str)
def test_both_sets_of_rules_agree(rules):
    mine, canonical = own(rules), rules.symmetry.canonical
    assert (tuple(mine.moves), mine.longest_game) == (rules.placements, rules.longest_game)
    states = states_along(random_position(rules, 1))
    rows = mine.rows(states)
    assert mine.states(mine.canonical(rows)) == list(map(canonical, states))
    assert mine.count_moves(rows).tolist() == list(map(rules.count_legal, states))
    assert mine.are_reachable(rows)[0].all()
    for state in states[-4:]:
        children = mine.children(state)
        assert children.keys() == {canonical(state | move) for move in rules.legal(state)}
        assert all(canonical(state | mine.moves[move]) == c for c, move in children.items())
    sources, parents = mine.parents(rows[:9])
    assert sorted(zip(sources.tolist(), mine.states(parents), strict=True)) == sorted(
        (row, canonical(state ^ move))
        for row, state in enumerate(states[:9])
        for move in last_moves(rules, state)
    )


@pytest.mark.parametrize("rules", UNUSUAL[:4] + UNUSUAL[6:] + every_kind_of_rules(2), ids=str)
def test_a_search_of_many_is_right_or_gives_up(rules):
    states = [late_position(rules, seed, 70).state for seed in range(3)]
    states.append(random_position(rules, 1).state)
    cases = [(state, left) for state in states for left in range(1, 6)]
    rows, lefts = own(rules).rows(state for state, _ in cases), np.array([c[1] for c in cases])
    truth = np.array([wins(rules, *case) for case in cases])
    assert (search_each(own(rules), rows, lefts, 10**9) == truth).all()
    for effort in (0, 1, 2, 5, 20):
        outcomes = search_each(own(rules), rows, lefts, effort)
        assert ((outcomes == truth) | (outcomes == GAVE_UP)).all()


def test_states_that_no_game_reaches():
    rules = Rules("9x8", holes="i8", hands="FILNPT")
    first, third, second = (
        Rules("9x8").parse(move).state for move in ["I:a1b1c1d1e1", "L:a2b2c2d2a3", "X:g4f5g5h5g6"]
    )
    in_the_hole = Rules("9x8").parse("I:i4i5i6i7i8").state
    wrong = [second, first | third, in_the_hole, first | 1 << 40, first | 1 << 74, first ^ 1]
    wrong += [1, 1 << 64, first | 1 << 127, first | 1 << 191]
    reached, _ = own(rules).are_reachable(own(rules).rows([first | second | third, *wrong]))
    assert reached.tolist() == [True] + [False] * len(wrong)


@pytest.mark.parametrize("rules", UNUSUAL[:4] + UNUSUAL[6:] + every_kind_of_rules(2), ids=str)
def test_search_agrees_with_plain_recursion_on_every_move_and_limit(rules):
    for seed in range(3):
        state = late_position(rules, seed, 70).state
        for left in {*range(1, 6), rules.longest_game - ply_of(state)}:
            moves = rules.legal(state)
            if not moves:
                assert solve(rules, state, left=left) == (OVER if rules.misere else None)
                continue
            winners = {m for m in moves if not wins(rules, state | m, left - 1)}
            assert solve(rules, state, left=left, stalling=seed == 1) in (winners or {None})
            assert solve(rules, state, [m for m in moves if m not in winners], left) is None
            assert all(solve(rules, state, [move], left) == move for move in winners)


def test_a_position_with_more_moves_than_a_level_holds():
    rules = Rules("7x7", pieces="hexominoes,pentominoes")
    assert len(rules.placements) > levels.MAX_MOVES
    assert solve(rules, 0, left=1) in rules.placements
    assert solve(rules, 0, list(rules.placements[:5]), left=2) is None
    some = [rules.placement_index[move] for move in rules.placements[::900]]
    assert len(find_winner(own(rules), 0, 2, Stop(), some, seconds=0).untried) == len(some) - 1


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


def test_a_search_out_of_time_hands_back_just_the_moves_that_it_has_not_refuted():
    rules = Rules("5x6")
    losers = [n for n, move in enumerate(rules.placements) if solve(rules, move) is not None]
    untried, steps = tuple(range(len(rules.placements))), 0
    while untried:
        winner, rest = find_winner(own(rules), 0, 6, Stop(), untried, seconds=0)
        refuted = set() if winner is not None else set(untried) - set(rest)
        assert refuted <= set(losers) and winner not in losers and (refuted or winner is not None)
        untried, steps = rest if winner is None else tuple(set(untried) - {winner}), steps + 1
    assert steps > len(losers) / 2


def test_a_stopped_search_proves_nothing():
    stop = Stop()
    solve(Rules("2x2"), 0)
    threading.Timer(0.05, stop.set).start()
    with pytest.raises(Stopped):
        find_winner(own(Rules()), 0, 12, stop)


def test_a_proof_loads_no_solver_and_calls_none_of_its_rules(tmp_path):
    script = """
import sys
from pentodb import Pentodb, Rules
from pentodb.game.arrays.rules import ArrayRules
from pentodb.game.symmetry import Symmetry
from tests.support.databases import make_database, true_records

make_database("db", true_records(0, 1))
ArrayRules._code = Symmetry.canonical = Symmetry.orient = Rules._legal_set = Rules.cuts = None
report = Pentodb("db").verify(length=True)
print(report.ok, report.claims > 0)
print([m for m in sys.modules if m.startswith(("pentodb.kernel", "pentodb.solve.kernel"))])
"""
    result = python("-c", script, cwd=tmp_path)
    assert result.stdout == "True True\n[]\n", result.stderr
