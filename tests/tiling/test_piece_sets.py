"""Tilings with other pieces, copies, one-sided pieces and holes."""

import random
import re
import shlex
from collections import Counter
from itertools import islice, product

import pytest
from click.testing import CliRunner

from pentodb import InputError, Rules, TilingCount, tile
from pentodb.cli.main import main
from pentodb.game.pieces import drawn_shape, neighbours, normalize, parts_of, rotations
from pentodb.notation.piece_sets import list_pieces, standard_pieces
from pentodb.tiling import bursts, stream
from pentodb.tiling.stream import time_left
from tests.support.known import DOCS, known
from tests.support.multisets import all_tilings, classes_of, full_covers, ways_to_lie

CALENDAR = DOCS / "examples/calendar-board.txt", DOCS / "examples/calendar-pieces.txt"


def cells_of(tiling):
    return frozenset(frozenset((x, y) for y, x in piece.cells) for piece in tiling.pieces)


def check(tiling, shapes, one_sided=False):
    """It has just these pieces, and its grid shows each apart from its neighbours."""
    pieces = cells_of(tiling)
    assert Counter(ways_to_lie(p, one_sided) for p in pieces) == Counter(
        ways_to_lie(shape, one_sided) for shape in shapes
    )
    marked = {}
    for y, row in enumerate(tiling.grid):
        for x, mark in enumerate(row):
            marked.setdefault(mark, []).append((x, y))
    shown = [parts_of(points) for mark, points in marked.items() if mark not in ".#"]
    assert {frozenset(part) for parts in shown for part in parts} == pieces


def shapes_of(pieces):
    return [piece.shape for piece in list_pieces(pieces)]


@pytest.mark.parametrize("row", known("piece-sets.json"), ids=lambda row: row["arguments"])
def test_known_counts(row):
    printed = CliRunner().invoke(main, ["tile", *shlex.split(row["arguments"])]).stdout
    *grids, counts = printed.split("\n\n")
    assert counts == f"distinct: {row['distinct']}\ntotal: {row['total']}\n"
    assert len(set(grids)) == row["distinct"]


def test_holes_as_text_or_as_a_list():
    assert tile("8x8", holes="d4,e4 D5;e5").count() == TilingCount(65, 520, True)
    assert tile(8, holes=["d4", "e4", "d5", "e5", "d4"]).count().distinct == 65


def random_puzzle(rng):
    """Pieces cut from a small rectangle, so that most can be put back. Some cuts are holes."""
    width, height = rng.randint(1, 4), rng.randint(2, 4)
    left, parts = set(product(range(width), range(height))), []
    while left:
        part, size = [min(left)], rng.choice([2, 3, 4, 4, 4, 5, 6])
        while len(part) < size and (
            near := sorted({n for p in part for n in neighbours(p)} & left - {*part})
        ):
            part.append(rng.choice(near))
        left -= set(part)
        parts.append(part)
    parts.sort(key=len, reverse=True)
    kept = max(1, min(5, len(parts) - rng.choice([0, 0, 1])))
    cells = {point for part in parts[: kept + rng.choice([0, 0, 1])] for point in part}
    rows = ("".join(".#"[(x, y) not in cells] for x in range(width)) for y in range(height))
    return "\n".join(rows) + "\n", frozenset(cells), parts[:kept]


def spelt(shapes):
    names = (f"{chr(97 + x)}{9 - y}" for shape in shapes for x, y in shape)
    return [
        f"{'AB'[n // 100]}{n % 100}={''.join(islice(names, len(shape)))}"
        for n, shape in enumerate(shapes)
    ]


@pytest.mark.parametrize("one_sided", [False, True])
def test_random_multisets_agree_with_a_plain_search(one_sided, monkeypatch):
    monkeypatch.setattr(bursts, "_STEPS_PER_BURST", 40)
    monkeypatch.setattr(bursts, "_MOST_NODE_WORDS", 0)
    rng, seen = random.Random(one_sided), Counter()
    for number in range(120):
        board, cells, shapes = random_puzzle(rng)
        classes = classes_of(cells, all_tilings(cells, shapes, one_sided))
        options = {"pieces": spelt(shapes), "one_sided": one_sided, "workers": 1 + number % 3}
        options["spare"] = len(cells) > sum(map(len, shapes))
        every = list(tile(board, symmetric=True, **options))
        assert Counter(map(cells_of, every)) == Counter(classes.keys())
        distinct = list(tile(board, **options))
        assert Counter(classes[cells_of(t)] for t in distinct) == Counter({*classes.values()})
        for tiling in distinct[:20]:
            assert tiling.copies == len(classes[cells_of(tiling)])
            check(tiling, shapes, one_sided)
        assert tile(board, **options).count() == TilingCount(len(distinct), len(every), True)
        seen.update(tiling.copies for tiling in distinct)
    assert seen.keys() == {1, 2, 4, 8}


