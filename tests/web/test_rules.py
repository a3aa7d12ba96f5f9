"""The page under other rules: hands, holes, misère, draws, odd pieces and a large board."""

import re
from collections import Counter

import pytest
from playwright.sync_api import expect

from pentodb import InputError, Pentodb, Rules
from pentodb.solve.kernel import Kernel
from tests.support.games import best_play
from tests.support.servers import held_back, serving
from tests.support.variants import outcomes
from tests.web.driving import (
    expect_game,
    expect_idle,
    expect_shown,
    go_to_tab,
    middle,
    misfits,
    paste,
    play_the_engine,
    press,
    recorded,
    square,
)

# These need no search but those that the kernel's tests compile.
HANDS = Rules("5x4", pieces="H07,L,4:LO,2:I", holes="c2", hands="H07,4L,I", misere=True)
DRAWS = Rules("4x4", pieces="2:I,4:IST", holes="b2", draws=True)
ODD = Rules("5x5", pieces="R=a1b1c1a2c2a3b3c3,M=a1b1c1d1a2b2c2,H02,H07,L,4:L,1:O")


def playable(page):
    return page.locator("#tray button:enabled b")


@pytest.mark.every_browser
def test_a_phone_shows_the_movers_hand_and_openings_names_both(visit, tmp_path):
    with serving(tmp_path, HANDS) as explorer:
        page = visit(f"{explorer.url}?position=a1a2&piece=O&values=hidden", size=(320, 568))
        expect_idle(page)
        expect(page.get_by_role("group", name="Second player's")).to_be_in_viewport(ratio=0.99)
        go_to_tab(page, "Openings")
        expect(page.locator("#openings-shown")).to_contain_text("O is the second player's piece")
        for part in ("#rules", "#openings-summary"):
            expect(page.locator(part)).to_contain_text("has I, 4L, H07; the second has O, L.")


def test_hands_holes_and_misere(visit, tmp_path):
    with serving(tmp_path, HANDS) as explorer:
        with held_back(Pentodb, "query"):  # the page keeps the rules while it waits, too
            page = visit(f"{explorer.url}?engine=second", size=(320, 568))
            expect(page.locator("#variant")).to_have_text(
                "5×4 · 5 pieces · misère · 1 hole · hands"
            )
            expect(page.locator("#rules")).to_contain_text("whoever cannot place a piece wins")
            expect(page.locator("#tray section")).to_have_text(
                ["First player's handI4LH07", "Second player's handOL"]
            )
            expect(playable(page)).to_have_text(HANDS.hands[0])
            assert middle(page.locator("#board .holes")) == pytest.approx(square(page, "c2"), abs=1)
            press(page, "o")
            expect(page.locator("#preview")).to_have_text("Pick a piece")
            press(page, "i")
            page.mouse.move(*square(page, "c2"))
            expect(page.locator("#preview")).to_have_text("It does not fit here")
            press(page, "Enter", "Escape")
            expect_game(page, [])
        end = HANDS.parse(" ".join(play_the_engine(page)))
        assert end.is_over() and end.to_move == "first"
        expect(page.locator("#headline")).to_have_text("You have won")
        expect(page.locator("#detail")).to_contain_text("first player cannot move, and so wins")
        page.locator("#record button").first.click()
        expect(playable(page)).to_have_text(
            list(dict.fromkeys(move.piece for move in HANDS.parse(end.moves[0]).legal_moves()))
        )
        assert misfits(page) == []
        go_to_tab(page, "Statistics")
        start = page.locator("figure", has_text="Database by length").locator("tbody").first
        assert best_play(HANDS, HANDS.parse(end.moves[0]).state) == ("loss", 3)
        expect(start.locator("xpath=..")).to_contain_text(re.compile("Ply 1.*Loses in 3 plies"))
        plies = page.locator("figure").first.locator("tbody th")
        expect(plies).to_contain_text([re.compile("^0$"), "3 part"])


@pytest.mark.every_browser
def test_any_piece_can_be_picked_by_keyboard(visit, tmp_path):
    with serving(tmp_path, ODD) as explorer:
        page = visit(explorer.url)
        expect_idle(page)
        # With a piece in hand, R turns and M flips.
        for keys, name in [
            ("h07", "H07"),
            ("h02", "H02"),
            ("4l", "4L"),
            ("l", "L"),
            ("rm", "L"),
            ("lm", "M"),
            (".", "R"),
            (".", "O"),
            (",", "R"),
        ]:
            press(page, *keys)
            expect_shown(page, re.compile(f"^{name}:"))
        page.mouse.click(*square(page, "b3"))
        expect_game(page, ["R:b2c2d2b3d3b4c4d4"])
        ring = page.locator("#board .piece path")
        inside = "(path, [x, y]) => path.isPointInFill(new DOMPoint(x, y))"
        assert [ring.evaluate(inside, [x, 1.5]) for x in (0.5, 1.5)] == [True, False]
        press(page, "o", "ArrowRight", "Enter")
        expect_game(page, ["R:b2c2d2b3d3b4c4d4", "O:c3"])


