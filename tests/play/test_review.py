import json
from xml.etree import ElementTree

import pytest

from pentodb import Pentodb, Rules, Value, draw
from pentodb.play.review import review
from pentodb.records.record import Origin, Record
from pentodb.solve.solver import Solver
from pentodb.store.store import Store
from tests.support.commands import cli, run
from tests.support.databases import add
from tests.support.games import GAME, SQUARE, random_position, state_of, states_along, wins


def test_mistakes_are_the_moves_that_threw_away_a_win(tmp_path):
    kinds = set()
    with Pentodb(tmp_path, board="5x5") as pentodb:
        for game in (random_position(SQUARE, seed) for seed in range(15)):
            result = pentodb.review(str(game))
            assert result.finished and result.winner == result.moves[-1].player
            for ply, move in enumerate(result.moves):
                before, after = states_along(game)[ply : ply + 2]
                assert move.value == ("loss" if wins(after) else "win")
                assert move.mistake == (wins(before) and wins(after)) == (move.better is not None)
                if move.mistake:
                    assert not before & state_of(move.better)
                    assert not wins(before | state_of(move.better))
                    assert move.punishment.state in SQUARE.legal(after)
                    assert not wins(after | move.punishment.state)
                    winning = [m for m in SQUARE.legal(before) if not wins(before | m)]
                    assert move.winning_moves == len(winning)
                else:
                    assert move.punishment is move.winning_moves is None
                kinds.add((move.value, move.mistake))
    assert kinds == {("win", False), ("loss", False), ("loss", True)}


