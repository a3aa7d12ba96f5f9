"""What a user does to the explorer's page, and sees on it."""

import os
import re
import shlex

from playwright.sync_api import expect

from tests.support.commands import cli
from tests.support.games import GAME

FIREFOX = os.environ.get("PENTODB_BROWSER") == "firefox"
# The browser finds these on loopback, but trusts them no more than any plain-HTTP address.
LAN_NAMES = ("study.test", "elsewhere.test")
MOVES = GAME.split()
_MISFITS = """() => [...document.querySelectorAll("body *")].flatMap((element) => {
  const mayOverflow = element.matches("svg *, option, #preview code, .command code");
  if (mayOverflow || !element.checkVisibility()) return [];
  const { left, right, width, height } = element.getBoundingClientRect();
  const name = element.outerHTML.slice(0, 80);
  const spills = element.clientWidth && element.scrollWidth > element.clientWidth + 1;
  if (left < 0 || right > innerWidth || spills) return [`cut off: ${name}`];
  const small = element.matches("a, button, select, summary") && Math.min(width, height) < 43.5;
  return small ? [`too small: ${name}`] : [];
})"""
_TAP = """([clientX, clientY]) => ["pointerdown", "pointerup"].forEach((type) => {
  const touch = { clientX, clientY, pointerType: "touch", isPrimary: true, bubbles: true };
  document.elementFromPoint(clientX, clientY).dispatchEvent(new PointerEvent(type, touch));
})"""


def square(page, name):
    """Where a cell is on the screen."""
    squares = page.locator("#board .squares")
    box = squares.bounding_box()
    side = box["width"] / int(squares.get_attribute("width"))
    file, rank = ord(name[0]) - ord("a"), int(name[1:]) - 1
    return box["x"] + (file + 0.5) * side, box["y"] + box["height"] - (rank + 0.5) * side


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def row(page, index=0):
    return page.locator("#moves button").nth(index)


def listed(page):
    return page.locator("#moves code").all_inner_texts()


def recorded(page):
    return page.locator("#record li > button code").all_inner_texts()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def shown(page):
    return page.locator("#preview code").inner_text()


def go_to_tab(page, name):
    page.locator("nav").get_by_text(name).click()


def tap(page, point):
    """Playwright sends Firefox no touches, so there the page gets a tap's events directly."""
    if FIREFOX:
        page.evaluate(_TAP, point)
    else:
        page.touchscreen.tap(*point)


def paste(page, text):
    page.fill("#pasted", text)
    page.click("#paste button")


def travel(page, direction):
    """Back or Forward, without waiting for it as Playwright would."""
    page.evaluate("direction => history.go(direction)", direction)


def come_back_to(page):
    """As from another window. A driven page never loses the focus by itself."""
    page.evaluate("dispatchEvent(new Event('focus'))")


def expect_shown(page, move):
    expect(page.locator("#preview code")).to_have_text(move)


def expect_idle(page):
    """Every move is listed, and nothing more is on its way."""
    expect(page.locator("#verdict")).to_contain_text(re.compile("legal move|Game over"))


def expect_game(page, moves, later=()):
    expect(page.locator("#record li:not(.undone) > button code")).to_have_text([*moves])
    expect(page.locator("#record li.undone > button code")).to_have_text([*later])
    expect(page.locator("#board .piece:not(.ghost)")).to_have_count(len(moves))


def play_the_engine(page):
    """Plays the first move of each list until the game is over, and returns the game."""
    verdict = page.locator("#verdict")
    while True:
        expect(verdict).to_contain_text(re.compile(r"Your move · \d+ legal|Thinking|Game over"))
        text, moves = verdict.inner_text(), recorded(page)
        if "Game over" in text:
            return moves
        if "Thinking" in text:
            page.clock.run_for(400)
        else:
            row(page).press("Enter")
        expect(page.locator("#record li").nth(len(moves))).to_be_attached()


def run_suggested(place):
    """Runs the command that is suggested there, as a user who selects and pastes it would."""
    code = place.locator(".command code")
    code.click()
    assert code.evaluate("getSelection().getRangeAt(0).getClientRects().length") == 1, "it wraps"
    program, *words = shlex.split(code.evaluate("String(getSelection())"))
    result = cli(*words)
    assert program == "pentodb" and "--db" in words, words
    return result


def misfits(page):
    """Whatever is cut off, or too small to tap."""
    return page.evaluate(_MISFITS)


class Fingers:
    """Real touches, which may be held and may overlap. Playwright itself has only the tap."""

    def __init__(self, page):
        self._page = page
        self._session = page.context.new_cdp_session(page)
        self._down = {}

    def _send(self, kind, points):
        touches = [{"id": finger, "x": x, "y": y} for finger, (x, y) in points.items()]
        self._session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})

    def down(self, point, finger=0):
        self._down[finger] = point
        self._send("touchStart", self._down)

    def move(self, point, finger=0):
        """Waits for the page to hear of it: a browser keeps moves for its next frame."""
        self._page.evaluate(
            "void (window.moved = new Promise(heard => addEventListener('pointermove', heard)))"
        )
        self._down[finger] = point
        self._send("touchMove", self._down)
        self._page.evaluate("moved.then(() => null)")

    def up(self, finger=0):
        self._send("touchEnd", {finger: self._down.pop(finger)})
