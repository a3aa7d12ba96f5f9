"""The page under a server that stops, hangs or runs out of time, and a database that changes."""

import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch
from urllib.parse import urlsplit

import httpx
import pytest
from playwright.sync_api import expect

from pentodb import DatabaseError, Pentodb
from pentodb.web.guards import Guards
from tests.support.games import SMALL
from tests.support.servers import PATIENCE, EndlessAnalysis, held_back, serving
from tests.web.driving import (
    MOVES,
    come_back_to,
    expect_game,
    expect_idle,
    go_to_tab,
    misfits,
    paste,
    press,
    row,
    run_suggested,
)
from tools.serving import served

NO_ANSWER, TOO_SLOW = "The server does not answer", "The server is taking too long"


@pytest.mark.every_browser
def test_a_game_goes_on_when_the_server_is_back(visit, solved):
    with serving(solved) as explorer:
        page, port = visit(f"{explorer.url}?engine=second"), urlsplit(explorer.url).port
        expect_idle(page)
    press(page, "i", "ArrowDown", "ArrowDown", "Enter")
    expect(page.locator("#error")).to_contain_text(NO_ANSWER)
    expect(page.locator("#verdict")).to_contain_text("The engine has not moved")
    expect(page.locator("#moves-note")).to_have_text("The moves could not be loaded.")
    with serving(solved, port=port):
        page.locator("#error").get_by_role("button", name="Try again").click()
        expect(page.locator("#verdict")).to_contain_text("Thinking…")
        page.clock.run_for(1000)
        expect(page.locator("#record li")).to_have_count(2)
        expect(page.locator("#error")).to_be_hidden()

    go_to_tab(page, "Openings")
    expect(page.locator("#openings-status")).to_have_text("This could not be loaded.")
    page.click("#dismiss")
    with serving(solved, port=port):
        page.click("#openings-refresh")
        expect(page.locator("#gallery > li").first).to_be_visible()

    go_to_tab(page, "Statistics")
    expect(page.locator("#error")).to_contain_text(NO_ANSWER)
    with serving(solved, port=port):
        page.clock.run_for(2000)  # this time nobody asks
        expect(page.locator("#figures")).to_be_visible()
        expect(page.locator("#error")).to_be_hidden()


def test_a_server_killed_in_mid_search_may_come_back_with_another_board(visit, tmp_path):
    with served("--db", str(tmp_path / "large"), "--no-book", "--workers", "1") as url:
        page = visit(url)
        expect(page.locator("#tally")).to_have_text("? 2,308 unknown")
        expect(page.locator("#headline")).to_have_text("Winner unknown")
        with page.expect_request(re.compile("api/analyze")):
            page.locator("#verdict").get_by_role("button", name="Search").click()
    expect(page.locator("#error")).to_contain_text(NO_ANSWER)
    with serving(tmp_path / "small", SMALL, port=urlsplit(url).port):
        page.click("#retry")
        expect(page.locator("#board-size")).to_have_text("4×5")
        expect_idle(page)


@pytest.mark.every_browser
def test_a_server_that_hangs_does_not_leave_the_page_loading(visit, url):
    with held_back(Pentodb, "query") as asked:
        page = visit(f"{url}?position={MOVES[0]}")
        asked()
        page.clock.fast_forward(31_000)
        for part in ("#error", "#verdict"):
            expect(page.locator(part)).to_contain_text(TOO_SLOW)
        expect(page).to_have_url(f"{url}?position={MOVES[0]}")
    page.clock.run_for(2000)
    expect_game(page, MOVES[:1])

    setup = re.compile("setup.json")
    with held_back(Pentodb, "choose_move") as asked:
        page.select_option("#engine", "second")
        asked()
        for _ in range(5):  # a long search is no fault while the server still answers
            with page.expect_event("requestfinished", lambda sent: setup.search(sent.url)):
                page.clock.fast_forward(5000)
        expect(page.locator("#verdict")).to_contain_text("Thinking…")
        with held_back(Guards, "_check"):  # now nothing answers, as if it were suspended
            page.clock.fast_forward(21_000)
            expect(page.locator("#error")).to_contain_text(TOO_SLOW)
            expect(page.locator("#verdict")).to_contain_text("The engine has not moved")
    page.clock.run_for(2000)
    expect(page.locator("#verdict")).to_contain_text("Thinking…")
    page.clock.run_for(400)
    expect(page.locator("#record li")).to_have_count(2)


def test_a_page_that_could_not_start_says_so(visit, url):
    page = visit(f"{url}?position={MOVES[0]}")
    expect_idle(page)
    page.route(re.compile("setup.json"), lambda route: route.abort(), times=1)
    page.reload()
    expect(page.locator("#error")).to_contain_text(NO_ANSWER)
    expect(page.locator("#dismiss")).to_be_hidden()
    page.click("#retry")
    expect_game(page, MOVES[:1])


@pytest.mark.every_browser
def test_what_was_dismissed_is_not_done_when_the_server_is_back(visit, solved):
    with serving(solved) as explorer:
        page, port = visit(f"{explorer.url}?next={MOVES[0]}"), urlsplit(explorer.url).port
        expect_idle(page)
    for ask in (lambda: page.click("#best"), lambda: paste(page, " ".join(MOVES))):
        ask()
        expect(page.locator("#error")).to_contain_text(NO_ANSWER)
        page.click("#dismiss")
    asked = []
    page.on("request", note := lambda sent: asked.append(sent.url))
    with serving(solved, port=port):
        page.clock.run_for(5000)
        page.evaluate("fetch('icon.svg').then(() => null)")  # it comes after anything else
        page.remove_listener("request", note)
    assert asked == [f"{explorer.url}icon.svg"]
    expect_game(page, [], MOVES[:1])


