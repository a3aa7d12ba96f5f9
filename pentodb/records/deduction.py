"""What follows from records without a search."""

import numpy as np

from pentodb.game.arrays.lookups import NO_MOVE
from pentodb.game.arrays.rules import Flags, Numbers
from pentodb.game.value import CODES
from pentodb.records.arrays import DRAWN, LOST, OPEN, WON, Records
from pentodb.records.record import UNBOUNDED, Origin


def settle_endings(records: Records, rows: Numbers | None = None) -> None:
    """Values those of the rows whose game is over. By default the rows are the OPEN ones."""
    rules, rows = records.rules, np.flatnonzero(~records.is_known) if rows is None else rows
    over = rows[records.arrays.count_legal(records.states[rows]) == 0]
    by_ply = [CODES[rules.value_at_end(ply)] for ply in range(len(rules.pieces) + 1)]
    records.value[over] = np.array(by_ply)[records[over].ply]


def possible_lengths(records: Records) -> tuple[Numbers, Numbers]:
    """Each one's least and most, within what the rules allow. They cross for a false record.

    No game outlasts its pieces or its cells, and who wins says who moves last.
    """
    rules, known = records.rules, records.is_known
    over = records.arrays.count_legal(records.matrix) == 0
    longest = min(rules.longest_game, len(rules.pieces) - rules.draws) - records.ply
    least = np.maximum(records.least, ~over)
    most = np.where(over, 0, np.minimum(records.most, longest))
    odd, drawn = (records.value == WON) != rules.misere, records.value == DRAWN
    least = np.where(known, least + (least % 2 != odd), least)
    most = np.where(known, most - (most % 2 != odd), UNBOUNDED)
    return np.where(drawn, records.least, least), np.where(drawn, records.most, most)


def bound_by_the_rules(records: Records) -> None:
    least, most = possible_lengths(records)
    if impossible := records[least > most]:
        raise impossible.false_length("no game from there can end so")
    records.least, records.most = least, most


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
    """`game.value.back_up` for many states. Each child has its move and its parent's row, in order.

    A state gets a length if all the children that matter have theirs.
    """
    starts = np.flatnonzero(np.diff(parents, prepend=-1))
    values, lengths = children.value, children.most
    # The mover prefers a lost child, the sooner the better. Next comes an open one, which may yet
    # be lost; then a draw; and last a won child, the later the better.
    draw = UNBOUNDED + 1
    merits = np.select(
        [values == LOST, values == OPEN, values == DRAWN],
        [draw + 2 + UNBOUNDED - lengths, draw + 1, draw],
        lengths,
    )
    tops = np.flatnonzero(merits == np.maximum.reduceat(merits, starts)[parents])
    best = tops[np.searchsorted(tops, starts)]
    value = np.where(values[best] == OPEN, OPEN, -values[best])
    move = np.where((value == WON) | (value == DRAWN), moves[best], NO_MOVE)
    records = Records.of(children.rules, states, value, move, Origin.RETROGRADE)
    unsure = np.logical_or.reduceat(~children.is_exact & (values != WON), starts)
    unsure |= (value == LOST) & np.logical_or.reduceat(~children.is_exact, starts)
    exact = ~unsure & (value != DRAWN)
    records.least[exact] = records.most[exact] = lengths[best[exact]] + 1
    return records


def behind_moves(records: Records) -> Records:
    """What each record says of the position that its move leads to."""
    moving = records[records.has_move]
    behind = Records.of(records.rules, moving.after_moves(), -moving.value, NO_MOVE, moving.origin)
    behind.least = np.maximum(moving.least - 1, 0)
    behind.most = moving.most - (moving.most < UNBOUNDED)
    return behind


def parents_of_losses(records: Records) -> Records:
    """A retrograde step: they are won, and no later than by that move."""
    lost = records[records.value == LOST]
    states, moves, rows = records.arrays.parents(lost.matrix)
    parents = Records.of(records.rules, states, WON, moves, Origin.RETROGRADE)
    parents.most = np.minimum(lost.most[rows] + 1, UNBOUNDED)
    return parents
