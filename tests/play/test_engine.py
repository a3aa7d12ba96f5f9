"""The engine protocol, in this process and through pipes."""

import subprocess
from contextlib import contextmanager

import pytest

from pentodb import DatabaseError, Pentodb, Rules
from pentodb.play.engine import seconds_for
from pentodb.solve.searching import Searching
from tests.support.commands import cli
from tests.support.games import GAME, SQUARE, best_play, random_position
from tests.support.variants import DRAWISH, EVERYTHING, outcomes
from tools.serving import PENTODB


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def replies(commands, rules=SQUARE, *flags):
    result = cli("engine", *rules.flags, *flags, stdin=commands)
    assert result.exit_code == 0
    return result.stdout.splitlines()


@contextmanager
def engine(*flags):
    """Gives a function that sends lines, and reads up to the reply that starts with a word."""
    pipe = subprocess.PIPE
    with subprocess.Popen([*PENTODB, "engine", *flags], stdin=pipe, stdout=pipe, text=True) as run:

        def ask(lines, reply):
            print(lines, file=run.stdin, flush=True)
            for line in run.stdout:
                if line.startswith(reply):
                    return line.split()[-1]
                assert not line.startswith(("bestmove", "info string"))
            raise EOFError

        try:
            yield ask
            run.stdin.close()
            assert run.wait(60) == 0
        finally:
            run.kill()


@pytest.mark.parametrize("rules", [SQUARE, EVERYTHING], ids=str)
def test_two_engines_play_whole_games(tmp_path, rules):
    with engine(*rules.flags) as one, engine(*rules.flags) as other:
        for ask in (one, other):
            ask("ugi", "ugiok"), ask("isready", "readyok")
        for seed in range(4):
            opening = random_position(rules, seed, seed % 3)
            moves = list(opening.moves)
            while True:
                setup = f"position startpos moves {' '.join(moves)}"
                if one(f"{setup}\nquery gameover", "response") == "true":
                    break
                mover = one if one("query p1turn", "response") == "true" else other
                moves.append(mover(f"{setup}\ngo p1time 600000 p2time 600000", "bestmove"))
            value, _ = best_play(rules, opening.state)
            winner = "p1win" if (value == "win") == (opening.ply % 2 == 0) else "p2win"
            assert one("query result", "response") == ("draw" if value == "draw" else winner)
            assert rules.parse(" ".join(moves)).is_over()
    assert list(tmp_path.iterdir()) == []


def test_it_answers_while_it_thinks_and_stops_when_told():
    with engine("--no-book") as ask:
        for go in ("go infinite", "go movetime 600000"):
            ask(f"{go}\nisready", "readyok")
            assert ask("query result", "response") == "none"
            assert ask("stop", "bestmove") in Rules().actions
        ask("stop\ngo infinite\nisready", "readyok")  # and the end of input ends that search


@pytest.mark.parametrize("rules", [SQUARE, DRAWISH, EVERYTHING], ids=str)
def test_scores_and_lines_are_true(rules):
    mates = 0
    for position in (random_position(rules, seed, 1 + seed % 2) for seed in range(8)):
        if position.is_over():
            continue
        info, best = map(str.split, replies(f"position fen {position}\ngo", rules))
        value, plies = outcomes(rules, position.state)[best[1]]
        assert value == best_play(rules, position.state)[0] and info[5] == best[1]
        if info[2] == "mate":
            mates += 1
            assert int(info[3]) == (plies if value == "win" else -plies)
            rules.parse(f"{position} {' '.join(info[5:])}")
        else:
            assert int(info[3]) == {"win": 10_000, "draw": 0, "loss": -10_000}[value]
    assert mates


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (b"dance", "unknown command 'dance'"),
        (b"\xff\xfe", "unknown command"),
        (b"position startpos moves a1a2a3a4a5 a1b1c1d1d2", "overlaps move 1"),
        (b"position fen moves", "takes `startpos` or `fen TEXT`"),
        (b"setoption name level value hard", "no level 'hard'"),
        (b"setoption name Hash value 16", "the only option"),
        (b"go movetime soon", "needs a number"),
        (b"go movetime", "needs a number"),
        (b"go ponder", "not 'ponder'"),
        (b"query score", "unknown query"),
    ],
)
def test_a_bad_line_is_explained_and_changes_nothing(command, cause):
    first, second, third = GAME.encode().split()
    lines = [b"\xef\xbb\xbfposition fen %b %b moves %b" % (first, second, third), b"", command]
    complaint, answer = replies(b"\r\n".join([*lines, b"query result\r\n"]))
    assert complaint.startswith("info string ") and cause in complaint
    assert answer == "response p1win"


def test_the_greeting_a_new_game_the_end_of_a_game_and_quit():
    lines = replies(f"ugi\nposition fen {GAME}\ngo\nstop\nuginewgame\nquery result\nquit\nugi")
    assert [line.split()[:2] for line in lines[:2]] == [["id", "name"], ["id", "author"]]
    assert lines[2:] == [
        "option name level type combo default perfect var perfect var medium var easy",
        "ugiok",
        "info string the game is over",
        "bestmove none",
        "response none",
    ]


def test_an_easy_level_makes_mistakes_and_a_named_database_keeps_the_proofs():
    goes = "position fen I:a1a2a3a4a5\n" + "go depth 1000\n" * 30
    lines = replies(f"setoption name Level value Easy\n{goes}", SQUARE, "--db", "kept")
    values = outcomes(SQUARE, SQUARE.parse("I:a1a2a3a4a5").state)
    moves = [line.split()[1] for line in lines if line.startswith("bestmove")]
    assert len(moves) == 30 and {values[move][0] for move in moves} == {"win", "loss"}
    with Pentodb("kept") as db:
        assert db.query("I:a1a2a3a4a5").value == "win"


def test_a_database_that_fails_still_leaves_a_move(monkeypatch):
    def fail(*arguments):
        raise DatabaseError("the disk is full")

    monkeypatch.setattr(Searching, "__init__", fail)
    complaint, best = replies("position fen I:a1a2a3a4a5\ngo nodes 1e12")
    assert complaint == "info string the disk is full"
    assert best.split()[1] in SQUARE.parse("I:a1a2a3a4a5").legal_moves()


@pytest.mark.parametrize(
    ("limits", "seconds"),
    [
        ("movetime 250", 0.25),
        ("p1time 9000 p2time 3050 p1inc 900 p2inc 100", 1.1),
        ("p2time 150 p2inc 1000", 0.075),
        ("p2time -5", 0.001),
        ("depth 3 movetime 900", 0.3),
        ("nodes 10000000", 2),
    ],
)
def test_the_time_for_a_move_comes_from_the_movers_own_clock(limits, seconds):
    assert seconds_for(limits.split(), SQUARE.start.play(0)) == pytest.approx(seconds)
