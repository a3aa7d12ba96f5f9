import pytest

from pentodb import InputError
from pentodb.tiling.puzzle import read_puzzle

BOARD = ("L#...", "L....", "L....", "LL..#", "##..#")


def read(text, pieces="PUY", **options):
    return read_puzzle(text, pieces, **options)


@pytest.mark.parametrize(
    "text",
    [
        "L#...\nL....\nL....\nLL..#\n##..#",
        "l-...\r\nl....\r\nl....\r\nll..*\r\n-*..-\r\n",
        "\ufeffL ...\rL....\rL....\rLL..\r  ..",
        "\n\n    Q ...  \n    Q....\t\n    q....\n    QQ..\n      ..\n  \n",
        "\tL ...\n\tL....\n\tL....\n\tLL..\n\t\xa0\xa0..\n",
    ],
)
def test_packed_drawings(text):
    puzzle = read(text)
    assert (puzzle.rows, puzzle.notes) == (BOARD, ())


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (" L   . . .\n L . . . .\n L . . . .\n L L . .\n     . .\n", "blank columns"),
        ("\n".join("  ".join(row) for row in BOARD), "blank columns"),
        ("\n\n".join(BOARD), "blank lines"),
        ("L ###\nL####\nL####\nLL##\n  ##\n", "'#' is read as a free cell"),
    ],
)
def test_says_which_reading_it_took(text, note):
    puzzle = read(text)
    assert puzzle.rows == BOARD
    assert note in puzzle.notes[0]


def test_rows_from_a_spreadsheet():
    assert read("\n".join("\t".join(row).replace("#", "") for row in BOARD)).rows == BOARD


def test_hashes_alone_draw_the_board():
    puzzle = read("  #\n ###\n  #\n", "X")
    assert (puzzle.rows, puzzle.notes) == (("#.#", "...", "#.#"), ())


def test_a_blank_line_between_parts_is_a_gap():
    assert read("...\n..\n\n.....\n", "IP").rows == ("...##", "..###", "#####", ".....")


def test_says_when_dots_and_hashes_could_swap():
    puzzle = read("...##\n..###\n", "P")
    assert puzzle.rows == ("...##", "..###")
    assert "the reverse would fit too" in puzzle.notes[0]


def test_says_when_spaced_and_packed_lines_mix():
    assert "line 2 looks spaced but line 1" in read(".....\n. . . . .\n", "IP").notes[0]


def test_conways_letters():
    assert read("5x4", "o, q r,S").pieces == "FILN"


def test_files(tmp_path):
    path = tmp_path / "board.txt"
    path.write_text("\r\n".join(BOARD), encoding="utf-8-sig", newline="")
    assert read(path).rows == read(str(path)).rows == BOARD
    path.write_text("\n".join(BOARD), encoding="utf-16")
    with pytest.raises(InputError, match="not UTF-8"):
        read(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n\n", "empty"),
        ("\n  ....\n  ..?.\n", r"line 3, column 5: unknown character '\?'"),
        ("..ı..\n", "line 1, column 3: unknown character"),
        (". . .\n. x x\n", "line 2, column 3: the piece X is drawn on 2 cells"),
        ("....\n.LLL\n.LL.\n", "line 2, column 2: the cells marked L form the P piece"),
        ("SSS.SS\n", r"line 1, column 1: the cells marked S \(Conway's N\) form no pentomino"),
        ("IIIII\nOOOOO\n", "drawn on 10 cells"),
        (". . . .\n . . . .\n", "line 2, column 2: the drawing looks spaced"),
        ("....\n\t....\n", "line 2, column 1: a tab"),
        ("#####.\n#####.\n#####.\n", "3 free cells, but .* cover 15; its 15 '#' would fit"),
        ("#####-\n#####-\n#####-\n", "0 free cells.*only mark"),
        ("." * 257 + "\n", "limit"),
        (".\n" * 257, "limit"),
        (" " * 500_001 + "\n", "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError, match=message):
        read(text)
