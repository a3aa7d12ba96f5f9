"""Each class of positions has one slot, and both ways to find it agree."""

import numpy as np
import pytest

from pentodb import InputError, Pentodb, Rules
from pentodb.game.arrays.rules import array_rules
from pentodb.tables.numbering import numbering
from pentodb.tables.packing import Totals
from pentodb.tables.places import places
from tests.support.games import SMALL, classes_after
from tests.support.variants import VARIANTS

WIDE = Rules("26x3", pieces="4:I,I,H01", holes="d1,d2,d3,k2,l2,m1,m3,q1,q2,q3,r1,r2,r3,s2")


@pytest.mark.parametrize("rules", [SMALL, WIDE, *VARIANTS], ids=str)
def test_the_used_slots_are_the_classes(rules):
    for ply in range(min(rules.longest_game, 2 if rules is WIDE else 4) + 1):
        numbers = numbering(rules, ply)
        states, is_used = numbers.listing(0, numbers.size)
        listed, slots = array_rules(rules).states(states[is_used]), np.flatnonzero(is_used)
        assert sorted(listed) == sorted(classes_after(rules, 0, ply))
        assert numbers.slots_of(states[is_used]).tolist() == slots.tolist()
        assert numbers.keys == sorted(set(numbers.keys))
        for state, slot, page in list(zip(listed, slots, numbers.page_of(slots), strict=True))[::7]:
            assert places(rules).of(state) == (numbers.keys[page], slot - numbers.pages[page])


def test_a_ply_is_counted_only_if_no_table_has_its_count(monkeypatch):
    numbers = numbering(SMALL, 2)
    assert numbers.positions({}, {1: Totals(7)}) == len(classes_after(SMALL, 0, 2))
    monkeypatch.setattr(numbers, "listing", None)
    assert numbers.positions({1: Totals(7)}, {2: Totals(99)}) == 99


def test_a_block_of_many_pages():
    numbers = numbering(Rules(), 3)
    for page in (0, 100, 9000, 15_000):
        states, is_used = numbers.listing(*numbers.pages[page : page + 2])
        [*_, slot] = np.flatnonzero(is_used)
        [state] = array_rules(Rules()).states(states[[slot]])
        assert places(Rules()).of(state) == (numbers.keys[page], slot)


@pytest.mark.parametrize("parts", [1, 3, 128, 1000, 20_000])
def test_the_parts_follow_each_other(parts):
    numbers = numbering(Rules(), 3)
    firsts, lasts = zip(*(numbers.part(k + 1, parts) for k in range(parts)), strict=True)
    assert (*firsts, len(numbers.keys)) == (0, *lasts) and list(lasts) == sorted(lasts)


def test_a_ply_too_large_to_number_is_refused_with_its_size(tmp_path):
    with pytest.raises(
        InputError, match=r"ply 4 is too large.* about [789],\d00,000,000 positions"
    ):
        Pentodb(tmp_path / "db").build(4, table=True)
    assert not (tmp_path / "db").exists()
