"""Many records as one table: each row is a state's words, and then the fields of a `Record`.

Values are the numbers of `CODES`, and moves are numbers among the placements.
"""

from collections.abc import Iterable

import numpy as np

from pentodb.game.arrays.lookups import NO_MOVE
from pentodb.game.arrays.rules import ArrayRules
from pentodb.game.value import CODES, Value
from pentodb.native.arguments import Column, Matrix
from pentodb.records.record import UNBOUNDED, Origin, Record

FIELDS = 6
VALUE, MOVE, ORIGIN, NODES, LEAST, MOST = range(-FIELDS, 0)
WON, LOST, DRAWN, OPEN = (
    CODES[value] for value in (Value.WIN, Value.LOSS, Value.DRAW, Value.UNKNOWN)
)
VALUES = {code: value for value, code in CODES.items()}


def make_table(
    states: Matrix,
    values: Column | int = OPEN,
    moves: Column | int = NO_MOVE,
    origin: Column | int = Origin.SEARCH,
) -> Matrix:
    table = np.empty((len(states), states.shape[1] + FIELDS), np.int64)
    table[:, :VALUE], table[:, NODES:] = states, (0, 0, UNBOUNDED)
    table[:, VALUE], table[:, MOVE], table[:, ORIGIN] = values, moves, origin
    return table


def as_table(arrays: ArrayRules, records: Iterable[Record]) -> Matrix:
    listed, index = list(records), arrays.rules.placement_index
    table = make_table(arrays.rows(record.state for record in listed))
    for row, (_, value, move, *rest) in zip(table, listed, strict=True):
        row[VALUE:] = CODES[value], index[move] if move else NO_MOVE, *rest
    return table


def as_records(arrays: ArrayRules, table: Matrix) -> list[Record]:
    moves, origins = (*arrays.rules.placements, None), tuple(Origin)
    rows = zip(arrays.states(table), table[:, VALUE:].tolist(), strict=True)
    return [
        Record(state, VALUES[value], moves[move], origins[origin], nodes, least, most)
        for state, (value, move, origin, nodes, least, most) in rows
    ]


def canonicalize(arrays: ArrayRules, table: Matrix) -> Column:
    """Turns states and moves, in place. Returns the turns."""
    turn_moves(arrays, table, turns := arrays.canonicalize(table))
    return turns


def turn_moves(arrays: ArrayRules, table: Matrix, turns: Column) -> None:
    moving = np.flatnonzero(table[:, MOVE] != NO_MOVE)
    table[moving, MOVE] = arrays.lookups.turned_moves[turns[moving], table[moving, MOVE]]


def after_moves(arrays: ArrayRules, table: Matrix) -> Matrix:
    """The state that each record's move leads to. Each must have one."""
    return table[:, :VALUE] | arrays.lookups.placements[table[:, MOVE]]


def contradictions(one: Matrix, other: Matrix) -> Column:
    """The rows at which two tables of the same states cannot both be true."""
    bounds = np.maximum(one[:, LEAST], other[:, LEAST]), np.minimum(one[:, MOST], other[:, MOST])
    differ = (one[:, VALUE] != other[:, VALUE]) | (bounds[0] > bounds[1])
    return np.flatnonzero(differ & (one[:, VALUE] != OPEN) & (other[:, VALUE] != OPEN))


def tighten(table: Matrix, other: Matrix) -> Column:
    """Adds to each record what the other table, which agrees, knows. Returns the changed rows."""
    sooner, later = other[:, MOST] < table[:, MOST], other[:, LEAST] > table[:, LEAST]
    fresh = (table[:, VALUE] == OPEN) & (other[:, VALUE] != OPEN)
    if len(rows := np.flatnonzero((sooner | later) & ~fresh)):
        table[rows, NODES] += other[rows, NODES]
        table[rows, LEAST] = np.maximum(table[rows, LEAST], other[rows, LEAST])
        for column in (MOVE, MOST):
            table[sooner, column] = other[sooner, column]
    np.copyto(table, other, where=fresh[:, None])
    return np.flatnonzero(sooner | later | fresh)


def describe(arrays: ArrayRules, row: Column) -> str:
    return arrays.rules.describe(arrays.states(row[None])[0])  # type: ignore[attr-defined]
