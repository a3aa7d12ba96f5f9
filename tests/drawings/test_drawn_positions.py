import pytest

from pentodb import InputError, Rules, read_positions

EMPTY = "........\n"


@pytest.mark.parametrize(
    ("board", "letter"),
    [
        ("A.......\n" * 5 + EMPTY * 3, "A"),
        (EMPTY * 3 + ". . b . . . . .\n" * 5, "B"),
        ("..1.....\n" * 5 + EMPTY * 3, "1"),
        ("IIIII...\nKK..KKK.\n" + EMPTY * 6, "K"),
    ],
    ids=lambda value: value[-8:].strip(),
)
def test_a_letter_that_is_no_piece_is_named(board, letter, tmp_path):
    (file := tmp_path / "board.txt").write_text(board)
    for read in (lambda: Rules().parse(board), lambda: list(read_positions(file))):
        with pytest.raises(InputError, match=f"there is no piece '{letter}'; the pieces are F I"):
            read()


@pytest.mark.parametrize("separator", ["", " ", ",", ";", "\t", " | "])
def test_a_board_from_a_spreadsheet(separator):
    rows = ["I....", "I....", "I....", "I...L", "ILLLL"]
    rules = Rules("5x5")
    assert rules.parse("\n".join(map(separator.join, rows))) == rules.parse("a1a2a3a4a5 b1c1d1e1e2")


def test_words_are_not_rows():
    assert Rules("5x5").parse("Start") == Rules("5x5").start
    holed = Rules("9x2", holes="a1")
    assert holed.parse("# so on...\n.........\n#........") == holed.start
