"""Export, import and merge, and the files of format 1 that every release must read."""

import gzip
import hashlib
import json
import shutil

import pytest

from pentodb import Pentodb
from pentodb.exchange import export_reader, spool
from pentodb.records.record import Origin
from pentodb.rules import Rules
from pentodb.store.lmdb import database, environment
from pentodb.store.shipped.book import Book
from tests.support.commands import cli, cli_json, refusal
from tests.support.databases import (
    falsified,
    make_database,
    record_of,
    records_of,
    stored,
    true_records,
)
from tests.support.exports import rows_in, well_summed
from tests.support.games import SMALL, classes, winning_move
from tests.support.known import FIXTURES, ROOT

pytestmark = pytest.mark.usefixtures("isolated")

FORMAT_1 = FIXTURES / "format-1"
FIXTURE_DIGEST = "sha256:dd1491facb73872782a76a1e449a2f21264eb822f54ef404e2a176465de742c3"
EXPORT = FORMAT_1 / "export.tsv"


def fixture_values():
    return {record.state: record.move for record in true_records(0, 1) + true_records(2)[:40]}


def test_format_1_still_reads(tmp_path):
    shutil.copytree(FORMAT_1 / "database", tmp_path / "old")
    assert stored("old") == fixture_values()
    assert cli_json("stats", "--db", "old")[0]["costliest"][0]["position"] == "start"
    assert cli_json("export", "new.tsv", "--db", "old")[0]["digest"] == FIXTURE_DIGEST
    assert rows_in((tmp_path / "new.tsv").read_text()) == rows_in(EXPORT.read_text())
    book = Book(FORMAT_1 / "book-4x5.bin", SMALL)
    assert {record.state: record.move for record in records_of(book)} == fixture_values()


def test_a_long_exchange_reports_each_stage(monkeypatch):
    monkeypatch.setattr("pentodb.progress.ITEMS_A_REPORT", 1)
    count, last = len(fixture_values()), {}

    def progress(doing, done, total):
        last[doing] = done, total

    with Pentodb("new", progress=progress) as db:
        db.import_from(EXPORT)
        db.export_to("out.tsv")
    assert last == {
        "Positions read": (count, None),
        "Proving": last["Proving"],
        "Positions stored": (count, count),
        "Positions written": (count, None),
    }


@pytest.mark.parametrize("name", ["all.tsv", "all.tsv.gz"])
def test_round_trip_in_many_runs_and_a_small_map(tmp_path, monkeypatch, name):
    monkeypatch.setattr(spool, "RUN_LENGTH", 700)
    monkeypatch.setattr(database, "_CHUNK", 100)
    monkeypatch.setattr(export_reader, "_LINES_AT_ONCE", 100)
    monkeypatch.setattr(environment, "FIRST_MAP_SIZE", 1 << 14)
    count = len(stored(make_database(tmp_path / "db", true_records(0, 1, 2))))
    assert cli_json("export", name, "--db", "db")[0]["positions"] == count
    assert cli_json("import", name) == [{"added": count, "known": 0, "conflicting": 0}]
    assert cli_json("import", name) == [{"added": 0, "known": count, "conflicting": 0}]
    assert stored("data/4x5") == stored("db")
    assert cli_json("stats", "--board", "4x5")[0]["origins"]["import"] == count


def test_the_sums_and_order_are_as_documented():
    *lines, _, digest, checksum = EXPORT.read_text().splitlines(keepends=True)
    rows = [line.split("\t") for line in lines[4:]]
    assert rows == sorted(rows, key=lambda row: (row[0].count(":"), row[0]))
    values = "".join(f"{position}\t{value}\n" for position, value, _ in rows)
    assert digest.endswith(hashlib.sha256(values.encode()).hexdigest() + "\n")
    assert checksum.endswith(hashlib.sha256("".join(lines).encode()).hexdigest() + "\n")


