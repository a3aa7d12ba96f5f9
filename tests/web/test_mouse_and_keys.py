"""What is shown is what is played, once: by mouse and by keyboard."""

import re

import pytest
from playwright.sync_api import expect

from pentodb.solve.solver import Solver
from tests.support.servers import held_back, serving
from tests.web.driving import (
    MOVES,
    expect_game,
    expect_idle,
    expect_shown,
    listed,
    middle,
    press,
    row,
    shown,
    square,
)


@pytest.fixture
def page(visit, url):
    opened = visit(url)
    expect_idle(opened)
    return opened


def start_again(page):
    page.click("#restart")
    expect_game(page, [])
    expect_idle(page)
    page.clock.run_for(1000)


@pytest.mark.every_browser
def test_place_by_clicking_or_by_dragging_from_the_tray(page):
    page.click("#tray [data-piece=I]")
    expect(page.locator("#moves code")).to_have_text([re.compile("^I:")] * 10)
    page.mouse.move(*square(page, "c1"))
    expect(page.locator("#preview")).to_have_text(re.compile("^✗ Loses.*I:a1b1c1d1e1"))
    page.mouse.click(*square(page, "c3"), button="right")
    expect(page.locator("#preview")).to_have_text(re.compile("^✓ Wins.*I:c1c2c3c4c5"))
    page.mouse.click(*square(page, "c3"))
    expect_game(page, ["I:c1c2c3c4c5"])

    start_again(page)
    page.hover("#tray [data-piece=X]")
    page.mouse.down()
    page.mouse.move(*square(page, "d2"), steps=3)
    page.mouse.up()
    expect_game(page, ["X:d1c2d2e2d3"])


@pytest.mark.every_browser
def test_letting_go_after_esc_or_beside_the_board_plays_nothing(page):
    def drag_from_tray(*points):
        page.hover("#tray [data-piece=X]")
        page.mouse.down()
        for point in points:
            page.mouse.move(*point)

    centre, squares = square(page, "c3"), page.locator("#board .squares").bounding_box()
    for before_esc in [centre], []:
        drag_from_tray(*before_esc)
        press(page, "Escape")
        page.mouse.move(*square(page, "b3"))
        page.mouse.up()
        expect(page.locator("#preview")).to_have_text("Pick a piece")

    for x in squares["x"] - 50, squares["x"] + squares["width"] + 50:
        beside = x, centre[1]
        assert page.evaluate("at => document.elementFromPoint(...at).id", beside) == "board"
        drag_from_tray(centre, beside)
        page.mouse.up()
        page.mouse.click(*beside)
        expect_shown(page, re.compile("^X:"))

    page.mouse.move(*centre)  # a key that changes the piece ends a drag too
    page.mouse.down()
    press(page, "l")
    page.mouse.move(*square(page, "c4"))
    page.mouse.up()
    expect_shown(page, re.compile("^L:"))
    expect_game(page, [])


def test_place_by_keyboard(visit, url):
    page = visit(f"{url}?position=a1a2a3a4a5")
    expect_idle(page)
    press(page, "l", "Enter")
    expect_game(page, [MOVES[0], "L:b2b3c3d3e3"])
    press(page, "Control+z", "l", "ArrowLeft", "Enter")
    expect(page.locator("#preview")).to_have_text("It does not fit here")
    press(page, "ArrowRight", "m", "r", "r", "ArrowDown", "ArrowDown", "Enter")
    expect_game(page, [MOVES[0], "L:b1c1d1e1b2"])


@pytest.mark.every_browser
def test_the_list_is_near_by_keyboard_and_arrows_move_in_it(page):
    press(page, "Tab")
    expect(page.get_by_role("button", name="Skip to the moves")).to_be_focused()
    for key, index in [("Enter", 0), ("ArrowDown", 1), ("End", -1), ("Home", 0), ("ArrowUp", 0)]:
        press(page, key)
        expect(row(page, index)).to_be_focused()
        expect_shown(page, listed(page)[index])
    press(page, "Tab")
    expect(page.locator("#more-moves")).to_be_focused()

    page.focus("#best")
    press(page, "Tab", "ArrowRight")
    expect(page.locator("#tray [data-piece=I]")).to_be_focused()
    press(page, "Tab")
    expect(page.locator("#engine")).to_be_focused()

    page.focus("#board")
    move = listed(page)[1]
    press(page, "ArrowDown", "ArrowDown", "Enter")
    expect_game(page, [move])


def test_enter_loads_a_paste_and_keys_work_on_a_cyrillic_layout(page):
    page.fill("#pasted", MOVES[0])
    press(page, "Shift+Enter")
    page.keyboard.insert_text(MOVES[1])
    expect(page.locator("#pasted")).to_have_value(f"{MOVES[0]}\n{MOVES[1]}")
    press(page, "Enter")
    expect_game(page, MOVES[:2])
    page.dispatch_event("#board", "keydown", {"key": "я", "code": "KeyZ", "ctrlKey": True})
    expect_game(page, MOVES[:1], MOVES[1:2])
    page.dispatch_event("#board", "keydown", {"key": "д", "code": "KeyL"})
    expect_shown(page, re.compile("^L:"))
    page.dispatch_event(
        "#board", "keydown", {"key": "z", "code": "KeyW", "ctrlKey": True}
    )  # AZERTY
    expect_game(page, [], MOVES[:2])


