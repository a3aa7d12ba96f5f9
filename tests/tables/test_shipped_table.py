"""The shipped table of ply 3, against the census, the book and searches made here."""

import json
from io import BytesIO

import numpy as np
import pytest

from pentodb import Pentodb, Rules
from pentodb.game.arrays.rules import array_rules
from pentodb.records.arrays import LOST, WON, Records
from pentodb.solve.kernel import kernel_for
from pentodb.store.shipped.book import Book, book_path
from pentodb.store.shipped.tables import FOLDER, ShippedTables, part_path
from pentodb.store.table_file import TableFile
from pentodb.tables.numbering import numbering
from tests.support.databases import records_of
from tests.support.known import DOCS
from tools.ship_table import PARTS, PLY

RULES = Rules()
TABLES = ShippedTables(RULES)
NUMBERS = range(1, PARTS + 1)


@pytest.fixture(scope="module")
def sample():
    """Some positions of each part, with the table's values."""
    numbers, chance, rows = numbering(RULES, PLY), np.random.default_rng(3), []
    for number in NUMBERS:
        start, end = numbers.pages[list(numbers.part(number, PARTS))]
        for slot in chance.integers(start, end, 3):
            states, is_used = numbers.listing(slot, slot + 1)
            rows.append(states[is_used])
    return TABLES.find(np.concatenate(rows))


def test_each_file_is_one_part_and_all_of_them_fit_in_8_mb():
    numbers, paths = numbering(RULES, PLY), sorted(FOLDER.iterdir())
    assert paths == [part_path(RULES, PLY, number, PARTS) for number in NUMBERS]
    for number, path in zip(NUMBERS, paths, strict=True):
        part = TableFile(BytesIO(path.read_bytes()), path)
        assert set(part.pages) <= set(numbers.keys[slice(*numbers.part(number, PARTS))])
    assert sum(path.stat().st_size for path in paths) < 8e6


def test_every_page_is_found_in_its_file_and_no_other_page_is():
    files = (TableFile(BytesIO(path.read_bytes()), path) for path in FOLDER.iterdir())
    pages = {key: page for file in files for key, page in file.pages.items()}
    keys = numbering(RULES, PLY).keys
    assert TABLES.read(keys) == [pages.get(key, b"") for key in keys]


def test_it_has_as_many_values_as_the_census_counts():
    census = json.loads((DOCS / "census.jsonl").read_text().splitlines()[PLY])
    totals = TABLES.totals()[PLY]
    assert totals.known == totals.positions == census["classes"]


def test_the_results_were_counted_from_the_parts_that_ship():
    counted = json.loads((DOCS / "third-moves.json").read_text())["triples"]
    totals = TABLES.totals()[PLY]
    assert counted == {"positions": totals.positions, "losses": totals.losses}


def test_a_seeded_sample_equals_a_fresh_search(sample):
    kernel_for(RULES).answer(searched := Records.of(RULES, sample.states))
    assert set(sample.value) == {WON, LOST}
    assert (sample.value == searched.value).all()


def test_the_books_winning_moves_lead_to_losses():
    pairs = records_of(Book(book_path(RULES), RULES), 2)
    after = [RULES.symmetry.canonical(pair.state | pair.move) for pair in pairs if pair.move]
    assert set(TABLES.find(array_rules(RULES).rows(after)).value) == {LOST}


def test_a_query_answers_from_it_and_a_win_has_a_winning_move(sample):
    with Pentodb(":memory:") as db, Pentodb(":memory:", book=False) as alone:
        for record in sample[::20]:
            position = RULES.position_of(record.state)
            answer = db.query(position)
            assert (answer.value, answer.source) == (record.value, "table")
            if answer.value == "win":
                assert alone.solve(position.followed_by(answer.move)).value == "loss"
