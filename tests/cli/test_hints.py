"""A suggested command works when it is pasted, and the progress shown only advances."""

import io
import re
import shlex
import sys

import pytest

from pentodb import Pentodb
from pentodb.cli.progress import ProgressDisplay
from pentodb.store.shipped.book import book_path
from tests.support.commands import cli, cli_json, refusal
from tests.support.databases import (
    edit_raw,
    key_of,
    make_database,
    true_records,
    write_book,
)
from tests.support.games import GAME, SMALL

pytestmark = pytest.mark.usefixtures("isolated")


def suggested(output):
    [command] = re.findall(r"`pentodb (.*?)`", output)
    return shlex.split(command)


@pytest.mark.parametrize("flags", [["--board", "4x5"], ["--db", "Ann's $db", "--no-book"]])
def test_following_a_hint_settles_what_was_unknown(tmp_path, flags):
    make_database(tmp_path / "Ann's $db", true_records(0))
    position = "I:a1a2a3a4a5 L:b1b2b3b4c1"
    for asking in (["query", position], ["export", "x", "--proof", "I:b1b2b3b4b5"], ["openings"]):
        hint = suggested(cli(*asking, *flags).output)
        assert hint[-len(flags) :] == flags and cli(*hint).exit_code == 0
        assert "`pentodb" not in cli(*asking, *flags).output


def test_the_hint_for_a_damaged_source_is_for_the_source(tmp_path):
    edit_raw(
        make_database(tmp_path / "other", true_records(0)), lambda t: t.put(key_of(0), b"damaged")
    )
    assert suggested(refusal("merge", "other", "--db", "mine", code=1))[-2:] == ["--db", "other"]


def test_an_empty_export_points_to_the_book(tmp_path):
    book = write_book(book_path(SMALL), SMALL, true_records(0, 1, 2))
    [report] = cli_json(*suggested(cli("export", "my book.tsv", "--board", "4x5").stderr))
    assert (report["positions"], report["digest"]) == (len(true_records(0, 1, 2)), book.digest)
    assert cli_json("import", "my book.tsv", "--no-book")[0]["added"] == report["positions"]
    assert "--book" not in refusal("export", "x", "--board", "5x5")
    assert "no book is in use" in refusal("export", "x", "--book", "--board", "5x5")
    assert "not both" in refusal("export", "x", "--book", "--proof", "start", "--board", "4x5")


def test_there_is_one_bar_and_its_count_never_falls(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    shown = []
    with ProgressDisplay() as display:
        for report in [("A", 5, 9), ("A", 2, 9), ("A", 9, 9), ("A", 10, 12), ("B", 11, None)]:
            display(*report)
            [task] = display._bar.tasks
            shown.append((task.id, task.completed, task.total, task.finished))
    assert shown == [(0, *count, False) for count in [(5, 9), (5, 9), (9, 9), (10, 12), (11, None)]]


@pytest.mark.parametrize(
    ("method", "position"), [("analyze", "start"), ("strategy", "start"), ("review", GAME)]
)
def test_work_made_of_many_searches_reports_one_count(method, position):
    reports = {}

    def progress(doing, done, total):
        reports.setdefault(doing, []).append((done, total))

    with Pentodb(board="5x5", progress=progress) as pentodb:
        getattr(pentodb, method)(position)
    assert len(reports) == (3 if method == "review" else 1)
    for counts in reports.values():
        assert counts == sorted(counts) and {total for _, total in counts} == {counts[-1][0]}
