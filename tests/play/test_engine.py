"""The engine protocol, in this process and through pipes."""

import subprocess
import threading
from contextlib import contextmanager
from queue import SimpleQueue

import pytest

from pentodb import CorruptionError, Pentodb, Rules
from pentodb.play.commands import read_go
from pentodb.solve.solver import Solver
from tests.play.faults import fake_clock, searches_stuck, storing_fails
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


@contextmanager
def conversation(rules):
    """As `engine`, in this process. The function gives all the replies that it read."""
    commands, said = SimpleQueue(), SimpleQueue()

    def ask(lines, reply):
        for line in lines.splitlines():
            commands.put(line)
        heard = [said.get(timeout=100)]
        while not heard[-1].startswith(reply):
            heard.append(said.get(timeout=100))
        return heard

    with Pentodb(":memory:", rules=rules, workers=1) as db:
        reader = threading.Thread(target=db.run_engine, args=[iter(commands.get, None), said.put])
        reader.start()
        try:
            yield ask
        finally:
            commands.put("quit")
            reader.join()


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
        (b"position fen moves", "takes `startpos` or `fen TEXT`"),
        (b"setoption name level value hard", "no level 'hard'"),
        (b"setoption name Hash value 16", "for level, Move Overhead, Threads, Seed"),
        (b"setoption name Threads value 1.5", "whole number from 0 to 1024"),
        (b"setoption name move overhead value -1", "whole number from 0 to 5000"),
        (b"setoption name Seed value nan", "whole number"),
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
        "option name Move Overhead type spin default 70 min 0 max 5000",
        "option name Threads type spin default 0 min 0 max 1024",
        "option name Seed type spin default -1 min -1 max 2147483647",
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


def test_a_seed_repeats_the_moves_and_threads_reach_the_search(monkeypatch):
    workers, prove_all = set(), Solver.prove_all

    def counting(solver, *arguments, **options):
        workers.add(solver.workers)
        return prove_all(solver, *arguments, **options)

    monkeypatch.setattr(Solver, "prove_all", counting)
    lines = "setoption name level value easy\nsetoption name Threads value 1\n" + "".join(
        f"setoption name Seed value {seed}\nposition fen I:a1a2a3a4a5\ngo\n" for seed in range(6)
    )
    first, again = (replies(f"{lines}go")[:-2] for _ in range(2))
    assert first == again and len(set(first)) > 4 and workers == {1}


def test_a_damaged_database_still_leaves_a_move(monkeypatch):
    def fail(*arguments):
        raise CorruptionError("a page is damaged")

    monkeypatch.setattr("pentodb.store.store.Store.get", fail)
    complaint, best = replies("position fen I:a1a2a3a4a5\ngo nodes 1e12")
    assert complaint == "info string a page is damaged"
    assert best.split()[1] in SQUARE.parse("I:a1a2a3a4a5").legal_moves()


def test_a_read_only_database_does_not_cost_a_won_game(monkeypatch):
    fake_clock(monkeypatch)
    position = Rules("5x6").parse("L:a1a2a3a4b1")
    with monkeypatch.context() as read_only, conversation(position.rules) as ask:
        storing_fails(read_only, "create", "it is read-only")
        complaint, info, best = ask(f"position fen {position}\ngo movetime 500", "bestmove")
    assert complaint == "info string it is read-only; playing on without storing"
    with Pentodb(":memory:", rules=position.rules) as db:
        after = db.solve(position.play(best.split()[1]), length=True)
        assert after.value == "loss" and info.startswith(f"info score mate {after.plies_left + 1} ")
        assert after.plies_left + 1 == db.solve(position, length=True).plies_left


def test_the_books_longest_defence_is_played_without_the_clock_moving(monkeypatch):
    fake_clock(monkeypatch)
    with conversation(Rules()) as ask:
        info, best = ask("position startpos moves N:d4e4f4c5d5\ngo movetime 500", "bestmove")
    assert info.startswith("info score mate -10 ")
    with Pentodb(":memory:") as db:
        assert db.query(f"N:d4e4f4c5d5 {best.split()[1]}").plies_left == 9


@pytest.mark.parametrize(
    ("commands", "seconds"),
    [
        ("go movetime 100", 0.03),
        ("setoption name Move Overhead value 80\ngo movetime 100", 0.02),
        ("go wtime 9000 btime 670", 0.2),
        ("go ponder movetime 100", 0.03),
    ],
)
def test_the_move_comes_with_the_overhead_to_spare(monkeypatch, commands, seconds):
    clock = fake_clock(monkeypatch)
    with conversation(SQUARE) as ask, searches_stuck(monkeypatch):
        assert ask(f"position fen I:a1a2a3a4a5\n{commands}\nisready", "readyok") == ["readyok"]
        if "ponder" in commands:
            clock.advance(1000)
            clock.wait_until_seen()
        ask("ponderhit\nisready", "readyok")
        clock.advance(seconds - 0.001)
        clock.wait_until_seen()
        assert ask("isready", "readyok") == ["readyok"]
        clock.advance(0.002)
        assert ask("", "bestmove")[-1].split()[1] in SQUARE.parse("I:a1a2a3a4a5").legal_moves()


