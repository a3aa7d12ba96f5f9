from types import SimpleNamespace

import pytest

from pentodb import InputError, TilingCount, tile
from pentodb.tiling.boards import Request, read_boards
from pentodb.tiling.kinds import read_kinds
from pentodb.tiling.painter import Painter

BOARD = ("L#...", "L....", "L....", "LL..#", "##..#")


def read_all(text, pieces="PUY", **options):
    return [
        SimpleNamespace(
            rows=Painter(puzzle).paint([])[0],
            pieces="".join(kind.name * kind.copies for kind in puzzle.kinds),
            notes=puzzle.notes,
            title=puzzle.title,
        )
        for puzzle in read_boards(text, Request(read_kinds(pieces, False), **options))
    ]


def read(text, pieces="PUY", **options):
    [board] = read_all(text, pieces, **options)
    return board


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
        (" L   . . .\n L . . . .\n L . . . .\n L L . .\n     . .\n", "read as spaced"),
        ("\n".join("  ".join(row) for row in BOARD), "read as spaced"),
        ("\n\n".join(BOARD), "read as spaced"),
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


def test_dots_are_free_even_if_the_hashes_would_fit_too():
    assert read("...##\n..###\n", "P").rows == ("...##", "..###")


@pytest.mark.parametrize(
    ("text", "option", "cause"),
    [
        (".....\n.....\n\n.....\n", "leave_out", "one board or several"),
        ("....\n" * 4 + "\n" + "....\n" * 4, "spare", "one board or several"),
        ("######\n" + "......\n" * 3, "leave_out", "18 free cells"),
        ("111111\n" * 3 + "000000\n", "leave_out", "18 of '1' and 6 of '0'.* --free"),
        ("#####\nIIIII\n", "leave_out", "both '#' and '.' would fit"),
    ],
)
def test_where_many_sizes_fit_a_count_settles_nothing(text, option, cause):
    with pytest.raises(InputError, match=cause):
        read_all(text, **{option: True})


