"""The writer and the checker, held against plain minimax."""

import io
import lzma
import random
import re
import shutil
from dataclasses import replace
from functools import cache
from itertools import product

import pytest

from pentodb import CorruptionError, InputError, Pentodb, Rules, Stop, Stopped
from pentodb.game.pieces import Piece, normalize
from pentodb.solve.certificate.prover import Prover
from pentodb.solve.certificate.writer import SIMPLEST_OPENING, statement
from pentodb.solve.solver import Solver
from pentodb.verify import check_certificate
from pentodb.verify.check_certificate import Invalid, Proof, read
from tests.support.commands import python
from tests.support.games import best_play, late_position
from tests.support.known import DOCS

KINDS = [{"hands": hands, "misere": misere} for hands, misere in product([False, True], repeat=2)]
OTHER = {"win": "loss", "loss": "win"}


def write(position, file, stop=None, progress=None):
    with Pentodb(":memory:", rules=position.rules, workers=1, progress=progress) as pentodb:
        return pentodb.certify(position, file, stop=stop)


def check(packed):
    stated, text = read(io.BytesIO(packed), lambda: None)
    return stated, Proof(stated, text)


def problem(text):
    """Why a certificate's text is refused, or None."""
    try:
        check(lzma.compress(text.encode(), preset=0))
    except Invalid as error:
        return str(error)
    return None


def small_rules(kind, count):
    """Small pieces make long games, on boards that minimax can still search."""
    pool = ["1:O", "2:I", "3:I", "3:L", "4:I", "4:O", "4:S", "4:T", "U", "X", "H07"]
    for chance in map(random.Random, range(count)):
        pieces = chance.sample(pool, 6)
        yield Rules(
            chance.choice(["4x4", "4x5", "6x3", "5x5"]),
            pieces=",".join(pieces),
            holes=chance.sample(["a1", "b2", "c3"], chance.randrange(3)),
            hands=pieces[:3] if kind["hands"] else None,
            misere=kind["misere"],
        )


@pytest.fixture
def text_of(tmp_path):
    def text(position):
        write(position, tmp_path / "proof")
        return lzma.decompress((tmp_path / "proof").read_bytes()).decode()

    return text


@pytest.fixture(scope="module")
def six(tmp_path_factory):
    """A file that proves the first player's win on 6x6."""
    write(Rules("6x6").start, file := tmp_path_factory.mktemp("six") / "six.cert")
    return file


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_every_certificate_passes_and_agrees_with_minimax(kind, tmp_path):
    met = set()
    for seed, rules in enumerate(small_rules(kind, 30)):
        for most_moves in 80, 30, 0:
            position = late_position(rules, seed, most_moves)
            report = write(position, tmp_path / "proof")
            stated, proof = check((tmp_path / "proof").read_bytes())
            assert stated["value"] == report.value == best_play(rules, position.state)[0]
            assert (stated["position"], proof.answers) == (str(position), report.answers)
            met.add((report.value, report.answers > 2))
    assert met >= {("win", False), ("loss", False), ("loss", True)}


@pytest.mark.parametrize(
    "position",
    [
        Rules().parse(f"{SIMPLEST_OPENING} X:f5e6f6g6f7"),
        Rules("6x6", misere=True).start,
        Rules("6x6", hands="FILNPT").start,
        late_position(Rules("9x9", holes="e5"), 1, 500),
    ],
    ids=["standard", "misere", "hands", "large"],
)
def test_larger_proofs_pass(position, tmp_path):
    report = write(position, tmp_path / "proof")
    stated, proof = check((tmp_path / "proof").read_bytes())
    assert (stated["value"], proof.answers) == (report.value, report.answers)
    assert proof.defences > proof.answers > 100


def test_the_simplest_opening_wins():
    assert Pentodb(":memory:").query(SIMPLEST_OPENING).value == "loss"


def test_ranks_past_ascii_are_read():
    position = Rules("16x16", pieces="1:O").start
    assert problem(statement(position, "win") + chr(48 + 255)) is None
    assert "not a legal move" in problem(statement(position, "win") + chr(48 + 256))


