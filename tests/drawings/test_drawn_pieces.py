"""Files of drawn pieces, as people type and save them."""

import pytest

from pentodb import InputError
from pentodb.game.pieces import drawn_shape
from pentodb.notation.piece_sets import list_pieces

PIECES = ["#. #. ##", "### .#.", ".## ##."]
SHAPES = list(map(drawn_shape, PIECES))
SIDE_BY_SIDE = ["#...###...##", "#....#...##.", "##.........."]


@pytest.fixture
def read(tmp_path):
    def pieces_in(text):
        (file := tmp_path / "pieces.txt").write_text(text, encoding="utf-8", newline="")
        return list_pieces(file)

    return pieces_in


def drawn(cell="#", none=".", between="", titles=("", "", ""), row="{}\n", blank="\n"):
    return blank.join(
        title
        + "".join(
            row.format(between.join(cell if m == "#" else none for m in each)) for each in rows
        )
        for title, rows in zip(titles, map(str.split, PIECES), strict=True)
    )


@pytest.mark.parametrize(
    "text",
    [
        *(drawn(*marks) for marks in ["#.", "# ", "10", "X-", "o.", "*_", "█ "]),
        *(drawn("1", none, each, blank=each * 2 + "\n") for none in ("0", "") for each in ",;\t"),
        drawn("#", " ", " "),
        drawn("x", ".", "  "),
        drawn(row='"{}"\n'),
        drawn("x", " ", " | ", row="| {} |\n"),
        "\ufeff" + drawn(row="\t{}  \r\n", blank="\r\n\r\n"),
        drawn(blank="\n\n\n"),
        drawn(blank="\n---\n\n"),
        drawn(titles=("Elbow\n", "The tee\n\n", "skew:\n")),
        drawn(titles=("ell\n", "Tee\n", "ess\n")),
        drawn(titles=("1\n", "2.\n", "3)\n")),
        drawn("1", "0", titles=("Piece 1\n", "Piece 2\n", "Piece 3\n")),
        drawn(titles=("# an elbow\n", "// tee\n", "; the skew one\n")),
        "My pieces (from the box)\n\n```\n" + drawn() + "```\n\nThat is all.\n",
        "#.   // elbow\n#.\n##\n\n###\n.#.\n\n.##\n##. // S?\n",
        "\n".join(SIDE_BY_SIDE),
        "\n".join(SIDE_BY_SIDE).replace(".", " "),
        "\n".join(" ".join(row) for row in SIDE_BY_SIDE).replace(".", " "),
        "\n".join(",".join(row) for row in SIDE_BY_SIDE).replace(".", "").replace("#", "x"),
    ],
    ids=lambda text: text[:12],
)
def test_every_spelling_gives_the_same_pieces(read, text):
    assert [(piece.shape, piece.name) for piece in read(text)] == [(shape, "") for shape in SHAPES]


@pytest.mark.parametrize(
    "text",
    [
        drawn(titles=("A\n", "B\n", "C\n")),
        drawn(titles=("A\n\n", "B\n\n", "C\n\n")),
        drawn(titles=("A:\n", "Piece B\n", "# C piece\n")),
        drawn("x", "", ",", titles=("A,,\n", "B,,\n", "C,,\n"), blank=",,\n"),
        "A    B    C\n" + "\n".join(SIDE_BY_SIDE),
        "A\nA\nAA\n\nbbb\n b\n\n CC\nCC\n",
        "A\nA.\nA.\nAA\n\nB\nBBB\n.B.\n\nC\n.CC\nCC.\n",
        "ABBB.CC\nA.B.CC.\nAA.....\n",
    ],
    ids=lambda text: text[:12],
)
def test_pieces_keep_their_own_letters(read, text):
    assert [(piece.shape, piece.name) for piece in read(text)] == [*zip(SHAPES, "ABC", strict=True)]


@pytest.mark.parametrize(
    "text",
    [
        drawn(titles=("x2\n", "", "3x\n")),
        drawn(titles=("Elbow (2 copies)\n", "Tee, fits a 3x2 box\n", "Skew × 3\n")),
        drawn(titles=("L x2\n", "T\n", "S x3\n")),
        "x2  x1  x3\n" + "\n".join(SIDE_BY_SIDE),
        "\n\n".join(PIECES[n].replace(" ", "\n") for n in (0, 0, 1, 2, 2, 2)),
    ],
    ids=lambda text: text[:12],
)
def test_copies(read, text):
    assert [piece.shape for piece in read(text)] == [SHAPES[n] for n in (0, 0, 1, 2, 2, 2)]


def test_small_and_hollow_pieces(read):
    assert [len(piece.shape) for piece in read("#\n\n#\n#\n\n###\n#.#\n###\n")] == [1, 2, 8]
    assert [len(piece.shape) for piece in read("A\n\nBB\n\nOO\nOO\n")] == [1, 2, 4]
    assert [len(piece.shape) for piece in read("#   ##   ###\n")] == [1, 2, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("##\n\n##.#\n", "line 3: .* not one piece"),
        ("##\n\n## #\n", "line 3: .* not one piece"),
        ("##\n\ntitle\n###...\n...###\n", "line 4: .* not one piece"),
        ("##\n\n##\n#?\n##\n", "line 4: .*'\\?'"),
        ("##\n#\t#\n", "a tab could be any width"),
        ("+--+--+\n|  |  |\n+--+--+\n", "line 1, column 1: the field"),
        (drawn("X", "O"), "line 1: a piece is drawn with both 'X' and 'O'"),
        (drawn("■", "□"), "line 1: a piece is drawn with both"),
        (drawn("██", "  "), "may be one cell"),
        (drawn().replace("\n", "\n\n"), "a blank line follows every line"),
        ("#.  x2\n#.\n##\n", "line 1: .* both 'x' and '2'"),
        ("#  elbow\n#\n##\n", "line 1: a piece is drawn with both"),
        ("#.  elbow\n#.\n##\n", "line 1: a piece is drawn with both"),
        ("two of these x2\n" + "\n".join(SIDE_BY_SIDE), "line 1: cannot tell which"),
        ("#N/A,1,1\n1,1,0\n", "line 1, column 1: the field '#N/A'"),
        ("NaN,0\n1,0\n1,1\n", "line 1, column 1: the field 'NaN'"),
        ("x999999999\n##\n", "limit of 1024"),
        ("#" * 300, "line 1: .* limit"),
        ("#\n\n" * 40_000, "limit"),
        ("only some words\n", "draws no piece"),
    ],
    ids=lambda text: text[:12],
)
def test_a_fault_is_named_with_its_line(read, text, message):
    with pytest.raises(InputError, match=f"pieces.txt.*{message}"):
        read(text)
