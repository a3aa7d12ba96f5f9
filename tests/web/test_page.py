"""Drives the explorer in Chromium. With PENTODB_REQUIRE_BROWSER set, a missing browser fails."""

import os
import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright

from pentodb import Pentodb
from pentodb.game.rules import Rules
from tests.support.games import GAME, state_of, wins
from tests.support.servers import PATIENCE, EndlessAnalysis, serving
from tools.screenshot import find_chromium

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}

expect.set_options(timeout=PATIENCE * 500)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := find_chromium()):
        give_up = pytest.fail if os.environ.get("PENTODB_REQUIRE_BROWSER") else pytest.skip
        give_up("there is no chromium on the PATH")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    db = tmp_path_factory.mktemp("solved")
    with Pentodb(db, board="5x5") as pentodb:
        pentodb.build(2)
    return db


@pytest.fixture(scope="module")
def url(solved):
    with serving(solved) as explorer:
        yield explorer.url


@pytest.fixture
def visit(browser):
    """Opens pages, and fails the test if one throws or asks for anything from elsewhere."""
    pages, faults = [], []

    def open_page(address, **options):
        page = browser.new_page(**options)
        pages.append(page)
        origin = re.match(r"http://[^/]+/", address)[0]
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(origin) or faults.append(request))
        page.goto(address)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


def square(page, name):
    """Where a cell of the 5x5 board is on the screen."""
    box = page.locator("#board .squares").bounding_box()
    file, rank = "abcde".index(name[0]), int(name[1]) - 1
    return box["x"] + (file + 0.5) * box["width"] / 5, box["y"] + (4.5 - rank) * box["height"] / 5


def expect_game(page, moves):
    expect(page.locator("#record li:not(.undone) > button code")).to_have_text(moves)
    expect(page.locator("#board .piece:not(.ghost)")).to_have_count(len(moves))


def test_place_by_mouse_then_undo_redo_and_reload(visit, url):
    page = visit(url)
    page.click("#tray [data-piece=I]")
    expect(page.locator("#moves code")).to_have_text([re.compile("^I:")] * 10)
    page.mouse.move(*square(page, "c1"))
    expect(page.locator("#preview")).to_have_text("✗ LosesI:a1b1c1d1e1")
    page.mouse.click(*square(page, "c3"), button="right")
    expect(page.locator("#preview")).to_have_text("✓ WinsI:c1c2c3c4c5")
    page.mouse.click(*square(page, "c3"))
    expect_game(page, ["I:c1c2c3c4c5"])
    page.click("#undo")
    expect_game(page, [])
    page.click("#redo")
    expect(page).to_have_url(f"{url}?position=I:c1c2c3c4c5")
    page.reload()
    expect_game(page, ["I:c1c2c3c4c5"])
    expect(page.locator("#verdict")).to_contain_text("First player wins")
    page.go_back()
    expect_game(page, [])


def test_drag_a_piece_from_the_tray(visit, url):
    page = visit(url)
    expect(page.locator("#tally .win")).to_be_visible()
    page.hover("#tray [data-piece=X]")
    page.mouse.down()
    page.mouse.move(*square(page, "d2"), steps=3)
    page.mouse.up()
    expect_game(page, ["X:d1c2d2e2d3"])


