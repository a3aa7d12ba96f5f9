"""Under any rules, what is true passes, and each false value, move and bound is caught."""

from collections import defaultdict

import pytest

from pentodb import InputError, Pentodb, Rules, Value
from pentodb.store.shipped.book import book_path
from pentodb.verify.proof import prover as proof
from tests.support.commands import cli, cli_json
from tests.support.databases import found, make_database, name, plant, stored, verify, write_book
from tests.support.games import SMALL, best_play, classes
from tests.support.truths import (
    every_kind_of_rules,
    lies_about,
    rows_of,
    rules_of,
    true_record,
    true_tree,
)

pytestmark = pytest.mark.usefixtures("isolated")

RULES = every_kind_of_rules(2)


@pytest.fixture(params=[(200, 650), (0, 650), (0, 5)], ids=["quickly", "whole", "in parts"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(proof, "MOST_MOVES_IN_A_QUICK_SEARCH", request.param[0])
    monkeypatch.setattr(proof, "MOST_MOVES_IN_ONE_SEARCH", request.param[1])


def loosened(record, number):
    """True, with one bound, both or neither."""
    if record.value == "draw":
        return record
    least, most = [(0, 255), (record.least, 255), (0, record.most + 1), record[-2:]][number % 4]
    return record._replace(least=least, most=most)


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_true_records_pass(rules, either_way):
    records = [
        loosened(r, n) for seed in (0, 1) for n, r in enumerate(true_tree(rules, seed), seed)
    ]
    db = make_database("db", records, rules)
    report = verify(db, length=True)
    assert (report.faults, report.records, report.not_checked) == ((), len(stored(db)), ())
    report = verify(db, name(records[0].state, rules))
    assert (report.faults, report.value) == ((), records[0].value)


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_each_lie_is_caught_by_search_alone(rules, either_way):
    """The records of one ply say nothing of each other."""
    groups = defaultdict(dict)
    for record in true_tree(rules, 0) + true_tree(rules, 1):
        for kind, lie in lies_about(rules, record):
            ply = rules.position_of(record.state).ply
            groups[kind, lie.value if kind == "value" else "", ply % 2][lie.state] = lie
    assert len(groups) > 3
    for number, ((kind, *_), lies) in enumerate(groups.items()):
        db = make_database(f"db{number}", lies.values(), rules)
        expected = {name(state, rules) for state in lies}
        report = verify(db, level="proof", length=kind in ("least", "most", "slow move"))
        assert {position for _, position in found(report)} == expected, kind


def test_lies_of_every_kind_reach_the_search():
    kinds = {
        (kind, record.value)
        for rules in RULES
        for record in true_tree(rules, 0) + true_tree(rules, 1)
        for kind, _ in lies_about(rules, record)
    }
    assert len(kinds) == 10


@pytest.mark.parametrize("rules", RULES[:8], ids=str)
def test_the_logic_level_catches_each_lie_about_a_position_with_all_its_children(rules):
    root, *others = true_tree(rules, 2)
    db = make_database("db", [root, *others], rules)
    assert verify(db).ok
    for kind, lie in lies_about(rules, root):
        if (kind, lie.value) == ("value", "draw") and root.value == "loss" and not lie.move:
            continue
        plant(db, lie)
        assert found(verify(db)) == [("logic", name(root.state, rules))], kind
        assert verify(db, level="records").ok


def test_a_false_bound_needs_length_and_is_named_and_repaired(either_way):
    truth = next(r for state in classes(1) if (r := true_record(SMALL, state)).most == 2)
    longer = next(r for state in classes(1) if (r := true_record(SMALL, state)).most == 3)
    db = make_database("db", [longer._replace(least=0, most=1), truth])
    report = verify(db, level="proof")
    assert report.ok and "--length" in report.not_checked[0]
    [fault] = verify(db, length=True, repair=True).faults
    assert (fault.kind, fault.position) == ("proof", name(longer.state))
    assert fault.problem.startswith("it is recorded as a win in 0 to 1 plies, but after ")
    assert stored(db).keys() == {truth.state}
    with pytest.raises(InputError, match="only the proof level"):
        verify(db, level="logic", length=True)


def test_a_false_bound_does_not_hide_or_blame_the_value_that_shares_its_search(monkeypatch):
    monkeypatch.setattr(proof, "MOST_MOVES_IN_A_QUICK_SEARCH", 0)
    win = next(r for state in classes(1) if (r := true_record(SMALL, state)).most == 3)
    pair = SMALL.symmetry.canonical(win.state | win.move)
    other = SMALL.symmetry.canonical(win.move)
    move = next(m for m in SMALL.legal(other) if SMALL.symmetry.canonical(other | m) == pair)
    assert other != win.state
    true = win._replace(state=other, move=move, least=0, most=255)
    report = verify(make_database("db", [win._replace(least=0, most=1), true]), length=True)
    assert (found(report), report.claims) == ([("proof", name(win.state))], 2)
    report = verify(make_database("other", [win._replace(least=0), true]), length=True)
    assert (report.ok, report.claims) == (True, 1)


def test_a_books_lengths_and_a_databases_that_rest_on_them(either_way):
    records = [true_record(SMALL, state) for ply in range(4) for state in classes(ply)[:300]]
    write_book(book_path(SMALL), SMALL, records)
    assert verify(None, board="4x5", book=True, length=True).ok
    assert verify(None, board="4x5", book=True, length=True, sample=20).records == 20
    report = verify(None, "start", board="4x5", book=True, length=True)
    assert (report.value, report.plies_left) == best_play(SMALL, 0)

    # The database knows only the child's value, so the false bound of its parent is the book's.
    start = true_record(SMALL, 0)
    child = true_record(SMALL, SMALL.symmetry.canonical(start.move))
    assert child.most == 2
    long = next(r for state in classes(1) if (r := true_record(SMALL, state)).most == 3)
    lost = true_record(SMALL, SMALL.symmetry.canonical(long.state | long.move))
    db = make_database("db", [long._replace(least=0, most=1), lost._replace(least=0, most=255)])
    write_book(book_path(SMALL), SMALL, [lost._replace(least=0, most=0)])
    assert found(verify(db, length=True)) == [("logic", name(lost.state))]


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_an_unstored_position_is_searched_for_its_value_and_length(rules, either_way):
    root, *others = true_tree(rules, 3)
    for number, records in enumerate([[], others[::2]]):
        db = make_database(f"db{number}", records, rules)
        for record in [root, *others[1::2][-3:]]:
            report = verify(db, name(record.state, rules), length=True)
            assert (report.value, report.plies_left) == best_play(rules, record.state)


def test_known_variants_and_lengths():
    for flags, position, value, _ in rows_of("variants.tsv")[::2]:
        with Pentodb(rules=rules_of(flags), book=False) as pentodb:
            assert pentodb.verify(position).value == value, (flags, position)
    for board, position, value, length in rows_of("lengths.tsv")[5::2]:
        if position != "start" or Rules(board).size <= 30:
            with Pentodb(board=board, book=False) as pentodb:
                report = pentodb.verify(position, length=True)
            assert (report.value, report.plies_left) == (value, int(length)), position


def test_positions_too_crowded_to_cut_up_are_still_checked_and_repaired(monkeypatch):
    monkeypatch.setattr("pentodb.verify.solver.rules._EFFORT", (0, 0))
    parent = next(r for state in classes(1) if (r := true_record(SMALL, state)).most == 3)
    child = true_record(SMALL, SMALL.symmetry.canonical(parent.state | parent.move))
    report = verify(db := make_database("db", [parent, child]), length=True)
    assert report.ok and "too crowded to cut up (2)" in report.not_checked[0]
    plant(db, parent._replace(value=Value.LOSS, move=None, least=0, most=255))
    report = verify(db, repair=True)
    assert (found(report), report.removed) == ([("logic", name(parent.state))], 2)


def test_the_command_takes_rules_and_lengths_and_its_advice_works():
    flags = ["--board", "4x5", "--misere"]
    rules = Rules("4x5", misere=True)
    [report] = cli_json("verify", "start", "--length", *flags)
    assert (report["value"], report["plies_left"]) == best_play(rules, 0)
    assert f"in {report['plies_left']} plies" in cli("verify", "start", "--length", *flags).stdout
    start = true_record(rules, 0)
    make_database("my db", [start._replace(least=0, most=start.most - 2)], rules)
    result = cli("verify", "--length", "--db", "my db")
    assert result.exit_code == 1
    assert "`pentodb verify --level proof --length --repair --db 'my db'`" in result.stdout
