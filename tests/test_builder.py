import json

import pytest
from click.testing import CliRunner
from proofs import assert_sound, classes, is_won, opened, position, true_values, values

from pentodb.build import builder
from pentodb.build.builder import build
from pentodb.build.retrograde import RetrogradeLedger
from pentodb.cli.main import main
from pentodb.errors import ConflictError
from pentodb.game.bits import ply_of
from pentodb.game.board import Board
from pentodb.game.cuts import last_moves
from pentodb.solve import batches as tasks
from pentodb.solve import buffer as ledger
from pentodb.solve.batches import Finding
from pentodb.store import book
from pentodb.store.record import Origin, Record
from pentodb.store.store import Knowledge


def counted(report):
    return report.searched + report.retrograde + report.earlier


def interrupt_after(monkeypatch, batches):
    """Makes every build end as by Ctrl-C when a worker takes up one batch more than that."""
    searched = []

    def search(task, stop):
        if len(searched) >= batches:
            searched.clear()
            raise KeyboardInterrupt
        searched.append(task)
        return tasks.search(task, stop)

    monkeypatch.setattr(builder, "search", search)
    monkeypatch.setattr(builder, "LARGEST_BATCH", 8)


@pytest.mark.parametrize(("size", "ply"), [("4x5", 1), ("4x5", 2), ("4x4", 3), ("3x5", 3)])
def test_a_build_proves_its_ply_and_all_before_it(tmp_path, size, ply):
    start = position(size)
    with opened(tmp_path, size) as knowledge:
        report = build(knowledge, start, ply)
        assert values(knowledge, ply) == true_values(start.board, ply)
        assert_sound(knowledge)
        assert report.complete and report.earlier == 0
        assert counted(report) == len(classes(start.board, 0, ply))
        assert report.backed_up == len(true_values(start.board, ply - 1))
        assert report.stored == len(values(knowledge))
        assert report.value == ("win" if is_won(start.board, 0) else "loss")

        again = build(knowledge, start, ply)
        assert (again.earlier, again.stored, again.nodes) == (counted(report), 0, 0)


@pytest.mark.parametrize("depth", [0, 1, 2, 3])
def test_a_build_from_a_position(tmp_path, depth):
    start = position("5x5", "I:a3b3c3d3e3")
    with opened(tmp_path, "5x5") as knowledge:
        report = build(knowledge, start, depth)
        expected = classes(start.board, start.state, depth)
        assert counted(report) == len(expected) and expected <= values(knowledge).keys()
        assert (report.value, report.winner) == ("loss", "first")
        assert knowledge.get(0).move is not None  # backed up past the build's own start
        assert_sound(knowledge)


def test_retrograde_steps_save_searches_and_change_no_value(tmp_path):
    start = position("4x5")
    with opened(tmp_path / "on", "4x5") as on, opened(tmp_path / "off", "4x5") as off:
        helped = build(on, start, 2, workers=1)
        plain = build(off, start, 2, workers=1, retrograde=False)
        assert values(on, 2) == values(off, 2)
        assert plain.retrograde == 0 < helped.retrograde == plain.searched - helped.searched


def test_values_are_backed_up_to_a_fixed_point_as_they_come(tmp_path):
    board = Board(4, 4)
    with opened(tmp_path, "4x4") as knowledge:
        steps = RetrogradeLedger(knowledge, lambda state: None)
        for state in sorted(classes(board, 0, 1)):
            assert steps.get(0) is None or steps.get(state)
            reply = next(m for m in board.legal_moves(state) if not is_won(board, state | m))
            steps.record(Finding(state, reply, 0))
            steps.propagate()
        steps.commit()
        assert knowledge.database.get(0) == Record(0, None, Origin.RETROGRADE)
        for state, won in values(knowledge).items():
            assert won or all(knowledge.get(state ^ m).move for m in last_moves(board, state))


def test_a_build_on_top_of_a_whole_ply(tmp_path):
    with opened(tmp_path, "3x5") as knowledge:
        build(knowledge, position("3x5"), 2)
        report = build(knowledge, position("3x5"), 3)
        assert values(knowledge) == true_values(Board(3, 5), 3)
    assert report.earlier > 0 == report.backed_up


def test_a_deeper_build_leaves_nothing_to_search_above_it(tmp_path):
    with opened(tmp_path, "4x4") as knowledge:
        build(knowledge, position("4x4"), 2)
        report = build(knowledge, position("4x4"), 1)
    assert report.searched == 0 and report.earlier == len(classes(Board(4, 4), 0, 1))


