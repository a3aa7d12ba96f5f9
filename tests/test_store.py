"""The database, and lookups in any orientation."""

import random
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import pytest
from store_support import (
    SMALL,
    classes,
    falsified,
    make_database,
    opened,
    stored,
    true_records,
    winning_move,
)
from store_support import isolated as isolated

from pentodb import ConflictError, CorruptionError, Pentodb
from pentodb.build.classes import count_classes
from pentodb.game.board import Board
from pentodb.game.notation import format_move, format_moves, parse_moves
from pentodb.game.position import Position
from pentodb.game.symmetry import symmetry_of
from pentodb.solve.lookup import count_moves
from pentodb.store import database, encoding, environment
from pentodb.store.record import Origin, Record


def random_game(board, plies, chance):
    game = []
    while len(game) < plies:
        game.append(chance.choice(board.legal_moves(sum(game))))
    return game


def test_records_come_back_whole_and_by_ply(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "_CHUNK", 7)
    records = [
        record._replace(origin=Origin(i % 3), nodes=(1 << i % 70) - 1)
        for i, record in enumerate(true_records(0, 1, 2))
    ]
    with opened(make_database(tmp_path / "db", records)) as knowledge:
        assert knowledge.board == SMALL
        assert sorted(knowledge.database.records()) == sorted(records)
        assert sorted(r.state for r in knowledge.database.records(1)) == list(classes(1))
        assert [entry.problem for entry in knowledge.database.scan()] == [None] * len(records)


@pytest.mark.parametrize("board", [Board(), Board(6, 10), Board(7, 7)], ids=str)
def test_every_image_and_move_order_finds_one_record(tmp_path, board):
    *game, move = random_game(board, 4, random.Random(1))
    symmetry = symmetry_of(board)
    make_database(tmp_path / "db", [Record(sum(game), move, Origin.SEARCH)], board)
    with Pentodb(tmp_path / "db") as pentodb, opened(tmp_path / "db") as knowledge:
        for turn in range(symmetry.count):
            image = [symmetry.apply(turn, played) for played in game]
            turned = symmetry.apply(turn, move)
            assert knowledge.add([Record(sum(image), turned, Origin.SEARCH)]) == []
            for order in permutations(image):
                assert pentodb.query(format_moves(board, order)).move == format_move(board, turned)
    assert len(stored(tmp_path / "db")) == 1


def test_the_move_for_every_image_really_wins(tmp_path):
    with opened(make_database(tmp_path / "db", true_records(1, 2))) as knowledge:
        for state in classes(1) + classes(2):
            for image in symmetry_of(SMALL).images(state):
                move = knowledge.get(image).move
                assert (move is None) == (winning_move(state) is None)
                if move is not None:
                    assert move in SMALL.placement_index and not move & image
                    assert winning_move(image | move) is None


def test_positions_with_one_hash_keep_their_own_values(tmp_path, monkeypatch):
    real = encoding.xxh32_digest
    monkeypatch.setattr(
        encoding, "xxh32_digest", lambda d, *seed: real(d, *seed) if seed else b"same"
    )
    *records, absent = true_records(1)
    assert len({encoding.key_of(record.state)[:5] for record in records}) == 1
    with opened(make_database(tmp_path / "db", records)) as knowledge:
        assert [knowledge.database.get(record.state) for record in records] == records
        assert knowledge.get(absent.state) is None


def test_a_contradiction_stores_nothing(tmp_path):
    path = make_database(tmp_path / "db", true_records(0))
    with opened(path) as knowledge, pytest.raises(ConflictError, match="start is given as a loss"):
        knowledge.add([*true_records(1), falsified(true_records(0)[0])])
    assert list(stored(path)) == [0]


