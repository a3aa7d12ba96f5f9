import json

import pytest
from click.testing import CliRunner

from pentodb import Pentodb
from pentodb.builder import lister, searching
from pentodb.builder.builder import build
from pentodb.builder.searching import search as real_search
from pentodb.builder.sinks import Sink
from pentodb.cli.main import main
from pentodb.errors import ConflictError, Stopped
from pentodb.game.bits import ply_of
from pentodb.records.record import Origin
from pentodb.rules import Rules
from pentodb.solve import buffer
from pentodb.stop import Deadline, OutOfTime, Stop
from pentodb.store.lmdb.bulk import Bulk
from pentodb.store.shipped import book
from pentodb.store.store import Store
from pentodb.tables import numbering
from tests.support.databases import (
    add,
    as_array,
    assert_sound,
    opened,
    record_of,
    records_of,
    values,
    write_book,
)
from tests.support.games import (
    best_play,
    classes,
    classes_after,
    is_won,
    last_moves,
    position,
    true_values,
    winning_move,
)
from tests.support.variants import VARIANTS


def counted(report):
    return report.searched + report.retrograde + report.earlier


def resume_points(store):
    return [key for keys, _ in store.database.entries(b"note/build", b"note/c") for key in keys]


class Ticks:
    """In place of `Deadline.check`: the time is up after so many."""

    left = 0

    def __call__(self):
        self.left -= 1
        if self.left < 0:
            raise OutOfTime


def interrupt_after(monkeypatch, batches):
    """Makes every build end as by Ctrl-C when a worker takes up one batch more than that."""
    searched = []

    def search(task, stop):
        if len(searched) >= batches:
            searched.clear()
            raise KeyboardInterrupt
        searched.append(task)
        return real_search(task, stop)

    monkeypatch.setattr(searching, "search", search)
    monkeypatch.setattr(searching, "LARGEST_JOB", 8)
    monkeypatch.setattr(Sink, "longest_span", 20)
    monkeypatch.setattr(buffer, "COMMIT_RECORDS", 100)


@pytest.mark.parametrize(("size", "ply"), [("4x5", 1), ("4x5", 2), ("4x4", 3), ("3x5", 3)])
def test_a_build_proves_its_ply_and_all_before_it(tmp_path, size, ply):
    start = position(size)
    with opened(tmp_path, size) as store:
        report = build(store, start, ply)
        assert values(store, ply) == true_values(start.rules, ply)
        assert_sound(store)
        assert report.complete and report.earlier == 0
        assert counted(report) == len(classes_after(start.rules, 0, ply))
        assert report.backed_up == len(true_values(start.rules, ply - 1))
        assert report.stored == len(values(store))
        assert report.value == ("win" if is_won(start.rules, 0) else "loss")

        again = build(store, start, ply)
        assert (again.earlier, again.stored, again.nodes) == (counted(report), 0, 0)


@pytest.mark.parametrize("depth", [0, 1, 2, 3])
def test_a_build_from_a_position(tmp_path, depth):
    start = position("5x5", "I:a3b3c3d3e3")
    with opened(tmp_path, "5x5") as store:
        report = build(store, start, depth)
        expected = classes_after(start.rules, start.state, depth)
        assert counted(report) == len(expected) and expected <= values(store).keys()
        assert (report.value, report.winner) == ("loss", "first")
        assert store.get(0).move is not None  # backed up past the build's own start
        assert_sound(store)


def test_retrograde_steps_save_searches_and_change_no_value(tmp_path):
    start = position("4x5")
    with opened(tmp_path / "on", "4x5") as on, opened(tmp_path / "off", "4x5") as off:
        helped = build(on, start, 2, workers=1)
        plain = build(off, start, 2, workers=1, retrograde=False)
        assert values(on, 2) == values(off, 2)
        assert plain.retrograde == 0 < helped.retrograde == plain.searched - helped.searched


