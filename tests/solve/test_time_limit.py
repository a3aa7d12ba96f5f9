from itertools import count
from types import SimpleNamespace

import pytest

from pentodb import Pentodb
from pentodb.solve import time_limit
from tests.support.commands import cli, cli_json, refusal

pytestmark = pytest.mark.usefixtures("isolated")

FIRST, SECOND = "N:d4e4f4c5d5", "L:c4d4e4f4c5"


@pytest.fixture(autouse=True)
def a_second_passes_at_each_look(monkeypatch):
    monkeypatch.setattr(time_limit, "time", SimpleNamespace(monotonic=count().__next__))


def test_past_the_limit_the_value_is_unknown_and_the_work_is_kept(monkeypatch):
    reports = []
    monkeypatch.setattr("pentodb.solve.parallel.LARGEST_BATCH", 2)
    monkeypatch.setattr(time_limit.time, "monotonic", reports.__len__)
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