@pytest.mark.parametrize("ply", [1, 2])
def test_imported_values_are_backed_up(tmp_path, ply):
    board = Board(4, 4)
    with opened(tmp_path / "a", "4x4") as source, opened(tmp_path / "b", "4x4") as knowledge:
        build(source, position("4x4"), 2)
        knowledge.add(
            record._replace(origin=Origin.IMPORT) for record in source.database.records(2)
        )
        report = build(knowledge, position("4x4"), ply)
        assert report.searched == 0
        assert values(knowledge, 2) == true_values(board, 2)


def test_the_book_is_earlier_work(tmp_path, monkeypatch):
    board = Board(4, 4)
    monkeypatch.setattr(book, "FOLDER", tmp_path)
    with opened(tmp_path / "a", "4x4") as source:
        build(source, position("4x4"), 2)
        part = list(source.database.records(2))[::2]
    book.write_book(book.book_path(board), board, part)
    knowledge = Knowledge(tmp_path / "b", board, book=True)
    report = build(knowledge, position("4x4"), 2)
    assert report.earlier == len(part) and report.complete and report.value == "loss"
    knowledge.close()


@pytest.mark.parametrize(("size", "ply", "batches"), [("4x5", 2, 90), ("4x4", 3, 4)])
def test_an_interrupted_and_resumed_build_equals_an_unbroken_one(
    tmp_path, monkeypatch, size, ply, batches
):
    interrupt_after(monkeypatch, batches)
    start = position(size)
    sizes = []
    with opened(tmp_path, size) as knowledge:
        for _ in range(100):
            try:
                report = build(knowledge, start, ply, workers=1)
                break
            except KeyboardInterrupt:
                sizes.append(len(values(knowledge)))
        assert len(sizes) >= 2 and sizes == sorted(set(sizes))
        assert values(knowledge, ply) == true_values(start.board, ply)
        assert report.earlier > 0 and counted(report) == len(classes(start.board, 0, ply))
        assert not knowledge.database.note_names()


def test_a_resume_point_does_not_hide_removed_positions(tmp_path, monkeypatch):
    with opened(tmp_path, "4x4") as knowledge:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            interrupt_after(patch, 6)
            build(knowledge, position("4x4"), 3, workers=1)
        assert knowledge.database.note_names()
        knowledge.database.remove(values(knowledge))
        report = build(knowledge, position("4x4"), 3)
        assert report.earlier == 0
        assert values(knowledge, 3) == true_values(Board(4, 4), 3)


def test_a_resumed_stream_goes_on_where_it_was(tmp_path, monkeypatch):
    interrupt_after(monkeypatch, 12)
    monkeypatch.setattr(builder, "PROGRESS_SECONDS", -1)
    runs = [[], []]
    with opened(tmp_path, "5x5") as knowledge:
        for blocks in runs:
            with pytest.raises(KeyboardInterrupt):
                build(knowledge, position("5x5"), 3, progress=lambda *p, b=blocks: b.append(p[1]))
    assert runs[0][0] == 0 < runs[1][0] <= runs[0][-1]


@pytest.mark.parametrize("ply", [3, 12])
def test_a_time_limit_ends_a_vast_build(tmp_path, ply):
    with opened(tmp_path, "8x8") as knowledge:
        report = build(knowledge, position("8x8"), ply, time_limit=0.2)
    assert not report.complete and report.value == "unknown"


def test_work_is_committed_while_the_build_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(ledger, "COMMIT_RECORDS", 50)
    monkeypatch.setattr(builder, "PROGRESS_SECONDS", -1)
    sizes = set()
    with opened(tmp_path, "4x4") as knowledge:
        count = lambda *_: sizes.add(knowledge.database.tally().positions())  # noqa: E731
        build(knowledge, position("4x4"), 2, progress=count)
    assert len(sizes) > 3


def test_a_false_stored_loss_stops_the_build(tmp_path):
    board = Board(4, 4)
    with opened(tmp_path, "4x4") as knowledge:
        knowledge.add([Record(min(classes(board, 0, 1)), None, Origin.IMPORT)])
        with pytest.raises(ConflictError, match="verify"):
            build(knowledge, position("4x4"), 2)
        assert all(is_won(board, s) == won for s, won in values(knowledge).items() if ply_of(s) > 1)


def test_the_command_reports_where_values_came_from(tmp_path):
    arguments = ["build", "--ply", "2", "--board", "4x4", "--db", str(tmp_path)]
    first = json.loads(CliRunner().invoke(main, [*arguments, "--json"]).stdout)
    total = len(classes(Board(4, 4), 0, 2))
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
