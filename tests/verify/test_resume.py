"""Saved progress counts for exactly the claims that were proved, wherever they are searched."""

import pytest

from pentodb import Rules
from pentodb.jobs.local import LocalRunner
from pentodb.store.shipped.book import book_path
from pentodb.verify.proof import prover as proof
from pentodb.verify.proof import settling
from pentodb.verify.proof.journal import Fact, Journal, journal_path
from pentodb.verify.proof.scratch import open_scratch
from pentodb.verify.solver.rules import setup_of
from tests.support.databases import (
    found,
    make_database,
    name,
    true_records,
    verify,
    write_book,
)
from tests.support.games import SMALL, classes, classes_after
from tests.support.truths import true_record

pytestmark = pytest.mark.usefixtures("isolated")


@pytest.fixture(autouse=True)
def no_quick_searches(monkeypatch):
    """On small boards all would be quick, and those are not saved."""
    monkeypatch.setattr(proof, "MOST_MOVES_IN_A_QUICK_SEARCH", 0)


@pytest.fixture
def searched(monkeypatch):
    """The state of every search that runs."""
    states, search = [], settling.find_winner

    def spy(rules, state, *rest):
        states.append(state)
        return search(rules, state, *rest)

    monkeypatch.setattr(settling, "find_winner", spy)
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


def test_only_claims_that_take_some_effort_are_saved(searched, monkeypatch):
    monkeypatch.setattr(proof, "MOST_MOVES_IN_A_QUICK_SEARCH", 200)
    quick = prove_book(true_records(1))
    assert quick.ok and quick.claims > 0 and not searched
    assert not journal_path(setup_of(SMALL)).exists()
    monkeypatch.setattr(proof, "QUICK_EFFORT", 0)
    assert prove_book(true_records(1)).ok and searched
    assert prove_book(true_records(1)).resumed == len(searched)


def recalled(game, *states):
    with open_scratch() as scratch:
        journal = Journal(game, scratch)
        return [fact for state in states for fact in journal.recall(state, 0)]


def save(game, *facts):
    with open_scratch() as scratch:
        Journal(game, scratch).add(facts)


def test_damaged_lines_and_other_rules_prove_nothing():
    game = setup_of(SMALL)
    facts = [Fact(0x11, 0, None, None, 0.5), Fact(0x22, 0, 7, (), 1), Fact(0x33, 0, 7, (), 1)]
    save(game, *facts)
    text = journal_path(game).read_text()
    others = [
        {"holes": "a1"},
        {"hands": "FIL"},
        {"misere": True},
        {"draws": True},
        {"pieces": "LP"},
    ]
    for rules in [Rules("5x4"), *(Rules("4x5", **other) for other in others)]:
        assert not journal_path(setup_of(rules)).exists()
        journal_path(setup_of(rules)).write_text(text)
        assert recalled(setup_of(rules), 0x11) == []
    journal_path(game).write_bytes(b"\xff\0 \n" + text.replace("\n22 ", "\n23 ")[:-3].encode())
    save(game, last := Fact(0x44, 0, None, (1, 5), 1.0))
    assert recalled(game, 0x11, 0x22, 0x23, 0x33, 0x44) == [facts[0], last]


def test_a_proved_length_serves_as_the_value_and_not_the_other_way(searched):
    records = [true_record(SMALL, state)._replace(least=0) for state in classes(1)]
    values = prove_book(records)
    lengths = prove_book(records, length=True)
    assert lengths.ok and lengths.resumed < lengths.claims
    journal_path(setup_of(SMALL)).unlink()
    prove_book(records, length=True)
    searched.clear()
    assert (prove_book(records).resumed, searched) == (values.claims, [])


def test_the_empty_board_is_proved_by_classes_in_small_steps_and_rests_on_its_children(
    tmp_path, monkeypatch
):
    rules, steps = Rules("4x4"), []
    openings = [true_record(rules, state) for state in sorted(classes_after(rules, 0, 1))]
    db = make_database(tmp_path / "db", [true_record(rules, 0), *openings[:10]], rules)
    monkeypatch.setattr(proof, "MOST_MOVES_IN_ONE_SEARCH", len(rules.placements) - 1)
    monkeypatch.setattr(settling, "SLICE_SECONDS", 0)

    def interrupt(doing, done, total):
        if doing == "Proving" and steps.append(done) is None and done >= 20:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        verify(db, "start", progress=interrupt)
    report = verify(db, "start")
    assert (report.value, report.records) == ("loss", 11)
    assert 20 <= report.resumed == steps[-1] < report.claims <= len(openings)


def test_a_journal_that_cannot_be_written_only_costs_the_resuming(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("PENTODB_STATE", str(tmp_path / "state"))
    (tmp_path / "state").write_text("not a folder")
    assert prove_book(true_records(1)).ok
    assert capsys.readouterr().err.count("cannot be resumed") == 1


def test_a_cluster_finds_the_same_fault(tmp_path):
    distributed = pytest.importorskip("distributed")
    rules = Rules("5x5", holes="a1", hands="FILNPT", misere=True)
    records = [true_record(rules, state) for state in classes_after(rules, 0, 1)]
    *records, longest = sorted(records, key=lambda record: record.most)
    lie = longest._replace(least=0, most=longest.most - 2)
    db = make_database(tmp_path / "db", [*records, lie], rules)
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=1, **options) as cluster:
        report = verify(db, length=True, scheduler=cluster.scheduler_address)
    assert (found(report), report.resumed) == ([("proof", name(lie.state, rules))], 0)
    assert verify(db, length=True).resumed == report.claims
