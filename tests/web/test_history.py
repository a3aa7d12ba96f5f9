"""A game is never lost: to a reload, a tab, Back, a paste or the engine's settings."""

import re

import pytest
from playwright.sync_api import expect

from pentodb import Pentodb
from tests.support.games import SQUARE, state_of, wins
from tests.support.servers import held_back
from tests.web.driving import (
    MOVES,
    expect_game,
    expect_idle,
    expect_shown,
    go_to_tab,
    paste,
    play_the_engine,
    press,
    travel,
)

ADDRESS = f"?position={'+'.join(MOVES)}"
TWO_MISTAKES = "2 moves threw away a win."
COPY_THE_REVIEW = """() => {
  const [list, summary] = ["record", "review-line"].map((id) => document.getElementById(id));
  getSelection().setBaseAndExtent(list, 0, summary, summary.childNodes.length);
  return String(getSelection());
}"""


@pytest.mark.every_browser
def test_the_later_moves_and_the_review_outlast_a_reload_and_a_tab(visit, url):
    page = visit(f"{url}{ADDRESS}&engine=first")
    page.click("#review")
    expect(page.locator("#review-summary")).to_have_text(TWO_MISTAKES)
    page.click("#undo")
    address = f"{url}?position={MOVES[0]}&next={MOVES[1]}+{MOVES[2]}&engine=first&review=on"
    expect(page).to_have_url(address)

    def expect_all(page):
        expect_game(page, MOVES[:1], MOVES[1:])
        expect(page.locator("#review-summary")).to_have_text(TWO_MISTAKES)
        expect(page.locator("#engine")).to_have_value("first")

    go_to_tab(page, "Statistics")
    page.reload()
    go_to_tab(page, "Explore")
    expect_all(page)
    page.reload()
    expect_all(page)
    page.click("#redo")
    expect_game(page, MOVES)
    expect_all(visit(address))


@pytest.mark.every_browser
def test_back_and_forward_need_no_answer_and_a_late_one_changes_nothing(visit, url):
    page = visit(f"{url}?next={'+'.join(MOVES)}")
    for _ in MOVES:
        page.click("#redo")
    expect_game(page, MOVES)
    entries = page.evaluate("history.length")
    with held_back(Pentodb, "query", lambda position: position.ply == 2) as asked:
        travel(page, -1)
        asked()
        travel(page, -1)
        expect_game(page, MOVES[:1], MOVES[1:])
        expect_idle(page)
        verdict = page.locator("#verdict").text_content()
    page.click("#review")  # this answer comes after the late one
    expect(page.locator("#review-summary")).to_have_text(TWO_MISTAKES)
    expect(page.locator("#verdict")).to_have_text(verdict)
    for ply in (2, 3):
        travel(page, 1)
        expect_game(page, MOVES[:ply], MOVES[ply:])
    assert page.evaluate("history.length") == entries


def test_a_slow_address_outlasts_a_tab_and_a_slow_paste_gives_way(visit, url):
    with held_back(Pentodb, "query") as asked:
        page = visit(url + ADDRESS)
        asked()
        go_to_tab(page, "Openings")
        expect(page).to_have_url(f"{url}{ADDRESS}#openings")
    go_to_tab(page, "Explore")
    expect_game(page, MOVES)

    with held_back(Pentodb, "query", lambda position: position.ply == 1) as asked:
        paste(page, "c1c2c3c4c5")
        asked()
        page.click("#undo")
    page.click("#review")
    expect(page.locator("#review-summary")).to_have_text(TWO_MISTAKES)
    expect_game(page, MOVES[:2], MOVES[2:])


def test_a_blank_paste_keeps_the_game_and_back_undoes_new(visit, url):
    page = visit(url + ADDRESS)
    expect_game(page, MOVES)
    paste(page, " \n ")
    expect(page.locator("#error")).to_contain_text("no move")
    expect_game(page, MOVES)
    page.click("#restart")
    expect_game(page, [])
    expect(page.locator("#error")).to_be_hidden()
    travel(page, -1)
    expect_game(page, MOVES)


def test_filters_are_in_the_address_and_a_card_keeps_the_settings(visit, url):
    page = visit(f"{url}?engine=first&level=easy#openings")
    page.select_option("#opening-value", "loses")
    page.select_option("#opening-piece", "I")
    expect(page).to_have_url(f"{url}?engine=first&level=easy&value=loss&piece=I#openings")
    page.reload()
    cards = page.locator("#gallery > li")
    expect(cards).to_have_text([re.compile("^I:.*Loses")] * 2)
    opening = cards.first.locator("code").inner_text()
    assert "engine=first&level=easy" in cards.first.locator("a").get_attribute("href")
    cards.first.locator("a").click()
    expect_game(page, [opening])
    expect(page.locator("#engine")).to_have_value("first")
    expect(page.locator("#level")).to_have_value("easy")
    travel(page, -1)
    expect(page.locator("#opening-piece")).to_have_value("I")
    expect(cards.first).to_be_visible()