def test_a_busy_server_a_failure_and_a_time_limit_each_have_their_words(visit, solved):
    def expect_refusal(status, headline, advice, button):
        with page.expect_response(re.compile("api/solve")) as reply:
            page.click("#best")
        assert reply.value.status == status
        expect(page.locator("#error-text")).to_have_text(re.compile(f"^{headline}.*{advice}"))
        expect(page.locator("#more-detail")).to_have_text(f" · {headline}")
        expect(page.locator("#retry, #search-button")).to_have_text([button] * 2)

    def until_stopped(*_, stop, **__):
        while True:
            stop.check()
            time.sleep(0.01)

    with serving(solved, SEARCHES=1, SEARCH_SECONDS=1) as explorer:
        page = visit(explorer.url)
        expect_idle(page)
        with ThreadPoolExecutor(1) as another_user, held_back(Pentodb, "choose_move") as asked:
            another_user.submit(httpx.get, f"{explorer.url}api/move", trust_env=False)
            asked()
            expect_refusal(429, "The server is busy", "Try again in a moment", "Try again")
        with patch.object(Pentodb, "solve", until_stopped):
            expect_refusal(504, "The search ran out of time", "proved is kept", "Go on")
        with patch.object(Pentodb, "solve", side_effect=DatabaseError("the disk is full")):
            expect_refusal(500, "The server failed", "the disk is full", "Try again")
        with patch.object(Pentodb, "solve", side_effect=KeyError):
            expect_refusal(500, "The server failed", "Its terminal may say why", "Try again")


def test_a_search_that_runs_out_of_time_offers_to_go_on(visit, tmp_path, monkeypatch):
    EndlessAnalysis(monkeypatch)
    with serving(tmp_path, SEARCH_SECONDS=0.5) as explorer:
        page = visit(f"{explorer.url}?position={MOVES[0]}")
        expect(page.locator("#verdict")).to_contain_text("ran out of time")
        expect(page.locator("#retry")).to_have_text("Go on")
    monkeypatch.undo()
    with serving(tmp_path, port=urlsplit(explorer.url).port):
        page.locator("#verdict").get_by_role("button", name="Go on").click()
        expect_idle(page)
        expect(page.locator("#error")).to_be_hidden()


@pytest.mark.every_browser
def test_values_stream_in_and_leaving_cancels_the_search(visit, tmp_path, monkeypatch):
    with Pentodb(tmp_path / "empty", board="5x5") as empty:
        unknown = [m.value for m in empty.query(MOVES[0], moves=True).moves].count("unknown")
    analysis = EndlessAnalysis(monkeypatch)
    with serving(tmp_path / "db") as explorer:
        page = visit(f"{explorer.url}?position={MOVES[0]}")
        expect(page.locator("#tally .unknown")).to_have_text(f"? {unknown - 1} unknown")
        assert not analysis.stopped.acquire(blocking=False)
        page.click("#undo")
        assert analysis.stopped.acquire(timeout=PATIENCE / 2)


def test_the_page_shows_the_database_that_is_on_disk_now(visit, solved, tmp_path):
    db = tmp_path / "db"
    shutil.copytree(solved, db)
    with serving(db) as explorer:
        page = visit(f"{explorer.url}#openings")
        refuted, stored = page.locator("#gallery summary"), page.locator("#figures b").first
        expect(refuted.first).to_be_visible()

        shutil.rmtree(db)
        come_back_to(page)
        hint = f"pentodb build --ply 2 --board 5x5 --db {db} --no-book"
        expect(page.locator("#openings-summary")).to_contain_text(hint)
        go_to_tab(page, "Statistics")
        expect(stored).to_have_text("0")

        shutil.copytree(solved, db)
        come_back_to(page)
        with Pentodb(db) as rebuilt:
            expect(stored).to_have_text(f"{rebuilt.stats().positions:,}")
        go_to_tab(page, "Openings")
        expect(page.locator("#openings-summary")).not_to_contain_text("unknown")
        go_to_tab(page, "Explore")
        expect(row(page)).to_contain_text("Wins")

        shutil.rmtree(db)
        come_back_to(page)
        expect(page.locator("#headline")).to_have_text("Winner unknown")
        expect(page.locator("#error")).to_be_hidden()


def test_the_error_of_a_damaged_database_goes_once_it_is_repaired(visit, solved, tmp_path):
    db = tmp_path / "db"
    shutil.copytree(solved, db)
    with serving(db) as explorer:
        page = visit(f"{explorer.url}#statistics", size=(390, 720))
        expect(page.locator("#figures")).to_be_visible()
        (tmp_path / "junk").write_bytes(b"junk" * 4096)
        (tmp_path / "junk").replace(db / "data.mdb")
        come_back_to(page)
        expect(page.locator("#error")).to_contain_text("damaged")
        expect(page.locator("#figures")).to_be_hidden()
        assert misfits(page) == []
        run_suggested(page.locator("#error"))
        come_back_to(page)
        expect(page.locator("#figures b").first).to_have_text("0")
        expect(page.locator("#error")).to_be_hidden()