def test_enter_plays_what_is_shown_with_the_mouse_on_the_list(page):
    press(page, "l")
    in_hand, pointed = shown(page), listed(page)[2]
    assert in_hand != pointed
    row(page, 2).hover()
    expect_shown(page, pointed)
    press(page, "Enter")
    expect_game(page, [pointed])

    start_again(page)
    row(page, 2).hover()
    press(page, "l")
    expect_shown(page, in_hand)
    press(page, "r")
    turned = shown(page)
    assert turned != in_hand
    press(page, "Enter")
    expect_game(page, [turned])


@pytest.mark.parametrize("rest", [0, 300])
def test_the_way_to_the_place_button_does_not_move_the_piece(page, rest):
    page.click("#tray [data-piece=X]")
    page.mouse.move(*square(page, "b4"), steps=5)
    page.clock.run_for(rest)
    page.mouse.move(*middle(page.locator("#place")), steps=12)
    expect_shown(page, "X:b3a4b4c4b5")
    page.click("#place")
    expect_game(page, ["X:b3a4b4c4b5"])


@pytest.mark.every_browser
def test_a_double_click_plays_one_move(page):
    def double_click(point):
        page.mouse.click(*point)
        expect(page.locator("#record li")).to_have_count(1)
        expect_idle(page)  # the second click must find the next list under it
        page.mouse.click(*point)

    def losing_row():  # after it the game goes on
        press(page, "i")
        return middle(row(page, 4)), listed(page)[4]

    point, move = losing_row()
    double_click(point)
    expect_game(page, [move])
    page.clock.run_for(1000)
    page.mouse.click(*point)
    expect(page.locator("#record li")).to_have_count(2)

    start_again(page)
    press(page, "i")
    page.mouse.dblclick(*square(page, "c1"))
    expect_game(page, ["I:a1b1c1d1e1"])


def test_a_click_that_drifts_over_an_edge_plays_what_was_shown(page):
    press(page, "x")
    (left, y), (right, _) = square(page, "b3"), square(page, "c3")
    edge = (left + right) / 2
    page.mouse.move(edge - 2, y)
    page.mouse.down()
    page.mouse.move(edge + 2, y)
    page.mouse.up()
    expect_game(page, ["X:b2a3b3c3b4"])


@pytest.mark.every_browser
def test_enter_places_after_a_click_on_turn_but_turns_after_a_tab_to_it(page):
    press(page, "l")
    flat = shown(page)
    press(page, "Tab", "Tab", "Enter")
    expect(page.locator("#turn")).to_be_focused()
    assert shown(page) != flat
    page.click("#turn")
    turned = shown(page)
    press(page, "Enter")
    expect_game(page, [turned])


@pytest.mark.every_browser
def test_the_focus_survives_a_move_and_a_held_key_plays_once(page):
    press(page, "i")
    move = listed(page)[4]
    row(page, 4).focus()
    page.keyboard.down("Enter")
    expect_game(page, [move])
    expect(row(page)).to_be_focused()
    expect_shown(page, listed(page)[0])
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    expect_game(page, [move])

    page.focus("#undo")
    press(page, "Enter")
    expect(page.locator("#undo")).to_be_disabled()
    expect(page.locator("#board")).to_be_focused()


@pytest.mark.every_browser
def test_piece_keys_leave_a_focused_menu_alone(visit, url):
    page = visit(f"{url}?engine=second")
    expect_idle(page)
    page.focus("#level")
    press(page, "m")
    page.focus("#engine")
    press(page, "p")
    expect_shown(page, re.compile("^P:"))
    expect(page.locator("#level")).to_have_value("perfect")
    expect(page.locator("#engine")).to_have_value("second")
    page.focus("#level")
    press(page, "ArrowDown")
    expect(page.locator("#level")).to_have_value("medium")


@pytest.mark.every_browser
def test_the_list_keeps_its_order_until_the_mouse_leaves_it(visit, tmp_path):
    with serving(tmp_path) as explorer:
        with held_back(Solver, "prove_all"):
            page = visit(f"{explorer.url}?position={MOVES[0]}")
            expect(page.locator("#headline")).to_have_text("Searching…")
            page.clock.run_for(1000)
            row(page, 3).hover()
            before = listed(page)
        expect_idle(page)
        assert listed(page) == before
        expect_shown(page, before[3])
        page.hover("h1")
        expect(page.locator("#moves code")).not_to_have_text(before)
        expect(row(page)).to_contain_text("Wins")
