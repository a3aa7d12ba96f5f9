"""The one search, compiled for each kind of rules, against plain minimax."""

import os
import re
from itertools import product

import pytest
from llvmlite.binding import get_host_cpu_features

from pentodb import Rules
from pentodb.kernel.interface import SHORTCUTS
from pentodb.solve.kernel import EXACTLY, Kernel
from tests.support.commands import python
from tests.support.databases import search
from tests.support.games import best_play, late_position, random_position, random_rules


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


KINDS = list(product([False, True], repeat=2))


@pytest.mark.parametrize(("misere", "hands"), KINDS)
def test_values_lengths_and_moves_equal_plain_minimax(misere, hands):
    assert compare_with_minimax(misere, hands, range(80)) == {"win", "loss", "draw"}


def compare_with_minimax(misere, hands, seeds, most_words=3):
    seen = set()
    for seed in seeds:
        rules = random_rules(seed, misere=misere, hands=hands)
        if rules.words > (2 if misere or hands else most_words):  # spares compilations
            continue
        kernel = Kernel(rules)
        for most_moves in (20, 60, 150):
            state = late_position(rules, f"{seed} {most_moves}", most_moves).state
            for shortcuts in (SHORTCUTS, (), *([name] for name in SHORTCUTS)):
                for limited in (False, True):
                    kernel.workspace(limited).use_shortcuts(shortcuts)
                assert_best(rules, record := search(kernel, state, within=EXACTLY))
            seen.add(record.value)
    return seen


def efforts():
    """Of searches too large for minimax, which reach the nodes of several words."""
    found = []
    for misere, hands in KINDS:
        rules = Rules(misere=misere, hands="FLNUVY" if hands else None)
        kernel = Kernel(rules)
        states = (random_position(rules, seed, 3).state for seed in range(4))
        found += [search(kernel, state, within=EXACTLY) for state in states]
    return [(record.value, record.most, record.move, record.nodes) for record in found]


@pytest.mark.parametrize("dropped", ["avx512", "avx|bmi|sse4|ssse3"])
def test_every_kind_of_rules_is_searched_alike_with_fewer_instructions(dropped):
    host = get_host_cpu_features()
    kept = {name: on and not re.search(dropped, name) for name, on in host.items()}
    if kept == host:
        pytest.skip("this CPU has none of those, so the other tests cover it")
    script = (
        "from tests.kernel.test_variants import *; "
        "assert all(compare_with_minimax(*kind, range(12), most_words=2) for kind in KINDS); "
        "print(efforts())"
    )
    host.update(kept)
    run = python("-c", script, env=os.environ | {"NUMBA_CPU_FEATURES": host.flatten()}, timeout=300)
    assert run.stdout == f"{efforts()}\n", run.stderr
