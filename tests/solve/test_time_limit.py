import re
from itertools import count
from types import SimpleNamespace

import pytest

from pentodb import InputError, Pentodb, Rules
from tests.support.commands import cli, cli_json, refusal
from tests.support.games import classes_after

pytestmark = pytest.mark.usefixtures("isolated")

FIRST, SECOND = "N:d4e4f4c5d5", "L:c4d4e4f4c5"


@pytest.fixture(autouse=True)
def a_second_passes_at_each_look(monkeypatch):
    monkeypatch.setattr("pentodb.stop.time", SimpleNamespace(monotonic=count().__next__))


def test_past_the_limit_the_value_is_unknown_and_the_work_is_kept(monkeypatch):
    reports = []
    monkeypatch.setattr("pentodb.solve.parallel.LARGEST_BATCH", 2)
    monkeypatch.setattr("pentodb.stop.time.monotonic", reports.__len__)
    with Pentodb(board="5x5", progress=lambda *report: reports.append(report)) as pentodb:
        assert pentodb.solve("I:a3b3c3d3e3", time_limit=3).value == "unknown"
        assert pentodb.stats().positions >= 3
        assert pentodb.solve("I:a3b3c3d3e3", time_limit=1e6).value == "loss"


def test_the_command_says_that_the_time_ran_out():
    result = cli("solve", FIRST, "--time-limit", "0.5")
    assert result.exit_code == 0 and "Who wins is unknown" in result.stdout
    assert "The time ran out" in result.stderr


def test_every_line_of_a_file_is_answered_in_order():
    lines = [FIRST, "start", SECOND, FIRST]
    answers = cli_json("solve", "--file", "-", "--time-limit", "0.5", stdin="\n".join(lines))
    assert [(a["position"], a["value"]) for a in answers] == [(x, "unknown") for x in lines]


@pytest.mark.parametrize("seconds", ["0", "-1", "nan"])
def test_the_limit_must_be_positive(seconds):
    assert "more than 0 seconds" in refusal("solve", "--time-limit", seconds)


def test_a_bad_position_is_an_error_also_when_the_time_runs_out(tmp_path):
    positions = ["start", "garbage", "I:a1a2a3a4a5"]
    answers = Pentodb(tmp_path, book=False).solve_many(positions, time_limit=0.01)
    assert next(answers).value == "unknown"
    with pytest.raises(InputError, match="garbage"):
        next(answers)


def test_a_solve_of_the_empty_board_says_how_many_openings_are_refuted(tmp_path):
    shown = []
    rules = Rules("6x6")
    with Pentodb(
        tmp_path / "a", rules=rules, book=False, progress=lambda *a: shown.append(a)
    ) as db:
        db.solve()
    assert re.match(
        f"Openings refuted: 0 of {len(classes_after(rules, 0, 1))}. Replies to ", shown[0][0]
    )
    result = cli("solve", "--no-book", "--time-limit", "0.01", "--db", tmp_path / "b")
    assert "Openings refuted: 0 of 296." in result.stderr
