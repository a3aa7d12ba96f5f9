"""A false record is refused if anything rules it out, and never hangs or crashes a search."""

import random
from contextlib import suppress

import pytest

from pentodb import ConflictError, Pentodb, PentodbError, Stop, Value
from pentodb.records.record import Origin, Record
from tests.support.commands import refusal
from tests.support.databases import make_database, opened, records_of
from tests.support.exports import well_summed
from tests.support.games import SMALL, SQUARE, classes
from tests.support.truths import true_record

pytestmark = pytest.mark.usefixtures("isolated")

F, MIDDLE = "F:a2b2b3c3b4", "I:a3b3c3d3e3"


def lost_in(rules, position, plies):
    state = rules.parse(position).canonical().state
    return Record(state, Value.LOSS, None, Origin.TRUSTED, 0, plies, plies)


@pytest.mark.parametrize(
    "row",
    [
        *(("start", "win", F, length) for length in ("0", "2", "99", "5..")),
        *((F, "loss", "-", length) for length in ("0", "1", "3", "4")),
    ],
)
def test_a_length_that_parity_or_the_room_rules_out_is_refused(row):
    with (
        Pentodb("db") as db,
        pytest.raises(ConflictError, match=f"{row[0]}: .*(can end so|not over)"),
    ):
        db.import_from(well_summed(row), trust=True)


@pytest.mark.parametrize("child_first", [False, True])
def test_a_loss_cannot_be_quicker_than_a_child(child_first):
    parent = "I:a1a2a3a4a5"
    child = SQUARE.parse(f"{parent} X:c2b3c3d3c4")
    rows = [(parent, "loss", "-", "2"), (str(child), "win", child.legal_moves()[0], "3")]
    with Pentodb("db") as db:
        db.import_from(well_summed(rows[child_first], rules=SQUARE), trust=True)
        with pytest.raises(ConflictError):
            db.import_from(well_summed(rows[not child_first], rules=SQUARE), trust=True)
    with pytest.raises(ConflictError):
        Pentodb("other").import_from(well_summed(*rows, rules=SQUARE), trust=True)


def test_a_loss_cannot_outlast_all_its_children_nor_a_win_its_lost_child():
    children = {
        SQUARE.parse(MIDDLE).play(m).canonical() for m in SQUARE.parse(MIDDLE).legal_moves()
    }
    make_database("db", [true_record(SQUARE, child.state) for child in children], SQUARE)
    with pytest.raises(ConflictError, match="loss in 4 plies"):
        Pentodb("db").import_from(well_summed((MIDDLE, "loss", "-", "4"), rules=SQUARE), trust=True)
    make_database("other", [lost_in(SQUARE, MIDDLE, 2)], SQUARE)
    with pytest.raises(ConflictError, match="win in 5 plies"):
        Pentodb("other").import_from(
            well_summed(("start", "win", F, "5"), rules=SQUARE), trust=True
        )


@pytest.mark.parametrize(
    ("rules", "position", "plies", "command"),
    [(SMALL, F, 3, command) for command in ("solve", "build --ply 1", "build --ply 2")]
    + [(SQUARE, MIDDLE, 4, "solve")],
)
def test_a_false_stored_length_is_an_error_that_names_it(rules, position, plies, command):
    make_database("db", [record := lost_in(rules, position, plies)], rules)
    words = [*command.split(), *[position] * (command == "solve")]
    error = refusal(*words, "--length", "--time-limit", "60", "--db", "db", code=1)
    assert rules.describe(record.state) in error and f"a loss in {plies} plies" in error
    assert "`pentodb verify --level proof --length --db db`" in error
    assert not Pentodb("db").verify(length=True).ok


class Patience(Stop):
    """Fails a search that goes round in circles, without a clock."""

    checks = 0

    def check(self):
        self.checks += 1
        assert self.checks < 100_000


@pytest.mark.parametrize("seed", range(12))
def test_every_call_ends_with_an_answer_or_our_error_whatever_is_stored(seed):
    chance, lies = random.Random(seed), []
    for state in chance.sample([0, *classes(1), *classes(2)[:150]], 25):
        moves, least = SMALL.legal(state), chance.randrange(5)
        move = chance.choice(moves) if moves and chance.random() < 0.6 else None
        bounds = chance.choice([(0, 255), (least, least), (least, 255), (0, least)])
        lies.append(
            Record(state, Value.WIN if move else Value.LOSS, move, Origin.TRUSTED, 0, *bounds)
        )
    make_database("db", lies[: 1 + seed * 2])
    with opened("db") as store:
        positions = [SMALL.position_of(record.state) for record in records_of(store.database)]
    with Pentodb("db", workers=1) as db:
        calls = [
            lambda at: db.query(at, moves=True, length=True),
            lambda at: db.solve(at, length=True, stop=Patience()),
            lambda at: db.analyze(at, length=True, stop=Patience()),
            lambda at: db.review(at, length=True, stop=Patience()),
            lambda at: db.choose_move(at, seed=1, stop=Patience()),
            lambda at: db.strategy(at, stop=Patience()),
        ]
        once = [
            lambda at: db.lengths(SMALL.pack(positions), search=True, stop=Patience()),
            lambda at: db.build(1 + seed % 2, length=True, stop=Patience()),
            lambda at: (db.openings(), db.stats(), db.export_to("all.tsv"), db.verify()),
            lambda at: db.export_to("proof.tsv", proof="start"),
            lambda at: Pentodb("copy").import_from("all.tsv"),
        ]
        for call, at in [*((c, p) for p in positions[:3] for c in calls), *((c, 0) for c in once)]:
            with suppress(PentodbError):
                call(at)
