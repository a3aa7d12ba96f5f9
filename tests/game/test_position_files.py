"""Which columns and lines of a file hold its positions."""

import pytest

from pentodb import InputError, draw, read_positions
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
    ],
)
def test_the_column_headed_position_is_read(tmp_path, text):
    assert read(tmp_path, text) == ["start", GAME]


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
