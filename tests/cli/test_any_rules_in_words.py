"""What the commands say of lengths, draws, misère and hands, and that it reads back."""

import re
import shlex
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

from pentodb import Pentodb, Rules, read_game, read_positions
from pentodb.records.record import Origin
from pentodb.store.lmdb.folder import DATA, LABEL, LOCK
from tests.support.commands import cli, cli_json, refusal
from tests.support.databases import make_database, record_of, snapshot
from tests.support.exports import well_summed
from tests.support.games import SMALL, SQUARE, best_play, random_position, states_along
from tests.support.variants import DRAWISH, EVERYTHING, VARIANTS, games_by_kind, outcomes

pytestmark = pytest.mark.usefixtures("isolated")


def printed(rules, *words, stdin=None):
    result = cli(*words, *rules.flags, stdin=stdin)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def in_words(value, plies):
    return f"{value} in {plies}" if plies else value


@pytest.mark.parametrize("rules", VARIANTS[:4], ids=str)
def test_every_position_of_a_game_is_told_truly_and_reads_back(tmp_path, rules):
    game = max(games_by_kind(rules).values(), key=lambda game: game.ply)
    for ply, state in enumerate(states_along(game)):
        position, (value, plies) = rules.parse(" ".join(game.moves[:ply])), best_play(rules, state)
        text = printed(rules, "solve", position, "--length")
        winner = ("first", "second")[(ply + (value == "loss")) % 2]
        expected = f"The {winner} player wins" + f" in {plies} pl" * bool(plies)
        assert ("draw" if value == "draw" else expected) in text and "None" not in text
        line = "".join(re.findall("Best play:.*", text))
        assert len(line.split()[2:]) == (plies or 0)
        assert not line or position.followed_by(line).is_over()
        assert bool(rules.hands) == ("The second player holds" in text)
        (tmp_path / "out").write_text(text)
        assert rules.parse(text).moves == read_game("out", rules).moves == position.moves
        assert set(read_positions("out", rules)) == {position}
        if line and not ply:
            (tmp_path / "out").write_text(line)
            assert [read_game("out", rules), *read_positions("out", rules)] == [
                rules.parse(line)
            ] * 2
        for command in ("solve", "query"):
            row = printed(rules, command, "--file", "-", "--length", stdin=str(position))
            _, told, *_, length, moves = row.rstrip("\n").split("\t")
            assert (told, length) == (value, "-" if plies is None else str(plies))
            assert position.followed_by(moves.strip("-")).ply == ply + (plies or 0)


@pytest.mark.parametrize("rules", [DRAWISH, EVERYTHING], ids=str)
def test_lists_of_moves_show_values_and_lengths(rules):
    expected, listed = outcomes(rules, 0), {}
    for heading, moves in re.findall(
        r"(?m)^  (\w+(?: in \d)?) +(.*(?:\n   .*)*)", printed(rules, "analyze", "--length")
    ):
        listed |= dict.fromkeys(moves.split(), heading) if ":" in moves else {}
    assert listed == {move: in_words(*outcome) for move, outcome in expected.items()}

    rows = re.findall(
        r"(?m)^(\S+:\S+) +(\w+(?: in \d)?)", printed(rules, "openings", "--sort=length")
    )
    assert dict(rows).items() <= listed.items()
    signs = {"win": 1, "draw": 0, "loss": -1}
    worth = [signs[value] * (99 - (plies or 0)) for value, plies in (expected[m] for m, _ in rows)]
    assert worth == sorted(worth, reverse=True) and len(set(worth)) > 1

    for row in printed(rules, "strategy", "start", "--tsv").splitlines()[1:]:
        reply, _, value = row.split("\t")
        assert signs[value] == -signs[expected[reply][0]]

    assert f"wins in {best_play(rules, 0)[1]} plies" in printed(
        rules, "build", "--ply=1", "--length"
    )
    [stats], text = cli_json("stats", *rules.flags), printed(rules, "stats")
    assert stats["rules"] == " ".join(rules.flags) and re.search("wins +draws +losses", text)
    heading, _, openings, *_ = map(str.split, text.split("best play:\n\n")[1].splitlines())
    counts = {str(n): str(count) for n, count in enumerate(stats["plies"][1]["lengths"]) if count}
    shown = {name: cell for name, cell in zip(heading, openings, strict=True) if cell != "-"}
    assert shown == {"ply": "1", **counts, "unknown": "0"}