def test_the_first_two_plies_of_a_large_board_are_counted_only_where_they_are_known(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    with Pentodb() as pentodb:
        losing = next(opening for opening in pentodb.openings() if opening.value == "loss")
        [move] = pentodb.review(losing.move).moves
        assert move.winning_moves == 1828 and move.punishment in losing.refutations
        assert not (tmp_path / "data").exists()
        store = Store(tmp_path / "own", pentodb.rules, book=False)
        add(
            store,
            [
                Record(position.state, Value.WIN, pentodb.query(position).move.state, Origin.IMPORT)
                for position in (pentodb.rules.start, pentodb.rules.parse(losing.move))
            ],
        )
        store.close()
    with Pentodb(tmp_path / "own", book=False) as pentodb:
        [move] = pentodb.review(losing.move).moves
        assert move.mistake and move.punishment and move.winning_moves is None
    printed = cli("review", losing.move, "--db", tmp_path / "own", "--no-book").stdout
    assert "How many of the 2,308 legal moves win is unknown" in printed


def test_the_probe_judges_late_moves_as_a_search_does_and_stores_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    games = [random_position(Rules(), seed) for seed in range(4)]
    with Pentodb() as pentodb, Pentodb(":memory:", book=False, workers=1) as searcher:
        reviews = pentodb.review_many(games)
        assert pentodb.strategy(" ".join(games[0].moves[:5])) and not list(tmp_path.iterdir())
        for game, result in zip(games, reviews, strict=True):
            for ply, move in enumerate(result.moves[4:], 4):
                before = game.rules.parse(" ".join(game.moves[:ply]))
                assert move.best_value == searcher.solve(before).value
                assert move.value == searcher.solve(before.play(move.move)).value.opposite
                assert not move.mistake or searcher.solve(before.play(move.better)).value == "loss"
        counted = [move for move in pentodb.review(games[0]).moves[4:] if move.mistake]
        for move in counted:
            answer = searcher.analyze(" ".join(games[0].moves[: move.number - 1]))
            assert move.winning_moves == sum(entry.value == "win" for entry in answer.moves)
    assert counted


def test_the_command_shows_the_board_before_each_mistake(tmp_path):
    moves = json.loads(run(tmp_path, "review", GAME, "--json").stdout)["moves"]
    printed = run(tmp_path, "review", GAME).stdout
    for move, before in zip(moves, [SQUARE.start, SQUARE.parse(moves[0]["move"])], strict=False):
        assert f"{move['move']} loses to {move['punishment']}" in printed
        assert f"{draw(before, move['better'])}\n\n{move['winning_moves']} of " in printed


def test_a_review_in_progress_claims_only_what_is_proved(tmp_path):
    store, partial = Store(tmp_path, SQUARE, book=False), []
    final = review(Solver(store), SQUARE.parse(GAME), partial.append)
    store.close()
    assert (partial[0].moves[0].value, partial[0].moves[0].mistake) == ("unknown", None)
    for so_far in partial:
        for early, late in zip(so_far.moves, final.moves, strict=True):
            assert early.value in ("unknown", late.value) and early.mistake in (None, late.mistake)


@pytest.mark.parametrize(
    "text",
    [
        "1. a1,a2,a3,a4,a5\r\n2. b1,c1,d1,e1,e2\r\n3. c2,c3,c4,d4,e4\r\n",
        "\ufeff# a game\n\nA1 A2 A3 A4 A5\tB1 C1 D1 E1 E2  # hasty\nC2, C3, C4, D4, E4",
    ],
)
def test_a_game_is_read_from_a_file_or_standard_input(tmp_path, text):
    file = tmp_path / "game"
    file.write_bytes(text.encode())
    for words in ([str(file)], ["--file", str(file)], ["-"], []):
        result = run(tmp_path, "review", *words, "--json", stdin=text.encode())
        assert json.loads(result.stdout)["position"] == GAME


@pytest.mark.parametrize(
    ("words", "stdin", "message"),
    [
        (["missing.txt"], "", "cannot read missing.txt"),
        ([], "# nothing\n", "holds no game"),
        ([], "a1 " * 4000, "over 10000 characters"),
        (["a1a2a3a4a5", "a1b1c1d1d2"], "", "move 2 (a1b1c1d1d2): it overlaps move 1"),
        ([GAME, "--file", "-"], "", "not both"),
    ],
)
def test_bad_games_are_bad_input(tmp_path, words, stdin, message):
    result = run(tmp_path, "review", *words, stdin=stdin)
    assert result.exit_code == 2 and message in result.stderr


def test_the_command_marks_mistakes_in_text_and_in_the_picture(tmp_path):
    lines = run(tmp_path, "review", GAME, "--svg", str(tmp_path / "game.svg")).stdout.splitlines()
    assert [line.split()[2] for line in lines if "mistake" in line] == GAME.split()[:2]
    assert lines[-1] == "The first player has won. 2 moves threw away a win."
    picture = ElementTree.parse(tmp_path / "game.svg").getroot()
    game, *mistakes = (
        [text.text for text in g.findall("{*}text")] for g in picture.findall("{*}g")
    )
    assert {"1?", "2?", "3"} <= set(game)
    assert [texts[-1][:6] for texts in mistakes] == ["Move 1", "Move 2"]


def test_many_games_are_summed_up_by_ply(tmp_path):
    games = [random_position(SQUARE, seed) for seed in range(12)]
    text = "# a match\r\n" + "".join(f"{game}\r\n" for game in games)
    *reviews, summary = map(
        json.loads, run(tmp_path, "review", "--json", stdin=text).stdout.splitlines()
    )
    assert [review["position"] for review in reviews] == list(map(str, games))
    assert summary["games"] == 12 and len(summary["plies"]) == max(game.ply for game in games)
    for ply, row in enumerate(summary["plies"]):
        steps = [states_along(game)[ply : ply + 2] for game in games if game.ply > ply]
        assert row == {
            "ply": ply + 1,
            "player": ("first", "second")[ply % 2],
            "moves": len(steps),
            "at_stake": sum(wins(before) for before, _ in steps),
            "mistakes": sum(wins(before) and wins(after) for before, after in steps),
            "unjudged": 0,
        }
    mistakes = sum(row["mistakes"] for row in summary["plies"][::2])
    printed = run(tmp_path, "review", stdin=text).stdout
    won = sum(game.ply % 2 for game in games)
    assert f"The first player won {won}, and made {mistakes} mistakes" in printed


def test_one_game_with_a_faulty_move_is_not_taken_for_many(tmp_path):
    text = "a1a2a3a4a5\na1b1c1d1d2\n"
    refused = run(tmp_path, "review", stdin=text)
    assert "overlaps move 1" in refused.stderr and "add --games" in refused.stderr
    assert "2 games." in run(tmp_path, "review", "--games", stdin=text).stdout
    assert "line 3:" in run(tmp_path, "review", stdin=f"{GAME}\n{GAME}\nI:a1\n").stderr
