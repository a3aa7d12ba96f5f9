import random
import subprocess
import sys
import threading

import numpy as np
import pytest

from pentodb.errors import Stopped
from pentodb.game.arrays.rules import array_rules
from pentodb.kernel import interface
from pentodb.kernel.tuning import PlyTuning
from pentodb.kernel.workspace import Workspace
from pentodb.rules import Rules
from pentodb.solve.kernel import Kernel, kernel_for
from pentodb.stop import Stop
from tests.support.databases import search
from tests.support.games import is_won, random_position
from tests.support.known import known

RULES = Rules()


def assert_solves(kernel, rows):
    for row in rows:
        position, won = row.position, row.won
        move = search(kernel, position.state).move
        assert (move is not None) == won, position
        if move:
            assert move in position.rules.legal(position.state)
            assert search(kernel, position.state | move).move is None, position


@pytest.mark.parametrize(("size", "plies"), [("4x5", 0), ("5x5", 1), ("3x10", 2), ("8x8", 6)])
def test_agrees_with_plain_minimax(size, plies):
    rules = Rules(size)
    values = set()
    for seed in range(100):
        state = random_position(rules, seed, plies + seed % 3).state
        move = search(kernel_for(rules), state).move
        assert (move is not None) == is_won(rules, state)
        assert move is None or not (move & state or is_won(rules, state | move))
        values.add(move is None)
    assert values == {True, False}


@pytest.mark.parametrize("name", ["positions.tsv", "benchmark.tsv"])
def test_known_values(name):
    assert_solves(kernel_for(RULES), known(name))


@pytest.mark.parametrize("row", known("boards.tsv"), ids=lambda row: str(row.position.rules))
def test_known_empty_boards(row):
    assert_solves(kernel_for(row.position.rules), [row])


@pytest.mark.parametrize("size", ["2x2", "1x5", "1x64", "26x2"])
def test_boards_with_few_moves_or_none(size):
    rules = Rules(size)
    state = random_position(rules, 0, 5 if size == "26x2" else 0).state
    assert (search(kernel_for(rules), state).move is not None) == is_won(rules, state)


@pytest.mark.parametrize("weight", [0.1, 1e30, np.nan])
def test_no_ordering_changes_a_value(weight):
    """Nonsense networks, and vetting so impatient that nearly every candidate is put off."""
    chance = np.random.default_rng(1)
    network = chance.normal(size=interface.NETWORK // 4).astype(np.float32) * np.float32(weight)
    vetting = PlyTuning(network=1, likeness=2, probes=3, patience=1, hazard=1, setback=1)
    rows = [
        row for row in known("benchmark.tsv") if row.position.ply == 3 and row.legal_moves < 400
    ]
    assert {row.won for row in rows[:12]} == {True, False}
    kernel = Kernel(RULES)
    kernel.workspace().tune({3: vetting, 4: PlyTuning(network=1)}, {3: network, 4: network})
    assert_solves(kernel, rows[:12])


def test_a_search_of_some_moves_speaks_only_of_those():
    kernel = kernel_for(RULES)
    for seed in range(10):
        state = random_position(RULES, seed, 4).state
        wins = {m: search(kernel, state | m).move is None for m in RULES.legal(state)}
        losing = [move for move, won in wins.items() if not won]
        assert search(kernel, state, moves=losing).move is None
        for move in random.Random(seed).sample(sorted(wins), 20):
            assert search(kernel, state, moves=[move]).move == (move if wins[move] else None)


def test_without_networks_none_is_compiled_and_late_searches_are_the_same(monkeypatch):
    rows = [row for row in known("benchmark.tsv") if row.position.ply > 2][::5]
    states = array_rules(RULES).rows(row.position.state for row in rows)
    late = np.array([row.position.ply > 3 for row in rows])
    usual = np.array(kernel_for(RULES).workspace().search(states))
    monkeypatch.delattr(Workspace, "_network")
    found = np.array(Workspace(RULES, limited=False, networks=False).search(states))
    assert (found[0] >= 0).tolist() == [row.won for row in rows]
    assert late.any() and (found == usual)[:, late].all()


def test_many_rows_are_answered_as_each_is_alone():
    arrays, workspace = array_rules(RULES), kernel_for(RULES).workspace(limited=True)
    states = arrays.rows(random_position(RULES, seed, 5).state for seed in range(600))
    chance, shape = np.random.default_rng(1), (len(states), len(RULES.placements))
    horizons, weights = chance.integers(6, 12, len(states)), chance.integers(0, 3, shape, np.uint8)
    refutations = np.full(shape, -1)
    together = np.array(workspace.search(states, None, horizons, weights, refutations))
    for row in range(len(states)):
        own = np.full((1, shape[1]), -1)
        alone = workspace.search(states[[row]], None, horizons[[row]], weights[[row]], own)
        assert (together[:, [row]] == alone).all() and (refutations[row] == own).all()


def wins_within(moves, plies):
    """By plain minimax, on the list of legal moves."""
    after = ([other for other in moves if not other & move] for move in moves)
    return plies > 0 and any(
        all(wins_within([m for m in left if not m & reply], plies - 2) for reply in left)
        for left in after
    )


def test_wide_nodes_near_the_horizon_agree_with_plain_minimax():
    rules = Rules("6x6")
    states = [random_position(rules, seed, 2).state for seed in range(100)]
    states = [state for state in states if rules.count_legal(state) > 128]
    workspace, horizons = kernel_for(rules).workspace(limited=True), np.full(len(states), 6)
    moves, _ = workspace.search(array_rules(rules).rows(states), None, horizons)
    assert (moves >= 0).tolist() == [wins_within(rules.legal(state), 3) for state in states]
    assert 0 < (moves >= 0).sum() < len(states)


def test_searches_of_one_position_build_on_each_other():
    kernel = Kernel(RULES)
    lost = next(r.position.state for r in known("benchmark.tsv") if not r.won)
    moves = [RULES.placements[move] for move in kernel.rank(lost)]
    assert search(kernel, lost, moves=moves[::2]).move is None
    assert search(kernel, lost, moves=moves[::2]).nodes == 1
    assert search(kernel, lost, moves=moves[1::2]).nodes > 1
    won = lost | moves[0]
    assert search(kernel, won, moves=RULES.legal(won)).move is not None


def test_a_search_does_not_depend_on_earlier_ones():
    first, second = (row.position.state for row in known("benchmark.tsv")[:2])
    kernel = Kernel(RULES)
    fresh = search(kernel, first)
    search(kernel, second)
    assert search(kernel, first) == fresh


def test_even_the_shortest_searches_can_be_stopped():
    (stop := Stop()).set()
    with pytest.raises(Stopped):
        search(kernel_for(RULES), random_position(RULES, 0, 7).state, stop)


def test_a_stopped_search_gives_no_value():
    kernel, stop = kernel_for(RULES), Stop()
    threading.Timer(0.05, stop.set).start()
    with pytest.raises(Stopped):
        search(kernel, 0, stop)
    assert_solves(kernel, known("positions.tsv")[:20])


def test_ranking_the_replies_to_an_opening_can_be_stopped():
    (stop := Stop()).set()
    with pytest.raises(Stopped):
        kernel_for(RULES).rank(RULES.placements[0], stop.check)


def test_no_search_loads_numba_and_a_known_answer_not_even_numpy(tmp_path):
    script = (
        f"import sys, pentodb; pentodb.Pentodb({str(tmp_path)!r}, board='4x4').solve(); "
        "print('numba' in sys.modules, 'numpy' in sys.modules)"
    )
    runs = [subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2)]
    assert runs == ["False True\n", "False False\n"]
