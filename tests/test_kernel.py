import os
import random
import subprocess
import sys
import threading

import numpy as np
import pytest
from known_answers import known
from proofs import is_won, random_position

from pentodb.errors import Stopped
from pentodb.game.board import Board
from pentodb.kernel import layout
from pentodb.kernel.tuning import PlyTuning
from pentodb.solve.kernel import Engine, engine_for
from pentodb.stop import Stop

BOARD = Board()


def assert_solves(engine, rows):
    for position, won, _ in rows:
        move = engine.solve(position.state).move
        assert (move is not None) == won, position
        if move:
            assert move in position.board.legal_moves(position.state)
            assert engine.solve(position.state | move).move is None, position


@pytest.mark.parametrize(("size", "plies"), [("4x5", 0), ("5x5", 1), ("3x10", 2), ("8x8", 6)])
def test_agrees_with_plain_minimax(size, plies):
    board = Board.parse(size)
    values = set()
    for seed in range(100):
        state = random_position(board, seed, plies + seed % 3).state
        move = engine_for(board).solve(state).move
        assert (move is not None) == is_won(board, state)
        assert move is None or not (move & state or is_won(board, state | move))
        values.add(move is None)
    assert values == {True, False}


@pytest.mark.parametrize("name", ["positions.tsv", "benchmark.tsv"])
def test_known_values(name):
    assert_solves(engine_for(BOARD), known(name))


@pytest.mark.parametrize("row", known("boards.tsv"), ids=lambda row: str(row.position.board))
def test_known_empty_boards(row):
    assert_solves(engine_for(row.position.board), [row])


@pytest.mark.parametrize("size", ["2x2", "1x5", "1x64", "26x2"])
def test_boards_with_few_moves_or_none(size):
    board = Board.parse(size)
    state = random_position(board, 0, 5 if size == "26x2" else 0).state
    assert (engine_for(board).solve(state).move is not None) == is_won(board, state)


@pytest.mark.parametrize("weight", [0.1, 1e30, np.nan])
def test_no_ordering_changes_a_value(weight):
    """Nonsense networks, and vetting so impatient that nearly every candidate is put off."""
    chance = np.random.default_rng(1)
    network = chance.normal(size=layout.NETWORK // 4).astype(np.float32) * np.float32(weight)
    vetting = PlyTuning(network=1, likeness=2, probes=3, patience=1, hazard=1, setback=1)
    rows = [
        row for row in known("benchmark.tsv") if row.position.ply == 3 and row.legal_moves < 400
    ]
    assert {row.won for row in rows[:12]} == {True, False}
    engine = Engine(BOARD)
    engine.workspace.tune({3: vetting, 4: PlyTuning(network=1)}, {3: network, 4: network})
    assert_solves(engine, rows[:12])


def test_a_search_of_some_moves_speaks_only_of_those():
    engine = engine_for(BOARD)
    for seed in range(10):
        state = random_position(BOARD, seed, 4).state
        wins = {m: engine.solve(state | m).move is None for m in BOARD.legal_moves(state)}
        losing = [move for move, won in wins.items() if not won]
        assert engine.solve(state, moves=losing).move is None
        for move in random.Random(seed).sample(sorted(wins), 20):
            assert engine.solve(state, moves=[move]).move == (move if wins[move] else None)


def test_hands_of_one_position_build_on_each_other():
    engine = Engine(BOARD)
    lost = next(r.position.state for r in known("benchmark.tsv") if not r.won)
    moves = engine.rank(lost)
    assert engine.solve(lost, moves=moves[::2]).move is None
    assert engine.solve(lost, moves=moves[::2]).nodes == 1
    assert engine.solve(lost, moves=moves[1::2]).nodes > 1
    won = lost | moves[0]
    assert engine.solve(won, moves=BOARD.legal_moves(won)).move is not None


def test_a_search_does_not_depend_on_earlier_ones():
    first, second = (row.position.state for row in known("benchmark.tsv")[:2])
    engine = Engine(BOARD)
    fresh = engine.solve(first)
    engine.solve(second)
    assert engine.solve(first) == fresh


def test_a_stopped_search_gives_no_value():
    engine, stop = engine_for(BOARD), Stop()
    threading.Timer(0.05, stop.set).start()
    with pytest.raises(Stopped):
        engine.solve(0, stop)
    assert_solves(engine, known("positions.tsv")[:20])


def test_two_processes_share_a_cache_without_any_vector_instructions(tmp_path):
    script = (
        "from test_kernel import *; "
        "assert_solves(engine_for(BOARD), known('positions.tsv') + known('benchmark.tsv')[::25])"
    )
    plain_cpu = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    options = {
        "cwd": os.path.dirname(__file__),
        "env": os.environ | plain_cpu | {"PENTODB_CACHE": str(tmp_path)},
    }
    first, second = (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, **options)
        for _ in range(2)
    )
    assert (first.returncode, second.returncode) == (0, 0), first.stderr + second.stderr
    assert "Compiling" in first.stderr
    assert second.stderr == ""


def test_a_known_answer_does_not_load_numba(tmp_path):
    script = (
        f"import sys, pentodb; pentodb.Pentodb({str(tmp_path)!r}, board='4x4').solve(); "
        "print('numba' in sys.modules)"
    )
    runs = [subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2)]
    assert runs == ["True\n", "False\n"]
