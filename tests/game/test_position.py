"""Rules, Position, Move and Value as a program meets them."""

import copy
import json
import pickle

import pytest

from pentodb import InputError, Rules
from tests.support.games import GAME, SMALL, SQUARE, is_won, random_position

ORMAN = "N:d4e4f4c5d5"


def test_the_tree_can_be_walked_without_text():
    def wins(position):
        return any(not wins(position.play(move)) for move in position.legal_moves())

    for seed in range(10):
        position = random_position(SMALL, seed, 1)
        assert wins(position) == is_won(SMALL, position.state)


@pytest.mark.parametrize("size", ["8x8", "3x7", "2x2"])
def test_legal_moves_are_the_placements_that_clash_with_nothing(size):
    rules = Rules(size)
    position = random_position(rules, size)
    assert position.is_over()
    while position.moves:
        position = position.undo()
        covered = {cell for move in position.moves for cell in move.cells}
        used = {move.piece for move in position.moves}
        everything = rules.start.legal_moves()
        free = [m for m in everything if m.piece not in used and covered.isdisjoint(m.cells)]
        assert position.legal_moves() == free and position.count_moves() == len(free) > 0
    assert position == rules.start


def test_positions_are_equal_if_their_cells_and_pieces_are():
    one = Rules().parse("F:b1c1a2b2b3 L:c2d2e2f2c3")
    other = Rules("8 X 8").parse("L:c1c2d2e2f2 F:b1a2b2b3c3")
    assert one == other and len({one, other}) == 1 and str(one) != str(other)
    assert one != one.undo() and SQUARE.start != SMALL.start


def test_every_image_has_one_canonical_form():
    images = [ORMAN, "N:c4d4e4e5f5", "N:d3d4d5e5e6"]
    [form] = {Rules().parse(text).canonical() for text in images}
    assert form.canonical() == form == Rules().parse(str(form))
    assert form != Rules().parse("N:e3f3c4d4e4").canonical()


def test_a_move_is_its_notation():
    [move] = Rules().parse("d5 c5 f4 e4 d4").moves
    assert (move, str(move), json.dumps(move)) == (ORMAN, ORMAN, f'"{ORMAN}"')
    assert (move.piece, move.cells[0], move.points[0]) == ("N", "d4", (3, 3))


def test_an_illegal_move_is_bad_input():
    position = SQUARE.parse("I:a1a2a3a4a5")
    for move, cause in [
        (position.moves[0], "I piece was used by move 1"),
        (Rules().parse(ORMAN).moves[0], "f4 is off the 5x5 board"),
        ("L:a1b1c1d1d2", "overlaps move 1 on a1"),
        ("", "one move, not 0"),
        (GAME.split(" ", 1)[1], "one move, not 2"),
    ]:
        with pytest.raises(InputError, match=cause):
            position.play(move)
    with pytest.raises(InputError, match="no move to take back"):
        SQUARE.start.undo()
    with pytest.raises(InputError, match="for the 5x5 board, not 4x5"):
        SMALL.parse(position)
    with pytest.raises(InputError, match="not int"):
        SMALL.parse(7)


def test_all_are_frozen_and_can_be_copied_and_pickled():
    position = SQUARE.parse(GAME)
    for thing, field in [(position, "moves"), (position.moves[0], "piece"), (SQUARE, "width")]:
        with pytest.raises(AttributeError):
            setattr(thing, field, None)
        for again in (pickle.loads(pickle.dumps(thing)), copy.deepcopy(thing)):
            assert again == thing and getattr(again, field) == getattr(thing, field)
    assert eval(repr(position)) == position
