import random

from pentodb.build.open_pairs import OpenPairs
from pentodb.game.rules import Rules


def test_counts_the_open_pairs_that_a_third_move_would_settle():
    rules, chance = Rules("5x4"), random.Random(3)
    canonical = rules.symmetry.canonical
    pairs = sorted({canonical(a | b) for a in rules.placements for b in rules.legal(a)})
    still_open = set(chance.sample(pairs, len(pairs) // 2))
    open_pairs = OpenPairs(rules, pairs)
    for state in set(pairs) - still_open:
        open_pairs.close(state)

    first, second = rules.placements[0], rules.legal(rules.placements[0])[0]
    counts = open_pairs.also_settled(first | second)
    expected = {
        third: (canonical(first | third) in still_open) + (canonical(second | third) in still_open)
        for third in rules.legal(first | second)
    }
    assert set(expected.values()) == {0, 1, 2}
    assert {third: counts[rules.placement_index[third]] for third in expected} == expected