@pytest.mark.parametrize(
    ("engine", "other", "result"),
    [("first", "second", "The engine has won"), ("second", "first", "You have won")],
)
def test_a_game_against_the_engine_keeps_its_result(visit, url, engine, other, result):
    page = visit(url)
    page.select_option("#engine", engine)
    moves, verdict = play_the_engine(page), page.locator("#verdict")
    expect(verdict).to_contain_text(result)
    assert len(moves) % 2 and not wins(state_of(moves[0]))
    page.click("#undo")
    undone = 2 if engine == "first" else 1
    expect_game(page, moves[:-undone], moves[-undone:])
    page.click("#redo")
    page.select_option("#engine", other)
    page.reload()
    expect(verdict).to_contain_text(result)


@pytest.mark.every_browser
def test_back_leaves_the_settings_and_the_review_as_the_user_chose_them(visit, url):
    page = visit(f"{url}?position={MOVES[0]}&review=on")
    marks, close = page.locator("#record .badge"), page.locator("#close-review")
    expect(marks).to_have_count(1)
    page.click("#undo")
    page.click("#redo")
    close.click()
    travel(page, -1)
    expect_game(page, [], MOVES[:1])
    expect(marks).to_have_count(0)
    travel(page, -1)
    page.locator("#review").press("Enter")
    expect(page.locator("#review-summary")).to_contain_text("threw away")
    expect(page.locator("#review")).to_be_focused()

    page.click("#restart")
    page.select_option("#level", "easy")  # while the engine is still off
    page.select_option("#engine", "second")
    page.uncheck("#show-values")
    page.reload()
    expect_idle(page)
    travel(page, -1)
    settings = f"{url}?position={MOVES[0]}&engine=second&level=easy&values=hidden"
    expect(page).to_have_url(f"{settings}&review=on")
    expect(page.locator("#search-button")).to_have_text("Ask engine")
    expect(page.locator("#explore-view").get_by_text(re.compile("✓|✗|threw"))).to_have_count(0)
    page.click("#review")  # it may still be asked for
    expect(marks).to_have_count(1)
    close.click()
    expect(page).to_have_url(settings)


@pytest.mark.every_browser
def test_a_closed_review_stays_closed_in_every_earlier_game(visit, url):
    page = visit(f"{url}?position={MOVES[0]}&review=on")
    expect(page.locator("#record .badge")).to_have_count(1)
    paste(page, " ".join(MOVES))
    expect(page.locator("#review-summary")).to_have_text(TWO_MISTAKES)
    page.click("#close-review")
    page.reload()
    expect_idle(page)
    travel(page, -1)
    expect(page).to_have_url(f"{url}?position={MOVES[0]}")
    expect_game(page, MOVES[:1])
    expect(page.locator("#record .badge")).to_have_count(0)


@pytest.mark.every_browser
def test_a_review_outlasts_the_engines_reply_and_a_move_played_again_keeps_the_rest(visit, url):
    page = visit(f"{url}?position={MOVES[0]}&engine=second")
    expect(page.locator("#verdict")).to_contain_text("Thinking…")
    page.click("#review")
    page.clock.run_for(400)
    expect(page.locator("#record .badge")).to_have_text(["✗ Mistake", re.compile("^✓")])

    game = SQUARE.start.play(MOVES[0]).play(page.locator("#record .punishment").inner_text())
    while moves := game.legal_moves():
        game = game.play(moves[0])
    assert game.ply > 2
    page = visit(f"{url}?position={'+'.join(game.moves)}&engine=second&review=on")
    page.locator("#record .punishment").first.click()
    expect_shown(page, game.moves[1])
    press(page, "Enter")
    expect_game(page, game.moves[:2], game.moves[2:])


@pytest.mark.every_browser
def test_what_a_link_loses_is_said_and_a_doubtful_paste_is_refused(visit, url):
    first, second, third = MOVES
    page = visit(f"{url}?position={first}&next=oops&level=hard")
    message = page.locator("#error")
    expect_game(page, [first])
    expect(message).to_contain_text(re.compile("level=hard.*left out: move 2: cannot read 'oops'"))
    paste(page, f"{url}?position={first}+{second}&next={third}")
    expect_game(page, [first, second], [third])
    expect(message).to_be_hidden()
    paste(page, f"{first} 41 32 42 33 34")
    expect(message).to_contain_text("41")
    expect_game(page, [first, second], [third])

    paste(page, " ".join(MOVES))
    expect_game(page, MOVES)  # the game before it had the same summary
    expect(page.locator("#review-summary")).to_have_text(TWO_MISTAKES)
    copied = page.evaluate(COPY_THE_REVIEW)
    assert "Punished by" in copied and TWO_MISTAKES in copied
    page.click("#restart")
    paste(page, copied)
    expect_game(page, MOVES)
    expect(message).to_be_hidden()


def test_the_engine_is_to_move_only_when_it_will(visit, url):
    page = visit(f"{url}?position={MOVES[0]}&next={MOVES[1]}&engine=second")
    expect(page.locator("#detail")).to_have_text("Second player to move")
    page.get_by_role("button", name="Ask engine").click()
    expect(page.locator("#verdict")).to_contain_text("Engine to move · Thinking…")
    page.clock.run_for(1000)
    expect(page.locator("#record li:not(.undone)")).to_have_count(2)
    assert not wins(state_of(" ".join(page.locator("#record code").all_inner_texts())))
    travel(page, -1)
    expect_game(page, MOVES[:1], MOVES[1:2])