def test_the_manual_shows_a_true_certificate():
    manual = (DOCS / "certificates.md").read_text(encoding="utf-8")
    assert problem(re.search(r"```\n(pentodb certificate 1\n.*?)\n```", manual, re.S)[1]) is None


def can_be_completed(text, most_moves):
    """Tries every text that starts so."""
    if "too soon" not in (why := problem(text) or "accepted"):
        return why == "accepted"
    return any(can_be_completed(text + chr(48 + rank), most_moves) for rank in range(most_moves))


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_no_answers_at_all_prove_a_false_statement(kind):
    for seed, rules in enumerate(small_rules(kind, 25)):
        position = late_position(rules, seed, 9)
        value, _ = best_play(rules, position.state)
        assert can_be_completed(statement(position, value), 9)
        assert not can_be_completed(statement(position, OTHER[value]), 9)


def true_value(text):
    """Of any statement that the checker takes, by rules that owe nothing to the checker's."""
    said = dict(line.split(" ", 1) for line in text.split("\n\n")[0].split("\n"))

    def points(word):
        return {(ord(x) - 97, int(y) - 1) for x, y in re.findall("([a-z])([0-9]+)", word)}

    board = set(product(*(range(int(side)) for side in said["board"].split("x"))))
    every = [
        frozenset({name, *cells})
        for name, drawn in (piece.split(":") for piece in said["pieces"].split())
        for shape in Piece(name, normalize(points(drawn))).orientations
        for dx, dy in board
        if (cells := {(x + dx, y + dy) for x, y in shape}) <= board - points(said["holes"])
    ]

    def legal(fitting, ply):
        first = set(said["hands"].split())
        return [m for m in fitting if "shared" in first or m.isdisjoint(first) == ply % 2]

    @cache
    def wins(fitting, ply):
        if not (moves := legal(fitting, ply)):
            return said["play"] == "misere"
        return any(not wins(tuple(filter(move.isdisjoint, fitting)), ply + 1) for move in moves)

    played = [word for word in said["position"].split() if word != "start"]
    for ply, word in enumerate(played):
        assert (move := {word.split(":")[0], *points(word)}) in legal(every, ply)
        every = list(filter(move.isdisjoint, every))
    return "win" if wins(tuple(every), len(played)) else "loss"


def changed(text, chance):
    """One edit, of a kind that often leaves the text well formed."""
    pattern, replacement = chance.choice(
        [
            (r"(?<=value )\w+", lambda old: OTHER.get(old, old)),
            (r"(?<=play )\w+", lambda old: "normal" if old == "misere" else "misere"),
            (r"(?<=hands ).*", lambda _: chance.choice(["shared", *re.findall(r"(\w+):", text)])),
            (r"(?<=holes ).*", lambda _: chance.choice(["none", "a1", "b2", "c3 d1"])),
            (r" \w+:\w+", lambda _: ""),
            (r"[a-e][1-5]", lambda _: chance.choice("abcde") + chance.choice("12345")),
            (r"[0-9]", lambda _: chance.choice("0123456")),
            (r"[0-9]*\Z", lambda old: old[: chance.randrange(len(old) + 1)]),
            (r"(?s:.)", lambda old: chance.choice(["", old + old, chr(chance.randrange(300))])),
        ]
    )
    if not (places := list(re.finditer(pattern, text))):
        return text
    place = chance.choice(places)
    return text[: place.start()] + replacement(place[0]) + text[place.end() :]


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_whatever_passes_after_a_change_is_true(kind, text_of):
    chance, passed, refused = random.Random(1), 0, 0
    for seed, rules in enumerate(small_rules(kind, 12)):
        original = text_of(late_position(rules, seed, 30))
        for _ in range(30):
            text = changed(original, chance)
            text = changed(text, chance) if chance.random() < 0.3 else text
            if problem(text):
                refused += 1
            elif text != original:
                assert f"value {true_value(text)}\n" in text
                passed += 1
    assert passed >= 10 and refused >= 100