def test_titles_part_boards_of_any_size():
    boards = read_all("One\n.....\n.....\n\nTwo\n.....\n", leave_out=True)
    assert [len(board.rows) for board in boards] == [2, 1]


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
        ("Box\n|\xa0|\xa0|\n", "line 2: put a mark in each box"),
        ("\n  ....\n  ..?.\n", r"line 3, column 5: unknown character '\?'"),
        ("..ı..\n", "line 1, column 3: unknown character"),
        (". . .\n. x x\n", "line 2, column 3: the piece X is drawn on 2 cells"),
        ("....\n.LLL\n.LL.\n", "line 2, column 2: the cells marked L form the P piece"),
        ("SSS.SS\n", r"line 1, column 1: the cells marked S \(Conway's N\) form no pentomino"),
        ("IIIII\nOOOOO\n", "line 2, column 1: the piece O .* is drawn more often than it is given"),
        (". . . .\n . . . .\n", "line 2, column 2: the drawing looks spaced"),
        ("....\n\t....\n", "line 2, column 1: a tab"),
        ("1111\n1111\n", "8 free cells, but the 3 pieces to place cover 15"),
        ("1110\n1111\n", "7 of '1' and 1 of '0', but the 3 pieces to place cover 15; --free"),
        ("1111100000\n" * 3, "both '1' and '0' would fit the pieces; --free"),
        ("11111\n10011\n11211\n", "line 3, column 3: unknown character '2'; .* 1 0 2, and --free"),
        ("1,NaN,1\n1,1,1\n", "line 1, column 2: the field 'NaN' is not a single mark"),
        ("+--+--+\n|  |  |\n+--+--+\n", "not a single mark"),
        (".....\n. . . . .\n", "line 2 looks spaced, but line 1 is packed"),
        ("██████████\n" * 3, "30 free cells"),
        ("[1, 1, 1, 1, 1]\n" * 3, "not a single mark"),
        ("one\n.....\n.....\n.....\n\ntwo\n....\n", r"line 7, the board has 4 free"),
        (".....\n.....\n\n.....\n.....\n", "as one board, .* 20 free .* As 2 boards, .* 10 free"),
        ("..\n..\n\n" * 1001, "1001 drawings; the limit is 1000"),
        ("." * 257 + "\n", "limit"),
        (".\n" * 257, "limit"),
        (" " * 500_001 + "\n", "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("mark", "1XxoO0█■*-+@I,|⬛")
def test_any_single_mark_draws_a_board(mark):
    assert read(f"{mark * 5}\n" * 3).rows == (".....",) * 3


NOTCHED = ("#....#", "......", "..#...")


def redrawn(free, none, between="", row="{}", rows=NOTCHED):
    cells = ((free if mark == "." else none for mark in each) for each in rows)
    return "".join(row.format(between.join(each)) + "\n" for each in cells)


@pytest.mark.parametrize(
    "text",
    [
        *(
            redrawn(*marks)
            for marks in ["10", "01", "XO", "ox", "X.", "#.", "#-", "█ ", "█░", "⬜⬛"]
        ),
        *(redrawn("1", none, between) for none in ("0", "") for between in ",;\t"),
        redrawn("1", "0", " "),
        redrawn("1.0", "", ","),
        redrawn("1.000e+00", "0.000e+00", ","),
        redrawn("TRUE", "FALSE", "\t"),
        redrawn("＃", "\u3000"),
        redrawn('"x"', '""', ","),
        "sep=;\nMy board;;;;;\n;;;;;\n" + redrawn("1", "", ";") + ";;;;;\n",
        redrawn("x", " ", "|", "|{}|"),
        "```\n" + redrawn(".", "#") + "```\n",
        "# a notched board\n#....#  // the top\n......\n..#...\n\nMade on 3 May\n",
        "Notched\n\n" + redrawn("1", "0", row="{}\n"),
    ],
    ids=lambda text: text[:12],
)
def test_boards_as_people_type_and_save_them(text):
    assert read(text).rows == NOTCHED


def test_a_flag_settles_which_mark_is_free():
    assert read("1111100000\n" * 3, free="0").rows == ("#####.....",) * 3
    assert read("...##\n..###\n", "P", free="#").rows == ("###..", "##...")
    assert read("XOXOX\nOXOXO\nXOXOX\n", free="XO").rows == (".....",) * 3
    with pytest.raises(InputError, match="does not have"):
        read("11111\n" * 3, free="x")


def test_a_mark_that_spells_a_piece_is_that_piece():
    assert read("IIIII\n", "I").rows == ("IIIII",)
    assert read("IIIII\n", "I", free="I").rows == read("LLLLL\n", "I").rows == (".....",)
    assert read("\n".join(BOARD).replace(".", "1").replace("#", "0")).rows == BOARD


def test_holes_count_towards_the_mark_that_fits():
    assert read("1110\n1110\n", "P", holes=[(2, 0)]).rows == ("...#", "..##")


@pytest.mark.parametrize(
    "titles",
    [("", "", ""), ("Box", "Two parts", "PLUS"), ("1.", "2.", "3."), ("3x5", "# halves", "A")],
)
@pytest.mark.parametrize("marks", [".#", "# ", "10", "X."])
def test_several_boards_are_read_in_turn(titles, marks):
    boards = [(".....",) * 3, (".....", ".....", "#####", "....."), NOTCHED]
    drawn = [redrawn(*marks, rows=rows).replace(marks[1] * 5, "") for rows in boards]
    found = read_all(
        "\n".join(f"{title}\n{each}" for title, each in zip(titles, drawn, strict=True))
    )
    assert [board.rows for board in found] == boards
    assert [board.title for board in found] == [title.strip("# ") for title in titles]


def test_gaps_that_add_up_to_the_pieces_do_not_join_two_boards():
    assert len(read_all("......\n....##\n###...\n..\n\n" * 3)) == 3


def test_one_iterator_runs_through_all_the_boards():
    text = "wide\n" + ".....\n" * 3 + "\nnotched\n" + "\n".join(NOTCHED)
    alone = [list(tile(board, pieces="FPU")) for board in ("5x3", "\n".join(NOTCHED))]
    assert alone[0] and list(tile(text, pieces="FPU")) == alone[0] + alone[1]
    tilings = tile(text, pieces="FPU")
    assert [(each.title, list(each)) for each in tilings.boards] == [
        ("wide", alone[0]),
        ("notched", alone[1]),
    ]
    found = alone[0] + alone[1]
    assert tilings.count() == TilingCount(len(found), sum(t.copies for t in found), True)