def test_a_loss_settles_its_parents_at_once(tmp_path):
    rules = Rules("4x4")
    with opened(tmp_path, "4x4") as store:
        steps = buffer.WriteBuffer(store, retrograde_to=12)
        for state in sorted(classes_after(rules, 0, 1))[:5]:
            record = record_of(state, winning_move(state, rules), Origin.SEARCH)
            steps.add(as_array(rules, [record]))
        assert len(steps.commit()) >= 10
        for state, won in values(store).items():
            assert won or all(store.get(state ^ m).move for m in last_moves(rules, state))


@pytest.mark.parametrize("rules", [Rules("4x5"), *VARIANTS], ids=str)
@pytest.mark.parametrize(("moves", "depth"), [(0, 2), (1, 2), (0, 3)])
def test_records_whose_searches_share_their_proofs_are_true(monkeypatch, rules, moves, depth):
    monkeypatch.setattr(searching, "SLOW_SECONDS", -1)
    monkeypatch.setattr(lister, "SHORTEST_SPAN", 1)
    start = rules.position_of(rules.legal(0)[0] * moves)
    with Pentodb(":memory:", rules=rules, workers=1) as db:
        assert db.build(min(depth, rules.longest_game - moves), start=start).complete
        for record in records_of(db._store.database):
            assert record.value == best_play(rules, record.state)[0]
            if record.move:
                assert best_play(rules, record.state | record.move)[0] == record.value.opposite


def test_a_finished_ply_is_counted_exactly_and_is_complete_at_once(tmp_path, monkeypatch):
    with Pentodb(tmp_path, board="4x5") as db:
        db.build(4)
        sizes = [len(classes(ply)) for ply in range(5)]
        assert [(p.classes, p.coverage, p.estimated) for p in db.stats().plies] == [
            (size, 1, False) for size in sizes
        ]
        with monkeypatch.context() as patch:
            patch.setattr(lister.Lister, "spans", None)
            again = db.build(4, time_limit=1e-9)
        assert (again.complete, again.earlier) == (True, sizes[4])
        with opened(tmp_path) as store:
            Bulk(store.database).remove(classes(3)[:1])
        assert db.build(4).backed_up == 1


@pytest.mark.parametrize(("ply", "chunk"), [(1, 500), (2, 5000), (3, 500)])
def test_progress_only_advances(tmp_path, monkeypatch, ply, chunk):
    monkeypatch.setattr("pentodb.builder.run.PROGRESS_SECONDS", -1)
    monkeypatch.setattr(Sink, "longest_span", chunk)
    reports = []
    with Pentodb(tmp_path, board="4x5", progress=lambda _, *count: reports.append(count)) as db:
        db.build(ply)
    assert reports == sorted(reports) and len({total for _, total in reports}) == 1
    assert len(set(reports)) > 5 and reports[-1][0] == reports[-1][1]


def test_a_build_on_top_of_a_whole_ply(tmp_path):
    with opened(tmp_path, "3x5") as store:
        build(store, position("3x5"), 2)
        report = build(store, position("3x5"), 3)
        assert values(store) == true_values(Rules("3x5"), 3)
    assert report.earlier > 0 == report.backed_up


def test_a_deeper_build_leaves_nothing_to_search_above_it(tmp_path):
    with opened(tmp_path, "4x4") as store:
        build(store, position("4x4"), 2)
        report = build(store, position("4x4"), 1)
    assert report.searched == 0 and report.earlier == len(classes_after(Rules("4x4"), 0, 1))


@pytest.mark.parametrize("ply", [1, 2])
def test_imported_values_are_backed_up(tmp_path, ply):
    rules = Rules("4x4")
    with opened(tmp_path / "a", "4x4") as source, opened(tmp_path / "b", "4x4") as store:
        build(source, position("4x4"), 2)
        add(
            store,
            [record._replace(origin=Origin.IMPORT) for record in records_of(source.database, 2)],
        )
        report = build(store, position("4x4"), ply)
        assert report.searched == 0
        assert values(store, 2) == true_values(rules, 2)


