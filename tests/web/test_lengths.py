"""The length of best play in the page, against plain minimax."""

import re
from collections import Counter

import pytest
from playwright.sync_api import expect

from pentodb import Pentodb, Rules
from tests.support.games import best_play
from tests.support.servers import held_back, serving
from tests.support.variants import outcomes
from tests.web.driving import (
    expect_game,
    expect_idle,
    expect_shown,
    go_to_tab,
    listed,
    misfits,
    press,
    recorded,
)

RULES = Rules("4x4", pieces="3:IL,4:IOST")
# The first move throws away a win. The second wins in three plies, where one would do.
GAME = ["L:a3b3b4", "4I:a2b2c2d2", "3I:b1c1d1", "O:c3d3c4d4"]
WORDS = {("win", 3): "Wins in 3 plies", ("loss", 4): "Loses in 4 plies"}
WORDS[("loss", 2)] = "Loses in 2 plies"


@pytest.fixture
def empty(tmp_path):
    with serving(tmp_path, RULES) as explorer:
        yield explorer.url


def test_lengths_are_proved_on_request_and_sort_every_list(visit, empty, tmp_path):
    page, truth = visit(empty, size=(320, 568)), outcomes(RULES, 0)
    page.locator("#verdict").get_by_role("button", name="Lengths").click()
    expect(page.locator("#verdict h1")).to_have_text("First player wins in 3 plies")
    expect(page.locator("#search")).to_be_hidden()
    page.click("#more-moves")
    page.mouse.move(0, 0)
    badges = [text[2:] for text in page.locator("#moves .badge").all_inner_texts()]
    assert badges == [WORDS[truth[move]] for move in listed(page)] and len(badges) == len(truth)
    assert badges == sorted(badges, key=list(WORDS.values()).index)
    assert misfits(page) == []

    page.uncheck("#show-values")
    expect(page.locator("#best")).to_be_hidden()
    expect_idle(page)
    assert listed(page) == sorted(listed(page))
    assert not re.search("plies|length", page.locator("#explore-view").inner_text())

    with Pentodb(tmp_path) as pentodb:
        counts = Counter(WORDS[truth[opening.move]] for opening in pentodb.openings())
        pentodb.build(2, length=True)
        finished = pentodb.stats().plies[2].lengths[0]
    go_to_tab(page, "Openings")
    in_order = [words for words in WORDS.values() for _ in range(counts[words])]
    expect(page.locator("#gallery .badge")).to_contain_text(in_order)
    assert misfits(page) == []
    go_to_tab(page, "Statistics")
    rows = page.locator("figure", has_text="Openings by length").locator("tr")
    heading = f"First moves lengths for {counts.total()} of {counts.total()}"
    expect(rows).to_have_text([heading, *(f"{words}{counts[words]}" for words in WORDS.values())])
    start = page.locator("figure", has_text="Database by length").locator("tbody").first
    expect(start.locator("tr")).to_have_text(["Ply 0 lengths for 1 of 1", "Wins in 3 plies1"])
    pairs = start.locator("xpath=..").locator("tbody", has_text="Ply 2")
    expect(pairs.locator("tr").last).to_have_text(f"Game over, lost{finished}")
    expect(page.locator("#figures")).not_to_contain_text("book")
    assert misfits(page) == []


@pytest.mark.every_browser
def test_best_play_can_be_stepped_through_and_loses_no_game(visit, empty):
    page = visit(f"{empty}?next={'+'.join(GAME)}")
    expect_idle(page)
    with held_back(Pentodb, "solve") as asked:  # its late answer is for another position
        page.click("#best")
        asked()
        page.click("#redo")
    expect_idle(page)
    expect_game(page, GAME[:1], GAME[1:])

    page.click("#undo")
    expect_idle(page)
    press(page, "o")
    page.locator("#best").press("Enter")
    expect(page.locator("#best")).to_have_text("Next move")
    expect(page.locator("#preview")).to_have_text("Pick a piece")
    line, position = recorded(page), RULES.start
    for ply, move in enumerate(line):
        expect_game(page, line[:ply], line[ply:])
        assert best_play(RULES, position.state)[1] == len(line) - ply
        expect(page.locator("#verdict h1")).to_contain_text(f"First player wins in {3 - ply} pl")
        expect(page.locator("#best")).to_be_focused()
        press(page, "Enter")
        position = position.play(move)
    expect(page.locator("#headline")).to_have_text("First player has won")
    expect(page.locator("#best")).to_be_disabled()
    page.evaluate("history.go(-4)")
    expect_game(page, [], GAME)
    expect(page.locator("#best")).to_have_text("Best play")


@pytest.mark.every_browser
def test_the_books_lengths_add_up(visit, standard):
    page = visit(f"{standard}?position=N:d4e4f4c5d5&value=loss&piece=I")
    expect(page.locator("#verdict p")).to_have_text("Second player to move · 1,197 legal moves")
    expect(page.locator("#moves .badge").first).to_contain_text("Loses in 10 plies")
    expect(page.locator("#search")).to_be_hidden()
    expect(page.get_by_text("A ply is one move by either player. A move's length")).to_be_visible()
    go_to_tab(page, "Openings")
    card = page.locator("#gallery > li", has_text="I:a3b3c3d3e3")
    card.locator("summary").click()
    expect(card.locator(".badge")).to_have_text("✗ Loses in 8 plies")
    expect(card.locator("details li")).to_have_text(
        ["Y:g1g2f3g3g48 plies", "P:f4g4h4g5h510 plies", "Y:g1f2g2g3g410 plies"]
    )
    expect(card.locator(".ghost")).to_have_attribute("transform", "translate(5 4)")

    go_to_tab(page, "Statistics")
    pairs = page.locator("figure", has_text="Book by length").locator("tbody", has_text="Ply 2")
    expect(pairs.locator("tr").first).to_have_text("Ply 2 lengths for 213,259 of 213,259")
    expect(page.locator(".command")).to_have_count(0)
    expect(page.locator("#figures")).to_contain_text("positions in the book")
    expect(page.locator("figure", has_text="Book by ply")).to_contain_text("0, 1 and 2 are whole")
    [table] = Pentodb(":memory:").stats().tables
    row = page.locator("figure", has_text="Shipped table").locator("tbody tr")
    expect(row.locator("td")).to_have_text(["", f"{table.wins:,}", f"{table.losses:,}"])
    expect(row.locator("th")).to_have_text("3" if table.known == table.positions else "3 part")


def test_a_review_tells_a_slower_win_from_a_mistake(visit, empty):
    page = visit(f"{empty}?position={'+'.join(GAME)}&review=on")
    summary = "1 move threw away a win. 1 win was slower than need be."
    expect(page.locator("#review-summary")).to_have_text(summary)
    expect(page.locator("#record .badge")).to_have_text(
        ["✗ Mistake", "✓ Slower", "✗ Loses", "✓ Wins"]
    )
    note = page.locator("#record .note").last
    expect(note).to_contain_text("It still wins in 3 plies, but this wins in 1 ply")
    note.locator(".quicker").click()
    expect_shown(page, note.locator("code").inner_text())
    press(page, "Enter")
    expect(page.locator("#headline")).to_have_text("Second player has won")
