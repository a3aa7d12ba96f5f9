"""A table equals a plain build and minimax, whoever reads it and however it is built."""

import random
import signal
import subprocess
import sys

import numpy as np
import pytest

from pentodb import InputError, Pentodb, Rules, Stop, Stopped
from pentodb.builder import lister, searching
from pentodb.builder.searching import Job, OpenSlots, search
from pentodb.records.arrays import Records
from pentodb.tables.numbering import numbering
from tests.support.commands import cli, cli_json, python, refusal
from tests.support.games import SMALL, SQUARE, best_play, classes_after, is_won
from tests.support.variants import VARIANTS

pytestmark = pytest.mark.usefixtures("isolated")

CODES = {"win": 1, "draw": 0, "loss": -1}


def built(name, rules, ply, **how):
    db = Pentodb(name, rules=rules)
    assert db.build(ply, **how).complete
    return db


def digest(db, ply):
    return db.export_to("x.table", ply=ply).digest


@pytest.mark.parametrize("shares", [False, True])
@pytest.mark.parametrize("rules", [SMALL, *VARIANTS], ids=str)
def test_a_table_equals_minimax_in_every_orientation(monkeypatch, rules, shares):
    monkeypatch.setattr(searching, "SLOW_SECONDS", -1 if shares else 1)
    monkeypatch.setattr(lister, "SHORTEST_SPAN", 1 if shares else 10_000)
    ply = min(3 - shares * (rules is SMALL), rules.longest_game)
    states = sorted(classes_after(rules, 0, ply))
    with Pentodb(":memory:", rules=rules) as db:
        report = db.build(ply, table=True)
        assert report.complete and report.seconds_left == 0
        assert (
            report.searched + report.retrograde == report.known == report.positions == len(states)
        )
        assert report.value == best_play(rules, 0)[0]
        images = [
            rules.position_of(image) for s in states[::3] for image in rules.symmetry.images(s)
        ]
        assert db.values(rules.pack(images)).tolist() == [
            CODES[best_play(rules, p.state)[0]] for p in images
        ]
        for position in random.Random(0).sample(images, min(40, len(images))):
            answer = db.query(position)
            assert answer.value == best_play(rules, position.state)[0]
            assert answer.source == ("table" if answer.legal_moves else "rules")
            if answer.legal_moves and answer.value != "loss":
                assert (
                    best_play(rules, position.play(answer.move).state)[0] == answer.value.opposite
                )
        assert digest(db, ply) == digest(built(":memory:", rules, ply), ply)
        assert db.verify().ok and db.verify(sample=30).ok


@pytest.mark.parametrize(("board", "ply", "block"), [("7x6", 3, 3), ("6x6", 2, 0)])
def test_sharing_refutations_spares_positions_and_changes_no_value(board, ply, block):
    numbers = numbering(rules := Rules(board), ply)
    start, end = numbers.blocks[block : block + 2].tolist()
    states, is_used = numbers.listing(start, end)
    asked = np.random.default_rng(1).permutation(np.flatnonzero(is_used))
    values, nodes = np.full((2, numbers.size), 1, np.int8), []
    for shares in (False, True):
        span = OpenSlots(0, ply, start, np.append(is_used, False))
        job = Job(Records.of(rules, states[asked]), start + asked, False, span, shares, 0)
        result = search(job, Stop())
        values[int(shares), result.slots] = result.records.value
        nodes.append(result.records.nodes.sum())
    assert (values[0] == values[1]).all() and (values[0] == -1).sum() > 1000
    assert nodes[1] < 0.95 * nodes[0]


@pytest.mark.parametrize("table", [False, True])
@pytest.mark.parametrize("rules", [SQUARE, Rules("5x5", hands="FILNPT", misere=True)], ids=str)
def test_a_table_reuses_the_finished_ply_before_it(rules, table):
    alone = (fresh := Pentodb("fresh", rules=rules)).build(2, table=True)
    report = (db := built("db", rules, 1, table=table)).build(2, table=True)
    lost = [state for state in classes_after(rules, 0, 1) if not is_won(rules, state)]
    implied = {child for state in lost for child in classes_after(rules, state, 1)}
    assert report.earlier >= len(implied) > 0 == alone.earlier
    assert report.searched + report.retrograde + report.earlier == report.positions
    assert digest(db, 2) == digest(fresh, 2)


def test_a_build_goes_on_with_the_table_that_the_database_has():
    Pentodb("db", rules=SQUARE).build(3, table=True, shard=(1, 3))
    assert cli_json("build", "--ply", 3, "--db", "db")[0]["complete"]
    [table], database = (db := Pentodb("db")).stats().tables, db._store.database
    assert table.known == table.positions and not database.tally().positions(3)


@pytest.mark.parametrize("ply", [0, 1, 4])
def test_the_first_plies_and_the_last(ply):
    db = built("db", SMALL, ply, table=True)
    assert [table.ply for table in db.stats().tables] == ([3, 4] if ply == 4 else [ply])
    assert db.query().move and db.query().value == "win"
    for each in range(ply + 1):
        values = np.concatenate([values for _, values in db.arrays(each)])
        states = classes_after(SMALL, 0, each)
        assert (len(values), (values == 1).sum()) == (
            len(states),
            sum(is_won(SMALL, s) for s in states),
        )
    assert db.verify(level="proof").ok


