"""The database, and lookups in any orientation."""

from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import pytest

from pentodb import ConflictError, CorruptionError, Pentodb
from pentodb.builder.classes import count_classes
from pentodb.builder.lister import Lister
from pentodb.game.arrays.rules import array_rules
from pentodb.records.record import Origin
from pentodb.rules import Rules
from pentodb.store.lmdb import database, environment
from pentodb.store.lmdb.array_codec import array_codec, as_bytes
from pentodb.store.lmdb.bulk import Bulk
from pentodb.store.sources import Known
from tests.support.databases import (
    add,
    falsified,
    make_database,
    opened,
    problems_of,
    record_of,
    records_of,
    stored,
    true_records,
)
from tests.support.games import SMALL, classes, random_position, winning_move

pytestmark = pytest.mark.usefixtures("isolated")


def test_records_come_back_whole_and_by_ply(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "_CHUNK", 7)
    records = [
        record._replace(origin=Origin(i % 3), nodes=(1 << i % 50) - 1)
        for i, record in enumerate(true_records(0, 1, 2))
    ]
    with opened(make_database(tmp_path / "db", records)) as store:
        assert store.rules == SMALL
        assert sorted(records_of(store.database)) == sorted(records)
        assert sorted(r.state for r in records_of(store.database, 1)) == list(classes(1))
        assert problems_of(store.database) == []


@pytest.mark.parametrize("rules", [Rules(), Rules("6x10"), Rules("7x7")], ids=str)
def test_every_image_and_move_order_finds_one_record(tmp_path, rules):
    *game, move = (move.state for move in random_position(rules, 1, 4).moves)
    symmetry = rules.symmetry
    make_database(tmp_path / "db", [record_of(sum(game), move, Origin.SEARCH)], rules)
    with Pentodb(tmp_path / "db") as pentodb, opened(tmp_path / "db") as store:
        for turn in range(symmetry.count):
            image = [symmetry.apply(turn, played) for played in game]
            turned = symmetry.apply(turn, move)
            assert add(store, [record_of(sum(image), turned, Origin.SEARCH)]) == []
            for order in permutations(image):
                assert pentodb.query(str(rules.position_after(order))).move == rules.move_of(turned)
    assert len(stored(tmp_path / "db")) == 1


def test_the_move_for_every_image_really_wins(tmp_path):
    with opened(make_database(tmp_path / "db", true_records(1, 2))) as store:
        for state in classes(1) + classes(2):
            for image in SMALL.symmetry.images(state):
                move = store.get(image).move
                assert (move is None) == (winning_move(state) is None)
                if move is not None:
                    assert move in SMALL.placement_index and not move & image
                    assert winning_move(image | move) is None


def test_positions_with_one_hash_keep_their_own_values(tmp_path):
    rules, seen = Rules(), {}
    pairs = next(Lister(rules, 0, 2).spans([0])).states
    hashed = zip(
        as_bytes(array_codec(rules).keys(pairs)), array_rules(rules).states(pairs), strict=True
    )
    one, other = next((seen[k[:5]], s) for k, s in hashed if seen.setdefault(k[:5], s) != s)
    records = [
        record_of(one, None, Origin.IMPORT),
        record_of(other, rules.legal(other)[0], Origin.IMPORT),
    ]
    with opened(make_database(tmp_path / "db", records[:1], rules)) as store:
        assert store.get(other) is None
        add(store, records)
        assert [store.database.get(record.state) for record in records] == records


def test_a_contradiction_stores_nothing(tmp_path):
    path = make_database(tmp_path / "db", true_records(0))
    with opened(path) as store, pytest.raises(ConflictError, match="start is given as a loss"):
        add(store, [*true_records(1), falsified(true_records(0)[0])])
    assert list(stored(path)) == [0]


