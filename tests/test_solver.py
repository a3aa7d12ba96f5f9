import random
from pathlib import Path

import pytest
from proofs import assert_sound, is_won, opened, position, values

from pentodb import Pentodb
from pentodb.errors import InputError, Stopped
from pentodb.game.position import Position
from pentodb.game.symmetry import symmetry_of
from pentodb.solve import batches as tasks
from pentodb.solve import parallel as prover
from pentodb.solve.solver import Solver
from pentodb.stop import Stop
from pentodb.store.record import Origin, Record

KNOWN = Path(__file__).parent / "known"


def known(name):
    lines = (KNOWN / name).read_text().splitlines()
    return [line.split("\t") for line in lines]


@pytest.fixture
def searched(monkeypatch):
    """Every task that reaches a worker."""
    seen = []

    def search(task, stop):
        seen.append(task)
        return tasks.search(task, stop)

    monkeypatch.setattr(prover, "search", search)
    return seen


def random_games(board, seed, count):
    chance = random.Random(seed)
    for _ in range(count):
        game = Position(board)
        for _ in range(chance.randint(1, 4)):
            if moves := board.legal_moves(game.state):
                game = game.play(chance.choice(moves))
        yield game


def assert_right(answer):
    game = answer._position
    assert answer.value == ("win" if is_won(game.board, game.state) else "loss")
    if answer.value == "win":
        after = Position.parse(game.board, f"{game} {answer.move}")
        assert not is_won(game.board, after.state)


@pytest.mark.parametrize("row", known("boards.tsv")[:5], ids=lambda row: row[0])
def test_the_empty_board_is_solved_and_its_strategy_stored(tmp_path, searched, row):
    size, _, value, *_ = row
    with opened(tmp_path, size) as knowledge:
        answer = Solver(knowledge).solve(position(size))
        assert (answer.value, answer.source) == (value, "search")
        lost = position(size, answer.move or "start").state
        assert all(knowledge.get(lost | move).move for move in knowledge.board.legal_moves(lost))
        assert_sound(knowledge)

        searched.clear()
        again = Solver(knowledge).solve(position(size))
        assert (again.value, again.source, searched) == (value, "database", [])


def test_the_winning_opening_is_found_when_it_is_ranked_last(tmp_path, monkeypatch):
    start = position("4x5")

    class Perverse:
        def rank(self, state):
            moves = start.board.legal_moves(state)
            return sorted(moves, key=lambda move: not is_won(start.board, state | move))

    monkeypatch.setattr(prover, "engine_for", lambda board: Perverse())
    with opened(tmp_path, "4x5") as knowledge:
        assert_right(Solver(knowledge).solve(start))
        assert sum(record.move is not None for record in knowledge.database.records(1)) > 10
        assert_sound(knowledge)


@pytest.mark.parametrize("workers", [1, 3])
def test_dealing_moves_out_gives_true_values(tmp_path, monkeypatch, workers):
    monkeypatch.setattr(prover, "COSTLY_FREE_CELLS", 0)
    with opened(tmp_path, "5x5") as knowledge:
        for game in random_games(knowledge.board, workers, 40):
            assert_right(Solver(knowledge, workers).solve(game))
        assert_sound(knowledge)


@pytest.mark.parametrize("workers", [1, 2, 7])
@pytest.mark.parametrize("count", [0, 1, 5, 900])
def test_every_move_is_dealt_once_and_in_order(count, workers):
    hands = prover._hands(list(range(count)), workers)
    assert [move for hand in hands for move in hand] == list(range(count))


def test_a_child_known_lost_is_taken_without_a_search(tmp_path, searched):
    game = position("5x5", "I:a1a2a3a4a5 L:b1c1b2b3b4")
    moves = game.board.legal_moves(game.state)
    winner = [move for move in moves if not is_won(game.board, game.state | move)][-1]
    with opened(tmp_path, "5x5") as knowledge:
        knowledge.add([Record(game.state | winner, None, Origin.IMPORT)])
        answer = Solver(knowledge).solve(game)
    assert position("5x5", answer.move).state == winner and searched == []


def test_children_known_won_and_mirror_images_are_not_searched(tmp_path, searched):
    game = position("5x5", "I:a3b3c3d3e3")
    canonical = symmetry_of(game.board).canonical
    children = {canonical(game.state | move) for move in game.board.legal_moves(game.state)}
    half = sorted(children)[::2]
    with opened(tmp_path, "5x5") as knowledge:
        list(Solver(knowledge).prove_all(half))
        searched.clear()
        assert Solver(knowledge).solve(game).value == "loss"
    states = [canonical(state) for task in searched for state in task.states]
    assert states and len(states) == len(set(states)) and set(states) <= children - set(half)


def test_a_deep_win_stores_itself_and_its_lost_child(tmp_path):
    text = next(row[0] for row in known("positions.tsv") if row[1] == "win")
    with opened(tmp_path, "8x8") as knowledge:
        Solver(knowledge).solve(position("8x8", text))
        assert sorted(values(knowledge).values()) == [False, True]


def test_many_positions_are_answered_in_order_and_stored_first(tmp_path):
    with opened(tmp_path, "5x5") as knowledge:
        games = list(random_games(knowledge.board, 5, 80))
        mirror = symmetry_of(knowledge.board).apply
        games += [Position(g.board, tuple(mirror(5, m) for m in g.moves)) for g in games[:30]]
        answers = Solver(knowledge, 2).solve_many(games)
        for game, answer in zip(games, answers, strict=True):
            assert answer.position == str(game)
            assert answer.source == ("search" if answer.legal_moves else "rules")
            assert answer.source == "rules" or knowledge.get(game.state)
            assert_right(answer)
        assert_sound(knowledge)


def test_many_positions_match_the_baseline(tmp_path):
    rows = known("positions.tsv")[::5]
    with Pentodb(tmp_path, book=False) as db:
        answers = db.solve_many(row[0] for row in rows)
        assert [(a.value, a.legal_moves) for a in answers] == [(r[1], int(r[3])) for r in rows]


def test_answers_before_a_bad_position_still_come(tmp_path):
    with Pentodb(tmp_path, board="4x4") as db:
        answers = db.solve_many(["start", "a1a2"])
        assert next(answers).value == "loss"
        with pytest.raises(InputError):
            next(answers)


def test_prove_all_can_leave_the_disk_alone(tmp_path):
    with opened(tmp_path / "db", "4x5") as knowledge:
        board = knowledge.board
        moves = dict(Solver(knowledge).prove_all(board.placements, store=False))
    assert moves.keys() == set(board.placements) and not (tmp_path / "db").exists()
    for state, move in moves.items():
        assert not state & (move or 0) and not is_won(board, state | (move or 0))


def test_a_stopped_search_keeps_only_finished_work(tmp_path):
    stop = Stop()

    def progress(doing, done, total):
        if done:
            stop.set()

    with opened(tmp_path, "5x6") as knowledge:
        game = position("5x6", "Y:c2c3d3c4c5")
        with pytest.raises(Stopped):
            Solver(knowledge, 1, progress).solve(game, stop)
        assert knowledge.get(game.state) is None and values(knowledge)
        assert_sound(knowledge)
