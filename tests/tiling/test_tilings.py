import random
import tracemalloc
from itertools import islice
from xml.etree import ElementTree

import pytest

import pentodb
from pentodb import InputError, PentodbError, TilingCount, tile
from pentodb.tiling import bursts
from tests.support.known import known
from tests.support.tilings import (
    LETTERS,
    ORIENTATIONS,
    check_tiling,
    copies,
    marks,
    plain_tilings,
    squares_inside,
    turns,
)

BOARDS = known("tilings.json")
BY_NAME = {known["name"]: known for known in BOARDS}


def text(rows):
    return "\n".join(rows) + "\n"


def agrees_with_plain_search(board, pieces, spare=False):
    expected = plain_tilings(board, pieces)
    classes = {copies(board, grid) for grid in expected}
    options = {"pieces": pieces, "spare": spare, "workers": 1}
    everything = tile(text(board), symmetric=True, **options)
    assert sorted(tiling.grid for tiling in everything) == sorted(expected)
    distinct = list(tile(text(board), **options))
    assert len(distinct) == len(classes)
    assert {(copies(board, t.grid), t.copies) for t in distinct} == {(c, len(c)) for c in classes}
    counts = TilingCount(len(classes), len(expected), True)
    assert everything.count() == tile(text(board), **options).count() == counts
    return distinct


@pytest.mark.parametrize(
    ("boards", "distinct", "total"),
    [
        ((None, "6x10", "10 X 6", "6", "10"), 2339, 9356),
        (("5x12", "12x5", "5", "12"), 1010, 4040),
        (("4x15", "15×4", "4", "15"), 368, 1472),
        (("3x20", "20x3", "3", "20"), 2, 8),
        (("2x30", "1x60"), 0, 0),
    ],
)
def test_rectangles(boards, distinct, total):
    for board in boards:
        assert tile(board).count() == TilingCount(distinct, total, True)


@pytest.mark.parametrize("known", BOARDS, ids=list(BY_NAME))
def test_known_boards(known):
    board = known["board"]
    tilings = tile(text(board))
    grids = [tiling.grid for tiling in tilings]
    assert len(set(grids)) == len(grids) == known["distinct"]
    assert tilings.count() == TilingCount(known["distinct"], known["total"], True)
    for grid in grids:
        check_tiling(board, grid)


@pytest.mark.parametrize("name", ["lens with slit", "low bridge", "lopsided 7 by 11, two holes"])
def test_counts_survive_turns_and_flips(name):
    known = BY_NAME[name]
    for board in turns(known["board"]):
        assert tile(text(board)).count() == TilingCount(known["distinct"], known["total"], True)


def random_board(rng, pieces, extra):
    """A board that the pieces tile, perhaps in parts, with the first piece drawn in at times."""
    while True:
        width, height = rng.randint(3, 6), rng.randint(3, 6)
        cells = {}
        for letter in pieces * 20:
            dx, dy = rng.randrange(width), rng.randrange(height)
            shape = rng.choice(ORIENTATIONS[letter])
            points = [(x + dx, y + dy) for x, y in shape]
            fits = all(x < width and y < height and (x, y) not in cells for x, y in points)
            if fits and letter not in cells.values():
                cells |= dict.fromkeys(points, letter)
        rest = [(x, y) for x in range(width) for y in range(height) if (x, y) not in cells]
        if len(cells) == 5 * len(pieces) and len(rest) >= extra:
            drawn = pieces[0] if rng.random() < 0.3 else ""
            shown = {point: drawn if mark == drawn else "." for point, mark in cells.items()}
            shown |= dict.fromkeys(rng.sample(rest, extra), ".")
            rows = ["".join(shown.get((x, y), "#") for x in range(width)) for y in range(height)]
            return rows, pieces.removeprefix(drawn)


@pytest.mark.parametrize("extra", [0, 1, 5])
def test_random_boards_agree_with_a_plain_search(extra):
    rng = random.Random(extra)
    for _ in range(25):
        board, pieces = random_board(rng, "".join(rng.sample(LETTERS, rng.randint(2, 4))), extra)
        assert agrees_with_plain_search(board, pieces, spare=extra > 0)


@pytest.mark.parametrize(
    ("board", "pieces", "fewest_copies"),
    [
        (["#.#", "...", "#.#"], "X", 1),
        (["....."], "I", 1),
        (["..."] * 5, "UX", 2),
        (["....."] * 5, "IUX", 4),
        (["....."] * 5, "VW", 4),
        (["." * 22] * 3, "IX", 2),
        (["......"] * 6, "WX", 4),
    ],
)
def test_tilings_that_are_themselves_symmetric(board, pieces, fewest_copies):
    distinct = agrees_with_plain_search(board, pieces, spare=True)
    assert min(tiling.copies for tiling in distinct) == fewest_copies