def test_totals_follow_additions_and_removals(tmp_path):
    records = [record._replace(nodes=i) for i, record in enumerate(true_records(1))]
    with opened(tmp_path / "db", SMALL) as store:
        assert add(store, records[:20]) == records[:20]
        assert add(store, records) == records[20:]
        assert Bulk(store.database).remove([records[-1].state, 0]) == 1
        tally = store.database.tally()
    assert tally.plies[1]["losses"] == sum(record.move is None for record in records[:-1])
    assert tally.plies[1]["nodes"] == sum(range(len(records) - 1))
    assert tally.costliest == [(record.nodes, record.state) for record in records[-11:-1]]


def test_notes_are_kept_apart_from_records(tmp_path):
    with opened(make_database(tmp_path / "db", true_records(0))) as store:
        store.database.set_note("resume", b"here" * 5000)
        assert store.database.get_note("resume") == b"here" * 5000
        assert len(records_of(store.database)) == 1 and not problems_of(store.database)
        store.database.set_note("resume", None)
        assert store.database.get_note("resume") is None


def test_a_reader_creates_nothing_and_sees_a_later_database(tmp_path):
    with opened(tmp_path / "db", SMALL) as reader:
        assert reader.get(0) is None
        assert list(tmp_path.iterdir()) == []
        make_database(tmp_path / "db", true_records(0))
        assert reader.get(0) == Known("win", winning_move(0), "database")


def test_threads_read_and_write_while_the_map_grows(tmp_path, monkeypatch):
    monkeypatch.setattr(environment, "FIRST_MAP_SIZE", 1 << 14)
    records = true_records(2)
    with opened(tmp_path / "db", SMALL) as store, ThreadPoolExecutor(4) as pool:

        def write_and_read(start):
            batch = records[start : start + 100]
            add(store, batch)
            return set(batch) <= set(records_of(store.database, 2))

        assert all(pool.map(write_and_read, range(0, len(records), 100)))
    assert len(stored(tmp_path / "db")) == len(records)


def test_a_stored_illegal_move_is_never_an_answer(tmp_path):
    state = classes(1)[0]
    path = make_database(tmp_path / "db", [record_of(state, state, Origin.SEARCH)])
    with opened(path) as store, pytest.raises(CorruptionError, match="illegal move"):
        store.get(state)


def test_listed_moves_match_minimax(tmp_path):
    with Pentodb(make_database(tmp_path / "db", true_records(2))) as pentodb:
        for state in classes(1)[::6]:
            answer = pentodb.query(str(SMALL.position_of(state)), moves=True)
            assert answer.value == ("loss" if winning_move(state) is None else "win")
            assert len(answer.moves) == answer.legal_moves == len(SMALL.legal(state))
            values = [listed.value for listed in answer.moves]
            assert values == sorted(values, reverse=True)
            for listed in answer.moves:
                child = state | SMALL.parse(listed.move).state
                assert listed.value == ("win" if winning_move(child) is None else "loss")
                assert listed.replies == len(SMALL.legal(child))


def test_listed_moves_claim_only_what_is_known(tmp_path):
    opening = Rules().parse("N:d4e4f4c5d5")
    records = [record_of(0, opening.state, Origin.SEARCH)]
    with Pentodb(make_database(tmp_path / "db", records, Rules())) as pentodb:
        values = [listed.value for listed in pentodb.query(moves=True).moves]
        assert values == ["win"] * 8 + ["unknown"] * 2300
        make_database(tmp_path / "db", [record_of(opening.state, None, Origin.SEARCH)], Rules())
        values = [listed.value for listed in pentodb.query(str(opening), moves=True).moves]
        assert values == ["loss"] * 1197


def test_counts_of_moves_and_classes():
    for plies in range(5):
        state = random_position(Rules(), plies, plies).state
        assert Rules().count_legal(state) == sum(not move & state for move in Rules().placements)
    assert [count_classes(Rules(), ply) for ply in range(3)] == [1, 296, 213_259]
    assert count_classes(SMALL, 2) == len(classes(2))
    assert count_classes(SMALL, 3) == pytest.approx(len(classes(3)), rel=0.2)
    assert count_classes(Rules("2x2"), 2) == 0
