"""CSV and Parquet open in the tools that researchers use, and come back from them."""

import sys
from pathlib import Path

import duckdb
import pandas
import polars
import pytest

from pentodb import ConflictError, Pentodb, Rules
from pentodb.exchange import export_text, plain
from tests.support.commands import cli_json, refusal
from tests.support.games import SMALL, best_play
from tests.support.known import FIXTURES
from tests.support.variants import DRAWISH, EVERYTHING

HEADER = "position,ply,value,move,plies_left"
DRAFTED = Rules("4x5", pieces="LNPU")


@pytest.fixture
def db(isolated):
    with Pentodb("db", rules=SMALL, workers=1) as db:
        db.build(1, length=True), db.build(2)
        yield db


def text_of(db):
    db.export_to("again.csv")
    return Path("again.csv").read_text()


def imported(file, rules=SMALL):
    with Pentodb(":memory:", rules=rules, workers=1) as copy:
        copy.import_from(file)
        return text_of(copy)


def by_pandas(file):
    frame = getattr(pandas, f"read_{file[2:]}")(file)
    if file == "a.parquet":  # in a CSV file, pandas takes whole numbers with gaps for floats
        assert list(map(str, frame.dtypes)) == ["str", "int32", "str", "str", "Int32"]
    getattr(frame.sort_values("move"), f"to_{file[2:]}")(f"b{file[1:]}")
    return list(frame), frame.astype(object).where(frame.notna(), None).values.tolist()


def by_polars(file):
    frame = getattr(polars, f"read_{file[2:]}")(file)
    getattr(frame.sort("move"), f"write_{file[2:]}")(f"b{file[1:]}")
    return frame.columns, frame.rows()


def by_duckdb(file):
    duckdb.sql(f"copy (from '{file}' order by move) to 'b{file[1:]}'")
    return (table := duckdb.sql(f"from '{file}'")).columns, table.fetchall()


@pytest.mark.parametrize("file", ["a.csv", "a.parquet"])
@pytest.mark.parametrize("tool", [by_pandas, by_polars, by_duckdb])
def test_a_tools_default_call_reads_it_and_what_the_tool_saves_imports(db, tool, file, monkeypatch):
    monkeypatch.setattr(export_text, "_ROWS_AT_ONCE", 500)
    monkeypatch.setattr(plain, "ROWS_AT_ONCE", 300)
    report = db.export_to(file)
    names, rows = tool(file)
    assert names == HEADER.split(",") and report == db.export_to("a.tsv")
    assert len(rows) == report.positions and {row[4] for row in rows} >= {None, 0, 1}
    for row, answer in zip(rows, db.query_many(row[0] for row in rows), strict=True):
        assert tuple(row[1:]) == (answer.ply, answer.value, answer.move, answer.plies_left)
    assert imported(f"b{file[1:]}") == text_of(db)


@pytest.mark.parametrize("rules", [SMALL, DRAWISH, EVERYTHING], ids=str)
def test_a_game_that_has_been_won_has_no_plies_left(isolated, rules):
    with Pentodb(":memory:", rules=rules, workers=1) as db:
        for ply in range(rules.longest_game, 2, -1):
            db.build(ply, table=True)
        rows = [line.split(",") for line in text_of(db).splitlines()[1::7]]
    for position, _, value, _, plies_left in rows:
        truth = best_play(rules, rules.parse(position).state)
        assert value == truth[0] and (plies_left == "0") == (truth[1] == 0)
    assert any(row[4] == "0" for row in rows)


def each_row(change):
    return lambda text: "".join(change(line.split(",")) + "\r\n" for line in text.splitlines())


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.upper().replace("\n", "\n,,,,\n"),
        lambda text: "Solved positions,,\n\n" + text.replace("plies_left", "Plies left"),
        lambda text: text.replace(",\n", ",NA\n").replace(",1\n", ",1.0\n").rstrip(),
        lambda text: text.replace(",\n", "\n"),
        each_row(lambda row: ";".join(f'"{field}"' for field in ["a\nnote", *row[::-1], ""])),
        each_row(lambda row: " \t ".join(row)),
    ],
)
def test_a_csv_file_saved_by_a_spreadsheet_reads_the_same(db, resave):
    Path("saved.txt").write_bytes(resave(text := text_of(db)).encode())
    assert imported("saved.txt") == text
    assert len(list(db.read_positions("saved.txt"))) == db.stats().positions


