import pytest

from pentodb import Pentodb
from tests.support.commands import cli, cli_json, refusal, run
from tests.support.games import GAME, SQUARE, wins


@pytest.mark.parametrize("opening", ["I:c1c2c3c4c5", "I:a3b3c3d3e3", "L:e1e2e3d4e4", GAME])
def test_every_reply_has_a_winning_answer_as_played_unless_it_wins(tmp_path, opening):
    position = SQUARE.parse(opening)
    with Pentodb(tmp_path, board="5x5") as pentodb:
        searched, stored = pentodb.strategy(opening), pentodb.strategy(opening)
    for rows in (searched, stored):
        assert [row.reply for row in rows] == sorted(position.legal_moves())
        for row in rows:
            after = position.play(row.reply)
            assert (row.answer is not None) == wins(after.state)
            assert row.answer is None or not wins(after.play(row.answer).state)


def test_the_book_answers_an_opening_in_each_form(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = cli_json("strategy", "N:d4e4f4c5d5")
    pairs = [["reply", "answer"], *([row["reply"], row["answer"]] for row in rows)]
    tsv, table = cli("strategy", "N:d4e4f4c5d5", "--tsv"), cli("strategy", "d4e4f4", "c5d5")
    assert [line.split("\t") for line in tsv.stdout.splitlines()] == pairs and not tsv.stderr
    assert [line.split()[:2] for line in table.stdout.splitlines()[:-2]] == pairs
    assert table.stdout.endswith("1,197 of 1,197.\n") and list(tmp_path.iterdir()) == []
    assert "not both" in refusal("strategy", "start", "--tsv", "--json")


def test_a_losing_opening_is_called_so(tmp_path):
    verdict = "334 of 372. With any other, the second player wins."
    assert verdict in run(tmp_path, "strategy", "a1a2a3a4a5").stdout
    result = run(tmp_path, "strategy", "a1a2a3a4a5", "--tsv")
    assert verdict in result.stderr and result.stdout.count("\t-\n") == 38
    assert "the game is over" in run(tmp_path, "strategy", GAME).stdout