@pytest.mark.parametrize(
    ("rules", "kind", "words"),
    [
        (DRAWISH, ("win", "draw", False), r"allows a draw by \S+\. \S+ kept the win"),
        (DRAWISH, ("draw", "loss", False), r"kept the draw(?s:.*)1 move threw away a draw"),
        (VARIANTS[2], ("win", "win", True), r"slower: \S+ wins in \d pl(?s:.*)put off a win"),
    ],
)
def test_a_review_names_each_kind_of_slip(rules, kind, words):
    assert re.search(words, printed(rules, "review", games_by_kind(rules)[kind], "--length"))


def test_play_ends_as_the_rules_say():
    endings = set()
    for rules in (DRAWISH, EVERYTHING):
        for game in games_by_kind(rules).values():
            before, (value, _) = game.undo(), outcomes(rules, game.undo().state)[game.moves[-1]]
            text = printed(rules, "play", before, stdin=f"hint\n{''.join(game.moves[-1].cells)}\n")
            assert {"win": "you win", "loss": "the engine wins", "draw": "a draw"}[value] in (
                text.splitlines()[-2]
            )
            assert rules.parse(text).moves == game.moves and "None" not in text
            assert ("place a piece wins" in text) == rules.misere
            endings.add((rules.misere, value))
    assert endings == {(False, "win"), (False, "draw"), (True, "loss")}


def test_a_length_out_of_time_keeps_the_value_and_says_so(monkeypatch):
    monkeypatch.setattr("pentodb.stop.time", SimpleNamespace(monotonic=count().__next__))
    printed(SQUARE, "solve")
    result = cli("solve", "--length", "--time-limit", "0.5", *SQUARE.flags)
    assert "player wins by playing" in result.stdout and "The time ran out" in result.stderr
    [hint] = re.findall("`pentodb (.*)`", printed(SQUARE, "query", "start", "--length"))
    result = cli(*shlex.split(hint), "--time-limit", "1e6")
    assert "Best play: " in result.stdout and "ran out" not in result.stderr


@pytest.mark.parametrize("command", ["solve", "analyze"])
def test_a_scheduler_is_used(command):
    assert "scheduler" in refusal(command, "--scheduler", "nowhere", *SMALL.flags)


@pytest.mark.parametrize("command", ["query", "solve"])
def test_an_export_supplies_its_rules_or_is_refused_with_both_named(tmp_path, command):
    printed(EVERYTHING, "solve", "--length")
    export = printed(EVERYTHING, "export", "-")
    answers = cli_json(command, "--file", "-", *EVERYTHING.flags, stdin=export)
    assert {answer["source"] for answer in answers} <= {"database", "rules"}
    as_csv = "".join(f'"{line}",,\r\n' for line in export.splitlines()).replace("\t", '","')
    for text in (export, as_csv):
        assert cli_json(command, "--file", "-", stdin=text) == answers
    (tmp_path / "x.tsv").write_text(export)
    assert len(list(read_positions("x.tsv"))) == len(answers)
    both = f"`{' '.join(EVERYTHING.flags)}`, not `--board 4x5`"
    for flags in (SMALL.flags, ["--db", make_database("small", [])]):
        assert both in refusal(command, "--file", "x.tsv", *flags)
    (tmp_path / "x.tsv").write_text(f"# a comment\n{export}{Path(well_summed()).read_text()}")
    assert "the export is for the rules `--board 4x5`, not" in refusal(command, "--file", "x.tsv")


def test_no_picture_or_export_replaces_a_file_of_a_database(tmp_path):
    printed(SMALL, "solve", "--db", "db")
    (tmp_path / "link.npz").symlink_to(tmp_path / "db" / DATA)
    printed(SMALL, "solve", "--db", "copy")
    before = snapshot(tmp_path / "db")
    for file in (f"db/{DATA}", f"db/{LABEL}", f"db/{LOCK}", "link.npz"):
        assert "part of a database" in refusal("query", "start", "--svg", file, *SMALL.flags)
        assert f"cannot write {file}" in refusal("export", file, "--db", "copy")
    assert snapshot(tmp_path / "db") == before


def test_the_largest_game_is_listed_and_counted_without_trying_everything(tmp_path):
    rules = Rules("15x15", pieces="hexominoes")
    game = random_position(rules, 1)
    states = [states_along(game)[ply] for ply in (2, 16, -1)]
    make_database(
        "db", [record_of(s, None, Origin.SEARCH, 9 + s.bit_count()) for s in states], rules
    )
    with Pentodb("db") as db:
        openings, stats = db.openings(), db.stats()
    assert sum(opening.images for opening in openings) == rules.start.count_moves()
    assert sum(len(opening.refutations) for opening in openings) == 2
    assert stats.plies[0].estimated
    last, middle, _ = (costly.position for costly in stats.costliest)
    assert last.startswith("state 0x")
    assert rules.parse(middle).state == rules.symmetry.canonical(states[1])