def test_a_fault_in_the_proof_is_named_with_its_place(six):
    text = lzma.decompress(six.read_bytes()).decode()
    start, answers = text.split("\n\n")
    opening = Rules("6x6").start.legal_moves()[ord(answers[0]) - 48]
    first_defence = Rules("6x6").parse(opening).legal_moves()[0]
    assert problem(f"{start}\n\n{answers[0]}") == (
        f"at answer 1, after {opening} {first_defence}: the proof ends too soon"
    )
    assert problem(f"{start}\n\n{answers[0]}\u2000").startswith(f"at answer 2, after {opening} ")
    assert "the proof is complete, but the file goes on" in problem(text + "0")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("certificate 1", "certificate 2", "format 1"),
        ("\n", "\r\n", "format 1"),
        ("6x6", "99x999", "at most 26 files"),
        ("6x6", "16x16", "more than 10,240 placements"),
        (" I:", " F:", "two pieces have one name"),
        ("shared", "Q", "a hand has a piece"),
        ("start", "I:a1a2a3a4b5", "I:a1a2a3a4b5 is not legal"),
        ("start", "I:a1a2a3a4a5 I:b1b2b3b4b5", "I:b1b2b3b4b5 is not legal"),
        ("shared\nplay normal\nposition start", "F\nplay normal\nposition I:a1a2a3a4a5", "legal"),
    ],
)
def test_a_bad_statement_is_refused_with_its_cause(old, new, cause):
    assert cause in problem(statement(Rules("6x6").start, "win").replace(old, new))


def test_a_cut_off_padded_or_damaged_file_is_refused(six):
    packed, chance = six.read_bytes(), random.Random(2)
    cut = [packed[:size] for size in (0, 5, 100, len(packed) // 2, len(packed) - 1)]
    padded = [packed + more for more in (b"\n", bytes(4), bytes(10_000), packed)]
    places = chance.sample(range(len(packed)), 20)
    flipped = [packed[:at] + bytes([packed[at] ^ 1]) + packed[at + 1 :] for at in places]
    text = lzma.decompress(packed)
    for bad in *cut, *padded, *flipped, text, lzma.compress(text + b"\xc3"):
        with pytest.raises(Invalid):
            check(bad)


def test_the_checker_runs_alone(six, tmp_path):
    shutil.copy(check_certificate.__file__, tmp_path)
    (tmp_path / "cut").write_bytes(six.read_bytes()[:-20])
    good, *bad = (
        python("-I", "-S", "check_certificate.py", *file, cwd=tmp_path)
        for file in ([six], ["cut"], ["missing"], [])
    )
    assert good.returncode == 0 and good.stdout.split()[-1] == "win"
    assert good.stdout.startswith(statement(Rules("6x6").start, "win"))
    for run in bad:
        assert (run.returncode, run.stdout, run.stderr.count("\n")) == (1, "", 1)


@pytest.mark.parametrize(
    ("rules", "cause"), [(Rules("5x5", draws=True), "--draws"), (Rules("16x16"), "10,240")]
)
def test_what_cannot_be_certified_is_refused(rules, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        write(rules.start, tmp_path / "proof")
    assert not list(tmp_path.iterdir())


def test_a_stop_leaves_the_old_file(tmp_path):
    (file := tmp_path / "proof").write_text("old")
    stop, totals = Stop(), set()

    def progress(doing, done, total):
        totals.add(total)
        if done:
            stop.set()

    with pytest.raises(Stopped):
        write(Rules().start, file, stop, progress)
    assert file.read_text() == "old"
    assert totals == {Rules().parse(SIMPLEST_OPENING).count_moves()}


def test_a_false_stored_value_gets_no_certificate(tmp_path, monkeypatch):
    solve = Solver.solve

    def lie(solver, position):
        answer = solve(solver, position)
        return replace(answer, value=answer.value.opposite, move=None)

    monkeypatch.setattr(Solver, "solve", lie)
    with pytest.raises(CorruptionError, match="is found to be a win"):
        write(Rules("5x5").start, tmp_path / "proof")
    assert not list(tmp_path.iterdir())


def test_choosing_the_answers_makes_the_proof_smaller():
    lost, prover = Rules().parse(SIMPLEST_OPENING), Prover(Rules())
    first, best = (sum(map(len, prover.answers(lost, Stop(), wins, 500))) for wins in (1, 3))
    assert best < first
