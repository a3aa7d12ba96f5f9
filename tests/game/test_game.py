import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pentodb import InputError
from pentodb.rules import Rules
from tests.support.games import last_moves, random_position
from tests.support.known import known

RULES = Rules()
ORMAN = "N:d4e4f4c5d5"


def test_orientations_and_first_moves_match_the_published_counts():
    symmetry = RULES.symmetry
    openings = {symmetry.canonical(move) for move in RULES.placements}
    images = [len(set(symmetry.images(move))) for move in openings]
    assert sum(len(piece.orientations) for piece in RULES.pieces) == 63
    assert (len(RULES.placements), len(openings)) == (2308, 296)
    assert (images.count(8), images.count(4)) == (281, 15)


def test_positions_at_ply_two():
    moves = RULES.placements
    pairs = {a | b for i, a in enumerate(moves) for b in moves[:i] if not a & b}
    assert len(pairs) == 1_705_196


@pytest.mark.parametrize(
    ("text", "replies"), [(ORMAN, 1197), ("L:c4d4e4f4c5", 1181), ("N:e3f3c4d4e4", 1216)]
)
def test_replies_to_ormans_openings(text, replies):
    assert len(RULES.legal(RULES.parse(text).state)) == replies


@pytest.mark.parametrize("name", ["positions.tsv", "benchmark.tsv", "boards.tsv"])
def test_known_numbers_of_legal_moves(name):
    for position, _, _, legal_moves in known(name):
        assert len(position.rules.legal(position.state)) == legal_moves


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.sampled_from(["8x8", "5x7", "21x3", "2x26", "1x64", "6x6"]), st.integers(), st.integers(0, 9)
)
def test_symmetry_and_notation_hold_on_any_board(size, seed, plies):
    rules = Rules(size)
    position, symmetry = random_position(rules, seed, plies), rules.symmetry
    assert rules.parse(str(position)) == position
    assert rules.position_of(position.state).state == position.state
    moves = {move.state for move in position.moves}
    assert moves <= last_moves(rules, position.state)
    for turn, image in enumerate(symmetry.images(position.state)):
        assert symmetry.canonical(image) == min(symmetry.images(position.state))
        assert symmetry.undo(turn, image) == position.state
        assert all(symmetry.apply(turn, move) in rules.placement_index for move in moves)


def test_one_position_can_be_cut_in_two_ways():
    one = RULES.parse("F:b1c1a2b2b3 L:c2d2e2f2c3")
    other = RULES.parse("F:b1a2b2b3c3 L:c1c2d2e2f2")
    assert {frozenset(cut) for cut in RULES.cuts(one.state)} == {
        frozenset(move.state for move in one.moves),
        frozenset(move.state for move in other.moves),
    }


@pytest.mark.parametrize(
    "text",
    [
        "n:D5c5F4e4d4 i:a1a2a3a4a5",
        "d4e4f4c5d5,a1a2a3a4a5",
        "1. d4,e4,f4,c5,d5 2. a1, a2, a3, a4, a5",
        "1)N:d4e4f4c5d5\n2)I a1 a2 a3 a4 a5",
        "d4 e4 f4 c5 d5 a5 a4 a3 a2 a1",
        "start Nd4e4f4c5d5; Ia1a2a3a4a5",
    ],
)
def test_lenient_input(text):
    assert str(RULES.parse(text)) == f"{ORMAN} I:a1a2a3a4a5"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{ORMAN} I:d1d2d3d4d5", r"move 2 \(I:d1d2d3d4d5\): it overlaps move 1 on d4, d5"),
        (f"{ORMAN} a1b1b2c2d2", "move 2 .*the N piece was used by move 1"),
        ("I:a5a6a7a8a9", "a9 is off the 8x8 board"),
        ("I:a0a1a2a3a4", "a0 is off"),
        ("a1a2a3a4c1", "no pentomino"),
        ("L:d4e4f4c5d5", "form the N piece, not L"),
        ("A:d4e4f4c5d5", "no piece 'A'"),
        ("a1a1a2a3a4", "a1 is named twice"),
        ("d4,e4,f4,c5 a1,a2,a3,a4,a5", "move 1 .*5 cells, not 4"),
        ("a1a2a3a4a5a6", "5 cells, not 6"),
        ("hello", "cannot read 'hello'"),
        ("12", "holds no move"),
        ("a1" * 6000, "the limit is 10000"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_positions_name_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        RULES.parse(text)


@pytest.mark.parametrize(
    ("size", "message"),
    [
        ("17x16", "272 cells"),
        ("32x2", "32 files"),
        ("0x5", "no cells"),
        ("big", "not a board size"),
    ],
)
def test_bad_boards_are_refused(size, message):
    with pytest.raises(InputError, match=message):
        Rules(size)
