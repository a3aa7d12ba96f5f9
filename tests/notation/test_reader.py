"""The one reader: all that pentodb prints is read back, and a fault is laid on its own move."""

import random
import re
from urllib.parse import quote, urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pentodb import InputError, Pentodb, Rules, draw, read_game, read_positions, tile
from pentodb.game.pieces import PENTOMINOES, Piece
from pentodb.notation.games import read_placements
from pentodb.notation.left_out import left_out
from tests.support.commands import cli, cli_json, refusal
from tests.support.games import GAME, SQUARE, random_position, random_rules
from tests.support.variants import EVERYTHING, VARIANTS

pytestmark = pytest.mark.usefixtures("isolated")

RULES = Rules()
N, LONG = "N:d4e4f4c5d5", "I:a1a2a3a4a5"
X, L = "X:g6f7g7h7g8", "L:e1f1g1h1h2"
PAGE = "http://127.0.0.1:8000/"
SEEDED = settings(derandomize=True, deadline=None, max_examples=100)
BOARDS = st.sampled_from(["8x8", "5x5", "5x7", "21x3", "26x2", "2x26", "1x64", "5x1", "1x1"])
UNUSUAL = [
    Rules("15x15", pieces="hexominoes", holes="h8,a15"),
    Rules("26x1", pieces="1:O,2:I,3:I,4:I,I,H01", holes="a1,z1"),
    Rules("3x3", pieces="1:O,trominoes", holes="a3,b3,c3", hands="O"),
    Rules("6x11", pieces="A1=a1b1,B=a1,D01=a1b1c1d1e1f1a2,H=a1a2b1,H07", hands="A1,H"),
    *VARIANTS,
]
ANY_RULES = st.one_of(BOARDS.map(Rules), st.integers().map(random_rules), st.sampled_from(UNUSUAL))


def warning(text, rules=RULES):
    return left_out(rules, text, rules.parse(text).moves)


def addresses(game):
    query = f"position={'+'.join(game.moves)}&" if game.moves else ""
    plain = f"{PAGE}?{query}engine=second#openings"
    encoded = {"level": "easy", "position": str(game)}
    return [
        plain,
        plain.removeprefix("http://"),
        f"<{plain}>",
        quote(plain, safe=""),
        f"{PAGE}?{urlencode(encoded)}",
        f"https://[::1]/?{urlencode(encoded, quote_via=quote)}",
        f"{PAGE}api/review?game={'+'.join(game.moves)}",
    ]


@SEEDED
@given(ANY_RULES, st.integers(), st.integers(0, 30))
def test_games_addresses_and_drawn_boards_are_read_back(tmp_path_factory, rules, seed, plies):
    game, file = random_position(rules, seed, plies), tmp_path_factory.getbasetemp() / "drawn"
    cells = ["".join(reversed(move.cells)) for move in game.moves] or ["start"]
    typed = [" ".join(cells), "\n".join(cells), str(game).lower()]
    for text in [str(game), f"{game}\n\n{draw(game)}", *typed, *addresses(game)]:
        read = rules.parse(text)
        assert read.moves == game.moves and read.in_order and not warning(text, rules)
    for mark in [None, *game.moves[-1:], *game.legal_moves()[:1]]:
        for color in (False, True):
            read = rules.parse(draw(game, mark, color=color))
            assert read == game and set(read.moves) == set(game.moves)
            assert read.moves == game.moves or not read.in_order
            assert not warning(draw(game, mark, color=color), rules)
            assert mark not in game.moves or read.moves[-1] == mark
            file.write_text(draw(game, mark, color=color))
            assert [read_game(file, rules), *read_positions(file, rules)] == [game, game]


