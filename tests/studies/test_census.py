"""The census, against walking every game."""

import io
from collections import Counter

import polars
import pytest

from pentodb import InputError, Pentodb, Rules, Stop, Stopped
from pentodb.studies import census
from tests.support.commands import cli, cli_json
from tests.support.databases import snapshot
from tests.support.games import SMALL, best_play, random_rules
from tests.support.variants import DRAWISH, VARIANTS


def by_brute_force(rules):
    games = Counter([0])
    while games:
        yield len(games), len(set(map(rules.symmetry.canonical, games))), games.total()
        before, games = games, Counter()
        for state, count in before.items():
            for move in rules.legal(state):
                games[state | move] += count


def counted(rules, **options):
    return list(Pentodb(rules=rules, workers=1).census(**options))


def small_rules():
    every = (random_rules(seed) for seed in range(300))
    few = [rules for rules in every if rules.words == 2 and 10 < len(rules.placements) < 90]
    return [Rules("4x4"), Rules("2x2"), Rules("3x5", pieces="4:LTS,3:L", hands="4:L"), *few[:12]]


@pytest.mark.parametrize("rules", small_rules(), ids=str)
def test_small_boards_are_counted_to_the_end(rules):
    counts = counted(rules)
    assert [(c.positions, c.classes, c.games) for c in counts] == list(by_brute_force(rules))
    assert [(c.ply, c.exact, c.low) for c in counts] == [
        (n, True, None) for n in range(len(counts))
    ]


def test_the_standard_board_begins_with_the_counts_of_the_book():
    counts = Pentodb().census(exact=2)
    assert [(c.positions, c.classes) for c in (next(counts), next(counts), next(counts))] == [
        (1, 1),
        (2308, 296),
        (1_705_196, 213_259),
    ]


def test_intervals_cover_the_exact_counts_about_19_times_in_20(monkeypatch):
    monkeypatch.setattr(census, "_GAMES_A_SAMPLE", 300)
    covered = []
    for rules in Rules("4x5"), Rules("4x5", hands="FILNPT", holes="a1"):
        truth = counted(rules)
        for seed in range(10):
            estimates = counted(rules, exact=1, seed=seed)
            assert [c.exact for c in estimates] == [True, True] + [False] * (len(truth) - 2)
            for estimate, true in zip(estimates[2:], truth[2:], strict=True):
                covered.append(estimate.low <= true.positions <= estimate.high)
                assert estimate.high - estimate.low < true.positions
                assert estimate.games == pytest.approx(true.games, rel=0.4)
                assert estimate.classes == pytest.approx(true.classes, rel=0.4)
    assert sum(covered) >= 0.88 * len(covered)
    assert estimates == counted(rules, exact=1, seed=seed) != counted(rules, exact=1)


def test_games_are_still_estimated_where_positions_cost_too_much(monkeypatch):
    monkeypatch.setattr(census, "_GAMES_A_SAMPLE", 300)
    monkeypatch.setattr(census, "_MOST_STEPS_A_GAME", 0.5)
    last = counted(Rules("4x5"), exact=0)[-1]
    assert (last.ply, last.positions, last.classes, last.low) == (4, None, None, None)
    assert last.games > 0


@pytest.mark.parametrize("options", [{"exact": -1}, {"seed": -1}])
def test_bad_options_are_refused_at_once(options):
    with pytest.raises(InputError, match="0 or more"):
        Pentodb().census(**options)


def test_the_command_prints_a_line_for_each_ply():
    lines = cli_json("census", "--board", "4x5")
    assert lines == [count.to_dict() for count in counted(Rules("4x5"))]
    assert f"{sum(line['games'] for line in lines):,}" in cli("census", "--board", "4x5").stdout


@pytest.mark.parametrize("rules", [Rules("4x4"), Rules("4x4", misere=True), *VARIANTS], ids=str)
def test_exact_shares_are_those_of_minimax(rules):
    states = {0}
    for count in counted(rules, values=True):
        found = Counter(best_play(rules, state)[0] for state in states)
        shares = found["loss"] / len(states), found["draw"] / len(states)
        assert (count.lost, count.drawn, count.lost_low, count.exact) == (*shares, None, True)
        states = {state | move for state in states for move in rules.legal(state)}
    assert not states


def test_the_intervals_of_the_shares_hold_about_19_times_in_20(monkeypatch):
    monkeypatch.setattr(census, "_GAMES_A_SAMPLE", 30)
    covered = []
    for rules in SMALL, Rules("5x5", hands="FILNPT", holes="a1", misere=True), DRAWISH:
        truth = counted(rules, values=True)
        for seed in range(10):
            estimates = counted(rules, exact=0, seed=seed, values=True)
            for estimate, true in zip(estimates[1:], truth[1:], strict=True):
                assert 0 <= estimate.lost_low <= estimate.lost <= estimate.lost_high <= 1
                assert estimate.lost_high - estimate.lost_low < 0.25
                assert estimate.drawn == pytest.approx(true.drawn, abs=0.15)
                if true.ply < rules.longest_game:
                    covered.append(estimate.lost_low <= true.lost <= estimate.lost_high)
    assert len(covered) >= 80 and sum(covered) >= 0.9 * len(covered)
    without = counted(rules, exact=0, seed=seed)
    assert [c.positions for c in without] == [c.positions for c in estimates]


def test_a_share_too_small_to_be_met_is_still_inside_its_interval(monkeypatch):
    monkeypatch.setattr(census, "_GAMES_A_SAMPLE", 20)
    counts = Pentodb(":memory:").census(exact=1, values=True)
    *_, pairs = (next(counts) for _ in range(3))
    assert pairs.lost == 0 < 72 / 213_259 < pairs.lost_high < 0.01


def test_values_come_from_what_is_known_first_and_nothing_is_stored(tmp_path):
    searched = []
    with Pentodb(tmp_path, rules=SMALL, book=False, workers=1) as db:
        db.build(2, table=True)
        before = snapshot(tmp_path)
    with Pentodb(tmp_path, book=False, progress=lambda doing, *_: searched.append(doing)) as db:
        for count in db.census(values=True):
            assert count.ply > 3 or ("Positions searched" in searched) == (count.ply == 3)
    data = tmp_path / "data.mdb"
    assert data.read_bytes() == before[data]


def test_a_search_for_the_values_can_be_stopped():
    stop = Stop()
    with pytest.raises(Stopped):
        next(
            Pentodb(":memory:", book=False, progress=lambda *_: stop.set()).census(
                values=True, stop=stop
            )
        )


def test_the_command_prints_the_shares_and_csv(monkeypatch):
    monkeypatch.setattr(census, "_GAMES_A_SAMPLE", 30)
    words = "census", *DRAWISH.flags, "--exact", 1, "--values"
    lines = cli_json(*words)
    assert polars.read_csv(io.StringIO(cli(*words, "--csv").stdout)).to_dicts() == lines
    assert f"~{lines[2]['drawn']:.2%}" in cli(*words).stdout


def test_counts_of_over_64_bits_are_numbers_in_csv(monkeypatch):
    monkeypatch.setattr(census, "_MOST_STEPS_A_GAME", 0)
    monkeypatch.setattr(census, "_GAMES_A_SAMPLE", 30)
    table = polars.read_csv(io.StringIO(cli("census", "--exact", 0, "--csv").stdout))
    assert table["games"].max() > 2**64 and table.columns[-1] == "high"
