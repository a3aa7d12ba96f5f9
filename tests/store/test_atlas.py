"""The shipped values of the empty board under other rules."""

from collections import Counter

import click
import pytest

from pentodb import CorruptionError, Pentodb, Rules, Value
from pentodb.store.shipped import atlas
from pentodb.store.shipped.atlas import ATLAS, COSTLY_SECONDS, Entry, read_atlas
from tests.support.known import KNOWN
from tools.atlas_pages import pages
from tools.make_atlas import check, write_atlas


@pytest.fixture
def shipping(tmp_path, monkeypatch):
    """Ships these entries, which may be false, so that an answer shows where it came from."""

    def ship(*entries):
        write_atlas(path := tmp_path / "atlas.tsv", entries)
        monkeypatch.setattr(atlas, "ATLAS", path)
        return path

    return ship


def test_a_query_answers_from_it_either_way_up(tmp_path, shipping):
    shipping(Entry("4x5", Value.WIN, "I:a1a2a3a4a5", 0, ""))
    answers = [Pentodb(tmp_path / "db", board=board).query() for board in ("4x5", "5x4")]
    assert [(answer.move, answer.source) for answer in answers] == [
        ("I:a1a2a3a4a5", "book"),
        ("I:a1b1c1d1e1", "book"),
    ]
    assert Pentodb(tmp_path / "db", board="4x5", book=False).query().value == "unknown"
    assert Pentodb(tmp_path / "db", rules=Rules("4x5", misere=True)).query().value == "unknown"


@pytest.mark.parametrize(("seconds", "source"), [(0, "search"), (COSTLY_SECONDS, "book")])
def test_solve_proves_a_cheap_entry_again(tmp_path, shipping, seconds, source):
    shipping(Entry("4x5", Value.WIN, "U:b2c2b3b4c4", seconds, ""))
    assert Pentodb(tmp_path / "db", board="4x5").solve().source == source


def test_every_reader_sees_a_cheap_entry(tmp_path):
    with Pentodb(":memory:", board="6x6") as db:
        winner = db.rules.parse(db.query().move).canonical()
        assert [db.rules.parse(o.move) for o in db.openings() if o.value == "win"] == [winner]
        assert [list(values) for _, values in db.arrays()] == [[1]]


def test_a_changed_file_is_an_error(tmp_path, shipping):
    path = shipping(Entry("4x5", Value.LOSS, "", 0, ""))
    path.write_text(path.read_text().replace("loss", "win"))
    with pytest.raises(CorruptionError, match="atlas .* is damaged"):
        Pentodb(tmp_path / "db", board="4x5").query()


def test_the_cheap_rectangles_equal_a_fresh_search(tmp_path):
    entries = [e for e in read_atlas(ATLAS).values() if e.cpu_seconds < 0.1]
    entries = [e for e in entries if e.rules.split()[1:] in ([], ["--misere"])]
    assert len(entries) > 100
    for number, entry in enumerate(entries[::3]):
        rules = Rules(entry.rules.split()[0], misere="misere" in entry.rules)
        with Pentodb(tmp_path / str(number), rules=rules, book=False, workers=1) as db:
            assert db.solve().value == entry.value
            assert not entry.move or db.solve(entry.move).value == "loss"


def test_the_splits_agree_with_janicic():
    rows = [line.split("\t") for line in (KNOWN / "draft.tsv").read_text().splitlines()]
    theirs = {str(Rules(hands=first, draws=True)): value for first, _, value, _ in rows}
    ours = {e.rules: e.value for e in read_atlas(ATLAS).values() if e.rules in theirs}
    assert ours == theirs
    totals = Counter(e.value for e in read_atlas(ATLAS).values() if "--hands" in e.rules)
    assert totals == {"win": 381, "loss": 537, "draw": 6}


def test_the_pages_are_those_of_the_data():
    for path, text in pages().items():
        assert path.read_text(encoding="utf-8") == text


def test_the_pages_say_what_is_left_from_the_data_alone(shipping):
    def page(*changed):
        entries = {e.rules: e._replace(checked="proof") for e in read_atlas(ATLAS).values()}
        [text] = pages(shipping(*(entries | {e.rules: e for e in changed}).values())).values()
        return text

    assert "All 1,221 entries are solved, and have passed" in page()
    left = page(Entry("4x5", Value.UNKNOWN, "", 1, ""), Entry("4x4", Value.LOSS, "", 1, "logic"))
    assert "1,219 have passed the `proof` level.\nOpen: `4x5`. Computed only once: `4x4`." in left
    assert left.replace("×", "x").count("9x8") == 1  # its row


def test_a_true_entry_is_raised_to_the_proof_level(tmp_path):
    with Pentodb(tmp_path / "db", board="4x5", book=False, workers=1) as db:
        entry = Entry("4x5", Value.WIN, "U:b2c2b3b4c4", 0, "")
        assert [check(db, entry, seconds).checked for seconds in (0, 600)] == ["logic", "proof"]


@pytest.mark.parametrize(("value", "move"), [(Value.LOSS, ""), (Value.WIN, "I:a1a2a3a4a5")])
def test_a_false_value_or_move_is_not_marked_as_checked(tmp_path, value, move):
    with (
        Pentodb(tmp_path / "db", board="4x5", book=False, workers=1) as db,
        pytest.raises(click.ClickException, match="does not bear out its entry"),
    ):
        check(db, Entry("4x5", value, move, 0, ""), 600)


def test_every_shipped_entry_has_been_proved_twice():
    assert [e.rules for e in read_atlas(ATLAS).values() if e.checked != "proof"] == []
