import random

from pentodb.build.open_pairs import OpenPairs
from pentodb.game.board import Board
from pentodb.game.symmetry import symmetry_of


def test_counts_the_open_pairs_that_a_third_move_would_settle():
    board, chance = Board(5, 4), random.Random(3)
    canonical = symmetry_of(board).canonical
    pairs = sorted({canonical(a | b) for a in board.placements for b in board.legal_moves(a)})
    still_open = set(chance.sample(pairs, len(pairs) // 2))
    open_pairs = OpenPairs(board, pairs)
    for state in set(pairs) - still_open:
        open_pairs.close(state)

    first, second = board.placements[0], board.legal_moves(board.placements[0])[0]
    counts = open_pairs.also_settled(first | second)
    expected = {
        third: (canonical(first | third) in still_open) + (canonical(second | third) in still_open)
        for third in board.legal_moves(first | second)
    }
    assert set(expected.values()) == {0, 1, 2}
    assert {third: counts[board.placement_index[third]] for third in expected} == expected
