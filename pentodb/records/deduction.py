"""What follows from records without a search."""

import numpy as np

from pentodb.game.arrays.lookups import NO_MOVE
from pentodb.game.arrays.rules import Flags, Numbers
from pentodb.game.value import CODES, LOST, WON
from pentodb.records.arrays import Records
from pentodb.records.record import Origin
from pentodb.records.score import TOP, UNBOUNDED, Score


def values_at_end(records: Records) -> Numbers:
    """Each one's value if its game is over."""
    rules = records.rules
    by_ply = [CODES[rules.value_at_end(ply)] for ply in range(len(rules.pieces) + 1)]
    return np.array(by_ply)[records.ply]


def settle_endings(records: Records, rows: Numbers | None = None) -> None:
    """Values those of the rows whose game is over. By default the rows are the OPEN ones."""
    rows = np.flatnonzero(~records.is_known) if rows is None else rows
    over = rows[records.arrays.count_legal(records.states[rows]) == 0]
    records.value[over] = values_at_end(records[over])


def bound_by_the_rules(records: Records) -> None:
    """Narrows each length to what the rules allow: at least a ply, unless the game is over."""
    rules, ply = records.rules, records.ply
    over = records.arrays.count_legal(records.matrix) == 0
    most = np.where(over & records.is_known, 0, UNBOUNDED)
    score = records.score & Score.of(records.value, 1 - over, most, ply)
    score = score.possible(
        ply, min(rules.longest_game, len(rules.pieces) - rules.draws), rules.misere
    )
    if impossible := records[score.is_empty]:
        raise impossible.false_length("no game from there can end so")
    records.least, records.most = score.lengths(ply)


def may_end_within(records: Records, plies: Numbers | int) -> Flags:
    """Whether it is still open if the game ends within so many plies.

    Their parity says who would win then, so the value must be that player's, or unknown.
    """
    if_even = WON if records.rules.misere else LOST
    fits = (records.value == np.where(plies % 2, -if_even, if_even)) | ~records.is_known
    return fits & (records.least <= plies) & (plies < records.most)


def learn_from_horizon(records: Records, plies: Numbers | int, moves: Numbers) -> None:
    """`moves` win within so many plies, or, for the loser, outlast them; NO_MOVE if none does."""
    found = moves != NO_MOVE
    ends = found == (records.value == WON)
    records.most = np.where(ends, plies, records.most)
    records.least = np.where(ends, records.least, plies + 2)
    records.move[found] = moves[found]


def back_up(states: Numbers, children: Records, moves: Numbers, parents: Numbers) -> Records:
    """`score.best_of` for many states. Each child has its move and its parent's row, in order.

    Only an exact length is kept: a mere bound says little, and makes a record longer.
    """
    starts = np.flatnonzero(np.diff(parents, prepend=-1))
    options = -children.score
    score = Score(*(np.maximum.reduceat(bounds, starts) for bounds in options))
    tops = np.flatnonzero(options.low == score.low[parents])
    best = moves[tops[np.searchsorted(tops, starts)]]
    records = Records.scored(children.rules, states, score, NO_MOVE, Origin.RETROGRADE)
    records.move = np.where(records.lacks_move, best, NO_MOVE)
    inexact = score.low < score.high
    records.least[inexact], records.most[inexact] = 0, UNBOUNDED
    return records


def behind_moves(records: Records) -> Records:
    """What each record says of the position that its move leads to."""
    moving = records[records.has_move]
    return Records.scored(
        records.rules, moving.after_moves(), -moving.score, NO_MOVE, moving.origin
    )


def parents_of_losses(records: Records) -> Records:
    """A retrograde step: they are won, and no later than by that move."""
    lost = records[records.value == LOST]
    states, moves, rows = records.arrays.parents(lost.matrix)
    parents = Records.of(records.rules, states, WON, moves, Origin.RETROGRADE)
    parents.most = Score(-lost.score.high, TOP).lengths(lost.ply - 1)[1][rows]
    return parents
