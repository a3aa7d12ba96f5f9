"""Rules as data: what they are made from, how they are recorded, and what is refused."""

import pickle
import shlex

import pytest

from pentodb import InputError, Pentodb, Rules
from pentodb.notation.piece_sets import standard_pieces
from pentodb.store.lmdb.folder import default_folder
from tests.support.games import random_rules
from tests.support.known import KNOWN

VARIANTS = [line.split("\t") for line in (KNOWN / "variants.tsv").read_text().splitlines()]


def from_flags(flags):
    options = (part.split() for part in f" {flags}".split(" --")[1:])
    return Rules(**{name: value[0] if value else True for name, *value in options})


@pytest.mark.parametrize("flags", sorted({row[0] for row in VARIANTS}))
def test_known_variants(tmp_path, flags):
    rules = from_flags(flags)
    with Pentodb(tmp_path, rules=rules) as db:
        for _, game, value, moves in (row for row in VARIANTS if row[0] == flags):
            position = rules.parse(game)
            assert (db.solve(position).value, position.count_moves()) == (value, int(moves))
    assert Pentodb(tmp_path).rules is rules


def test_the_sets_have_their_known_sizes_and_orientations():
    pieces = [standard_pieces(size) for size in range(1, 7)]
    assert [len(each) for each in pieces] == [1, 1, 2, 5, 12, 35]
    assert [sum(len(p.orientations) for p in each) for each in pieces] == [1, 2, 6, 19, 63, 216]


def test_rules_read_back_from_every_form_that_they_are_written_in():
    drawn = "A=a1b1c1d1e1f1g1,L=a1a2a3a4a5a6b1b6,tetrominoes"
    every = {random_rules(seed) for seed in range(200)} | {Rules(pieces=drawn, hands="A,4:L")}
    for rules in every:
        assert Rules(**rules.arguments) is rules is eval(repr(rules))
        assert from_flags(shlex.join(rules.flags).replace("'", "")) is rules
        for text in (rules.description, rules.description.lower(), rules.description.upper()):
            assert Rules.described(rules.board, text) is rules
        assert pickle.loads(pickle.dumps(rules)) is rules
    assert len({default_folder(rules) for rules in every}) == len(every)


def test_one_game_spelt_in_several_ways_is_one_object():
    assert Rules(pieces="zyxwvutpnlif", holes="") is Rules(pieces="OQRS, PTUVWXYZ") is Rules()
    assert Rules(pieces="4:TSJOI") is Rules(pieces="Tetrominoes")
    assert Rules(holes="E4 d4") is Rules(holes=["d4", "e4"])
    mixed = Rules(pieces="LP,4:LO", hands="4:L,P")
    assert mixed.hands == (("4L", "P"), ("O", "L"))
    assert mixed is Rules(pieces="4:OL,PL", hands=["P", "4L"])


def test_a_file_of_drawn_pieces(tmp_path):
    file = tmp_path / "my pieces, drawn.txt"
    file.write_text("##\n##\n\n# # #\n  #\n\n1,1,1,1,1\n")
    assert Rules(pieces=str(file)) is Rules(pieces="4:OT,I")
    file.write_text("AAAAAAA\n\nBB\n")
    assert Rules(pieces=str(file), hands="B").hands == (("B",), ("A",))
    with pytest.raises(InputError, match="names no pieces"):
        Rules.described("8x8", f"pieces {tmp_path}")


@pytest.mark.parametrize(
    "drawing, message",
    [
        ("##\n\n#..\n.##\n", "line 3: .* not one piece"),
        ("##\n#\n\n#\n##\n", "line 4: the piece L of 3 cells is given twice"),
        ("#########", "line 1: a piece has 9 cells; the limit is 8"),
        ("\n..\n", "draws no piece"),
    ],
)
def test_a_bad_drawn_piece_is_named_with_its_line(tmp_path, drawing, message):
    (file := tmp_path / "pieces.txt").write_text(drawing)
    with pytest.raises(InputError, match=message):
        Rules(pieces=str(file))


@pytest.mark.parametrize(
    "arguments, message",
    [
        ({"holes": "d4,i1"}, "the hole i1 is off the 8x8 board"),
        ({"holes": "centre"}, "cannot read the hole"),
        ({"hands": "FL", "pieces": "FIN"}, "no piece 'L'"),
        ({"hands": "4:O"}, "4:O is not among the pieces"),
        ({"hands": "FF"}, "F twice"),
        ({"hands": ""}, "no piece is named"),
        ({"pieces": "FIF"}, "F of 5 cells is given twice"),
        ({"pieces": "4:LJ"}, "L of 4 cells is given twice"),
        ({"pieces": "4:F"}, "no piece of 4 cells is called F"),
        ({"pieces": "heptominoes"}, "give a set"),
        ({"pieces": "missing.txt"}, "cannot read missing.txt"),
        ({"pieces": "hexominoes,hexominoes"}, "70 pieces; the limit is 64"),
        ({"pieces": 5}, "given as text"),
        ({"board": "17x16"}, "the limit is 256"),
    ],
)
def test_bad_rules_name_their_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        Rules(**arguments)


@pytest.mark.parametrize(
    "arguments, game, message",
    [
        ({"hands": "FL"}, "I:a1b1c1d1e1", "I piece is in the second player's hand"),
        ({"hands": "IL"}, "I:a1b1c1d1e1 a2b2c2d2a3", "move 2 .* in the first player's hand"),
        ({"holes": "c1"}, "I:a1b1c1d1e1", "covers the hole c1"),
        ({"pieces": "FL"}, "a1b1c1d1e1", "none of the pieces in play"),
    ],
)
def test_a_move_against_the_rules_names_its_cause(arguments, game, message):
    rules = Rules(**arguments)
    rules.start.legal_moves()  # so that moves are known by name
    with pytest.raises(InputError, match=message):
        rules.parse(game)


def test_other_rules_are_refused_with_both_named(tmp_path):
    with Pentodb(tmp_path / "a", rules=Rules("4x4", misere=True, holes="a1")) as db:
        db.solve()
        db.export_to(tmp_path / "a.tsv")
    both = "`--board 4x4 --holes a1 --misere`, not `--board 4x4`"
    with pytest.raises(InputError, match=both):
        Pentodb(tmp_path / "a", board="4x4")
    with Pentodb(tmp_path / "b", board="4x4") as db:
        with pytest.raises(InputError, match=both):
            db.import_from(tmp_path / "a.tsv")
        with pytest.raises(InputError, match=both):
            db.merge(tmp_path / "a")
    with Pentodb(tmp_path / "c") as db:
        db.import_from(tmp_path / "a.tsv")
        assert db.rules.misere and db.query().source == "database"
