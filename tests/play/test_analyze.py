import json

import pytest

from pentodb import Pentodb
from tests.support.commands import run
from tests.support.games import SQUARE, random_position, state_of, wins


@pytest.mark.parametrize("seed", range(12))
def test_every_move_has_its_minimax_value(tmp_path, seed):
    position = random_position(SQUARE, seed, 1 + seed % 3)
    with Pentodb(tmp_path, board="5x5") as pentodb:
        answer = pentodb.analyze(str(position))
    after = {entry: position.state | state_of(entry.move) for entry in answer.moves}
    assert sorted(after.values()) == [position.state | m for m in SQUARE.legal(position.state)]
    for entry, state in after.items():
        assert entry.value == ("loss" if wins(state) else "win")
        assert entry.replies == len(SQUARE.legal(state))
    assert answer.value == ("win" if wins(position.state) else "loss")
    assert (answer.move is None) == (answer.value == "loss")
    assert answer.move is None or not wins(position.state | state_of(answer.move))
    order = [(entry.value == "loss", entry.replies) for entry in answer.moves]
    assert order == sorted(order)


def test_what_is_proved_is_stored(tmp_path):
    with Pentodb(tmp_path, board="5x5") as pentodb:
        analyzed = pentodb.analyze("a1a2a3a4a5")
    with Pentodb(tmp_path) as pentodb:
        assert pentodb.query("a1a2a3a4a5").value == "win"
        assert pentodb.query("a1a2a3a4a5", moves=True).moves == analyzed.moves
        assert (analyzed.source, pentodb.analyze("a1a2a3a4a5").source) == ("search", "database")


def test_a_position_whose_moves_all_end_the_game_is_not_credited_to_the_rules(tmp_path):
    with Pentodb(tmp_path, board="5x5") as pentodb:
        answer = pentodb.analyze("I:a3b3c3d3e3 P:a1b1c1a2b2")
        assert (answer.value, answer.source) == ("win", "search")
        finished = pentodb.analyze(f"{answer.position} {answer.move}")
        assert (finished.value, finished.source, finished.moves) == ("loss", "rules", ())


def test_the_command_lists_every_move_under_its_piece(tmp_path):
    answer = json.loads(run(tmp_path, "analyze", "a1a2a3a4a5", "--json").stdout)
    listed = {}
    for group in run(tmp_path, "analyze", "a1a2a3a4a5").stdout.split("\n\n")[3:]:
        heading, *lines = group.splitlines()
        for word in " ".join(lines).split():
            if word in ("win", "loss"):
                value = word
            else:
                assert word[0] == heading[0]
                listed[word] = value
    assert listed == {entry["move"]: entry["value"] for entry in answer["moves"]}


def test_a_bad_position_is_bad_input_and_creates_nothing(tmp_path):
    result = run(tmp_path, "analyze", "h8")
    assert result.exit_code == 2 and "a move covers 5 cells" in result.stderr
    assert not (tmp_path / "db").exists()


def test_piece_searches_only_its_own_moves_and_top_lists_the_best(tmp_path):
    def moves(command, *options):
        return json.loads(run(tmp_path, command, "a1a2a3a4a5", *options, "--json").stdout)["moves"]

    some = moves("analyze", "--piece", "x", "--piece", "Q,V")
    assert sum(entry["value"] == "unknown" for entry in moves("query", "--moves")) > 200
    everything = moves("analyze")
    assert some == [entry for entry in everything if entry["move"][0] in "XLV"]
    assert moves("analyze", "--top", "3") == everything[:3]
    assert moves("analyze", "--top", "2", "--piece", "LVX") == some[:2]
    table = run(tmp_path, "analyze", "a1a2a3a4a5", "--top", "3").stdout.splitlines()
    assert [line.split()[0] for line in table[-4:]] == ["move"] + [
        entry["move"] for entry in everything[:3]
    ]
    assert "No legal move places I" in run(tmp_path, "analyze", "a1a2a3a4a5", "--piece", "i").stdout
    assert "no piece 'A'" in run(tmp_path, "analyze", "--piece", "A").stderr
