"""The one search, compiled for each kind of rules, against plain minimax."""

import pytest

from pentodb.kernel.interface import SHORTCUTS
from pentodb.solve.kernel import EXACTLY, Kernel
from tests.support.databases import search
from tests.support.games import best_play, late_position, random_rules


def assert_best(rules, record):
    value, length = best_play(rules, record.state)
    assert record.value == value, rules.describe(record.state)
    if length is not None:
        assert record.least == record.most == length, rules.describe(record.state)
    if value != "loss" and rules.legal(record.state):
        assert record.move in rules.legal(record.state)
        assert best_play(rules, record.state | record.move) == (
            ("draw", None) if value == "draw" else ("loss", length - 1)
        )


@pytest.mark.parametrize("hands", [False, True])
@pytest.mark.parametrize("misere", [False, True])
def test_values_lengths_and_moves_equal_plain_minimax(misere, hands):
    seen = set()
    for seed in range(80):
        rules = random_rules(seed, misere=misere, hands=hands)
        if rules.words > 2 and (misere or hands):  # each would be another compilation
            continue
        kernel = Kernel(rules)
        for most_moves in (20, 60, 150):
            state = late_position(rules, f"{seed} {most_moves}", most_moves).state
            for shortcuts in (SHORTCUTS, (), *([name] for name in SHORTCUTS)):
                for limited in (False, True):
                    kernel.workspace(limited).use_shortcuts(shortcuts)
                assert_best(rules, record := search(kernel, state, within=EXACTLY))
            seen.add(record.value)
    assert seen == {"win", "loss", "draw"}
