"""`solve`, `query` and `stats` as a user runs them, good input and bad."""

import doctest
import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import lmdb
import pytest

import pentodb
from pentodb.cli.main import main
from pentodb.records.record import Origin
from tests.support.commands import cli, cli_json, python, refusal
from tests.support.databases import make_database, snapshot, true_records
from tests.support.games import SMALL, classes, winning_move
from tests.support.known import DOCS, KNOWN

pytestmark = pytest.mark.usefixtures("isolated")

OPENING = "N:d4e4f4c5d5"


def test_solve_searches_once_and_then_answers_from_the_database(tmp_path):
    (first,) = cli_json("solve", "--board", "4x5")
    assert (first["value"], first["winner"], first["source"]) == ("win", "first", "search")
    assert winning_move(SMALL.parse(first["move"]).state) is None
    assert cli_json("solve", "--db", "data/4x5") == [first | {"source": "database"}]
    text = cli("query", "start", "--board", "4x5", "--svg", "start.svg").stdout
    assert text.count(f"[{first['move'][0]}]") == 5
    assert f"The first player wins by playing {first['move']}" in text
    assert ElementTree.parse(tmp_path / "start.svg").getroot().tag.endswith("svg")


def test_text_that_may_be_a_lost_move_is_refused():
    assert "no move follows the number 41" in refusal("query", OPENING, "41 32 42 33 34")
    assert not cli("query", f"1. {OPENING}").stderr


def test_solve_answers_a_file_in_order():
    lines = (KNOWN / "positions.tsv").read_text().splitlines()[-12:]
    answers = cli_json("solve", "--file", "-", stdin="\n".join(lines))
    assert [[a["position"], a["value"]] for a in answers] == [x.split("\t")[:2] for x in lines]


def test_query_without_a_database_is_unknown_and_writes_nothing(tmp_path):
    assert cli_json("query", "1.", "d5,c5", "d4 e4 f4") == [
        {
            "position": OPENING,
            "ply": 1,
            "to_move": "second",
            "value": "unknown",
            "winner": None,
            "move": None,
            "legal_moves": 1197,
            "source": None,
            "plies_left": None,
        }
    ]
    assert list(tmp_path.iterdir()) == []


def test_a_finished_game_is_lost_by_the_rules():
    (answer,) = cli_json("query", "a1b1c1d1e1", "--board", "5x1")
    assert (answer["value"], answer["winner"], answer["source"]) == ("loss", "first", "rules")
    (answer,) = cli_json("query", "start", "--moves", "--board", "5x1", "--no-book")
    assert (answer["value"], answer["move"], answer["source"]) == ("win", "I:a1b1c1d1e1", None)


def test_a_file_without_positions_is_refused():
    result = cli("query", "--file", "-", stdin="# nothing\n")
    assert (result.exit_code, result.stdout) == (2, "") and "no position" in result.stderr


def test_query_loads_no_heavy_library(tmp_path):
    make_database(tmp_path / "db", true_records(0))
    run = python("-X", "importtime", "-m", "pentodb", "query", "start", "--moves", "--db", "db")
    loaded = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "first player wins" in run.stdout and "lmdb" in loaded
    assert not loaded & {"numpy", "numba", "rich", "dask"}
    assert not loaded & {
        "pentodb.render.svg",
        "pentodb.position_files",
        "pentodb.drawings.positions",
    }


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeffstart\r\n\r\n# a comment\r\n{OPENING}\twin\r\n",
        f"  start  \r\t\t\r{OPENING.lower()} # a comment",
        f'"start",,\n,,\n"{OPENING}",,\n',
    ],
)
def test_an_untidy_file_reads_like_a_clean_one(tmp_path, text):
    (tmp_path / "in.txt").write_bytes(text.encode())
    clean = f"start\tunknown\t-\t2308\t-\n{OPENING}\tunknown\t-\t1197\t-\n"
    assert cli("query", "--file", "in.txt").stdout == clean
    assert cli("query", "--file", "-", stdin=text.encode()).stdout == clean


@pytest.mark.parametrize("command", ["solve", "query"])
@pytest.mark.parametrize(
    ("move", "cause"),
    [
        ("I:d1d2d3d4d5", "overlaps move 1"),
        ("N:b1c1d1a2b2", "N piece was used"),
        ("I:e1f1g1h1i1", "i1 is off the 8x8 board"),
        ("a1b1c1d1f1", "no pentomino"),
        ("L:a1b1c1d1e1", "the I piece, not L"),
    ],
)
def test_a_bad_move_is_named_with_its_cause_and_line(tmp_path, command, move, cause):
    message = refusal(command, OPENING, move)
    assert f"move 2 ({move})" in message and cause in message
    (tmp_path / "in.txt").write_text(f"start\n\n{OPENING} {move}\n")
    message = refusal(command, "--file", "in.txt")
    assert f"in.txt, line 3: move 2 ({move})" in message and cause in message
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["query"], "give a POSITION"),
        (["query", "start", "--file", "-"], "not both"),
        (["query", "--file", "absent"], "cannot read absent"),
        (["query", "--file", "."], "cannot read ."),
        (["query", "--file", "wide"], "not UTF-8"),
        (["query", "--file", "long"], "line 1: it has over"),
        (["query", "start", "--svg", "absent/a.svg"], "cannot write absent"),
        (["query", "start", "--db", ""], "path is empty"),
        (["solve", "--board", "17x17"], "the limit is 256"),
        (["solve", "--workers", "0"], "--workers"),
    ],
)
def test_bad_arguments(tmp_path, arguments, cause):
    (tmp_path / "wide").write_text("start", encoding="utf-16")
    (tmp_path / "long").write_text("a1" * 100_000)
    assert cause in refusal(*arguments)


