"""The book, the tool that writes it, and the table of openings."""

import csv
import io
import random

import pytest
from click.testing import CliRunner

from pentodb import ConflictError, Pentodb
from pentodb.game.arrays.rules import array_rules
from pentodb.store.shipped.book import Book, book_path
from tests.support.commands import cli, cli_json, refusal
from tests.support.databases import (
    add,
    falsified,
    make_database,
    opened,
    records_of,
    true_records,
    write_book,
)
from tests.support.games import SMALL, classes, winning_move
from tools import make_book

pytestmark = pytest.mark.usefixtures("isolated")


def small_book(records):
    return write_book(book_path(SMALL), SMALL, records)


def run_tool(*arguments):
    return CliRunner().invoke(make_book.main, arguments, catch_exceptions=False)


def test_a_partial_book_holds_what_was_written_and_no_more():
    everything = true_records(0, 1, 2)
    chosen = set(random.Random(1).sample(everything, len(everything) // 2))
    book = small_book(chosen)
    assert [book.get(r.state) for r in everything] == [
        r if r in chosen else None for r in everything
    ]
    assert set(records_of(book)) == chosen
    assert set(records_of(book, 1)) == chosen & set(true_records(1))
    assert small_book([]).get(0) is None


def test_rows_past_ply_2_are_found_alone_and_in_arrays():
    deep = true_records(3)
    book = small_book([*true_records(0, 1, 2), *deep])
    assert deep and [book.get(record.state) for record in deep] == deep
    assert list(book.find(array_rules(SMALL).rows(record.state for record in deep))) == deep


def test_answers_say_when_they_come_from_the_book(tmp_path):
    small_book(true_records(0, 1))
    query = ("query", "start", "--board", "4x5")
    assert cli_json(*query)[0]["source"] == "book"
    assert "From the book." in cli(*query).stdout
    assert cli_json("solve", "--board", "4x5")[0]["source"] == "book"
    assert (
        cli_json(*query, "--no-book", "--db", make_database(tmp_path / "db", []))[0]["value"]
        == "unknown"
    )
    (stats,) = cli_json("stats", "--db", "db")
    assert (stats["positions"], stats["book"]["positions"]) == (0, 1 + len(classes(1)))


def test_a_damaged_book_is_an_error():
    path = small_book(true_records(0, 1)).path
    whole = path.read_bytes()
    flipped = [whole[:i] + bytes([whole[i] ^ 1]) + whole[i + 1 :] for i in range(0, len(whole), 41)]
    for content in [b"", whole[:-12], whole + b"\n", *flipped]:
        path.write_bytes(content)
        assert "is damaged" in refusal("query", "start", "--board", "4x5", code=1)
    assert cli_json("query", "start", "--board", "4x5", "--no-book")[0]["value"] == "unknown"


def test_a_value_that_contradicts_the_book_is_refused(tmp_path):
    small_book(true_records(0))
    with opened("db", SMALL, book=True) as store, pytest.raises(ConflictError, match="book"):
        add(store, [falsified(true_records(0)[0])])
    make_database(tmp_path / "db", [falsified(true_records(0)[0])])
    assert "but the book has it as a win" in run_tool("--db", "db").stderr


def test_the_tool_completes_a_partial_book(tmp_path):
    records = true_records(0, 1, 2)
    make_database(tmp_path / "first", records[::2] + true_records(3)[:5])
    make_database(tmp_path / "second", records[1::2])
    make_database(tmp_path / "whole", records)
    assert run_tool("--db", "first").exit_code == run_tool("--db", "second").exit_code == 0
    book = Book(book_path(SMALL), SMALL)
    assert list(records_of(book)) == records
    assert book.digest == cli_json("export", "whole.tsv", "--db", "whole")[0]["digest"]
    run_tool("--db", "second", "--fresh")
    assert list(records_of(Book(book_path(SMALL), SMALL))) == records[1::2]


def true_refutations(opening):
    move = SMALL.parse(opening["move"]).state
    return [SMALL.move_of(r) for r in SMALL.legal(move) if not winning_move(move | r)]


def test_openings_from_a_whole_book_match_minimax():
    small_book(true_records(0, 1, 2))
    openings = cli_json("openings", "--board", "4x5")
    assert len(openings) == len(classes(1))
    assert sum(opening["images"] for opening in openings) == len(SMALL.placements)
    for opening in openings:
        assert opening["refutations"] == true_refutations(opening)
        assert opening["value"] == ("loss" if opening["refutations"] else "win")
        assert opening["unknown_replies"] == 0
    rows = csv.DictReader(io.StringIO(cli("openings", "--board", "4x5", "--csv").stdout))
    assert [(r["move"], r["refutations"].split()) for r in rows] == [
        (opening["move"], opening["refutations"]) for opening in openings
    ]
    table = cli("openings", "--board", "4x5").stdout
    wins = sum(opening["value"] == "win" for opening in openings)
    assert f"Win: {wins} of {len(openings)} openings" in table and "+" not in table


@pytest.mark.parametrize("share", [0, 0.5, 0.98])
def test_partial_knowledge_does_not_pass_as_a_complete_list(tmp_path, share):
    chance = random.Random(2)
    make_database(tmp_path / "db", [r for r in true_records(1, 2) if chance.random() < share])
    short = 0
    for opening in cli_json("openings", "--db", "db"):
        truth = true_refutations(opening)
        assert opening["value"] in ("unknown", "loss" if truth else "win")
        assert set(opening["refutations"]) <= set(truth)
        missing = len(truth) - len(opening["refutations"])
        assert missing <= opening["unknown_replies"]
        short += bool(opening["unknown_replies"])
    assert short and "there may be more" in cli("openings", "--db", "db").stdout


def test_the_tool_keeps_lengths(tmp_path):
    with Pentodb("db", rules=SMALL) as db:
        db.build(2)
        db.build(1, length=True)
        lengths = {opening.move: opening.plies_left - 1 for opening in db.openings()}
    assert run_tool("--db", "db", "--fresh").exit_code == 0
    with Pentodb(rules=SMALL) as db:
        assert {move: db.query(move).plies_left for move in lengths} == lengths
        assert db.verify(book=True, length=True).ok
        assert db.export_to("book.tsv", book=True).digest == db.stats().book.digest
