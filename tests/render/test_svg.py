from xml.etree import ElementTree

import pytest

from pentodb import Pentodb
from pentodb.render.svg import outline, position_svg
from pentodb.rules import Rules
from tests.support.tilings import LETTERS, ORIENTATIONS, squares_inside


@pytest.mark.parametrize("letter", LETTERS)
def test_an_outline_encloses_exactly_its_squares(letter):
    for shape in ORIENTATIONS[letter]:
        assert squares_inside(outline(shape)) == set(shape)


def test_a1_is_at_the_bottom_left_and_the_mark_is_dashed():
    position = Rules("6x5").parse("L:a1b1c1d1a2")
    piece, mark = ElementTree.fromstring(position_svg(position, "I:f1f2f3f4f5")).findall(
        ".//{*}path"
    )
    assert squares_inside(piece.get("d")) == {(0, 4), (1, 4), (2, 4), (3, 4), (0, 3)}
    assert squares_inside(mark.get("d")) == {(5, y) for y in range(5)}
    assert mark.get("stroke-dasharray") and not piece.get("stroke-dasharray")


def test_answers_and_reviews_draw_themselves_in_jupyter(tmp_path):
    with Pentodb(tmp_path, board="5x5") as pentodb:
        for result in (pentodb.solve("a1a2a3a4a5"), pentodb.review("a1a2a3a4a5")):
            assert (
                ElementTree.fromstring(result._repr_svg_()).find("{*}title").text == "I:a1a2a3a4a5"
            )
