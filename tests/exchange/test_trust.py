"""An import proves what it adds; with `trust` it marks that, and still refuses a contradiction."""

import shutil
from pathlib import Path

import pytest

from pentodb import ConflictError, Pentodb, Rules, Value
from pentodb.records.record import Origin, Record
from pentodb.store.table_file import write_table
from pentodb.tables.packing import Page
from pentodb.tables.places import places
from tests.support.commands import cli, cli_json, refusal
from tests.support.databases import falsified, make_database, name, true_records
from tests.support.exports import well_summed
from tests.support.games import SMALL, classes, is_won
from tests.support.known import FIXTURES
from tests.support.truths import every_kind_of_rules, lies_about, true_record, true_tree


def table_of(rules, state, value):
    key, slot = places(rules).of(state)
    page = Page(1 << slot, (value == "loss") << slot, (value == "draw") << slot)
    with open("one.table", "wb") as file:
        write_table(file, rules, key[0], 1, [(key, page)])
    return "one.table"


@pytest.mark.parametrize("board", ["6x6", "8x8"])
@pytest.mark.parametrize("flags", ["", "--no-book", "--trust", "--trust --no-book"])
def test_nothing_that_contradicts_what_is_shipped_gets_in(tmp_path, board, flags):
    file = well_summed(("start", "loss", "-"), rules=Rules(board), file=tmp_path / "in.tsv")
    error = refusal("import", file, *flags.split(), "--db", tmp_path / "db", code=1)
    assert "start: it is recorded as a loss, but the book has it as a win" in error
    assert not (tmp_path / "db").exists()


def test_a_false_value_that_contradicts_nothing_is_named_and_changes_nothing(isolated):
    file = well_summed(("start", "loss", "-"))
    error = refusal("import", file, "--db", "db", code=1)
    assert "start: it is recorded as a loss, but" in error and not Path("db").exists()
    assert cli_json("import", file, "--db", "db", "--trust")[0]["added"] == 1
    assert "start: it is" in refusal("import", file, "--db", "db", code=1)  # trust is no proof


def test_trusted_values_are_counted_and_a_merge_keeps_their_mark(isolated):
    with Pentodb("own", rules=SMALL) as own:
        own.build(2, table=True)
        (
            own.export_to("1.tsv", ply=1),
            own.export_to("2.table", ply=2),
            own.export_to("0.tsv", ply=0),
        )
    count = len(classes(1)) + len(classes(2))
    assert cli_json("import", "1.tsv", "2.table", "--trust", "--db", "a")[0]["added"] == count
    assert Pentodb("a").import_from("0.tsv").added == 1
    Pentodb("b").merge("a")
    Pentodb("b").build(2, table=True)
    for stats in Pentodb("a").stats(), Pentodb("b").stats():
        assert (stats.positions, stats.trusted) == (count + 1, count)
        assert [ply.trusted for ply in stats.plies] == [0, len(classes(1)), len(classes(2))]
    assert f"Trusted: {count:,} values" in cli("stats", "--db", "b").stdout
    assert Pentodb("c").import_from("2.table").added and Pentodb("c").stats().trusted == 0
    assert Pentodb("own").merge("a").added == Pentodb("own").stats().trusted == 0


def test_a_trusted_length_marks_the_record_that_it_narrows(isolated):
    make_database("db", true_records(0))
    Pentodb(make_database("longer", [true_record(SMALL, 0)])).export_to("in.tsv")
    Pentodb("db").import_from("in.tsv", trust=True)
    assert Pentodb("db").stats().trusted == 1


def test_what_an_earlier_release_imported_counts_as_trusted(isolated):
    make_database("db", [record._replace(origin=Origin(2)) for record in true_records(1)])
    assert Pentodb("db").stats().trusted == len(classes(1))
    assert Pentodb(shutil.copytree(FIXTURES / "format-2/database", "old")).stats().trusted == 0


@pytest.mark.parametrize("held", [1, 2])
@pytest.mark.parametrize("truth", ["win", "loss"])
def test_a_table_cannot_contradict_the_table_next_to_it(isolated, held, truth):
    """The false value is a parent's, or else that of the one child which decides its parent."""
    with Pentodb("whole", rules=SMALL) as whole:
        whole.build(2, table=True)
        whole.export_to("held.table", ply=held)
    Pentodb("db").import_from("held.table", trust=True)

    def children(state):
        return {SMALL.symmetry.canonical(state | move) for move in SMALL.legal(state)}

    parents = [state for state in classes(1) if is_won(SMALL, state) == (truth == "win")]
    if held == 2:
        state = parents[0]
    elif truth == "loss":
        state = min(children(parents[0]))
    else:
        losses = ([c for c in children(parent) if not is_won(SMALL, c)] for parent in parents)
        [state] = next(lost for lost in losses if len(lost) == 1)
        related = (children(parent) for parent in parents if state in children(parent))
        rows = [(name(c), "win", "-", "-") for c in set().union(*related) if is_won(SMALL, c)]
        Pentodb("db").import_from(well_summed(*rows), trust=True)
    lie = table_of(SMALL, state, "loss" if is_won(SMALL, state) else "win")
    with pytest.raises(ConflictError):
        Pentodb("db").import_from(lie, trust=True)


def test_a_trusted_table_cannot_contradict_a_finished_game(isolated):
    over = next(state for state in classes(2) if not SMALL.legal(state))
    assert "the game is over" in refusal("import", table_of(SMALL, over, "win"), "--trust", code=1)


def test_a_lookup_in_a_database_that_contradicts_the_book_says_how_to_repair_it(tmp_path):
    db = make_database(tmp_path / "db", [Record(0, Value.LOSS, None, Origin.TRUSTED)], Rules())
    with Pentodb(db) as opened:
        batch = opened.rules.pack(["start"])
        for look_up in opened.query, opened.solve, opened.openings, lambda: opened.values(batch):
            with pytest.raises(ConflictError, match="as a loss, but the book .*verify --repair"):
                look_up()
    assert cli("verify", "--repair", "--db", db).exit_code == 1
    assert cli_json("query", "start", "--db", db)[0]["winner"] == "first"


def test_so_does_one_that_contradicts_a_finished_game_or_the_next_ply(isolated):
    over = next(state for state in classes(2) if not SMALL.legal(state))
    with Pentodb(make_database("db", [Record(over, Value.WIN, None, Origin.TRUSTED)])) as db:
        for look_up in db.query, lambda text: db.values(SMALL.pack([text])):
            with pytest.raises(ConflictError, match="the game is over.*verify --repair"):
                look_up(name(over))
    with Pentodb(
        make_database("other", [*map(falsified, true_records(0)), *true_records(1)])
    ) as db:
        with pytest.raises(ConflictError, match="after it rule out"):
            db.query(moves=True)
        assert not db.verify(repair=True).ok and db.query(moves=True).value != "loss"


@pytest.mark.parametrize("rules", every_kind_of_rules(), ids=str)
def test_a_file_with_one_false_value_move_or_length_is_refused(isolated, rules):
    truths = true_tree(rules, seed=1, most_moves=25)
    Pentodb(make_database("true", truths, rules)).export_to("true.tsv")
    assert Pentodb(":memory:", workers=1).import_from("true.tsv").added == len(truths)
    for number, (_, lie) in enumerate(lies_about(rules, truths[0])):
        for others in [], truths[1:]:
            folder = make_database(f"{number}-{len(others)}", [lie, *others], rules)
            Pentodb(folder).export_to("false.tsv")
            with pytest.raises(ConflictError, match=rules.describe(lie.state)):
                Pentodb("db", workers=1).import_from("false.tsv")
    assert not Path("db").exists()
