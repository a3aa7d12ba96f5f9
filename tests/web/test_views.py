"""What the page shows: the review, the tables, hidden values, small screens, and a LAN address."""

import re
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, quote, urlsplit

import pytest
from playwright.sync_api import expect

from pentodb import Pentodb, draw
from pentodb.web.origins import read_origins
from tests.support.commands import cli
from tests.support.games import GAME, SQUARE
from tests.support.servers import serving
from tests.web.driving import (
    LAN_NAMES,
    MOVES,
    expect_game,
    expect_idle,
    expect_shown,
    go_to_tab,
    listed,
    misfits,
    paste,
)


def test_a_review_explains_a_mistake_and_the_better_move_can_be_placed(visit, url, solved):
    with Pentodb(solved) as pentodb:
        mistake = pentodb.review(GAME).moves[1]
    page = visit(f"{url}?engine=second")
    paste(page, "1. a1,a2,a3,a4,a5\n2. b1 c1 d1 e1 e2\n3. c2,c3,c4,d4,e4")
    expect(page.locator("#review-summary")).to_have_text("2 moves threw away a win.")
    expect_game(page, MOVES)
    expect(page.locator("#error")).to_contain_text("The engine is now off")
    page.select_option("#engine", "first")
    expect(page.locator("#error")).to_be_hidden()
    page.select_option("#engine", "")
    expect(page.locator("#record .badge")).to_have_text(["✗ Mistake", "✗ Mistake", "✓ Wins"])
    note = page.locator("#record .note").last
    expect(note.locator("p")).to_have_text(
        [
            f"Punished by {mistake.punishment}",
            f"{mistake.winning_moves} moves would have won, such as {mistake.better}",
        ]
    )
    note.locator(".punishment").click()
    expect_game(page, MOVES[:2], MOVES[2:])
    expect_shown(page, mistake.punishment)
    note.locator(".better").click()
    expect(page.locator("#preview")).to_have_text(re.compile(f"^✓ Wins.*{mistake.better}"))
    page.click("#place")
    expect_game(page, [MOVES[0], mistake.better])
    page.evaluate("history.back()")
    expect_game(page, MOVES[:1], MOVES[1:])
    expect(note).to_be_visible()


def test_typed_text_goes_to_the_server_unchanged_and_stays_text(visit, url):
    page = visit(f"{url}?position={quote('<b>hello')}")
    expect(page.locator("#error")).to_contain_text("cannot read '<b>hello'")
    expect(page.locator("#retry")).to_be_hidden()
    expect_idle(page)
    text = " a1a2a3a4a5 + b1c1d1e1e2? # 100% & more\n\t<i>there</i>\n"
    page.fill("#pasted", text)
    with page.expect_request(re.compile("there")) as sent:
        page.click("#paste button")
    assert parse_qs(urlsplit(sent.value.url).query) == {"position": [text]}
    paste(page, "<i>there")
    expect(page.locator("#error")).to_contain_text("cannot read '<i>there'")
    paste(page, "a1" * 5000)
    expect(page.locator("#error")).to_contain_text("the limit is 8192")
    paste(page, GAME)
    expect_game(page, MOVES)
    expect(page.locator("#error")).to_be_hidden()


def test_a_pasted_address_is_reviewed_and_a_drawn_board_is_not(visit, url):
    page = visit(url)
    paste(page, f"# our game\n{url}?position={'+'.join(MOVES)}&level=easy#explore")
    expect_game(page, MOVES)
    expect(page.locator("#review-summary")).to_contain_text("threw away")
    paste(page, draw(SQUARE.parse(GAME).undo()))
    expect_game(page, MOVES[:2])
    page.reload()
    expect(page.locator("#review-summary")).to_contain_text("does not show the order")
    expect(page.locator("#review")).to_be_disabled()
    drawn = page.url
    page.click("#restart")
    paste(page, drawn)
    expect_game(page, MOVES[:2])
    expect(page).to_have_url(drawn)
    expect(page.locator("#review-summary")).to_contain_text("does not show the order")


def test_what_the_review_command_prints_can_be_pasted(visit, url, solved):
    page = visit(url)
    paste(page, cli("review", GAME, "--db", solved).stdout)
    expect_game(page, MOVES)
    paste(page, "what is\nthis")
    expect(page.locator("#error")).to_contain_text("cannot read")
    expect(page.locator("#error")).not_to_contain_text("\\n")