def test_place_by_keyboard(visit, url):
    page = visit(f"{url}?position=a1a2a3a4a5")
    expect_game(page, ["I:a1a2a3a4a5"])
    for key in ("l", "Enter"):
        page.keyboard.press(key)
    expect_game(page, ["I:a1a2a3a4a5", "L:b2b3c3d3e3"])
    page.keyboard.press("Control+z")
    for key in ("l", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#preview")).to_have_text("It does not fit here")
    for key in ("ArrowRight", "m", "r", "r", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect_game(page, ["I:a1a2a3a4a5", "L:b1c1d1e1b2"])


def test_on_a_phone_one_tap_aims_and_a_second_places(visit, url):
    page = visit(url, **PHONE)
    page.tap("#tray [data-piece=X]")
    page.touchscreen.tap(*square(page, "c3"))
    page.touchscreen.tap(*square(page, "b4"))
    expect(page.locator("#preview")).to_contain_text("X:b3a4b4c4b5")
    expect_game(page, [])
    page.touchscreen.tap(*square(page, "b3"))
    expect_game(page, ["X:b3a4b4c4b5"])
    for view, last in [
        ("Explore", "#moves li"),
        ("Openings", "#gallery li"),
        ("Statistics", "figure"),
    ]:
        page.get_by_role("link", name=view).tap()
        expect(page.locator(last).first).to_be_visible()
        assert page.locator("html").evaluate("root => root.scrollWidth") == 360


def test_paste_a_game_and_see_its_review(visit, url):
    page = visit(url)
    page.fill("#pasted", "1. a1,a2,a3,a4,a5\n2. b1 c1 d1 e1 e2\n3. c2,c3,c4,d4,e4")
    page.click("#paste button")
    expect(page.locator("#review-summary")).to_have_text("2 moves threw away a win.")
    expect_game(page, GAME.split())
    expect(page.locator("#record .badge")).to_have_text(["✗ Mistake", "✗ Mistake", "✓ Wins"])
    page.locator("#record .better button").last.click()
    expect_game(page, GAME.split()[:1])
    expect(page.locator("#preview")).to_contain_text("✓ Wins")


@pytest.mark.parametrize(
    ("engine", "result"), [("first", "The engine has"), ("second", "You have")]
)
def test_finish_a_game_against_the_engine(visit, url, engine, result):
    page = visit(url)
    page.select_option("#engine", f"plays {engine}")
    verdict = page.locator("#verdict")
    while True:
        expect(verdict).to_have_text(re.compile(r"Your move · \d|Game over"))
        if "Game over" in verdict.inner_text():
            break
        page.locator("#moves button").first.click()
    expect(verdict).to_contain_text(f"{result} won")
    moves = page.locator("#record code").all_inner_texts()
    assert len(moves) % 2 and not wins(state_of(moves[0]))
    page.click("#undo")
    expect_game(page, moves[: -2 if engine == "first" else -1])


def test_hidden_values_give_nothing_away(visit, url):
    page = visit(f"{url}?values=hidden")
    page.click("#tray [data-piece=I]")
    expect(page.locator("#moves li")).to_have_count(10)
    assert not re.search("✓|✗|wins", page.locator("main").inner_text())


def test_text_from_the_address_or_a_paste_stays_text(visit, url):
    page = visit(f"{url}?position={quote('<b>hello</b>')}")
    expect(page.locator("#error")).to_contain_text("cannot read '<b>hello</b>'")
    page.fill("#pasted", "<i>there</i>")
    page.click("#paste button")
    expect(page.locator("#error")).to_contain_text("cannot read '<i>there</i>'")
    page.fill("#pasted", "a1" * 5000)
    page.click("#paste button")
    expect(page.locator("#error")).to_contain_text("the limit is 8192")


def test_values_stream_in_and_leaving_cancels_the_search(visit, tmp_path, monkeypatch):
    analysis = EndlessAnalysis(monkeypatch)
    with serving(tmp_path) as explorer:
        page = visit(f"{explorer.url}?position=a1a2a3a4a5")
        with Pentodb(tmp_path / "empty", board="5x5") as empty:
            unknown = [m.value for m in empty.query("a1a2a3a4a5", moves=True).moves].count(
                "unknown"
            )
        expect(page.locator("#tally .unknown")).to_have_text(f"? {unknown - 1} unknown")
        assert not analysis.stopped.acquire(blocking=False)
        page.click("#undo")
        assert analysis.stopped.acquire(timeout=PATIENCE / 2)


def test_without_a_book_the_start_is_unknown_and_is_not_searched_unasked(visit, tmp_path):
    with serving(tmp_path, Rules()) as explorer:
        page = visit(explorer.url)
        expect(page.locator("#tally")).to_have_text("? 2,308 unknown")
        expect(page.locator("#verdict h1")).to_have_text("Winner unknown")
        expect(page.locator("#search-button")).to_have_text("Search")
        page.get_by_role("link", name="Openings").click()
        expect(page.locator("#gallery > li[data-value=unknown]")).to_have_count(296)


def test_the_gallery_and_the_charts_show_the_database(visit, url, solved):
    with Pentodb(solved) as pentodb:
        losing = {o.move: o.refutations for o in pentodb.openings() if o.value == "loss"}
        [pairs] = [row for row in pentodb.stats().plies if row.ply == 2]
    page = visit(f"{url}#statistics")
    row = page.locator("figure").first.locator("tbody tr").nth(2)
    expect(row.locator("th, td")).to_have_text(["2", "", f"{pairs.wins:,}", f"{pairs.losses:,}"])
    page.get_by_role("link", name="Openings").click()
    page.select_option("#opening-value", "loses")
    expect(page.locator("#gallery > li")).to_have_count(len(losing))
    card = page.locator("#gallery > li").first
    opening = card.locator("code").inner_text()
    card.locator("summary").click()
    expect(card.locator("details code")).to_have_text(losing[opening])
    card.locator("details a").first.click()
    expect_game(page, [opening, losing[opening][0]])
    expect(page.locator("#verdict")).to_contain_text(re.compile("Second player (wins|has won)"))