def test_more_than_64_free_cells():
    comb = ["." * 13, "." * 13] + [".#" * 6 + "."] * 6
    assert len(marks(comb)) == 68
    assert len(agrees_with_plain_search(comb, "TUX", spare=True)) > 10
    board = ["." * 13] * 5
    tilings = list(tile(text(board), spare=True, limit=20))
    assert len(set(tilings)) == 20
    for tiling in tilings:
        check_tiling(board, tiling.grid)


def test_parts_far_apart_keep_their_coordinates():
    board = ["#" * 82] + ["#....." + "#" * 70 + ".....#"] * 6
    tilings = tile(text(board))
    for tiling in tilings:
        check_tiling(board, tiling.grid)
    # They are the tilings of the rectangle in which no piece crosses the middle.
    side_by_side = [t.grid for t in tile("10x6", symmetric=True)]
    split = [grid for grid in side_by_side if all(row[4] != row[5] for row in grid)]
    assert tilings.count() == TilingCount(len(split) // 4, len(split), True)
    assert split


def test_a_symmetry_maps_each_placed_piece_onto_itself():
    assert agrees_with_plain_search(["IIIII"] + ["....."] * 3, "LNV")[0].copies == 2
    # The covered cells are symmetric too, but the pieces on them are not.
    board = ["NNVVV", "LNNNV", "LLLLV"] + ["....."] * 3
    assert {tiling.copies for tiling in agrees_with_plain_search(board, "FPU")} == {1}


def test_a_game_position():
    position = "N:d4e4f4c5d5 I:a1a2a3a4a5 X:g6f7g7h7g8"
    board = ["......X.", ".....XXX", "......X.", "I.NN....", "I..NNN..", *["I......."] * 3]
    tilings = list(tile(start=position, spare=True))
    assert tilings == list(tile(text(board), spare=True))
    assert tilings
    for tiling in tilings:
        check_tiling(board, tiling.grid)


def test_a_position_on_a_board_too_large_for_a_game():
    board = text(["#" * 21 + "....."] * 4)
    tilings = tile(board, pieces="LNV", start="v1w1x1y1z1")
    drawn = ["#" * 21 + "....."] * 3 + ["#" * 21 + "IIIII"]
    assert list(tilings) == agrees_with_plain_search(drawn, "LNV") != []


def test_a_finished_board_has_one_tiling():
    (tiling,) = tile("20x3", limit=1)
    again = tile(str(tiling))
    assert [t.grid for t in again] == [tiling.grid]
    assert again.count() == TilingCount(1, 1, True)


@pytest.mark.parametrize("board", ["5x12", "9x9"])
def test_order_depends_on_neither_workers_nor_pauses(board, monkeypatch):
    options = {"spare": True, "pieces": None if board == "5x12" else "IX"}
    expected = list(tile(board, workers=1, **options))
    monkeypatch.setattr(bursts, "_STEPS_PER_BURST", 2_000)
    monkeypatch.setattr(bursts, "_MOST_NODE_WORDS", 4_000)
    assert list(tile(board, workers=3, **options)) == expected


@pytest.mark.parametrize(
    ("limit", "symmetric", "counts"),
    [
        (0, False, (0, 0, False)),
        (1, False, (1, 4, False)),
        (2, False, (2, 8, True)),
        (9, False, (2, 8, True)),
        (5, True, (2, 5, False)),
        (8, True, (2, 8, True)),
    ],
)
def test_limits(limit, symmetric, counts):
    tilings = tile("3x20", limit=limit, symmetric=symmetric)
    assert list(tilings) == list(tile("3x20", symmetric=symmetric))[:limit]
    unread = tile("3x20", limit=limit, symmetric=symmetric)
    assert tilings.count() == unread.count() == TilingCount(*counts)


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("symmetric", [False, True])
def test_count_includes_what_was_read(workers, symmetric):
    tilings = tile("5x12", workers=workers, symmetric=symmetric)
    assert len(list(islice(tilings, 301))) == 301
    assert tilings.count() == TilingCount(1010, 4040, True)
    assert list(tilings) == []


@pytest.mark.parametrize(("width", "height"), [(8, 8), (3, 30), (30, 3), (32, 32)])
def test_is_lazy_on_a_board_with_countless_tilings(width, height):
    tilings = list(islice(tile(f"{width}x{height}", spare=True), 50))
    assert len(set(tilings)) == 50
    for tiling in tilings:
        check_tiling(["." * width] * height, tiling.grid)


@pytest.mark.parametrize("workers", [1, 2])
def test_memory_does_not_grow_with_the_tilings(workers):
    tile("3x20").count()
    tracemalloc.start()
    try:
        counts = tile("7x6", pieces="FLPX", spare=True, workers=workers).count()
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 8_000_000 < 42 * counts.distinct  # a tiling takes 42 bytes at the least


def test_an_interrupted_count_is_never_reported_as_complete(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    tilings = tile("5x12", workers=1)
    monkeypatch.setattr(bursts.Search, "burst", interrupt)
    with pytest.raises(KeyboardInterrupt):
        tilings.count()
    with pytest.raises(PentodbError, match="interrupted"):
        tilings.count()


@pytest.mark.parametrize("pieces", ["LPX", "L,4:LL,H07"])
def test_contact_sheet_shows_every_piece_where_it_lies(pieces):
    tilings = list(tile("5x4", pieces=pieces, spare=True))
    sheet = ElementTree.fromstring(pentodb.contact_sheet(tilings))
    for panel, tiling in zip(sheet.findall("{*}g"), tilings, strict=True):
        shown = {
            (int(float(r.get("x"))), int(float(r.get("y")))): "." for r in panel.findall("{*}rect")
        }
        for use in panel.findall("{*}use"):
            path, label = sheet.find(f"{{*}}defs/{{*}}g[@id='{use.get('href')[1:]}']")
            for x, y in squares_inside(path.get("d")):
                shown[int(use.get("x")) + x, int(use.get("y")) + y] = label.text
        named = {(x, y): piece.piece for piece in tiling.pieces for y, x in piece.cells}
        assert shown == marks(tiling.grid) | named
        assert len(panel.findall("{*}use")) == len(tiling.pieces)
    assert tilings
    assert "No tilings" in pentodb.contact_sheet([])


@pytest.mark.parametrize(
    ("board", "options", "message"),
    [
        ("8x8", {}, "64 free cells, but the 12 pieces to place cover 60; --spare"),
        ("5x5", {"spare": True}, "25 free cells, but the 12 pieces to place cover 60$"),
        ("5x5", {}, "cover 60; --leave-out"),
        ("8x8", {"leave_out": True}, "64 free cells, but the 12 pieces to place cover 60$"),
        ("5x5", {"spare": True, "leave_out": True}, "give --spare, .* or --leave-out"),
        ("0x10", {}, "0 free cells"),
        ("0x10", {"leave_out": True}, "0 free cells"),
        ("6x10", {"pieces": "Yx0"}, "copies must be from 1 to 1024"),
        ("6x10", {"pieces": "Yx999999999"}, "copies must be from 1 to 1024"),
        ("6x10", {"pieces": "LYx999", "leave_out": True}, "over 1024 pieces"),
        ("7", {}, "60 cells, which make no rectangle 7 wide"),
        ("999999999x999999999", {}, "limit is 256 cells a side"),
        ("40x40", {"spare": True}, "1600 free cells; the limit is 1024"),
        ("6by10", {}, "neither a size"),
        (".", {}, "cannot read"),
        ("6x10", {"pieces": "FA"}, "no piece of 5 cells is called A"),
        ("6x10", {"pieces": "FR,4:O"}, "60 free cells, but the 3 pieces to place cover 14"),
        ("6x10", {"pieces": []}, "no piece is named"),
        ("6x10", {"pieces": 5}, "given as text"),
        ("6x10", {"pieces": "I" * 205}, "cover 1025 cells; the limit is 1024"),
        ("6x10", {"pieces": "A=a1b1,A=a1b1c1d1e1f1,A=a1b1c1d1e1a2"}, "two pieces are called A"),
        ("8x8", {"holes": "a1"}, "63 free cells besides its holes, but .* cover 60"),
        ("8x8", {"holes": "a1,i1"}, "the hole i1 is off the 8x8 board"),
        ("8x8", {"holes": "centre"}, "cannot read the hole 'centre'"),
        (".#\n..\n", {"holes": "b2"}, "the hole b2 is not a free cell"),
        ("5x2", {"pieces": "PP", "one_sided": True, "start": "a1a2b1b2c2"}, "is flipped"),
        ("6x10", {"pieces": ""}, "no piece is named"),
        ("6x10", {"start": "N:e4f4g4d5e5"}, "g4 is off the 6x10 board"),
        ("6x10", {"start": "a1a2a3a4a5 a5b5c5d5d6"}, "move 2: a5 is not a free cell"),
        ("6x10", {"start": "a1a2a3a4a5 b1b2b3b4b5"}, "move 2: the I piece is already"),
        ("6x10", {"limit": -1}, "limit"),
        ("6x10", {"workers": 0}, "workers"),
    ],
)
def test_bad_input_is_refused_before_any_search(board, options, message):
    with pytest.raises(InputError, match=message):
        tile(board, **options)
