"""The census, against walking every game."""

from collections import Counter

import pytest

from pentodb import InputError, Pentodb, Rules
from pentodb.studies import census
from tests.support.commands import cli, cli_json
from tests.support.games import random_rules


def by_brute_force(rules):
    games = Counter([0])
    while games:
        yield len(games), len(set(map(rules.symmetry.canonical, games))), games.total()
        before, games = games, Counter()
        for state, count in before.items():
            for move in rules.legal(state):
                games[state | move] += count


def counted(rules, **options):
    return list(Pentodb(rules=rules).census(**options))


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