def test_draws(visit, tmp_path):
    drawn = DRAWS.start
    while moves := outcomes(DRAWS, drawn.state):
        drawn = drawn.play(next(move for move in moves if moves[move][0] == "draw"))
    spoilt = "S:c2c3d3d4+T:a2a3b3a4+2I:a1b1"
    truth = outcomes(DRAWS, 0)
    values = Counter(value for value, _ in truth.values())
    with serving(tmp_path, DRAWS) as explorer:
        page = visit(f"{explorer.url}?next={'+'.join(drawn.moves)}")
        expect(page.locator("#tally .badge")).to_have_text(
            [f"✓ {values['win']} win", f"= {values['draw']} draw", f"✗ {values['loss']} lose"]
        )
        expect(page.locator("#moves")).to_contain_text(re.compile("Wins.*Draws.*Loses"))
        page.click("#redo")
        expect(page.locator("#verdict h1")).to_have_text("A draw with best play")
        expect(page.locator("#best")).to_be_disabled()
        page.locator("#record button").last.click()
        expect(page.locator("#headline")).to_have_text("The game is drawn")

        paste(page, spoilt)
        expect(page.locator("#review-summary")).to_have_text("2 moves threw away a win or a draw.")
        expect(page.locator("#record .note")).to_contain_text(
            ["Held to a draw by", "The draw was kept by"]
        )

        go_to_tab(page, "Openings")
        page.select_option("#opening-value", "draws")
        cards = page.locator("#gallery > li")
        expect(cards.first).to_contain_text("= Draws")
        assert {truth[move][0] for move in cards.locator("code").all_inner_texts()} == {"draw"}
        with Pentodb(tmp_path) as pentodb:
            ply = pentodb.stats().plies[1]
        go_to_tab(page, "Statistics")
        row = page.locator("figure").first.locator("tbody tr").nth(1)
        expect(row.locator("td")).to_have_text(["", f"{ply.wins}", f"{ply.draws}", f"{ply.losses}"])
        assert ply.draws


def test_a_game_too_large_to_search_says_so_and_can_be_played(visit, tmp_path, monkeypatch):
    def refuse(*_, **__):  # as the search would, once it was compiled for this board
        raise InputError("too many placements fit")

    monkeypatch.setattr(Kernel, "prepare", lambda *_, **__: None)  # nothing here may search
    rules = Rules("11x11", pieces="hexominoes")
    with serving(tmp_path, rules) as explorer:
        page = visit(f"{explorer.url}?engine=second", size=(320, 568))
        expect(page.locator("#tally")).to_have_text(f"? {rules.start.count_moves():,} unknown")
        expect(page.locator("#verdict")).to_contain_text("Too large to search yet")
        with monkeypatch.context() as patched:
            patched.setattr(Pentodb, "analysis", refuse)
            page.locator("#verdict").get_by_role("button", name="Try anyway").click()
            expect(page.locator("#error")).to_contain_text("too many")
        expect(page.locator("#verdict p")).to_contain_text("Too large to search yet")
        expect(page.get_by_role("button", name="Try again")).to_have_count(0)
        press(page, *"h35")
        expect(page.locator("#tray [aria-pressed=true]")).to_have_text("H35?")
        last, tray = (page.locator(f"#tray {part}") for part in ("[data-piece=H35]", ".pieces"))
        assert middle(last)[1] < tray.bounding_box()["y"] + tray.bounding_box()["height"]
        assert misfits(page) == []
        press(page, "Enter")
        expect(page.locator("#verdict")).to_contain_text("so it guesses")
        page.clock.run_for(400)
        expect(page.locator("#record li")).to_have_count(2)
        assert rules.parse(" ".join(recorded(page))).ply == 2


def test_an_engine_that_would_think_for_long_can_be_hurried(visit, tmp_path):
    with serving(tmp_path, Rules()) as explorer:
        page = visit(f"{explorer.url}?engine=first&values=hidden")
        page.locator("#verdict").get_by_role("button", name="Move now").click()
        expect(page.locator("#record li")).to_have_count(1)
        expect(page.locator("#headline")).to_have_text("Your move")