def test_position_and_value_are_enough(isolated):
    flags = "--db", "new", "--board", "4x5"
    assert cli_json("import", "-", *flags, stdin="value,position\nwin,start")[0]["added"] == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("position,move\nstart,", "needs one column `value`, but has 0"),
        ("position,value,Value\nstart,win,loss", "needs one column `value`, but has 2"),
        ("position,value\n\nstart,won", "line 3: the value must be win or loss, not 'won'"),
        ("position,value\nstart,draw", "line 2: the value must be win or loss"),
        ("position,value\nstart,win\n,win", "line 3: the position is missing"),
        ("position,value\nstart,win,5", "line 2: it has more columns than the header's 2"),
        ('position,value\n"start,win\nstart,win', "line 2: its quotes do not pair up"),
        ("position,value,plies_left\nstart,win,2.5", "line 2: expected a length in plies"),
        ("position,value,move\nstart,loss,I:a1a2a3a4a5", "line 2: a loss has no winning move"),
        ("position,value,hands\nstart,win,nobody", "line 2: "),
        ("position,value\nI:a1b1c1d1e1,win", "so if they are not `--board 4x5`, give their flags"),
    ],
)
def test_a_faulty_csv_file_is_refused(isolated, text, cause):
    Path("a.csv").write_text(text)
    assert cause in refusal("import", "a.csv", "--db", "new", "--board", "4x5")
    assert not Path("new").exists()


def test_a_csv_file_takes_the_databases_rules_and_a_false_value_points_to_them(db):
    db.export_to("a.csv", ply=1)
    assert Pentodb("db").import_from("a.csv").added == 0
    with pytest.raises(ConflictError, match="a.csv does not name its rules, so if they are not"):
        Pentodb("new", rules=Rules("5x5"), workers=1).import_from("a.csv")
    assert not Path("new").exists()


def test_a_parquet_file_names_its_rules(db):
    count = db.export_to("a.parquet").positions
    assert "4x5 board, not 5x5" in refusal("import", "a.parquet", "--board", "5x5")
    assert (copy := Pentodb("copy")).import_from("a.parquet").added == count
    assert copy.rules is SMALL


def test_a_damaged_parquet_file_is_refused(db):
    db.export_to("a.parquet")
    whole = Path("a.parquet").read_bytes()
    middle = len(whole) // 3
    for spoilt in b"", whole[:-20], whole[:middle] + bytes(50) + whole[middle + 50 :]:
        Path("b.parquet").write_bytes(spoilt)
        assert "cannot read b.parquet: " in refusal("import", "b.parquet", "--db", "new", "--trust")
    pandas.DataFrame({"position": ["start"], "value": [1]}).to_parquet("b.parquet")
    assert "b.parquet, row 1: the value must be" in refusal("import", "b.parquet", "--db", "db")
    assert not Path("new").exists()


def test_without_pyarrow_the_extra_is_named(db, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    assert "install pentodb[data]" in refusal("export", "a.parquet", "--db", "db")
    assert not Path("a.parquet").exists()


@pytest.mark.parametrize("version", [1, 2])
def test_the_csv_of_an_earlier_release_imports(isolated, version):
    export = FIXTURES / f"format-{version}" / "export.tsv"
    Path("old.csv").write_text(export.read_text().replace("\t", ","))
    assert imported("old.csv", None) == imported(export, None)


def test_a_drafts_splits_have_a_column_and_may_be_shuffled(isolated):
    with Pentodb("db", rules=DRAFTED, workers=1) as db:
        list(db.draft()), db.solve()
        header, *rows = (text := text_of(db)).splitlines()
    assert header == f"{HEADER},hands" and len({row.split(",")[-1] for row in rows}) == 7
    Path("a.csv").write_text("\n".join([header, *sorted(rows, reverse=True)]))
    with Pentodb("copy", rules=DRAFTED, workers=1) as copy:
        assert copy.import_from("a.csv").added == len(rows) and text_of(copy) == text
    assert "is another game" in refusal("query", "--file", "a.csv", "--db", "db")
