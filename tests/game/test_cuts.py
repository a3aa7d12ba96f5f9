"""The compiled search for cuts finds those of `Game.cuts`, and the same one first."""

import random

import pytest

from pentodb import Rules
from pentodb.game.arrays.lookups import NO_MOVE
from pentodb.game.arrays.rules import Unreachable, array_rules
from pentodb.game.bits import CELLS, piece_bit, spread_cells
from tests.support.variants import VARIANTS

KINDS = [
    Rules(),
    Rules("8x8", pieces="tetrominoes,hexominoes", holes="d4,e5"),
    Rules("7x7", hands="FILNPT"),
    Rules("1x12", pieces="2:I,4:I,I"),
    Rules("2x20", pieces="tetrominoes,pentominoes"),
    Rules("9x8", pieces="tetrominoes,pentominoes"),
    Rules("26x4", pieces="trominoes,pentominoes"),
    Rules("2x2"),
    *VARIANTS,
]


def packed_states(rules, chance, plies):
    """The states along a game whose pieces lie close together, so that many have several cuts."""
    states, centre = [0], chance.randrange(rules.size)
    while len(states) <= plies and (moves := rules.legal(states[-1])):
        near = states[-1] & CELLS or spread_cells(1 << centre)
        near = near << 1 | near >> 1 | near << rules.width | near >> rules.width
        near |= near << 64 | near >> 64  # over the pieces' word
        some = chance.sample(moves, min(len(moves), 60))
        states.append(states[-1] | max(some, key=lambda move: (move & CELLS & near).bit_count()))
    return states


def near_misses(rules, chance, state):
    """The state with one cell moved, and with one piece exchanged."""
    cells = [spread_cells(1 << cell) for cell in range(rules.size)]
    for bits in cells, [piece_bit(piece) for piece in range(len(rules.pieces))]:
        used, free = [b for b in bits if b & state], [b for b in bits if not b & state]
        if used and free:
            yield state ^ chance.choice(used) ^ chance.choice(free)


def check(rules, states):
    arrays = array_rules(rules)
    counts, _ = arrays.count_cuts(arrays.rows(states))
    assert counts.tolist() == [len(list(rules.cuts(state))) for state in states]
    for state in states:
        rows = arrays.rows([0, state])
        if (game := rules.game_to(state)) is None:
            for ask in arrays.games, arrays.require_reachable:
                with pytest.raises(Unreachable, match="1"):
                    ask(rows)
        else:
            arrays.require_reachable(rows)
            moves = arrays.games(rows)[1]
            assert tuple(rules.placements[move] for move in moves if move != NO_MOVE) == game


def check_games(rules, games, plies):
    chance = random.Random(1)
    states = [state for _ in range(games) for state in packed_states(rules, chance, plies)]
    check(rules, states + [miss for state in states for miss in near_misses(rules, chance, state)])


@pytest.mark.parametrize("rules", KINDS, ids=str)
def test_cuts_agree_with_plain_python(rules):
    check_games(rules, games=12, plies=6)


@pytest.mark.parametrize("board", ["8x8", "9x8", "26x4", "5x20"])
def test_no_placement_is_taken_for_a_scrap_at_an_edge_or_a_seam(board):
    arrays = array_rules(Rules(board, pieces="tetrominoes,pentominoes"))
    pairs = arrays.children(arrays.lookups.placements[:1]).states
    assert arrays.count_cuts(pairs)[0].min() >= 1
    arrays.require_reachable(pairs)


def test_a_state_with_a_cell_or_piece_that_the_rules_lack_has_no_cut():
    rules = Rules("5x5")
    move = rules.placements[0]
    check(rules, [move | 1 << 25, move | 1 << 63, move | piece_bit(12), move | piece_bit(63)])


def test_a_game_of_64_pieces_on_256_cells(tmp_path):
    # A row of seven or six cells, with one more beside it, or two.
    extras = [(x,) for x in range(1, 4)] + [(x, y) for x in range(3) for y in range(x + 1, 5 - x)]
    drawings = [
        "#" * (8 - len(xs)) + "\n" + "".join(".#"[x in xs] for x in range(6)) for xs in extras
    ]
    (file := tmp_path / "pieces.txt").write_text("\n\n".join(drawings[:8]))
    sets = "monominoes,dominoes,trominoes,tetrominoes,pentominoes,hexominoes"
    rules = Rules("16x16", pieces=f"{sets},{file}")
    assert len(rules.pieces) == 64
    arrays, chance = array_rules(rules), random.Random(1)
    last = [move for move in rules.placements if move & piece_bit(63)][-1]
    states = [last]
    while len(states) < 8:
        if not (move := chance.choice(rules.placements)) & states[-1]:
            states.append(states[-1] | move)
    check(rules, states + [miss for state in states for miss in near_misses(rules, chance, state)])
    assert (arrays.count_cuts(arrays.lookups.placements)[0] == 1).all()
