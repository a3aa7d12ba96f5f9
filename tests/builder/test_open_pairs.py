import random

from pentodb.builder.open_pairs import OpenPairs
from pentodb.game.arrays.rules import array_rules
from pentodb.rules import Rules


def test_counts_the_open_pairs_that_a_third_move_would_settle():
    rules, chance = Rules("5x4"), random.Random(3)
    canonical = rules.symmetry.canonical
    pairs = sorted({canonical(a | b) for a in rules.placements for b in rules.legal(a)})
    still_open = set(chance.sample(pairs, len(pairs) // 2))
    arrays = array_rules(rules)
    open_pairs = OpenPairs(arrays, arrays.rows(pairs))
    open_pairs.close(arrays.rows(set(pairs) - still_open))

    first, second = rules.placements[0], rules.legal(rules.placements[0])[0]
    [counts] = open_pairs.weights(arrays.rows([first | second])) - 1
    expected = {
        third: (canonical(first | third) in still_open) + (canonical(second | third) in still_open)
        for third in rules.legal(first | second)
    }
    assert set(expected.values()) == {0, 1, 2}
    assert {third: counts[rules.placement_index[third]] for third in expected} == expected