def test_every_reader_uses_it_and_only_a_move_takes_a_search(monkeypatch):
    db = built("db", SQUARE, 2, table=True)
    [table], before = db.stats().tables, db.stats().positions
    assert (table.source, table.known, table.wins + table.losses) == ("database", 5737, 5737)
    won = "I:a1a2a3a4a5 L:b1c1d1e1e2"
    answers = [db.query(won), db.solve(won), *db.solve_many([won]), *db.query_many([won])]
    answers += [db.strategy("I:a3b3c3d3e3")[0].answer, db.review(won).moves[1].punishment]
    for answer in answers[:4]:
        assert answer.source == "table" and not is_won(
            SQUARE, SQUARE.parse(f"{won} {answer.move}").state
        )
    assert all(answers)
    assert db.solve(won, length=True).plies_left == best_play(SQUARE, SQUARE.parse(won).state)[1]
    assert db.verify(length=True).ok and db.stats().positions >= before

    monkeypatch.setattr("pentodb.solve.searching.Searching", None)
    other = next(
        SQUARE.position_of(s) for s in sorted(classes_after(SQUARE, 0, 2)) if is_won(SQUARE, s)
    )
    assert (db.query(other, move=False).value, db.query(other, move=False).move) == ("win", None)
    assert "From a table" in cli("query", str(other), "--no-move", "--db", "db").stdout
    analysis = db.analyze("I:a1a2a3a4a5")
    assert analysis.move and {entry.value for entry in analysis.moves} == {"win", "loss"}
    assert db.build(2).searched == db.build(2, table=True).searched == 0


def test_a_lookup_that_needs_no_search_loads_no_numpy():
    built("db", SMALL, 2, table=True).close()
    script = """
import sys, pentodb
answer = pentodb.Pentodb("db").query("I:a1a2a3a4a5 I2", move=False)
""".replace("I2", "L:b1b2b3b4c1")
    assert (
        python("-c", f"{script}print(answer.source, 'numpy' in sys.modules)").stdout
        == "table False\n"
    )


def test_many_lookups_at_once_equal_single_ones(monkeypatch):
    monkeypatch.setattr("pentodb.solve.many.LOOKUPS_WITHOUT_ARRAYS", 16)
    db = built("db", SMALL, 2, table=True)
    db.solve("start", length=True)
    positions = [p for ply in range(5) for p in SMALL.unpack(SMALL.sample(ply, 21, seed=ply))]
    assert list(db.query_many(positions, move=False)) == [
        db.query(p, move=False) for p in positions
    ]


@pytest.mark.parametrize("table", [False, True])
def test_shards_cover_the_ply_once_and_merge_to_the_same_digest(table):
    whole = Pentodb("whole", rules=SQUARE).build(3, table=table)
    words = "build", "--ply", 3, "--board", "5x5", *["--table"] * table
    parts = [cli_json(*words, "--shard", f"{k}/3", "--db", k)[0] for k in (1, 2, 3)]
    assert all(part["complete"] and part["known"] == part["positions"] > 0 for part in parts)
    assert sum(part["positions"] for part in parts) == whole.positions == 58_644
    assert cli_json("merge", 1, 2, 3, "--db", "all")[0]["added"] >= whole.positions
    assert digest(Pentodb("all"), 3) == digest(Pentodb("whole"), 3)
    finish = Pentodb("all").build(3, table=table)
    assert (finish.searched, finish.value) == (0, "win")


def test_shards_of_a_build_from_a_position():
    start = "I:a3b3c3d3e3"
    sizes = [
        Pentodb(f"{k}", rules=SQUARE).build(2, start=start, shard=(k, 2)).positions for k in (1, 2)
    ]
    assert min(sizes) > 0 and sum(sizes) == len(classes_after(SQUARE, SQUARE.parse(start).state, 2))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--shard 0/4", "from 1 to 4"),
        ("--shard 5/4", "from 1 to 4"),
        ("--shard 2", "K/N"),
        ("--table --length", "no lengths"),
        ("--table --from I:a1a2a3a4a5", "whole ply"),
    ],
)
def test_bad_options(words, cause):
    assert cause in refusal("build", "--ply", "2", "--board", "5x5", *words.split())
    with pytest.raises(InputError, match="two numbers"):
        Pentodb(board="5x5").build(2, shard="1/4")


def test_a_stopped_build_says_how_far_it_is_and_goes_on(monkeypatch):
    monkeypatch.setattr("pentodb.builder.run.PROGRESS_SECONDS", -1)
    stop, shown = Stop(), []

    def progress(doing, done, total):
        shown.append((doing, done, total))
        if done > 1000:
            stop.set()

    with pytest.raises(Stopped):
        Pentodb("db", rules=SQUARE, progress=progress).build(3, table=True, stop=stop)
    assert "%" in shown[-1][0] and shown[-1][2] == 58_644
    [table] = Pentodb("db").stats().tables
    assert (
        1000 < table.known < table.positions
        and "no fair sample" in cli("stats", "--db", "db").stdout
    )
    report = Pentodb("db").build(3, table=True)
    assert report.complete and report.earlier == table.known


def test_two_builds_at_once_and_a_kill():
    command = [sys.executable, "-m", "pentodb", "build", "--ply", "3", "--table", "--board", "6x5"]
    runs = [subprocess.Popen([*command, "--db", "db"], stdout=subprocess.DEVNULL) for _ in range(2)]
    with Pentodb("db", board="6x5") as db:
        while runs[0].poll() is None and not (
            db._store.tables.plies() and db.stats().tables[0].known
        ):
            db._store.refresh()
        runs[0].send_signal(signal.SIGKILL)
        assert [run.wait() for run in runs][1] == 0
        [table] = db.stats().tables
        assert table.known == table.positions and db.verify(sample=300).ok