@pytest.mark.parametrize("command", [["query", "start"], ["stats"], ["openings"], ["export", "x"]])
def test_readers_refuse_a_named_database_that_is_missing(tmp_path, monkeypatch, command):
    assert "does not exist" in refusal(*command, "--db", "absent")
    monkeypatch.setenv("PENTODB_DB", "absent")
    assert "does not exist" in refusal(*command)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("command", ["solve", "query"])
def test_a_database_that_is_not_for_us_is_left_untouched(tmp_path, command):
    (tmp_path / "file").write_text("mine")
    lmdb.open("foreign").close()
    make_database(tmp_path / "small", true_records(0))
    for name, change in (("newer", {"format": 9}), ("misere", {"rules": "last move loses"})):
        label = make_database(tmp_path / name, true_records(0)) / "pentodb.json"
        label.write_text(json.dumps(json.loads(label.read_text()) | change))
    before = snapshot(tmp_path)
    for db, cause in {
        "file": "is not a folder",
        "foreign": "is not a pentodb database",
        "small": "is for the 4x5 board, not 5x4",
        "newer": "has format 9, newer than",
        "misere": "is for other rules",
    }.items():
        assert cause in refusal(command, "start", "--db", db, "--board", "5x4")
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("order", "key"),
    [
        ("move", lambda row: row["move"]),
        ("value", lambda row: row["value"] == "loss"),
        ("replies", lambda row: row["replies"]),
        ("refutations", lambda row: -len(row["refutations"])),
    ],
)
def test_openings_can_be_sorted(tmp_path, order, key):
    make_database(tmp_path / "db", true_records(1, 2))
    plain = cli_json("openings", "--db", "db")
    assert cli_json("openings", "--db", "db", "--sort", order) == sorted(plain, key=key) != plain


def test_stats(tmp_path):
    root = true_records(0)[0]._replace(nodes=900)
    openings = [r._replace(origin=Origin.RETROGRADE) for r in true_records(1)[:50]]
    make_database(tmp_path / "db", [root, *openings])
    (stats,) = cli_json("stats", "--db", "db")
    losses = sum(record.move is None for record in openings)
    assert (stats["positions"], stats["nodes"], stats["book"]) == (51, 900, None)
    assert stats["bytes"] == (tmp_path / "db/data.mdb").stat().st_size
    assert [(p["ply"], p["wins"], p["losses"], p["coverage"]) for p in stats["plies"]] == [
        (0, 1, 0, 1),
        (1, 50 - losses, losses, 50 / len(classes(1))),
    ]
    assert stats["origins"] == {"search": 1, "retrograde": 50, "import": 0}
    assert stats["costliest"] == [{"position": "start", "value": "win", "nodes": 900}]
    assert "1 from search, 50 from retrograde steps" in cli("stats", "--db", "db").stdout
    assert "not created yet" in cli("stats").stdout


def start_query():
    command = [sys.executable, "-m", "pentodb", "query", "--no-book", "--file", "-"]
    pipe = subprocess.PIPE
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0)
    process.stdin.write(b"start\n")
    assert process.stdout.readline().startswith(b"start\tunknown")
    return process


def test_sigterm_is_an_interruption():
    with start_query() as process:
        process.terminate()
        assert process.wait(60) == 130
        assert process.stderr.read() == b"Interrupted.\n"


def test_a_closed_pipe_ends_quietly():
    with start_query() as process:
        process.stdout.close()
        process.stdin.write(b"start\n")
        assert (process.wait(60), process.stderr.read()) == (141, b"")


@pytest.mark.parametrize("name", main.list_commands(None))
def test_every_command_and_option_is_documented(name):
    assert re.search(rf"^\| `{name}\b", (DOCS / "commands.md").read_text(), re.MULTILINE)
    manual = "".join(page.read_text() for page in DOCS.glob("*.md"))
    flags = [flag for p in main.get_command(None, name).params for flag in p.opts if flag[0] == "-"]
    assert [flag for flag in flags if not re.search(rf"{flag}(?![\w-])", manual)] == []


def test_the_shared_options_are_listed_with_the_commands_that_take_them():
    page = (DOCS / "commands.md").read_text()
    rows = re.findall(r"^\| `(--[\w-]+).*?` \| all but (.*?) \|", page, re.MULTILINE)
    assert len(rows) == 5
    for flag, exceptions in rows:
        commands = {name: main.get_command(None, name) for name in main.list_commands(None)}
        without = {n for n, c in commands.items() if not any(flag in p.opts for p in c.params)}
        assert set(re.findall(r"\w+", exceptions)) == without


def test_the_citation_is_for_this_version():
    assert f"\nversion: {pentodb.__version__}\n" in (DOCS.parent / "CITATION.cff").read_text()


def test_every_public_name_is_documented():
    page = (DOCS / "python.md").read_text()
    names = [*pentodb.__all__, *(name for name in vars(pentodb.Pentodb) if name[0] != "_")]
    assert [name for name in names if not re.search(rf"`{name}\b", page)] == []


def test_the_python_page_runs():
    failed, attempted = doctest.testfile(str(DOCS / "python.md"), module_relative=False)
    assert attempted and not failed