def test_the_digest_depends_on_positions_and_values_alone(tmp_path):
    (root,) = true_records(0)
    other_move = record_of(0, SMALL.symmetry.apply(1, root.move), Origin.RETROGRADE, 7)
    digests = [
        cli_json("export", "x", "--db", make_database(tmp_path / f"db{i}", [record]))[0]["digest"]
        for i, record in enumerate([root, other_move, falsified(root)])
    ]
    assert digests[0] == digests[1] != digests[2]


def test_a_proof_export_holds_the_strategy_and_no_more(tmp_path):
    make_database(tmp_path / "db", true_records(0, 1, 2))
    cli_json("export", "proof.tsv", "--proof", "start", "--db", "db")
    cli_json("import", "proof.tsv", "--db", "proof")
    opening, canonical = winning_move(0), SMALL.symmetry.canonical
    replies = {canonical(opening | reply) for reply in SMALL.legal(opening)}
    assert set(stored("proof")) == {0, canonical(opening), *replies}
    assert "no stored proof" in refusal("export", "proof.tsv", "--proof", "start")
    assert cli_json("import", "proof.tsv", "--db", "proof")[0]["added"] == 0


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("\n", "\n\t\t\n"),
        lambda text: text.replace("\t", ",").rstrip(),
        lambda text: text.upper(),
        each_line(lambda line: ";".join(f'"{x}"' for x in [*line.split("\t"), "", ""][:3])),
    ],
)
def test_an_export_saved_by_windows_or_a_spreadsheet_reads_the_same(resave):
    cli_json("import", "-", "--db", "db", stdin=resave(EXPORT.read_text()).encode())
    assert stored("db") == fixture_values()


def without_line(text, number):
    lines = text.splitlines(keepends=True)
    return b"".join(lines[: number - 1] + lines[number:])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: b"", "is empty"),
        (lambda text: b"name,age\n" + text, "line 1: this is not a pentodb export"),
        (lambda text: text.replace(b"export 1", b"export 9"), "export format 9"),
        (lambda text: text.replace(b"move wins", b"move loses"), "other rules"),
        (lambda text: text.replace(b"board 4x5", b"board 5x5"), "5x5 board, not 4x5"),
        (lambda text: text.replace(b"\twin\t", b"\twon\t", 1), "line 5: expected a position"),
        (lambda text: text.replace(b"\twin\t", b"\tloss\t", 1), "line 5: a loss has no winning"),
        (lambda text: text.replace(b"\tloss\t", b"\twin\t", 1), "match its checksum"),
        (lambda text: text.replace(b"start\twin", b"start\tloss\t-\n#", 1), "match its checksum"),
        (lambda text: without_line(text, 9), "lines were lost"),
        (lambda text: text.decode().encode("utf-16"), "not UTF-8"),
        *[(lambda text, n=n: text[:n], "cut off") for n in (19, 500, 505, 510, -100, -10)],
    ],
)
def test_a_spoilt_export_changes_nothing(tmp_path, spoil, cause):
    before = stored(make_database(tmp_path / "db", true_records(3)[:3]))
    (tmp_path / "in.tsv").write_bytes(spoil(EXPORT.read_bytes()))
    assert cause in refusal("import", "in.tsv", "--db", "db")
    assert cause in refusal("import", "in.tsv", "--db", "new", "--board", "4x5")
    assert stored("db") == before and not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("position", "move", "cause"),
    [
        ("I:a1a2a3a4a5", "L:a1b1b2b3b4", "overlaps move 1"),
        ("I:a1a2a3a4a5 I:b1b2b3b4b5", "L:c1d1d2d3d4", "I piece was used"),
        ("a1a2a3a4c5", "L:c1d1d2d3d4", "no pentomino"),
    ],
)
def test_only_reachable_positions_with_legal_moves_are_imported(position, move, cause):
    well_summed((position, "win", move))
    message = refusal("import", "in.tsv")
    assert "line 5" in message and cause in message