def test_the_book_is_earlier_work(tmp_path, monkeypatch):
    rules = Rules("4x4")
    monkeypatch.setattr(book, "FOLDER", tmp_path)
    with opened(tmp_path / "a", "4x4") as source:
        build(source, position("4x4"), 2)
        part = list(records_of(source.database, 2))[::2]
    write_book(book.book_path(rules), rules, part)
    store = Store(tmp_path / "b", rules, book=True)
    report = build(store, position("4x4"), 2)
    assert report.earlier == len(part) and report.complete and report.value == "loss"
    store.close()


@pytest.mark.parametrize(("size", "ply", "batches"), [("4x5", 2, 90), ("3x6", 3, 40)])
def test_an_interrupted_and_resumed_build_equals_an_unbroken_one(
    tmp_path, monkeypatch, size, ply, batches
):
    interrupt_after(monkeypatch, batches)
    start = position(size)
    sizes = []
    with opened(tmp_path, size) as store:
        for _ in range(100):
            try:
                report = build(store, start, ply, workers=1)
                break
            except KeyboardInterrupt:
                sizes.append(len(values(store)))
        assert len(sizes) >= 2 and sizes == sorted(set(sizes))
        assert values(store, ply) == true_values(start.rules, ply)
        assert report.earlier > 0 and counted(report) == len(classes_after(start.rules, 0, ply))
        assert not resume_points(store)


def test_a_resume_point_does_not_hide_removed_positions(tmp_path, monkeypatch):
    with opened(tmp_path, "4x5") as store:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            interrupt_after(patch, 60)
            build(store, position("4x5"), 3, workers=1)
        assert resume_points(store)
        Bulk(store.database).remove(values(store))
        report = build(store, position("4x5"), 3)
        assert report.earlier == 0
        assert values(store, 3) == true_values(Rules("4x5"), 3)


def test_a_resumed_stream_goes_on_where_it_was(tmp_path, monkeypatch):
    interrupt_after(monkeypatch, 90)
    monkeypatch.setattr("pentodb.builder.run.PROGRESS_SECONDS", -1)
    runs = [[], []]
    with opened(tmp_path, "5x5") as store:
        for blocks in runs:
            with pytest.raises(KeyboardInterrupt):
                build(
                    store,
                    position("5x5"),
                    3,
                    workers=1,
                    progress=lambda *p, b=blocks: b.append(p[1]),
                )
    assert runs[0][0] < runs[0][-1] / 2 < runs[1][0]


@pytest.mark.parametrize("ply", [3, 12])
def test_a_time_limit_ends_a_vast_build(tmp_path, ply):
    with opened(tmp_path, "8x8") as store:
        report = build(store, position("8x8"), ply, time_limit=0.2)
    assert not report.complete and report.value == "unknown"


@pytest.mark.parametrize("kind", ["records", "table", "too large to number"])
def test_short_runs_get_a_build_done(tmp_path, monkeypatch, kind):
    """Each run has far too few ticks to walk through a ply, or to count it."""
    monkeypatch.setattr(Deadline, "check", ticks := Ticks())
    monkeypatch.setattr(lister, "SHORTEST_SPAN", 100)
    monkeypatch.setattr(lister, "_SETS_AT_ONCE", 100)
    if kind == "too large to number":
        monkeypatch.setattr(lister, "numbering", numbering.Numbering)
        monkeypatch.setattr(numbering, "MOST_ROWS", 100)
    with opened(tmp_path, "4x5") as store:
        for runs in range(200):
            ticks.left = 25
            report = build(store, position("4x5"), 3, workers=1, table=kind == "table" and not runs)
            assert runs or kind == "too large to number" or not report.positions  # it is counting
            if report.complete:
                break
        assert report.complete and runs > 3 and not resume_points(store)
        assert report.known == report.positions == len(classes(3))
        truth = true_values(store.rules, 3)
        assert {state: store.get(state).value == "win" for state in truth} == truth
        assert bool(store.database.tally().positions(3)) == (kind != "table")