@pytest.mark.parametrize("one_sided", [False, True])
def test_leaving_pieces_out_agrees_with_trying_each_subset(one_sided, monkeypatch):
    monkeypatch.setattr(bursts, "_STEPS_PER_BURST", 40)
    monkeypatch.setattr(bursts, "_MOST_NODE_WORDS", 0)
    rng, uneven = random.Random(one_sided), 0
    for number in range(40):
        board, cells, shapes = random_puzzle(rng)
        shapes += random_puzzle(rng)[2][-3:]
        if one_sided:  # with both faces of every piece, each flip of the board is a symmetry
            shapes = shapes[-4:] + [normalize((-x, y) for x, y in s) for s in shapes[-4:]]
        if sum(map(len, shapes)) < len(cells):
            continue
        classes = classes_of(cells, full_covers(cells, shapes, one_sided))
        options = {"pieces": spelt(shapes), "one_sided": one_sided, "workers": 1 + number % 3}
        every = list(tile(board, leave_out=True, symmetric=True, **options))
        assert Counter(map(cells_of, every)) == Counter(classes.keys())
        counts = TilingCount(len({*classes.values()}), len(every), True)
        assert tile(board, leave_out=True, **options).count() == counts
        uneven += len({len(tiling.pieces) for tiling in every}) > 1
    assert uneven > 5


def test_a_staircase_leaves_out_one_pentomino():
    stairs = "".join("." * length + "\n" for length in range(1, 11))
    assert tile(stairs, leave_out=True).count() == TilingCount(580, 1160, True)  # Polyform Puzzler
    tiling = next(tile(stairs, leave_out=True))
    assert len(tiling.pieces) == 11
    assert list(tile(str(tiling), leave_out=True))[0].grid == tiling.grid
    assert tile("4x4", leave_out=True).count() == TilingCount(0, 0, True)
    assert tile("6x6", pieces="2:Ix999", leave_out=True).count() == TilingCount(930, 6728, True)


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("Yx3", "YYY"),
        ("XX2, 4:T x2,L×1", "XX,4:TT,L"),
        ("LP*2", "LPLP"),
        ("H07x2,dominoesx2", "H07,H07,dominoes,dominoes"),
        ("A=a1b1x2,B=w2x2", "A=a1b1,A=a1b1,B=a1b1"),
    ],
)
def test_a_number_of_copies(short, long):
    assert list_pieces(short) == list_pieces(long)


@pytest.mark.parametrize(
    ("board", "pieces", "one_sided", "counts"),
    [
        ("4x2", "4:LL", False, (1, 2)),
        ("4x2", "4:LL", True, (1, 1)),  # its mirror image needs two Js
        ("4x2", "4:LJ", True, (0, 0)),
        ("4x4", "2:" + "I" * 8, False, (9, 36)),
        ("6x6", "2:" + "I" * 18, False, (930, 6728)),
        ("14x15", "hexominoes", False, (0, 0)),  # by the colours of a chessboard, at once
    ],
)
def test_copies_and_mirror_images(board, pieces, one_sided, counts):
    assert tile(board, pieces=pieces, one_sided=one_sided).count() == TilingCount(*counts, True)


def test_a_one_sided_letter_is_the_face_that_it_looks_like():
    faces = {"4:L": "#. #. ##", "4:J": ".# .# ##", "4:S": ".## ##.", "4:Z": "##. .##"}
    faces |= {"L": "#. #. #. ##", "Y": ".# ## .# .#", "F": ".## ##. .#.", "F'": "##. .## .#."}
    for letter, rows in faces.items():
        [listed] = list_pieces(letter)
        assert listed.shape in rotations(drawn_shape(rows))
        board = rows.replace(" ", "\n") + "\n"
        [tiling] = tile(board, pieces=letter, one_sided=True, free="#")
        assert tiling.pieces[0].piece == letter.removeprefix("4:")