def test_a_file_that_contradicts_itself_is_refused(tmp_path):
    well_summed(("I:a1a2a3a4a5", "loss", "-"), ("I:d1d2d3d4d5", "win", "L:a1b1b2b3b4"))
    assert "but another record has it as" in refusal("import", "in.tsv", code=1)
    assert not (tmp_path / "data").exists()


def test_a_win_whose_move_the_book_knows_to_lose_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("pentodb.store.shipped.book.FOLDER", ROOT / "pentodb/store/shipped")
    well_summed(("start", "win", "I:a1b1c1d1e1"), rules=Rules())
    assert "leads to I:a1b1c1d1e1, recorded as a win" in refusal("import", "in.tsv", code=1)
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("bystanders", [0, 3000])
@pytest.mark.parametrize("held", ["parent", "child", "neither"])
@pytest.mark.parametrize("lie", ["a loss has a lost child", "a winning move leads to a win"])
def test_a_record_that_contradicts_a_parent_or_child_is_refused(tmp_path, lie, held, bystanders):
    parent = next(r for r in true_records(1) if r.move and SMALL.legal(r.state | r.move))
    child = record_of(SMALL.symmetry.canonical(parent.state | parent.move), None, Origin.SEARCH)
    if lie == "a loss has a lost child":
        parent = falsified(parent)
    else:
        child = falsified(child)
    others = [r for r in true_records(1, 2)[:bystanders] if r.move]
    others = [r for r in others if r.state not in (parent.state, child.state)]
    ours = {"parent": [parent], "child": [child], "neither": []}[held]
    before = stored(make_database(tmp_path / "db", ours + others))
    make_database(tmp_path / "other", [r for r in (parent, child) if r not in ours])
    cli_json("export", "other.tsv", "--db", "other")
    for command in (["merge", "other"], ["import", "other.tsv", "--trust"]):
        assert SMALL.describe(parent.state) in refusal(*command, "--db", "db", code=1)
    assert stored("db") == before


def test_files_that_cannot_be_used(tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(EXPORT.read_bytes())[:-30])
    make_database(tmp_path / "db", true_records(0))
    assert "cut off" in refusal("import", "cut.gz")
    assert "use `pentodb merge`" in refusal("import", "db")
    assert "cannot write absent/x" in refusal("export", "absent/x", "--db", "db")
    (tmp_path / "db/link").symlink_to("data.mdb")
    assert "part of a database" in refusal("export", "db/link", "--db", "db")
    assert "does not exist" in refusal("merge", "absent")
    assert "4x5 board, not 8x8" in refusal("merge", "db", "--board", "8x8")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cut.gz", "db"]


@pytest.mark.parametrize("command", [["import", EXPORT], ["merge", "other"]])
def test_a_conflict_is_counted_and_changes_nothing(tmp_path, command):
    shutil.copytree(FORMAT_1 / "database", tmp_path / "other")
    records = [falsified(true_records(0)[0]), *true_records(1)[:5]]
    before = stored(make_database(tmp_path / "db", records))
    result = cli(*command, "--db", "db", "--json")
    assert result.exit_code == 1 and "a win, but the database has it as a loss" in result.stderr
    assert json.loads(result.stdout) == {"added": 0, "known": 5, "conflicting": 1}
    assert stored("db") == before


def test_merge(tmp_path):
    make_database(tmp_path / "other", true_records(0, 1))
    with Pentodb(make_database(tmp_path / "db", true_records(0))) as pentodb:
        count = len(classes(1))
        assert pentodb.merge("other").to_dict() == {"added": count, "known": 1, "conflicting": 0}
        assert pentodb.merge("other").added == pentodb.merge("db").added == 0
        assert pentodb.stats().origins == {"search": 1, "retrograde": 0, "import": count}
    assert stored("db") == stored("other")


def test_merge_refuses_a_state_that_no_game_reaches(tmp_path):
    make_database(tmp_path / "other", [record_of(1 << 64 | 0b11111, None, Origin.SEARCH)], Rules())
    assert "no game reaches" in refusal("merge", "other", code=1)
