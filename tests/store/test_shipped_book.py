"""The book that ships, against counts and searches made here."""

import random
from functools import cache

from pentodb import Pentodb
from pentodb.rules import Rules
from pentodb.solve.kernel import kernel_for
from pentodb.store.shipped import tables
from pentodb.store.shipped.book import Book, book_path
from pentodb.verify.solver.rules import own_rules
from tests.support.databases import records_of, search
from tests.support.games import random_position
from tests.support.known import DOCS, known
from tools import make_results

RULES = Rules()
BOOK = Book(book_path(RULES), RULES)
CANONICAL = RULES.symmetry.canonical


@cache
def moves_at(ply):
    return {record.state: record.move for record in records_of(BOOK, ply)}


def test_holds_every_class_at_ply_two_as_the_verifiers_rules_count_them():
    rules = own_rules(8, 8)
    openings = set(rules.children(0))
    pairs = {pair for opening in openings for pair in rules.children(opening)}
    assert len(pairs) == 213_259
    assert set(moves_at(2)) == pairs
    assert set(moves_at(1)) == openings


def test_each_early_value_follows_from_the_next_ply():
    for ply in (0, 1):
        children = moves_at(ply + 1)
        for state, move in moves_at(ply).items():
            wins = [m for m in RULES.legal(state) if children[CANONICAL(state | m)] is None]
            assert move in wins if wins else move is None


def test_backed_up_the_lengths_of_the_pairs_give_those_of_the_openings():
    pairs = {record.state: record for record in records_of(BOOK, 2)}
    assert all(record.least == record.most for record in pairs.values())
    for opening in records_of(BOOK, 1):
        after = {pairs[CANONICAL(opening.state | move)].most for move in RULES.legal(opening.state)}
        wins = [plies for plies in after if plies % 2 == 0]
        assert opening.least == opening.most == 1 + (min(wins) if wins else max(after))


def test_a_seeded_sample_equals_a_fresh_search():
    chance, kernel = random.Random(2026), kernel_for(RULES)
    won = [(state, move) for state, move in moves_at(2).items() if move]
    for state, move in chance.sample(won, 60):
        assert not state & move
        assert search(kernel, state | move).move is None
    lost = [state for state, move in moves_at(2).items() if move is None]
    assert search(kernel, chance.choice(lost)).move is None


def test_agrees_with_orman_and_the_known_answers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Pentodb() as pentodb:
        assert (pentodb.query().winner, pentodb.query().source) == ("first", "book")
        assert pentodb.query("N:d4e4f4c5d5").value == "loss"
        replies = pentodb.query("L:c4d4e4f4c5", moves=True).moves
        refuted = {f"L:c4d4e4f4c5 {reply.move}" for reply in replies if reply.value == "win"}
        assert refuted == {str(row.position) for row in known("refutations.tsv")}
        assert {reply.value for reply in replies} == {"win", "loss"}
    for position, value, *_ in known("benchmark.tsv"):
        if position.ply == 2:
            assert (moves_at(2)[CANONICAL(position.state)] is not None) == (value == "win")


def test_openings_and_pairs_have_lines_as_long_as_their_lengths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Pentodb() as db:
        lengths = {opening.move: opening.plies_left for opening in db.openings()}
        pairs = [str(random_position(RULES, seed, 2)) for seed in range(20)]
        for root in ["start", *lengths, *pairs]:
            answer = db.query(root, length=True)
            assert len(answer.line) == answer.plies_left
            assert RULES.parse(root).followed_by(" ".join(answer.line)).is_over()
            assert answer.plies_left % 2 == (answer.value == "win")
        assert db.query().plies_left == min(n for n in lengths.values() if n % 2)


def test_it_passes_the_logic_level(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "FOLDER", tmp_path / "parts")  # checking those takes minutes
    assert Pentodb(tmp_path).verify(book=True).ok


def test_the_verified_book_is_the_one_that_ships():
    """A new book must be verified before the docs may say that it is."""
    page = (DOCS / "verify.md").read_text("utf-8")
    assert BOOK.digest in page and BOOK.checksum in page  # the digest does not cover lengths


def test_the_results_page_is_the_books():
    for path, text in make_results.pages().items():
        assert path.read_text(encoding="utf-8") == text
