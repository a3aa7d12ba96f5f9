"""The verifier's own rules and search, against the game's rules and known answers."""

import random
import threading
from functools import cache
from pathlib import Path

import pytest
from store_support import python

from pentodb.errors import Stopped
from pentodb.game.board import Board
from pentodb.game.cuts import cuts
from pentodb.game.position import Position
from pentodb.game.symmetry import symmetry_of
from pentodb.stop import Stop
from pentodb.verify.solver.layout import MAX_MOVES
from pentodb.verify.solver.root import winning_move
from pentodb.verify.solver.rules import rules_for

BOARDS = [Board(8, 8), Board(5, 5), Board(7, 9), Board(26, 2), Board(1, 64), Board(2, 2)]


def known(file):
    lines = (Path(__file__).parent / "known" / file).read_text().splitlines()
    return [line.split("\t") for line in lines]


def random_game(board, chance):
    state = 0
    while moves := board.legal_moves(state):
        yield state
        state |= chance.choice(moves)
    yield state


def solve(board, state, among=None):
    return winning_move(rules_for(board.width, board.height), state, Stop(), among)


@cache
def plainly_wins(moves):
    return any(not plainly_wins(tuple(m for m in moves if not m & move)) for move in moves)


@pytest.mark.parametrize("board", BOARDS, ids=str)
def test_both_sets_of_rules_agree(board):
    rules, symmetry = rules_for(board.width, board.height), symmetry_of(board)
    assert tuple(rules.moves) == board.placements
    for state in random_game(board, random.Random(1)):
        moves = board.legal_moves(state)
        assert [rules.moves[number] for number in rules.legal(state)] == moves
        assert rules.canonical(state) == symmetry.canonical(state)
        children = rules.children(state)
        assert children.keys() == {symmetry.canonical(state | move) for move in moves}
        assert all(symmetry.canonical(state | move) == c for c, move in children.items())
        assert set(rules.games(state)) == set(cuts(board, state))


def test_no_board_has_more_moves_than_a_level_holds():
    assert max(len(Board(w, 64 // w).placements) for w in range(1, 9)) == MAX_MOVES


def test_ancestors_come_from_every_cut():
    board, rules = Board(), rules_for(8, 8)
    state = Position.parse(board, "F:b1c1a2b2b3 L:c2d2e2f2c3").state
    earlier = ["start", "F:b1c1a2b2b3", "L:c2d2e2f2c3", "F:b1a2b2b3c3", "L:c1c2d2e2f2"]
    expected = {rules.canonical(Position.parse(board, text).state) for text in earlier}
    assert rules.ancestors(state) == expected


@pytest.mark.parametrize("board", [Board(8, 8), Board(5, 7), Board(21, 3), Board(1, 64)], ids=str)
def test_search_agrees_with_plain_recursion_on_every_move(board):
    chance, values = random.Random(2), set()
    for _ in range(12):
        for state in random_game(board, chance):
            moves = board.legal_moves(state)
            if len(moves) > 70:
                continue
            winners = {m for m in moves if not plainly_wins(tuple(board.legal_moves(state | m)))}
            assert solve(board, state) in (winners or {None})
            assert solve(board, state, [move for move in moves if move not in winners]) is None
            assert all(solve(board, state, [move]) == move for move in winners)
            values.add(bool(winners))
    assert values == {True, False}


def test_search_agrees_with_the_baseline_on_8x8():
    board = Board()
    rows = known("positions.tsv") + [r for r in known("benchmark.tsv") if r[0].count(" ") > 1][::8]
    for text, value, move, *_ in rows:
        state = Position.parse(board, text).state
        assert (solve(board, state) is not None) == (value == "win"), text
        if value == "win":
            assert solve(board, Position.parse(board, f"{text} {move}").state) is None, text


def test_search_agrees_with_the_baseline_on_empty_boards():
    for size, _, value, *_ in known("boards.tsv"):
        if (board := Board.parse(size)).size <= 32:
            assert (solve(board, 0) is not None) == (value == "win"), size


def test_a_position_too_large_for_one_word_a_move():
    board = Board()
    opening = Position.parse(board, "L:c4d4e4f4c5")
    rules = rules_for(8, 8)
    replies = [Position.parse(board, text).state for text in ("X:f6e7f7g7f8", "V:b1c1d1d2d3")]
    assert all(rules.is_legal(opening.state, reply) for reply in replies)
    assert solve(board, opening.state, replies) is None  # only the I piece refutes this opening
    strip = Board(1, 64)  # all 64 bits are cells; the first I ends the game
    assert solve(strip, 0) in strip.placements


def test_a_stopped_search_proves_nothing():
    stop = Stop()
    state = Position.parse(Board(), known("refutations.tsv")[0][0]).state
    solve(Board(2, 2), 0)
    threading.Timer(0.05, stop.set).start()
    with pytest.raises(Stopped):
        winning_move(rules_for(8, 8), state, stop)


def test_a_second_process_runs_the_cached_search_and_loads_no_solver():
    solve(Board(2, 2), 0)
    script = (
        "import sys, pentodb.verify.run, pentodb.verify.proof, pentodb.stop\n"
        "from pentodb.verify.solver import root, rules\n"
        "print(root.winning_move(rules.rules_for(4, 4), 0, pentodb.stop.Stop()))\n"
        "print([m for m in sys.modules if m.startswith(('pentodb.kernel', 'pentodb.solve'))])"
    )
    result = python("-c", script)
    assert (result.stdout, result.stderr) == ("None\n[]\n", "")
