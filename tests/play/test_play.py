import os
import re
import subprocess

import pytest

from pentodb import InputError, Pentodb
from pentodb.rules import Rules
from pentodb.solve import time_limit
from tests.support.commands import run
from tests.support.games import (
    GAME,
    SQUARE,
    best_play,
    late_position,
    random_position,
    state_of,
    wins,
)
from tests.support.variants import outcomes
from tools.engine_games import OPPONENTS, play_game
from tools.serving import PENTODB


@pytest.fixture
def pentodb(tmp_path):
    with Pentodb(tmp_path, board="5x5") as opened:
        yield opened


@pytest.mark.parametrize("opponent", OPPONENTS)
@pytest.mark.parametrize("board", ["5x6", "8x8"])
def test_the_engine_wins_every_game_that_it_starts(tmp_path, monkeypatch, board, opponent):
    monkeypatch.setattr(time_limit, "BRIEF_SECONDS", 0.005)  # also when lengths are cut short
    with Pentodb(tmp_path, board=board) as pentodb:
        games = [play_game(pentodb, OPPONENTS[opponent], seed) for seed in range(10)]
    assert [str(game) for game in games if game.ply % 2 == 0] == []


def test_the_engine_never_lets_a_win_go(pentodb):
    won = [
        p
        for p in (random_position(SQUARE, seed, 1 + seed % 3) for seed in range(40))
        if wins(p.state)
    ]
    assert len(won) > 20
    for position in won:
        assert not wins(position.state | state_of(pentodb.choose_move(str(position))))


def test_of_the_longest_defences_the_engine_plays_the_hardest_to_answer(tmp_path, monkeypatch):
    monkeypatch.setattr(time_limit, "BRIEF_SECONDS", 600)
    rules, choices = Rules("6x6"), 0

    def share(state):
        replies = rules.legal(state)
        return sum(not wins(state | reply, rules) for reply in replies) / len(replies)

    with Pentodb(tmp_path, board="6x6") as pentodb:
        for lost in (late_position(rules, seed, 60) for seed in range(150)):
            best, moves = best_play(rules, lost.state), outcomes(rules, lost.state)
            if best[0] == "loss" and moves:
                shares = {m: share(lost.state | m.state) for m in moves if moves[m] == best}
                assert shares[pentodb.choose_move(lost)] == min(shares.values())
                choices += len(set(shares.values())) > 1
    assert choices


def test_easier_levels_make_more_mistakes(pentodb):
    def mistakes(level):
        moves = (pentodb.choose_move("a1a2a3a4a5", level=level, seed=seed) for seed in range(40))
        return sum(wins(state_of(f"a1a2a3a4a5 {move}")) for move in moves)

    assert 0 == mistakes("perfect") < mistakes("medium") < mistakes("easy") < 40
    with pytest.raises(InputError, match="perfect, medium, easy"):
        pentodb.choose_move(level="hard")


def test_there_is_no_move_after_the_end(pentodb):
    assert pentodb.choose_move(GAME) is None


def test_following_the_hints_wins(tmp_path):
    typed = ""
    for _ in range(3):
        played = run(tmp_path, "play", "--seed", "1", stdin=f"{typed}hint\n").stdout
        if "you win" in played:
            break
        typed += re.findall(r"(\S+:\S+) wins", played)[-1] + "\n"
    assert "The engine cannot move: you win." in played


def test_the_engine_opens_when_you_play_second(tmp_path):
    result = run(tmp_path, "play", "--side", "second", stdin="undo\nhint\n")
    assert not wins(state_of(re.search(r"The engine plays (\S+)\.", result.stdout)[1]))
    assert "no move to take back" in result.stderr and "Every move loses" in result.stdout
    assert result.exit_code == 0


def test_bad_moves_are_explained_and_undo_takes_back_both_moves(tmp_path):
    typed = "[bold]x\na1a2\na1a2a3a4a5 b1c1d1e1e2\nb1b2b3b4b5\nUNDO\nquit\n"
    result = run(tmp_path, "play", stdin=typed)
    for message in ("bold]x'", "5 cells, not 2", "type one move"):
        assert message in result.stderr
    assert "The engine plays" in result.stdout
    assert result.stdout.endswith("The game so far: start\n") and result.exit_code == 0


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_no_color_is_set(tmp_path, no_color, coloured):
    screen, terminal = pytest.importorskip("pty").openpty()
    command = [*PENTODB, "play", "a1a2a3a4a5", "--board", "5x5", "--db", tmp_path]
    environment = os.environ | {"NO_COLOR": no_color}
    subprocess.run(command, input=b"", stdout=terminal, env=environment, check=True)
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"[I]" in shown and (b"\x1b[" in shown) == coloured


def test_moves_lists_the_legal_moves_or_those_of_one_piece(tmp_path):
    position = SQUARE.parse("a1a2a3a4a5")
    for typed, pieces in [("moves", None), ("MOVES x", "X")]:
        listed = run(tmp_path, "play", position, stdin=typed).stdout.split("> ")[1]
        assert re.findall(r"\w:\w+", listed) == position.legal_moves(pieces)
    assert "no piece 'a'" in run(tmp_path, "play", stdin="moves a").stderr


def test_a_hint_says_why(tmp_path):
    def hint(position):
        said = run(tmp_path, "play", position, stdin="hint").stdout
        said = next(line for line in said.splitlines() if "It leaves" in line)
        return said, SQUARE.parse(position).play(re.search(r"\w:\w+", said)[0])

    said, after = hint("start")
    assert f"leaves the engine {after.count_moves()} legal moves, and none of them saves" in said
    said, after = hint("I:a3b3c3d3e3")
    winning = [move for move in after.legal_moves() if not wins(after.state | move.state)]
    assert f"it wins with {len(winning)} of them" in said and said[:-1].split()[-1] in winning