def test_totals_follow_additions_and_removals(tmp_path):
    records = [record._replace(nodes=i) for i, record in enumerate(true_records(1))]
    with opened(tmp_path / "db", SMALL) as knowledge:
        assert knowledge.add(records[:20]) == records[:20]
        assert knowledge.add(records) == records[20:]
        assert knowledge.database.remove([records[-1].state, 0]) == 1
        tally = knowledge.database.tally()
    assert tally.plies[1]["losses"] == sum(record.move is None for record in records[:-1])
    assert tally.plies[1]["nodes"] == sum(range(len(records) - 1))
    assert tally.costliest == [(record.nodes, record.state) for record in records[-11:-1]]


def test_notes_are_kept_apart_from_records(tmp_path):
    with opened(make_database(tmp_path / "db", true_records(0))) as knowledge:
        knowledge.database.set_note("resume", b"here" * 5000)
        assert knowledge.database.get_note("resume") == b"here" * 5000
        assert len(list(knowledge.database.scan())) == len(list(knowledge.database.records())) == 1
        knowledge.database.set_note("resume", None)
        assert knowledge.database.get_note("resume") is None


def test_a_reader_creates_nothing_and_sees_a_later_database(tmp_path):
    with opened(tmp_path / "db", SMALL) as reader:
        assert reader.get(0) is None
        assert list(tmp_path.iterdir()) == []
        make_database(tmp_path / "db", true_records(0))
        assert reader.get(0) == (winning_move(0), "database")


def test_threads_read_and_write_while_the_map_grows(tmp_path, monkeypatch):
    monkeypatch.setattr(environment, "FIRST_MAP_SIZE", 1 << 14)
    records = true_records(2)
    with opened(tmp_path / "db", SMALL) as knowledge, ThreadPoolExecutor(4) as pool:

        def write_and_read(start):
            batch = records[start : start + 100]
            knowledge.add(batch)
            return set(batch) <= set(knowledge.database.records(2))

        assert all(pool.map(write_and_read, range(0, len(records), 100)))
    assert len(stored(tmp_path / "db")) == len(records)


def test_a_stored_illegal_move_is_never_an_answer(tmp_path):
    state = classes(1)[0]
    path = make_database(tmp_path / "db", [Record(state, state, Origin.SEARCH)])
    with opened(path) as knowledge, pytest.raises(CorruptionError, match="illegal move"):
        knowledge.get(state)


def test_listed_moves_match_minimax(tmp_path):
    with Pentodb(make_database(tmp_path / "db", true_records(2))) as pentodb:
        for state in classes(1)[::6]:
            answer = pentodb.query(str(Position.from_state(SMALL, state)), moves=True)
            assert answer.value == ("loss" if winning_move(state) is None else "win")
            assert len(answer.moves) == answer.legal_moves == len(SMALL.legal_moves(state))
            values = [listed.value for listed in answer.moves]
            assert values == sorted(values, reverse=True)
            for listed in answer.moves:
                child = state | parse_moves(SMALL, listed.move)[0]
                assert listed.value == ("win" if winning_move(child) is None else "loss")
                assert listed.replies == len(SMALL.legal_moves(child))


def test_listed_moves_claim_only_what_is_known(tmp_path):
    opening = Position.parse(Board(), "N:d4e4f4c5d5")
    records = [Record(0, opening.state, Origin.SEARCH)]
    with Pentodb(make_database(tmp_path / "db", records, Board())) as pentodb:
        values = [listed.value for listed in pentodb.query(moves=True).moves]
        assert values == ["win"] * 8 + ["unknown"] * 2300
        make_database(tmp_path / "db", [Record(opening.state, None, Origin.SEARCH)], Board())
        values = [listed.value for listed in pentodb.query(str(opening), moves=True).moves]
        assert values == ["loss"] * 1197


def test_counts_of_moves_and_classes():
    for plies in range(5):
        state = sum(random_game(Board(), plies, random.Random(plies)))
        assert count_moves(Board(), state) == len(Board().legal_moves(state))
    assert [count_classes(Board(), ply) for ply in range(3)] == [1, 296, 213_259]
    assert count_classes(SMALL, 2) == len(classes(2))
    assert count_classes(SMALL, 3) == pytest.approx(len(classes(3)), rel=0.2)
    assert count_classes(Board(2, 2), 2) == 0