@pytest.mark.parametrize("seed", range(8))
def test_what_the_commands_print_is_read_back(tmp_path, seed):
    game = random_position(SQUARE, seed, seed % 4)

    def printed(*words, stdin=None):
        return cli(*words, "--board", "5x5", stdin=stdin).stdout

    def in_a_file(text):
        (tmp_path / "out").write_text(text)
        return set(read_positions("out", SQUARE))

    for text in (printed("query", game), printed("solve", game), printed("play", game, stdin="")):
        assert SQUARE.parse(text).moves == game.moves
        (tmp_path / "out").write_text(text)
        assert read_game("out", SQUARE).moves == game.moves
    assert in_a_file(printed("solve", game)) == {game}
    assert in_a_file(printed("solve", "--file", "-", stdin=str(game))) == {game}
    assert in_a_file(printed("play", game, stdin="").splitlines()[-1]) == {game}
    assert game.canonical() in in_a_file(printed("export", "-", "--proof", game))
    assert len(in_a_file(printed("openings", "--csv"))) == len(
        cli_json("openings", "--board", "5x5")
    )
    assert SQUARE.parse(printed("review", game).split("\n\n")[0]) == game
    boards = re.findall(r"(?m)(?:^\d .*\n){5}", printed("play", game, stdin="hint\n"))
    assert set(map(SQUARE.parse, boards)) == {game}


def test_a_tiling_is_a_position_and_tile_starts_from_any_game():
    tiling = next(tile("20x3"))
    assert Rules("20x3").parse(str(tiling)).ply == 12
    start = SQUARE.parse(LONG)
    tilings = [
        list(tile("5x5", pieces="LP", start=text, spare=True))
        for text in (LONG, draw(start), addresses(start)[0], "O:a1a2a3a4a5?")
    ]
    assert tilings[0] and all(found == tilings[0] for found in tilings)


@pytest.mark.parametrize(
    "text",
    [
        f"{N}+{LONG}",
        "d4 e4 f4 c5 d5 / a1 a2 a3 a4 a5",
        "| d4e4f4c5d5 | a1a2a3a4a5 |",
        f"# a game, see {PAGE}x?a=b\n1. {N}!! # 100% sound\n2. {LONG}?!",
        "s:d4e4f4c5d5 O a1 a2 a3 a4 a5",
        f"The game: {N}\n{LONG}",
        f'"The game so far: {N} {LONG}"',
        f"{PAGE}?position={N} {LONG}&engine=first",
        f"{PAGE}?position={N}#explore {LONG}",
        f"{PAGE} {N} {LONG}",
    ],
)
def test_separators_marks_comments_and_conways_letters(text):
    assert str(RULES.parse(text)) == f"{N} {LONG}" and not warning(text)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (f"{N} {LONG} 41 32 42 33 34", ["41 32 42 33 34"]),
        (f"1 {N}\n41,32,42,33,34\n2 {LONG}", ["41 32 42 33 34"]),
        (f"{N} 41 {LONG}", ["41"]),
        (f"{N} {LONG} #3 {X} #4 {L}", [f"#3 {X} #4 {L}"]),
        (f"{N}? # or {X}\n{LONG}", [f"# or {X}"]),
        (f"{PAGE}?position={N}+{LONG}&next={X}+{L}&review=on", [f"next={X}+{L}"]),
        (f"{PAGE}?position={N}%20{LONG}&next={X}%20{L}", [f"next={X}+{L}"]),
        (f"{N} {LONG}\nBest play: {X}", [f"Best play: {X}"]),
        (f"{X}\nThe game: {N} {LONG}", [X]),
        (f"{N} {LONG} # as in mp3 or game z26; d4 was the key", []),
        (
            f"1\n{N}\n✗ Mistake\nPunished by \n{X}\n\n1,828\xa0moves would have won, such as {L}\n"
            f"2 {LONG} ✓ Slower It still wins in 9 plies, but this wins in 7 plies: {X}\n"
            "1 move threw away a win. 1 win was slower than need be.",
            [],
        ),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_what_may_have_been_meant_as_moves_is_not_left_out_silently(text, parts):
    assert str(RULES.parse(text)) == f"{N} {LONG}"
    assert re.findall("“(.*?)”", warning(text)) == parts