@pytest.mark.parametrize(
    ("board", "pieces", "one_sided"),
    [
        ("9x10", "pentominoes", True),
        ("8x10", "tetrominoes," * 4, False),
        ("8x11", "pentominoes,tetrominoes,trominoes,dominoes", False),
        ("15x15", "Y" * 45, False),
        ("32x32", "2:" + "I" * 512, False),
        (("." * 11 + "\n") * 19 + "#####.#####", "hexominoes", False),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_large_puzzle_gives_its_first_tiling_which_reads_back(board, pieces, one_sided):
    tiling = next(tile(board, pieces=pieces, one_sided=one_sided))
    shapes = shapes_of(pieces)
    if one_sided:
        shapes += [m for s in shapes if (m := normalize((-x, y) for x, y in s)) not in rotations(s)]
    check(tiling, shapes, one_sided)
    [again] = tile(str(tiling), pieces=pieces, one_sided=one_sided)
    assert (again.grid, again.pieces) == (tiling.grid, tiling.pieces)


def test_sets_of_several_words_agree_with_a_plain_search():
    # A window is long on a board that is wide both ways; slots are many with many pieces.
    rows = ["....." + "#" * 29] * 2 + ["#" * 34] * 30 + ["#" * 29 + "....."] * 2
    cells = frozenset((x, y) for y, row in enumerate(rows) for x in range(34) if row[x] == ".")
    pieces = "IP,4:L,3:LL"
    tilings = tile("\n".join(rows), pieces=pieces, symmetric=True)
    assert Counter(map(cells_of, tilings)) == Counter(all_tilings(cells, shapes_of(pieces), False))


def test_leaving_out_among_more_slots_than_a_word_holds():
    cells, pieces = frozenset(product(range(4), range(3))), "pentominoes,4:LT,3:L"
    tilings = tile("4x3", pieces=pieces, leave_out=True, symmetric=True)
    assert Counter(map(cells_of, tilings)) == Counter(full_covers(cells, shapes_of(pieces), False))
    assert tilings.count().total > 0


def test_placed_copies_may_change_places():
    board = "II..II\nii..ii\n"
    assert tile(board, pieces="2:IIIIII").count() == TilingCount(2, 2, True)
    assert tile("6x2", pieces="2:IIIIII", start="a1a2 f1f2").count() == TilingCount(4, 5, True)


def test_a_position_brings_its_rules():
    position = Rules("5x5", pieces="FLPU,4:O", holes="c3").start
    assert tile(start=position).count() == TilingCount(1, 8, True)


def test_the_calendar_has_a_tiling_for_every_day():
    board, pieces = CALENDAR
    shapes = shapes_of(pieces)
    months = [f"{file}{rank}" for rank in (7, 6) for file in "abcdef"]
    days = [f"{file}{rank}" for rank in (5, 4, 3, 2, 1) for file in "abcdefg"][:31]
    for day, month in zip(days, months * 3, strict=False):
        tiling = next(tile(board, pieces=pieces, holes=[month, day], workers=1))
        check(tiling, shapes)
        assert sorted(piece.piece for piece in tiling.pieces) == list("LNPRUVYZ")
        for file, rank in (month, day):
            assert tiling.grid[7 - int(rank)][ord(file) - 97] == "#"


def test_puzzles_past_a_limit_are_refused(tmp_path):
    (file := tmp_path / "pieces.txt").write_text("#" * 17)
    with pytest.raises(InputError, match="line 1: a piece is 17 cells long; the limit is 16"):
        tile("17x1", pieces=file)
    sixes = [piece.shape for piece in standard_pieces(6)]
    grown = ({*shape, near} for shape in sixes for cell in shape for near in neighbours(cell))
    sevens = {ways_to_lie(shape, False): normalize(shape) for shape in grown if len(shape) == 7}
    terms = spelt(sevens.values())
    with pytest.raises(InputError, match="143 different pieces; the limit is 128"):
        tile("30x30", pieces=[*terms, "hexominoes"])


@pytest.mark.parametrize("workers", [1, 2])
def test_progress_follows_the_search(workers, monkeypatch):
    monkeypatch.setattr(stream, "_FIRST_REPORT_SECONDS", 0)
    monkeypatch.setattr(stream, "_REPORT_SECONDS", 0)
    reports = []
    options = {"pieces": "pentominoes,4:O", "workers": workers}
    tile("8x8", progress=lambda *report: reports.append(report), **options).count()
    _, halfway, total = reports[len(reports) // 2]
    assert reports[0][1] < 20 < halfway < 80 < reports[-1][1] <= total == 100
    assert "distinct so far, about 1 s left" in reports[-1][0]
    assert [time_left(s) for s in (95, 200, 1e6, 1e99)] == [
        "about 95 s",
        "about 3 min",
        "about 12 days",
        "over a century",
    ]


def test_the_manuals_examples_have_the_counts_that_it_gives(monkeypatch):
    monkeypatch.chdir(DOCS.parent)
    rows = re.findall(r"\| `(.*)` \| (\d+) \| (\d+) \|", (DOCS / "tilings.md").read_text())
    assert len(rows) == 5
    for arguments, distinct, total in rows:
        printed = CliRunner().invoke(main, ["tile", "--count", *arguments.split()]).stdout
        assert printed == f"distinct: {distinct}\ntotal: {total}\n"
