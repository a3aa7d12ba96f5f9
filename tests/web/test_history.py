"""A game is never lost: to a reload, a tab, Back, a paste or the engine's settings."""

import re

import pytest
from playwright.sync_api import expect

from pentodb import Pentodb
from tests.support.games import state_of, wins
from tests.support.servers import held_back
from tests.web.driving import MOVES, expect_game, expect_idle, go_to_tab, play_the_engine

ADDRESS = f"?position={'+'.join(MOVES)}"
TWO_MISTAKES = "2 moves threw away a win."


def travel(page, direction):
    """Back or Forward, without waiting for it as Playwright would."""
    page.evaluate("direction => history.go(direction)", direction)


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
        page.fill("#pasted", "c1c2c3c4c5")
        page.click("#paste button")
        asked()
        page.click("#undo")
    page.click("#review")
    expect(page.locator("#review-summary")).to_have_text(TWO_MISTAKES)
    expect_game(page, MOVES[:2], MOVES[2:])


def test_a_blank_paste_keeps_the_game_and_back_undoes_new(visit, url):
    page = visit(url + ADDRESS)
    expect_game(page, MOVES)
    page.fill("#pasted", " \n ")
    page.click("#paste button")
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
