"""Openings and Statistics tell the truth about the database, and their commands work."""

import re

import pytest
from playwright.sync_api import expect

from pentodb import Pentodb, Rules
from tests.support.games import SMALL
from tests.support.servers import serving
from tests.web.driving import expect_idle, go_to_tab, misfits, press, run_suggested, travel

IN_SIGHT = "list => list.scrollHeight <= list.clientHeight + 1"


def chart(page, title):
    return page.locator("figure", has_text=title)


def test_a_finished_build_is_whole_and_the_command_adds_its_lengths(visit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Pentodb("my games", rules=SMALL, workers=1) as pentodb:
        pentodb.build(2)
    with serving("my games", SMALL) as explorer:
        page = visit(f"{explorer.url}#statistics", size=(390, 720))
        by_ply, by_length = chart(page, "Database by ply"), chart(page, "Database by length")
        expect(by_ply).to_contain_text("Plies 0, 1 and 2 are whole.")
        expect(by_ply.locator("tbody th")).to_have_text(["0", "1", "2", "3 part"])
        view = page.locator("#statistics-view")
        expect(view).to_contain_text("A ply is one move by either player")
        expect(view).not_to_contain_text(re.compile("biased|unfinished|unknown"))
        assert misfits(page) == []

        status = page.locator("#statistics-status")
        expect(status).to_have_text(re.compile(r"^Read at \d"))
        read_at = status.inner_text()
        (tmp_path / "elsewhere").mkdir()
        with monkeypatch.context() as another_terminal:
            another_terminal.chdir("elsewhere")
            assert run_suggested(by_length).exit_code == 0
        page.clock.run_for(2000)
        page.get_by_role("button", name="Refresh").click()
        expect(status).not_to_have_text(read_at)
        expect(by_length.locator("tbody", has_text="Ply 2")).to_contain_text("Game over, lost")
        expect(view).not_to_contain_text(re.compile("not stored|pentodb build"))


def test_a_table_alone_is_counted_and_so_is_what_was_taken_on_trust(visit, tmp_path):
    with Pentodb(tmp_path / "built", rules=SMALL, workers=1) as built:
        built.build(3, table=True)
        [table] = built.stats().tables
        built.export_to(tmp_path / "three.table", ply=3)
    with serving(tmp_path / "built", SMALL) as explorer:
        page = visit(f"{explorer.url}#statistics")
        expect(chart(page, "Database by ply")).to_contain_text("Ply 3 is in a table.")
        expect(page.locator("#statistics-view")).not_to_contain_text("trust")

    with Pentodb(tmp_path / "db", rules=SMALL) as pentodb:
        pentodb.import_from(tmp_path / "three.table", trust=True)
    with serving(tmp_path / "db", SMALL) as explorer:
        page, known = visit(f"{explorer.url}#statistics"), f"{table.known:,}"
        expect(page.locator("#figures .card")).to_contain_text(
            [f"{known}positions in the database", f"{known}of them imported on trust"]
        )
        by_ply = chart(page, "Database by ply")
        expect(by_ply).to_contain_text(f"Imported on trust: {known} at ply 3.")
        expect(by_ply.locator("tbody").locator("th, td")).to_have_text(
            ["3", "", f"{table.wins:,}", f"{table.losses:,}"]
        )
        expect(by_ply).not_to_contain_text("Empty")


def test_no_command_is_suggested_for_a_database_in_memory(visit):
    with serving(":memory:") as explorer:
        page = visit(f"{explorer.url}#openings")
        expect(page.locator("#openings-summary")).to_contain_text("are unknown.")
        expect(page.locator("#openings-summary")).not_to_contain_text("pentodb")


@pytest.mark.every_browser
def test_refutations_can_be_finished_and_a_card_keeps_its_place_and_focus(visit, solved, tmp_path):
    with Pentodb(solved) as whole:
        losing = [opening for opening in whole.openings() if opening.value == "loss"]
    losing.sort(key=lambda opening: len(opening.refutations))
    *_, opened, finished = losing
    assert len(finished.refutations) > 20
    with Pentodb(tmp_path, rules=Rules("5x5"), workers=1) as partial:
        partial.solve(f"{finished.move} {finished.refutations[0]}")
    with serving(tmp_path) as explorer:
        page = visit(f"{explorer.url}#openings")
        card = page.locator(f"[id='card-{finished.move}']")
        expect(card.locator("summary")).to_contain_text("so far")
        order = page.locator("#gallery > li > a").all_inner_texts()
        card.get_by_role("button", name="Find the rest").press("Enter")
        expect(card.locator("summary")).to_have_text(f"{len(finished.refutations)} refutations")
        assert {*card.locator("details code").all_inner_texts()} == {*finished.refutations}
        assert card.locator("details ul").evaluate(IN_SIGHT)
        expect(card).to_be_focused()

        card = page.locator(f"[id='card-{opened.move}']")
        link = card.locator("> a")
        link.focus()
        place = link.bounding_box()
        press(page, "Enter")
        expect_idle(page)  # which has proved the opening lost
        expect(page.locator("#board")).to_be_focused()
        travel(page, -1)
        expect(card).to_contain_text("Loses")
        expect(link).to_be_focused()
        assert page.locator("#gallery > li > a").all_inner_texts() == order
        assert link.bounding_box() == pytest.approx(place, abs=1)

        go_to_tab(page, "Openings")  # the user has left the gallery, so it may be sorted
        expect(page.locator("#gallery > li > a")).not_to_have_text(order)