@pytest.mark.parametrize(
    ("go", "release"),
    [("ponder", "ponderhit"), ("ponder", "stop"), ("infinite", "ponderhit\nisready\nstop")],
)
def test_a_move_that_is_ready_is_held_back_until_it_is_wanted(go, release):
    position = SQUARE.parse(GAME).undo()
    with conversation(SQUARE) as ask:
        ask(f"position fen {position}\ngo", "bestmove")
        assert ask(f"go {go}\nisready", "readyok") == ["readyok"]
        heard = ask(release, "bestmove")
        assert heard[-1].split()[1] in position.legal_moves()
        assert go == "ponder" or heard[0] == "readyok"
        assert ask("ponderhit\nstop\nisready", "readyok") == ["readyok"]


@pytest.mark.parametrize(
    ("limits", "passed_over"),
    [
        ("wtime 1000 btime 1000", ""),
        ("ponder", ""),
        ("movetime", ""),
        ("movetime soon", "soon"),
        ("mate 3 movetime 1000 please", "mate 3 please"),
        ("searchmoves", ""),
        ("searchmoves X:z9 depth 1", "X:z9"),
    ],
)
def test_every_go_ends_in_a_bestmove(limits, passed_over):
    lines = replies(f"go {limits}")
    assert lines[-1].removeprefix("bestmove ") in SQUARE.actions
    complaints = [line.split("'")[1] for line in lines if line.startswith("info string")]
    assert " ".join(complaints) == passed_over


def test_searchmoves_gives_the_best_of_those_moves(monkeypatch):
    fake_clock(monkeypatch)
    assert replies("go searchmoves I:a1a2a3a4a5", Rules())[-1] == "bestmove I:a1a2a3a4a5"
    position = SQUARE.parse("I:a1a2a3a4a5")
    achieved = outcomes(SQUARE, position.state)
    losses = sorted((move for move in achieved if achieved[move][0] == "loss"), key=achieved.get)
    win = next(move for move in achieved if achieved[move][0] == "win")
    assert achieved[losses[0]] != achieved[losses[-1]]
    with conversation(SQUARE) as ask:
        for moves in ([*losses[:3], win], [*losses[:3], losses[-1]]):
            go = f"position fen {position}\ngo searchmoves {' '.join(moves)} movetime 1000"
            assert ask(go, "bestmove")[-1] == f"bestmove {moves[-1]}"


@pytest.mark.parametrize(
    ("rules", "position", "result"),
    [
        (SQUARE, "startpos moves a1a2a3a4a5 a1b1c1d1d2", "p1win"),
        (SQUARE, "startpos moves a1a2a3a4a5 a1b1c1d1d2 nonsense", "p1win"),
        (SQUARE, "startpos moves 0000", "p2win"),
        (SQUARE, "startpos moves a1a2a3a4a5 #", "p1win"),
        (SQUARE, "fen I:a1a2a3a4a5 moves L:b1c1d1e1e2 none", "p2win"),
        (SQUARE, "fen 1. a1 a2 a3 a4 a5 2. a1 b1 c1 d1 d2", "p1win"),
        (Rules("5x5", misere=True), "startpos moves a1a2a3a4a5 a1b1c1d1d2", "p1win"),
        (Rules("5x5", misere=True), f"fen {GAME} moves none", "p2win"),  # it was over already
    ],
)
def test_an_illegal_move_loses_the_game(rules, position, result):
    asked = "query gameover\nquery result\ngo\nposition startpos\nquery gameover"
    complaint, *lines = replies(f"position {position}\n{asked}", rules)
    assert complaint.startswith("info string ")
    assert lines == [
        "response true",
        f"response {result}",
        "info string the game is over",
        "bestmove none",
        "response false",
    ]


@pytest.mark.parametrize(
    ("limits", "seconds"),
    [
        ("movetime 250", 0.2),
        ("movetime 40", 0.004),
        ("p1time 9000 p2time 3050 p1inc 900 p2inc 100", 1.1),
        ("wtime 9000 btime 3050 winc 900 binc 100 movestogo 7", 1.1),
        ("p2time 150 p2inc 1000", 0.075),
        ("p2time -5", 0.001),
        ("depth 3 movetime 900", 0.3),
        ("nodes 10000000", 2),
    ],
)
def test_the_time_for_a_move_comes_from_the_movers_own_clock(limits, seconds):
    position = SQUARE.start.play(0)
    go = read_go(limits.split(), position, pytest.fail)
    assert go.seconds(position, overhead=0.05) == pytest.approx(seconds)
