"""Saved progress counts for exactly the claims that were proved, wherever they are searched."""

import pytest

from pentodb.jobs.local import LocalRunner
from pentodb.store.book import book_path
from pentodb.verify import batches, proof
from pentodb.verify.journal import Journal, journal_path
from tests.support.databases import (
    falsified,
    found,
    make_database,
    name,
    true_records,
    verify,
    write_book,
)
from tests.support.games import SMALL

pytestmark = pytest.mark.usefixtures("isolated")


@pytest.fixture
def searched(monkeypatch):
    """The state of every search that runs."""
    states, search = [], batches.winning_move

    def spy(rules, state, *rest):
        states.append(state)
        return search(rules, state, *rest)

    monkeypatch.setattr(batches, "winning_move", spy)
    return states


def prove_book(records, **options):
    write_book(book_path(SMALL), SMALL, records)
    return verify(None, board="4x5", book=True, level="proof", **options)


def test_an_interrupted_run_goes_on(searched, monkeypatch):
    def interrupt(doing, done, total):
        if doing == "Proving" and done >= 20:
            raise KeyboardInterrupt

    monkeypatch.setattr(LocalRunner, "batch_seconds", 1e-3)
    with pytest.raises(KeyboardInterrupt):
        prove_book(true_records(2), progress=interrupt)
    searched.clear()
    report = prove_book(true_records(2))
    assert report.ok and 20 <= report.resumed < report.claims
    assert len(searched) == len(set(searched)) == report.claims - report.resumed


@pytest.mark.parametrize("most_moves", [650, 5])
def test_a_book_that_grows_keeps_its_proofs_and_their_cost(searched, monkeypatch, most_moves):
    monkeypatch.setattr(proof, "MOST_MOVES_IN_ONE_SEARCH", most_moves)
    part = prove_book(true_records(1)[::2])
    whole = prove_book(true_records(1))
    assert (part.resumed, whole.resumed) == (0, part.claims)
    assert whole.claims > part.claims and whole.cpu_seconds >= part.cpu_seconds > 0
    searched.clear()
    again = prove_book(true_records(1))
    assert (searched, again.resumed) == ([], whole.claims)
    assert again.cpu_seconds == pytest.approx(whole.cpu_seconds, abs=0.001)


def test_damaged_lines_and_other_boards_prove_nothing():
    journal = Journal("4x5")
    journal.add([(("loss", state), 0.5) for state in (0x11, 0x22, 0x33)])
    text = journal_path("4x5").read_text()
    journal_path("5x4").write_text(text)
    journal_path("4x5").write_bytes(b"\xff\0 \n" + text.replace(" 22 ", " 23 ")[:-3].encode())
    Journal("4x5").add([(("win", 0x44), 1.0)])
    assert Journal("4x5").seconds == {("loss", 0x11): 0.5, ("win", 0x44): 1.0}
    assert Journal("5x4").seconds == {}


def test_a_journal_that_cannot_be_written_only_costs_the_resuming(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("PENTODB_STATE", str(tmp_path / "state"))
    (tmp_path / "state").write_text("not a folder")
    assert prove_book(true_records(1)).ok
    assert capsys.readouterr().err.count("cannot be resumed") == 1


def test_a_cluster_finds_the_same_fault(tmp_path):
    distributed = pytest.importorskip("distributed")
    records = true_records(1)
    lie = falsified(records.pop())
    db = make_database(tmp_path / "db", [*records, lie])
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=1, **options) as cluster:
        report = verify(db, scheduler=cluster.scheduler_address)
    assert (found(report), report.resumed) == ([("proof", name(lie.state))], 0)
    assert verify(db, level="proof").resumed == report.claims - 1
