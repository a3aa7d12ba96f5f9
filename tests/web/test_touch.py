"""What is shown is what is played, once: by finger."""

import re

import pytest
from playwright.sync_api import expect

from pentodb.solve.solver import Solver
from tests.support.servers import held_back, serving
from tests.web.driving import (
    FIREFOX,
    MOVES,
    Fingers,
    expect_game,
    expect_idle,
    expect_shown,
    listed,
    middle,
    row,
    shown,
    square,
    tap,
)

F_AT_C6, X_AT_D3 = "F:c5b6c6d6b7", "X:d2c3d3e3d4"


@pytest.fixture
def page(visit, standard):
    """On 8x8, with X aimed at d3, where it loses."""
    opened = visit(standard, touch=True)
    expect_idle(opened)
    opened.tap("#tray [data-piece=X]")
    opened.touchscreen.tap(*square(opened, "d3"))
    expect_shown(opened, X_AT_D3)
    return opened


def has_dot(page, cell):
    dots = map(middle, page.locator("#board .dot").all())
    return pytest.approx(square(page, cell), abs=1) in dots


@pytest.mark.every_browser
def test_a_dot_under_the_piece_is_hidden_and_a_tap_there_places_it(visit, standard):
    page = visit(standard, touch=not FIREFOX)
    expect_idle(page)
    page.click("#tray [data-piece=F]")
    tap(page, square(page, "g2"))
    assert has_dot(page, "d6")
    tap(page, square(page, "d6"))
    expect(page.locator("#preview")).to_have_text(re.compile("^✓ Wins.*F:d5c6d6e6c7"))

    tap(page, square(page, "g2"))
    tap(page, square(page, "c6"))
    expect_shown(page, F_AT_C6)
    assert not has_dot(page, "d6")
    for _ in range(2):
        tap(page, square(page, "d6"))
        expect_game(page, [F_AT_C6])


@pytest.mark.every_browser
def test_a_second_tap_places_a_piece_that_the_edge_has_pushed_aside(visit, standard):
    page = visit(standard, touch=not FIREFOX, size=(390, 720))
    expect_idle(page)
    page.click("#tray [data-piece=V]")
    tap(page, square(page, "g2"))
    aimed = shown(page)
    assert "g2" not in aimed
    tap(page, square(page, "g2"))
    expect_game(page, [aimed])
    edge = "path => getComputedStyle(path).stroke !== getComputedStyle(path).fill"
    assert page.locator("#board .piece path").evaluate(edge)


def test_a_second_finger_and_a_long_press_play_nothing(page):
    fingers = Fingers(page)
    for first_up, last_up in [(1, 0), (0, 1)]:
        fingers.down(square(page, "d3"))
        fingers.down(square(page, "d4"), finger=1)
        fingers.up(first_up)
        fingers.up(last_up)
    expect_shown(page, X_AT_D3)

    page.tap("#tray [data-piece=L]")
    page.touchscreen.tap(*square(page, "c3"))
    aimed = page.locator("#preview code").inner_text()
    fingers.down(square(page, "c3"))
    page.clock.run_for(800)
    page.dispatch_event("#board", "contextmenu")  # as a phone's browser does by then
    fingers.up()
    expect_shown(page, aimed)
    expect_game(page, [])
    page.tap("#place")
    expect_game(page, [aimed])


def test_a_piece_dragged_by_its_end_stays_under_the_finger(page):
    fingers = Fingers(page)
    x, y = square(page, "e3")
    fingers.down((x, y))
    fingers.move((x - 17, y))
    expect_shown(page, X_AT_D3)
    fingers.move(square(page, "c4"))
    fingers.up()
    expect_shown(page, "X:b3a4b4c4b5")
    expect_game(page, [])


def test_a_double_tap_on_a_row_plays_one_move(page):
    move = listed(page)[3]
    row(page, 3).scroll_into_view_if_needed()
    point, scrolled = middle(row(page, 3)), page.evaluate("scrollY")
    page.touchscreen.tap(*point)
    expect_game(page, [move])
    expect(row(page)).to_be_attached()
    page.evaluate("y => scrollTo(0, y)", scrolled)
    assert page.evaluate("([x, y]) => !!document.elementFromPoint(x, y).closest('#moves')", point)
    page.touchscreen.tap(*point)
    expect_game(page, [move])


def test_nothing_moves_under_the_finger_during_a_search(visit, tmp_path):
    def layout():
        return [page.locator(part).bounding_box() for part in ("#board", "#tray", "#moves")]

    with serving(tmp_path) as explorer:
        with held_back(Solver, "prove_all"):
            page = visit(f"{explorer.url}?position={MOVES[0]}", touch=True, size=(320, 1400))
            expect(page.locator("#search-button")).to_have_text("Stop")
            page.clock.run_for(1000)
            before, places = listed(page), layout()
        expect_idle(page)
        expect(page.locator("#moves")).not_to_contain_text("Unknown")
        assert (listed(page), layout()) == (before, places)
        page.tap("#sort-moves")
        expect(page.locator("#moves code")).not_to_have_text(before)
        expect(page.locator("#moves")).not_to_contain_text(re.compile("Loses.*Wins"))
