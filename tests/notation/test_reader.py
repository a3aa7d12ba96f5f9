"""The one reader: all that pentodb prints is read back, and a fault is laid on its own move."""

import random
import re
from contextlib import suppress
from urllib.parse import quote, urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pentodb import InputError, Pentodb, Rules, draw, read_game, read_positions, tile
from pentodb.game.pieces import PENTOMINOES, Piece
from pentodb.notation.games import read_placements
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


def addresses(game):
    query = f"position={'+'.join(game.moves)}&" if game.moves else ""
    plain = f"{PAGE}?{query}engine=second#openings"
    encoded = {"level": "easy", "position": str(game)}
    return [
        plain,
        plain.removeprefix("http://"),
        f"<{plain}>",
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
        assert read.moves == game.moves and read.in_order
    for mark in [None, *game.moves[-1:], *game.legal_moves()[:1]]:
        for color in (False, True):
            read = rules.parse(draw(game, mark, color=color))
            assert read == game and set(read.moves) == set(game.moves)
            assert read.moves == game.moves or not read.in_order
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

    for text in (printed(name, game, stdin="") for name in ("query", "solve", "play", "review")):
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
        "d4, e4, f4, c5, d5 a1, a2, a3, a4, a5",
        "d4 e4 f4 c5 d5,a1 a2 a3 a4 a5",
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
    assert str(RULES.parse(text)) == f"{N} {LONG}"


@pytest.mark.parametrize(
    "text",
    [
        f"{N} {LONG} #3 {X} #4 {L}",
        f"{N}? # or {X}\n{LONG}",
        f"{N} {{or {X}, # see\n{PAGE}}} {LONG} 0-1",
        f"{PAGE}?position={N}+{LONG}&next={X}+{L}&review=on",
        f"{PAGE}?position={N}%20{LONG}&next={X}%20{L}",
        f"{N} {LONG}\nBest play: {X}",
        f"{X}\nThe game: {N} {LONG}",
        f"{N} {LONG}\n# The game: {X}",
        f"1\n{N}\n✗ Mistake\nPunished by \n{X}\n\n1,828\xa0moves would have won, such as {L}\n"
        f"2 {LONG} ✓ Slower It still wins in 9 plies, but this wins in 7 plies: {X}\n"
        "1 move threw away a win. 1 win was slower than need be.",
    ],
    ids=lambda value: value[-20:],
)
def test_comments_and_advice_are_not_played(text):
    assert str(RULES.parse(text)) == f"{N} {LONG}"


@pytest.mark.parametrize(
    "form",
    [
        "1. A 2. B 3. C 4. D",
        "1 A\n2 B\n3 C\n4 D",
        "1. A B 2. C D",
        "1.A 1...B 2.C 2. ... D",
        "A B 3) C D",
        "1. A B 2. C D 1/2-1/2",
    ],
)
def test_numbers_count_the_moves_or_their_pairs(form):
    assert RULES.parse(spelt(form)).moves == (N, LONG, X, L)


def spelt(form):
    return form.translate(str.maketrans({"A": N, "B": LONG, "C": X, "D": L}))


def test_numbers_may_go_on_from_a_position_or_start_again():
    for form in ("3. C 4. D", "2. C D", "1. C 2. D"):
        assert RULES.parse(spelt("A B")).followed_by(spelt(form)).moves == (N, LONG, X, L)


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ("1. A 3. B", "move 2 is numbered 3"),
        ("2. A 1. B", "move 1 is numbered 2"),
        ("1. A 1. B", "move 2 is numbered 1"),
        ("1... B", "move 1 is numbered 1"),
        ("1. A B 2. C 4. D", "move 4 is numbered 4"),
        ("A 41 B", "move 2 is numbered 41"),
        ("A B 41 32 42 33 34", "no move follows the number 41"),
        ("1 A\n41,32,42,33,34\n2 B", "no move follows the number 41"),
        ("1. A 2.", "no move follows the number 2"),
        ("A 1-0 B", "follows the game's result"),
        ("A start B", "move 2: cannot read 'start'"),
        ("A {a1,a2,a3,a4,a5}", "move 2: cannot read"),
        ("A {never closed B", "move 2: cannot read"),
        ("A\nThe second player played B", "move 2: cannot read 'The'"),
        (f"{PAGE}?position=A&next=B C", "may be part of its next="),
        ("a1 a2 a3 a4 / a5 d4 e4 f4 c5 d5", "move 1 (a1a2a3a4)"),
        ("a1b1c1d1e1 e4f4d5e5d6 a2ab3c3b4 f5g5f6f7g7", "move 3: cannot read 'a2ab3c3b4'"),
    ],
)
def test_a_doubtful_game_is_refused(form, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        RULES.parse(spelt(form))


@pytest.mark.parametrize("text", ["# one\n# two", "1.\n2.", "...\n!?", "```\n```\n"])
def test_a_message_quotes_text_on_one_line(text):
    with pytest.raises(InputError, match="holds no move") as refused:
        RULES.parse(text)
    assert "\\n" not in str(refused.value) and "\n" not in str(refused.value)


@settings(SEEDED, max_examples=500)
@given(
    ANY_RULES,
    st.lists(st.sampled_from([*'aI1 .#:/{}[]\n"?=&*…ſK٣²', "start", "a1", N, PAGE, "..."])),
)
def test_any_text_is_read_or_refused_without_a_crash(rules, parts):
    with suppress(InputError):
        game = rules.parse("".join(parts))
        assert rules.parse(str(game)).moves == game.moves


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
        ("a1 a2 a3 a4 a5 a6, d4 e4 f4 c5 d5", "move 1 (a1a2a3a4a5a6): a move covers 5 cells"),
        (f"{N} d6 {LONG}", "move 2 (d6)"),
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
        (f"Look:\n{draw(RULES.parse(N))}", "cannot read 'Look:'"),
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
    for text in (board, f"{PAGE}?position={GAME.replace(' ', '+')}&order=unknown"):
        assert "needs the moves in order" in refusal("review", text, "--board", "5x5")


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


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (f"{N}\t{LONG}\tgood", "put a # before a note"),
        (f"{N}\t{LONG}\twin", "put a # before a note"),
        (f"{N}\t{LONG} {X}", "put a # before a note"),
        (f"{N},{LONG},good", "move 3: cannot read 'good'"),
        (f"{N}\ta1a2a3a4", "move 2 (a1a2a3a4)"),
        (f"game,{N}", "cannot read"),
    ],
)
def test_a_doubtful_row_is_refused(row, cause):
    result = cli("query", "--file", "-", stdin=row)
    assert (result.exit_code, result.stdout) == (2, "")
    assert "line 1: " in result.stderr and cause in result.stderr


@pytest.mark.parametrize("command", ["query", "solve"])
def test_an_export_saved_as_csv_reads_like_the_export(command):
    cli("analyze", LONG, "--board", "5x5")
    export = cli("export", "-", "--board", "5x5").stdout
    answers = [
        cli_json(command, "--file", "-", "--board", "5x5", stdin=export.replace("\t", separator))
        for separator in "\t,;"
    ]
    assert len(answers[0]) > 100 and answers[0] == answers[1] == answers[2]