def test_a_finished_game_is_stored_with_its_length(tmp_path):
    with Pentodb(tmp_path, board="4x5", workers=1) as db:
        db.build(4)
        assert db.stats().plies[4].lengths == [len(classes(4))]


def test_a_table_is_whole_even_if_the_build_began_with_records(tmp_path, monkeypatch):
    with opened(tmp_path, "4x5") as store:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            interrupt_after(patch, 60)
            build(store, position("4x5"), 3, workers=1)
        assert build(store, position("4x5"), 3, table=True, shard=(3, 3)).complete
        assert build(store, position("4x5"), 3).complete
        assert store.tables.totals()[3].known == len(classes(3))


def test_a_build_whose_size_cannot_be_estimated_is_stopped_too(tmp_path):
    (stop := Stop()).set()
    with Pentodb(tmp_path) as db, pytest.raises(Stopped):
        db.build(12, stop=stop)


def test_a_commit_that_is_given_up_leaves_no_hole(tmp_path, monkeypatch):
    def give_up(self, records, tick):
        tick()
        raise KeyboardInterrupt

    with opened(tmp_path, "4x5") as store:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            interrupt_after(patch, 1000)
            patch.setattr(Store, "add", give_up)
            build(store, position("4x5"), 3, workers=1)
        assert build(store, position("4x5"), 3).complete
        assert values(store, 3) == true_values(Rules("4x5"), 3)


def test_work_is_committed_while_the_build_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(buffer, "COMMIT_RECORDS", 50)
    monkeypatch.setattr("pentodb.builder.run.PROGRESS_SECONDS", -1)
    sizes = set()
    with opened(tmp_path, "4x4") as store:
        count = lambda *_: sizes.add(store.database.tally().positions())  # noqa: E731
        build(store, position("4x4"), 2, progress=count)
    assert len(sizes) > 3


def test_a_false_stored_loss_stops_the_build(tmp_path):
    rules = Rules("4x4")
    with opened(tmp_path, "4x4") as store:
        add(store, [record_of(min(classes_after(rules, 0, 1)), None, Origin.IMPORT)])
        with pytest.raises(ConflictError, match="verify"):
            build(store, position("4x4"), 2)
        assert all(is_won(rules, s) == won for s, won in values(store).items() if ply_of(s) > 1)


def test_the_command_reports_where_values_came_from(tmp_path):
    arguments = ["build", "--ply", "2", "--board", "4x4", "--db", str(tmp_path)]
    first = json.loads(CliRunner().invoke(main, [*arguments, "--json"]).stdout)
    total = len(classes_after(Rules("4x4"), 0, 2))
    assert first["searched"] + first["retrograde"] == total and first["winner"] == "second"
    text = " ".join(CliRunner().invoke(main, arguments).stdout.split())
    assert f"search 0 retrograde steps 0 earlier work {total:,}" in text
    assert "is complete" in text and "The second player wins" in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "--ply"),
        (["--ply", "-1"], "from 0 to 12"),
        (["--ply", "13"], "from 0 to 12"),
        (["--ply", "12", "--from", "a1a2a3a4a5"], "from 0 to 11"),
        (["--ply", "4", "--board", "4x4"], "from 0 to 3"),
        (["--ply", "1", "--time-limit", "0"], "time limit"),
        (["--ply", "1", "--time-limit", "nan"], "time limit"),
        (["--ply", "1", "--from", "I:a1a2a3a4b4"], "the L piece"),
    ],
)
def test_bad_arguments_create_nothing(tmp_path, arguments, message):
    result = CliRunner().invoke(main, ["build", "--db", str(tmp_path / "db"), *arguments])
    assert result.exit_code == 2 and message in result.stderr
    assert not (tmp_path / "db").exists()
