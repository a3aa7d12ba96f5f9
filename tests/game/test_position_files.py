"""Which columns and lines of a file hold its positions."""

import pytest

from pentodb import InputError, draw, read_games, read_positions
from tests.support.games import GAME, SQUARE


def read(tmp_path, text):
    (tmp_path / "list").write_bytes(text.encode())
    return list(map(str, read_positions(tmp_path / "list", SQUARE)))


@pytest.mark.parametrize(
    "text",
    [
        f"position,note\nstart,a1 is a corner\n{GAME},hasty\n",
        f"Position;move;ply\r\nstart;I:a3b3c3d3e3;0\r\n;;\r\n{GAME};;3\r\n",
        f"id\tposition\n1\tstart\n2\t{GAME}\n",
        f',"position",value\n0,start,win # a, b\n1,"{GAME}",loss\n',
        f'note, position\n"two\nlines, and #1", start\n,{GAME}',
        f"position,value\nstart,win\n{GAME.replace('a2', ',a2,')},loss\n",
        f"#,position\n1,start\n2,{GAME}\n",
        f"Solutions for Q1,,\nExported 2024-01-02,,\n,,\nid,position,\n1,start,\n2,{GAME},\n",
        f"Lines after I:a1a2a3a4a5\n2024\nposition\nstart\n{GAME}\n",
        f"position\tmove\nstart\tI:a1a2a3a4a5\n{GAME}\t\n",
    ],
)
def test_the_column_headed_position_is_read(tmp_path, text):
    assert read(tmp_path, text) == ["start", GAME]
    assert list(map(str, read_games(tmp_path / "list", SQUARE))) == ["start", GAME]


def test_blank_lines_inside_a_drawn_board_are_no_rows(tmp_path):
    spaced = draw(SQUARE.parse("I:a1a2a3a4a5")).replace("\n", "\n\n")
    assert read(tmp_path, f"{spaced}\nstart") == ["I:a1a2a3a4a5", "start"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [("1,", "is missing"), ("1,a1,a2,a3,a4,a5", "put quotes"), ('1,"start', "quotes do not pair")],
)
def test_a_row_that_does_not_fit_its_header_is_refused(tmp_path, row, cause):
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        read(tmp_path, f"id,position\n{row}\n")


def test_a_header_says_that_the_second_column_is_no_part_of_the_game(tmp_path):
    assert read(tmp_path, "position\tmove\nI:a1a2a3a4a5\tL:b1c1d1e1e2\n") == ["I:a1a2a3a4a5"]


@pytest.mark.parametrize(
    "text", ["My games\nstart\nposition\n", "My games\n", "a1a2a3a4\nposition\nstart\n"]
)
def test_a_title_needs_a_header_below_it_and_is_no_move(tmp_path, text):
    with pytest.raises(InputError, match="line 1: move 1"):
        read(tmp_path, text)


FIRST, SECOND, THIRD = GAME.split()


def pgn(moves, fen="startpos"):
    """As cutegames writes it."""
    return (
        '[Event "*"]\n[Site "CuteGames"]\n[Date "??"]\n[Round "1"]\n[white "engine #1"]\n'
        f'[black "b2"]\n[Result "1-0"]\n[FEN "{fen}"]\n[PlyCount "3"]\n\n{moves} 1-0\n\n\n'
    )


def test_a_pgn_file_holds_many_games(tmp_path):
    games = [
        pgn(f"1. {FIRST} {SECOND} 2. {THIRD}"),
        pgn(f"1. {FIRST} {{+0.3/9 #2,\nnot {THIRD}}} {SECOND} {{book}} 2. {THIRD}"),
        pgn(f"1... {SECOND} 2. {THIRD}", fen=FIRST),
        pgn(f"1. {THIRD}", fen=f"{FIRST} {SECOND}"),
        pgn(""),
    ]
    (file := tmp_path / "games.pgn").write_text("".join(games), newline="\r\n")
    expected = [GAME] * 4 + ["start"]
    assert list(map(str, read_games(file, SQUARE))) == expected
    assert [str(SQUARE.parse(game)) for game in games] == expected
    with pytest.raises(InputError, match="holds 2 games"):
        SQUARE.parse(games[0] * 2)
    file.write_text(games[0] + pgn(f"1. {FIRST} 2. {FIRST}"))
    with pytest.raises(InputError, match="line 14: game 2: move 2 .* was used"):
        read_games(file, SQUARE)