@SEEDED
@given(
    st.integers(),
    st.sampled_from(["", " ", ",", ", "]),
    st.sampled_from(["{n}. {cells} ", "{piece}:{cells} ", "{cells} | ", "{cells}\n", "{cells}+"]),
    st.sampled_from([4, 6, 7]),
)
def test_a_miscount_is_laid_on_its_own_move(seed, gap, form, count):
    game, chance = random_position(RULES, seed), random.Random(seed)
    faulty, text = chance.randint(1, game.ply), ""
    for n, move in enumerate(game.moves, 1):
        cells = [*move.cells, "h8", "a1"][: count if n == faulty else 5]
        text += form.format(n=n, piece=move.piece, cells=gap.join(cells))
    with pytest.raises(InputError, match=rf"^move {faulty} .*5 cells, not {count}"):
        RULES.parse(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a1 a2 a3 a4 a5 a6 d4 e4 f4 c5 d5", "move 1 (a1a2a3a4a5a6): a move covers 5 cells, not 6"),
        (f"{N} d6 {LONG}", "move 1 (N:d4e4f4c5d5d6)"),
        (f"{N} / d6", "move 2 (d6)"),
        (f"{N} a1a2", "move 2 (a1a2)"),
        ("a1a2a3 a4a5d4e4f4c5d5", "move 1 (a1a2a3)"),
        ("d4e4 f4c5d5 a1a2a3a4", "move 2 (a1a2a3a4)"),
        (f"{N} {LONG} oops", "move 3: cannot read 'oops'"),
        (f"{N} a1 a2 oops a4 a5", "move 2: cannot read 'oops'"),
        ("Q:d4e4f4c5d5", "form the N piece, not Q (Conway's L)"),
        ("# only a comment", "holds no move"),
        ("https://example.com/games/7", "has no position="),
        (f"The game: {N}\nThe game: {LONG}", "holds 2 games"),
        (draw(SQUARE.start), "5 wide and 5 high, but the game is on the 8x8 board"),
        (draw(RULES.start).replace(" .", "", 1), "7 to 8 wide"),
        (draw(RULES.start).replace("8", "1"), "must run from 8 down to 1"),
        (draw(RULES.start).replace(".", "A", 1), "no piece 'A'"),
        (draw(RULES.parse(N)).replace(".", "N", 1), "the drawn piece (N:d4e4f4c5d5a8)"),
        (f"{LONG}\n{draw(RULES.parse(N))}", "does not show the moves beside it"),
        (f"Look:\n{draw(RULES.parse(N))}", "cannot read 'Look:' beside"),
    ],
    ids=lambda value: value[:20],
)
def test_an_error_names_the_move_or_the_cause(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        RULES.parse(text)


def test_sizes_and_names_come_from_the_pieces():
    square, domino = ((0, 0), (0, 1), (1, 0), (1, 1)), ((0, 0), (1, 0))
    pieces = (*PENTOMINOES, Piece("O", square), Piece("D2", domino))
    for text in ("a1a2b1b2 z1z2 Q:c1c2c3c4d1", "o a1 a2 b1 b2 d2:z1 z2 3. c1,c2,c3,c4,d1"):
        placed = read_placements(26, 4, pieces, text)
        assert [piece.name for piece, _ in placed] == ["O", "D2", "L"]
    with pytest.raises(InputError, match="move 1 .*covers 2 or 4 or 5 cells, not 3"):
        read_placements(26, 4, pieces, "a1a2a3")


@pytest.mark.parametrize(
    "text", ["a1b1,d1d2e1e2", "a1 b1 / d1 d2 e1 e2", "a1, b1\nd1, d2, e1, e2", "a1,b1 d1,d2,e1,e2"]
)
def test_moves_of_several_sizes_are_told_apart_by_their_spacing(text):
    assert str(EVERYTHING.parse(text)) == "I:a1b1 O:d1e1d2e2"


def test_a_drawn_board_is_held_to_the_holes_and_the_hands():
    game = EVERYTHING.parse("a1b1 d1d2e1e2")
    grid = ".....\n.....\n..#OO\nII.OO"
    assert EVERYTHING.parse(f"# a note\n{grid}").moves == game.moves
    with pytest.raises(InputError, match="0 pieces of the player who starts and 2 of"):
        EVERYTHING.parse("LLLL.\nL....\n..#OO\n...OO")
    with pytest.raises(InputError, match="a hole at c2, and the rules have none"):
        Rules("5x4").parse(draw(EVERYTHING.start))


def test_only_a_review_needs_the_order_of_the_moves():
    board = draw(SQUARE.parse(GAME))
    with Pentodb(board="5x5") as pentodb:
        assert pentodb.solve(board).winner == "first"
        assert pentodb.review(draw(SQUARE.parse(LONG))).position == LONG
    assert "needs the moves in order" in refusal("review", board, "--board", "5x5")


def test_review_tells_a_game_with_slashes_from_a_file():
    for text in (GAME.replace(" ", "/"), addresses(SQUARE.parse(GAME))[0]):
        assert cli_json("review", text, "--board", "5x5")[0]["position"] == GAME
    assert "move 2 (b1b2)" in refusal("review", "a1a2a3a4a5/b1b2")
    assert "cannot read games/g1" in refusal("review", "games/g1")


@pytest.mark.parametrize(
    ("row", "position"),
    [
        (f"{N}\t{LONG}\t\t", f"{N} {LONG}"),
        (f'"d4,e4,f4,c5,d5"\t\t"{LONG}?"\t# a note', f"{N} {LONG}"),
        (f"Move 1\tMove 2\n{N}\t{LONG}", f"{N} {LONG}"),
        ("d4\te4\tf4\tc5\td5", N),
        (f"{N}\twin\t{LONG}", N),
        (f"{N}\tr2\thttps://example.com/a", N),
        (f"{N} {LONG}\tL:b1c1d1e1e2", f"{N} {LONG}"),
        (f"start\t{N}", "start"),
        (f"{N},{LONG}", f"{N} {LONG}"),
        (f"sep=,\r\n{N},win,{LONG}", N),
        (f"```tsv\n{N}\n```", N),
        (f"position,value,move\n{N},win,{LONG}", N),
        (f'"{N} {LONG}";"LOSS";"-"', f"{N} {LONG}"),
    ],
)
def test_a_row_of_a_sheet(row, position):
    result = cli("query", "--file", "-", stdin=row)
    assert [line.split("\t")[0] for line in result.stdout.splitlines()] == [position]
    assert result.stderr == ""


def test_a_doubtful_row_gets_a_message():
    result = cli("query", "--file", "-", stdin=f"start\n{N}\t{LONG}\tgood\n" * 2)
    assert result.stdout.count(f"{N}\t") == 2 and result.stderr.count("Warning") == 1
    assert "line 2: only the first column is read" in result.stderr
    for row, cause in [(f"{N}\ta1a2a3a4", "move 2 (a1a2a3a4)"), (f"game,{N}", "cannot read")]:
        result = cli("query", "--file", "-", stdin=row)
        assert result.exit_code == 2 and cause in result.stderr


@pytest.mark.parametrize("command", ["query", "solve"])
def test_an_export_saved_as_csv_reads_like_the_export(command):
    cli("analyze", LONG, "--board", "5x5")
    export = cli("export", "-", "--board", "5x5").stdout
    answers = [
        cli_json(command, "--file", "-", "--board", "5x5", stdin=export.replace("\t", separator))
        for separator in "\t,;"
    ]
    assert len(answers[0]) > 100 and answers[0] == answers[1] == answers[2]
