import numpy as np
import pytest

from pentodb import Pentodb
from pentodb.errors import InputError, Stopped
from pentodb.game.arrays.lookups import as_states
from pentodb.records.record import Origin
from pentodb.solve import parallel
from pentodb.solve.kernel import search as search_batch
from pentodb.solve.solver import Solver
from pentodb.stop import Stop
from tests.support.databases import add, assert_sound, opened, record_of, records_of, values
from tests.support.games import is_won, position, random_position
from tests.support.known import known


@pytest.fixture
def searched(monkeypatch):
    """Every task that reaches a worker."""
    seen = []

    def search(task, stop):
        seen.append(task)
        return search_batch(task, stop)

    monkeypatch.setattr(parallel, "search", search)
    return seen


def random_games(rules, seed, count):
    return [random_position(rules, f"{seed} {n}", 1 + n % 4) for n in range(count)]


def assert_right(answer):
    game = answer._position
    assert answer.value == ("win" if is_won(game.rules, game.state) else "loss")
    if answer.value == "win":
        after = game.rules.parse(f"{game} {answer.move}")
        assert not is_won(game.rules, after.state)


@pytest.mark.parametrize("row", known("boards.tsv")[:5], ids=lambda row: row.position.rules.board)
def test_the_empty_board_is_solved_and_its_strategy_stored(tmp_path, searched, row):
    size, value = row.position.rules.board, row.value
    with opened(tmp_path, size) as store:
        answer = Solver(store).solve(position(size))
        assert (answer.value, answer.source) == (value, "search")
        lost = position(size, answer.move or "start").state
        assert all(store.get(lost | move).move for move in store.rules.legal(lost))
        assert_sound(store)

        searched.clear()
        again = Solver(store).solve(position(size))
        assert (again.value, again.source, searched) == (value, "database", [])


def test_the_winning_opening_is_found_when_it_is_ranked_last(tmp_path, monkeypatch):
    start = position("4x5")

    class Perverse:
        def rank(self, state, tick):
            moves = start.rules.legal(state)
            moves.sort(key=lambda move: not is_won(start.rules, state | move))
            return np.array([start.rules.placement_index[move] for move in moves])

    monkeypatch.setattr(parallel, "kernel_for", lambda rules: Perverse())
    with opened(tmp_path, "4x5") as store:
        assert_right(Solver(store).solve(start))
        assert sum(record.move is not None for record in records_of(store.database, 1)) > 10
        assert_sound(store)


@pytest.mark.parametrize("workers", [1, 3])
def test_dealing_moves_out_gives_true_values(tmp_path, monkeypatch, workers):
    monkeypatch.setattr(parallel, "COSTLY_FREE_CELLS", 0)
    with opened(tmp_path, "5x5") as store:
        for game in random_games(store.rules, workers, 40):
            assert_right(Solver(store, workers).solve(game))
        assert_sound(store)


@pytest.mark.parametrize("workers", [1, 2, 7])
@pytest.mark.parametrize("count", [0, 1, 5, 900])
def test_every_move_is_dealt_once_and_in_order(count, workers):
    hands = parallel._portions(list(range(count)), workers)
    assert [move for hand in hands for move in hand] == list(range(count))


def test_a_child_known_lost_is_taken_without_a_search(tmp_path, searched):
    game = position("5x5", "I:a1a2a3a4a5")
    moves = game.rules.legal(game.state)
    winner = [move for move in moves if not is_won(game.rules, game.state | move)][-1]
    with opened(tmp_path, "5x5") as store:
        add(store, [record_of(game.state | winner, None, Origin.IMPORT)])
        answer = Solver(store).solve(game)
    assert (
        game.play(answer.move).canonical()
        == game.rules.position_of(game.state | winner).canonical()
        and searched == []
    )


def test_children_known_won_and_mirror_images_are_not_searched(tmp_path, searched):
    game = position("5x5", "I:a3b3c3d3e3")
    canonical = game.rules.symmetry.canonical
    children = {canonical(game.state | move) for move in game.rules.legal(game.state)}
    half = sorted(children)[::2]
    with opened(tmp_path, "5x5") as store:
        list(Solver(store).prove_all(half))
        searched.clear()
        assert Solver(store).solve(game).value == "loss"
    states = [canonical(state) for task in searched for state in as_states(task.records.states, 2)]
    assert states and len(states) == len(set(states)) and set(states) <= children - set(half)


def test_a_deep_win_stores_itself_and_its_lost_child(tmp_path):
    text = next(row.position for row in known("positions.tsv") if row.won)
    with opened(tmp_path, "8x8") as store:
        Solver(store).solve(position("8x8", text))
        assert sorted(values(store).values()) == [False, True]


def test_many_positions_are_answered_in_order_and_stored_first(tmp_path):
    with opened(tmp_path, "5x5") as store:
        games = list(random_games(store.rules, 5, 80))
        mirror = store.rules.symmetry.apply
        games += [g.rules.position_after(mirror(5, m.state) for m in g.moves) for g in games[:30]]
        answers = Solver(store, 2).solve_many(games)
        for game, answer in zip(games, answers, strict=True):
            assert answer.position == str(game)
            assert answer.source == ("search" if answer.legal_moves else "rules")
            assert answer.source == "rules" or store.get(game.state)
            assert_right(answer)
        assert_sound(store)


def test_many_positions_match_the_baseline(tmp_path):
    rows = known("positions.tsv")[::5]
    with Pentodb(tmp_path, book=False) as db:
        answers = db.solve_many(str(row.position) for row in rows)
        assert [(a.value, a.legal_moves) for a in answers] == [
            (r.value, r.legal_moves) for r in rows
        ]


def test_answers_before_a_bad_position_still_come(tmp_path):
    with Pentodb(tmp_path, board="4x4") as db:
        answers = db.solve_many(["start", "a1a2"])
        assert next(answers).value == "loss"
        with pytest.raises(InputError):
            next(answers)


def test_prove_all_can_leave_the_disk_alone(tmp_path):
    with opened(tmp_path / "db", "4x5") as store:
        rules = store.rules
        moves = dict(Solver(store).prove_all(rules.placements, save=False))
    assert moves.keys() == set(rules.placements) and not (tmp_path / "db").exists()
    for state, (_, move, *_) in moves.items():
        assert not state & (move or 0) and not is_won(rules, state | (move or 0))


def test_a_stopped_search_keeps_only_finished_work(tmp_path):
    stop = Stop()

    def progress(doing, done, total):
        if done:
            stop.set()

    with opened(tmp_path, "5x6") as store:
        game = position("5x6", "Y:c2c3d3c4c5")
        with pytest.raises(Stopped):
            Solver(store, 1, progress, stop).solve(game)
        assert store.get(game.state) is None and values(store)
        assert_sound(store)
