"""What follows from tables of records without a search."""

import numpy as np

from pentodb.game.arrays import lookups as relatives
from pentodb.game.arrays.lookups import NO_MOVE
from pentodb.game.arrays.rules import ArrayRules, plies_of
from pentodb.game.value import CODES
from pentodb.native.arguments import Column, Matrix
from pentodb.records.arrays import (
    DRAWN,
    LEAST,
    LOST,
    MOST,
    MOVE,
    OPEN,
    ORIGIN,
    VALUE,
    WON,
    after_moves,
    make_table,
)
from pentodb.records.record import UNBOUNDED, Origin


def settle_endings(arrays: ArrayRules, table: Matrix, rows: Column | None = None) -> None:
    """Gives those of the rows, by default the OPEN ones, whose game is over their value."""
    rows = np.flatnonzero(table[:, VALUE] == OPEN) if rows is None else rows
    over = rows[arrays.count_legal(table[rows]) == 0]
    by_ply = [CODES[arrays.rules.value_at_end(p)] for p in range(len(arrays.rules.pieces) + 1)]
    table[over, VALUE] = np.array(by_ply)[plies_of(table[over])]


def bound_by_the_rules(arrays: ArrayRules, table: Matrix) -> None:
    """No game outlasts its pieces or its cells, and who wins says who moves last."""
    rules = arrays.rules
    over, is_open = arrays.count_legal(table) == 0, table[:, VALUE] == OPEN
    longest = min(rules.longest_game, len(rules.pieces) - rules.draws) - plies_of(table)
    least = np.maximum(table[:, LEAST], ~over)
    most = np.where(over, 0, np.minimum(table[:, MOST], longest))
    odd = (table[:, VALUE] == WON) != rules.misere
    decisive = table[:, VALUE] != DRAWN
    table[decisive, LEAST] = np.where(is_open, least, least + (least % 2 != odd))[decisive]
    table[decisive, MOST] = np.where(is_open, UNBOUNDED, most - (most % 2 != odd))[decisive]


def is_exact(table: Matrix) -> Column:
    """A draw has no length to find."""
    return (table[:, LEAST] == table[:, MOST]) | (table[:, VALUE] == DRAWN)


def may_end_within(arrays: ArrayRules, table: Matrix, plies: Column | int) -> Column:
    """Whether it is an open question that the player whom so many plies favour wins within them."""
    his = WON if arrays.rules.misere else LOST
    favoured = (table[:, VALUE] == np.where(plies % 2, -his, his)) | (table[:, VALUE] == OPEN)
    return favoured & (table[:, LEAST] <= plies) & (plies < table[:, MOST])


def learn_from_horizon(table: Matrix, plies: Column | int, moves: Column) -> None:
    """`moves` win within so many plies, or, for the loser, outlast them; NO_MOVE if none does."""
    found = moves != NO_MOVE
    ends = found == (table[:, VALUE] == WON)
    table[:, MOST] = np.where(ends, plies, table[:, MOST])
    table[:, LEAST] = np.where(ends, table[:, LEAST], plies + 2)
    table[found, MOVE] = moves[found]


def back_up_table(parents: Matrix, steps: Matrix, children: Matrix) -> Matrix:
    """`game.value.back_up` for many. Each parent has steps, as from `ArrayRules.children`.

    A parent gets a length if all the children that matter have theirs.
    """
    starts = np.flatnonzero(np.diff(steps[:, relatives.SOURCE], prepend=-1))
    values, lengths = children[:, VALUE], children[:, MOST]
    ranks = np.select(
        [values == LOST, values == OPEN, values == DRAWN],
        [4 * 256 - 1 - lengths, 512, 256],
        lengths,
    )
    best = -np.maximum.reduceat(ranks << 40 | (1 << 40) - 1 - np.arange(len(ranks)), starts) - 1
    best &= (1 << 40) - 1
    value = np.where(values[best] == OPEN, OPEN, -values[best])
    moves = np.where((value == WON) | (value == DRAWN), steps[best, relatives.MOVE], NO_MOVE)
    table = make_table(parents, value, moves, Origin.RETROGRADE)
    unsure = np.logical_or.reduceat(~is_exact(children) & (values != WON), starts)
    unsure |= (value == LOST) & np.logical_or.reduceat(~is_exact(children), starts)
    exact = ~unsure & (value != DRAWN)
    table[exact, LEAST] = table[exact, MOST] = lengths[best[exact]] + 1
    return table


def behind_moves(arrays: ArrayRules, table: Matrix) -> Matrix:
    """What each record says of the position that its move leads to."""
    moving = table[table[:, MOVE] != NO_MOVE]
    behind = make_table(after_moves(arrays, moving), -moving[:, VALUE], NO_MOVE, moving[:, ORIGIN])
    behind[:, LEAST] = np.maximum(moving[:, LEAST] - 1, 0)
    behind[:, MOST] = moving[:, MOST] - (moving[:, MOST] < UNBOUNDED)
    return behind


def parents_of_losses(arrays: ArrayRules, table: Matrix) -> Matrix:
    """A retrograde step: they are won, and no later than by that move."""
    steps = arrays.parents(lost := table[table[:, VALUE] == LOST])
    parents = make_table(steps[:, : arrays.words], WON, steps[:, relatives.MOVE], Origin.RETROGRADE)
    parents[:, MOST] = np.minimum(lost[steps[:, relatives.SOURCE], MOST] + 1, UNBOUNDED)
    return parents