def test_hidden_values_give_nothing_away(visit, url):
    page = visit(f"{url}?values=hidden")
    page.click("#tray [data-piece=I]")
    expect(page.locator("#moves li")).to_have_count(10)
    assert listed(page) == sorted(listed(page))
    assert not re.search("✓|✗|wins|repl", page.locator("#explore-view").inner_text())
    expect(page.locator("#board .dot, #explore-view .win, #explore-view .loss")).to_have_count(0)


def test_the_gallery_and_the_charts_show_the_database(visit, url, solved):
    with Pentodb(solved) as pentodb:
        losing = {o.move: o.refutations for o in pentodb.openings() if o.value == "loss"}
        [pairs] = [row for row in pentodb.stats().plies if row.ply == 2]
    page = visit(f"{url}#statistics")
    row = page.locator("figure").first.locator("tbody tr").nth(2)
    expect(row.locator("th, td")).to_have_text(["2", "", f"{pairs.wins:,}", f"{pairs.losses:,}"])
    by_length = page.locator("figure", has_text="Database by length")
    counts = by_length.locator("tbody", has_text="Ply 2").locator("td:last-child").all_inner_texts()
    assert sum(int(count.replace(",", "")) for count in counts) == pairs.wins + pairs.losses
    go_to_tab(page, "Openings")
    page.select_option("#opening-value", "loses")
    expect(page.locator("#gallery > li")).to_have_count(len(losing))
    card = page.locator("#gallery > li").first
    opening = card.locator("code").inner_text()
    card.locator("summary").click()
    expect(card.locator("details code")).to_have_text(losing[opening])
    card.locator("details a").first.click()
    expect_game(page, [opening, losing[opening][0]])
    expect(page.locator("#verdict")).to_contain_text(re.compile("Second player (wins|has won)"))


@pytest.mark.parametrize(
    ("width", "height"),
    [pytest.param(320, 568, marks=pytest.mark.every_browser), (390, 720), (568, 320), (932, 430)],
)
def test_a_small_screen_cuts_nothing_off(visit, standard, width, height):
    game = "N:d4e4f4c5d5+P:f6g6f7g7f8+L:b2c2d2e2b3+T:b5b6a7b7c7"
    page = visit(f"{standard}?position={game}&review=on&piece=X", size=(width, height))
    expect(page.locator("#review-summary")).to_contain_text("threw away")
    expect_idle(page)
    page.locator("#record .better").last.click()
    expect(page.locator("#preview")).to_contain_text("Wins")
    page.evaluate("scrollTo(0, 0)")
    for part in [
        "#board-size",
        "#board",
        *(["#place", "#tray"] if width > height or height > 700 else []),
    ]:
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert misfits(page) == []
    go_to_tab(page, "Openings")
    page.locator("#gallery summary").first.click()
    expect(page.locator("#gallery details a").first).to_be_visible()
    assert misfits(page) == []
    go_to_tab(page, "Statistics")
    expect(page.locator("#figures")).to_be_visible()
    assert misfits(page) == []


@contextmanager
def another_site(folder):
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, args=[0.05]).start()
        try:
            yield f"http://{LAN_NAMES[1]}:{site.server_port}/"
        finally:
            site.shutdown()


@pytest.mark.every_browser
def test_on_a_lan_address_our_page_can_search_and_an_allowed_one_only_look_up(visit, tmp_path):
    (tmp_path / "index.html").write_text("<title>Another site</title>")
    with (
        another_site(tmp_path) as site,
        serving(tmp_path / "db", name=LAN_NAMES[0], origins=read_origins(site)) as explorer,
    ):
        page = visit(site, also_asks=explorer.url)
        look_up = "url => fetch(url, {headers: {'X-Mine': '1'}}).then(reply => reply.json())"
        assert page.evaluate(look_up, f"{explorer.url}api/query")["position"] == "start"
        for options in [
            {},
            {"mode": "no-cors"},
            {"mode": "no-cors", "referrerPolicy": "no-referrer"},
            {"headers": {"X-Requested-With": "pentodb"}},
        ]:
            call = "([url, options]) => fetch(url, options).then(() => null, () => null)"
            page.evaluate(call, [f"{explorer.url}api/solve", options])
        with Pentodb(tmp_path / "db") as pentodb:
            assert pentodb.stats().positions == 0
            expect_idle(visit(explorer.url))
            assert pentodb.stats().positions > 0
