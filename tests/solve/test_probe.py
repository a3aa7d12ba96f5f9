"""In a strongly solved game, every lookup has the true answer, and writes nothing."""

import multiprocessing
import pickle
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from pentodb import UNKNOWN, InputError, Pentodb, Rules, Stop, Stopped
from pentodb.builder import strong
from pentodb.game.value import CODES
from pentodb.store.lmdb.bulk import Bulk
from tests.support.commands import cli, cli_json, python, refusal
from tests.support.games import SQUARE, best_play, random_position
from tests.support.known import known
from tests.support.variants import VARIANTS, outcomes

STANDARD = Rules()
DEEP = [
    row._replace(position=str(row.position))
    for row in known("benchmark.tsv")
    if row.position.ply == 4
][:40]


def every_position(rules):
    found, level = {}, [rules.start]
    while level:
        found |= dict.fromkeys(level)
        level = list({at.play(move): 0 for at in level for move in at.legal_moves()})
    return list(found)


@pytest.fixture
def few_cheap(monkeypatch):
    """So that even a small game has plies to store, and plies to probe."""
    monkeypatch.setattr(strong, "CHEAP_NODES", 3)


@pytest.mark.parametrize("rules", VARIANTS, ids=str)
def test_every_position_in_every_orientation_equals_minimax(isolated, few_cheap, rules):
    with Pentodb("db", rules=rules, workers=1) as db:
        assert db.build(strong=True).complete
        stored, before = db._store.stored_plies, Path("db/data.mdb").read_bytes()
        positions = every_position(rules)
        truths = [best_play(rules, at.state) for at in positions]
        answers = list(db.query_many(positions, move=False))
        assert [answer.value for answer in answers] == [value for value, _ in truths]
        assert db.values(rules.pack(positions)).tolist() == [CODES[value] for value, _ in truths]
        assert "search" not in {answer.source for answer in answers if answer.ply < stored}
        for at in [at for at in positions if at.ply >= stored][:: 1 + len(positions) // 40]:
            answer = db.query(at, moves=True, length=True)
            assert (answer.value, answer.plies_left) == best_play(rules, at.state)
            assert {m.move: (m.value, m.plies_left) for m in answer.moves} == outcomes(
                rules, at.state
            )
            for left, move in reversed(list(enumerate(reversed(answer.line or ())))):
                assert best_play(rules, (at := at.play(move)).state)[1] == left
            assert answer.plies_left is None or len(answer.line) == answer.plies_left
        last_stored = [at for at in positions if at.ply == stored - 1]
        for at in last_stored[:: 1 + len(last_stored) // 20]:
            answer = db.query(at, length=True)
            assert (answer.value, answer.plies_left) == best_play(rules, at.state)
            assert answer.plies_left is None or len(answer.line) == answer.plies_left
        assert Path("db/data.mdb").read_bytes() == before


def test_the_mark_holds_only_while_the_stored_plies_are_whole(isolated, few_cheap, caplog):
    deep = random_position(SQUARE, 1, 3)
    result = cli("build", "--strong", "--board", "5x5", "--db", "db")
    assert "strongly solved" in result.stdout
    plan = re.search(r"Ply (\d): about ([\d,]+) positions at .* of CPU time", caplog.text)
    with Pentodb("db") as db:
        ply = db._store.stored_plies - 1
        assert plan.groups() == (str(ply), f"{db.stats().plies[ply].classes:,}")
        assert db._store.stored_plies > 1 and db.query(deep).value != "unknown"
        Bulk(db._store.database).remove([SQUARE.symmetry.canonical(deep.moves[0].state)])
        assert not db.stats().strong
        assert db.build(strong=True).complete and db.stats().strong


def test_a_strong_build_that_was_stopped_is_not_marked_and_goes_on(isolated, few_cheap):
    with Pentodb("db", board="6x5", workers=1) as db:
        assert not db.build(strong=True, time_limit=1e-3).complete
        assert not db.stats().strong
        assert db.build(strong=True).complete and db.stats().strong


def test_a_game_that_is_out_of_reach_is_refused_with_the_figure(isolated, few_cheap, monkeypatch):
    monkeypatch.setattr(strong, "MOST_CPU_HOURS", 0)
    assert "positions at" in refusal("build", "--strong", "--board", "5x5", "--db", "db")
    assert "too large for a table" in refusal("build", "--strong", "--board", "8x7", "--db", "db")
    assert not Path("db").exists()
    assert "cannot go with" in refusal("build", "--strong", "--ply", 2)
    assert "--ply N or --strong" in refusal("build")


def test_the_standard_game_is_strongly_solved_by_the_book_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    positions, values = [row.position for row in DEEP], [row.value for row in DEEP]
    with Pentodb() as db, Pentodb(book=False) as alone:
        for answers in map(db.query, positions), map(db.solve, positions), db.solve_many(positions):
            assert [(a.value, a.source) for a in answers] == [(v, "search") for v in values]
        batch = STANDARD.pack(positions)
        assert db.values(batch).tolist() == [CODES[value] for value in values]
        assert UNKNOWN not in db.action_values(STANDARD.pack([db.rules.parse(positions[0]).undo()]))
        assert db.lengths(batch[:3]).tolist() == [
            len(db.solve(p, length=True).line) for p in positions[:3]
        ]
        assert alone.query(positions[0]).value == "unknown" and not Path("data").exists()
        assert alone.solve(positions[0]).source == "search"
        assert db.query(positions[0]).source == "database"


def test_a_length_at_ply_3_is_probed_and_agrees_with_those_of_its_moves(tmp_path):
    with Pentodb(tmp_path) as db:
        for at in [random_position(STANDARD, seed, 3) for seed in range(2)]:
            answer, ranked = db.query(at, length=True), db.query(at, moves=True, length=True)
            assert answer.plies_left == len(answer.line) == ranked.plies_left
    assert not any(tmp_path.iterdir())


def test_the_engine_and_an_analysis_probe_too_and_store_nothing(tmp_path):
    for seed in range(8):
        at, said = random_position(STANDARD, seed, 6), []
        value, length = best_play(STANDARD, at.state)
        with Pentodb(tmp_path) as db:
            db.run_engine([f"position fen {at}", "go"], said.append)
            assert db.analyze(at, length=True).plies_left == length
            assert db.stats().positions == 0
        score, line = said[0].split(" pv ")
        assert score == f"info score mate {length if value == 'win' else -length}"
        assert len(line.split()) == length and STANDARD.parse(f"{at} {line}").is_over()


def test_the_advice_for_a_probed_proof_works(tmp_path):
    export = "export", tmp_path / "x", "--proof", DEEP[0].position, "--db", tmp_path / "db"
    cli("solve", DEEP[0].position, "--db", tmp_path / "db")
    assert f"build --ply 0 --from '{DEEP[0].position}'" in refusal(*export)
    cli("build", "--ply", 0, "--from", DEEP[0].position, "--db", tmp_path / "db")
    assert cli_json(*export)[0]["positions"]


def value_in(db, position):
    return db.query(position).value


def test_probes_from_many_threads_and_after_a_fork(tmp_path):
    positions, values = [row.position for row in DEEP], [row.value for row in DEEP]
    with Pentodb(tmp_path / "db") as db, ThreadPoolExecutor(6) as threads:
        assert list(threads.map(value_in, [db] * 40, positions)) == values
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.starmap(value_in, [(db, position) for position in positions]) == values


def test_a_database_is_pickled_by_its_path(tmp_path):
    with Pentodb(tmp_path, rules=SQUARE, book=False) as db:
        db.solve()
        assert pickle.loads(pickle.dumps(db)).query() == db.query()
    with pytest.raises(InputError, match=":memory:"):
        pickle.dumps(Pentodb(":memory:"))


def test_a_stop_and_ctrl_c_end_a_long_run_of_probes():
    (stop := Stop()).set()
    with pytest.raises(Stopped):
        Pentodb(":memory:").values(STANDARD.sample(4, 1000, seed=1), stop=stop)
    script = (
        "from pentodb import *; db = Pentodb(':memory:'); batch = Rules().sample(4, 1000);"
        "db.values(batch); print(flush=True); db.lengths(batch.repeat(500, 0))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=-1, stderr=-1) as process:
        process.stdout.readline(), time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]


def test_a_lookup_in_the_stored_plies_still_loads_no_numpy(isolated, few_cheap):
    Pentodb("db", rules=SQUARE).build(strong=True)
    script = (
        "import sys, pentodb; db = pentodb.Pentodb('db');"
        "print(db.query(moves=True).value, 'numpy' in sys.modules)"
    )
    assert python("-c", script).stdout == "win False\n"


def test_arrays_store_only_what_is_costly_to_prove_again(tmp_path):
    with Pentodb(tmp_path, book=False, workers=1) as db:
        db.values(STANDARD.sample(7, 200, seed=1), search=True)
        assert db.stats().positions == 0
        db.values(STANDARD.sample(3, 2, seed=1), search=True)
        assert db.stats().plies[0].ply <= 3


def test_a_missing_database_is_refused_even_where_the_answer_needs_none(tmp_path):
    flags = "--board", "9x8", "--db", tmp_path / "missing"
    assert "needs no database" in refusal("query", "start", *flags)
    assert "needs no database" not in refusal("query", "I:a1a2a3a4a5", *flags)
