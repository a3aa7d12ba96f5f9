"""Batches as users see them, with a row of uint64 words for each position: see `Rules.pack`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pentodb.errors import InputError
from pentodb.game.arrays.lookups import NO_MOVE, PIECES_WORD, as_rows
from pentodb.game.arrays.rules import Flags, Numbers, Unreachable, array_rules
from pentodb.game.bits import piece_bit, spread_cells
from pentodb.game.game import Game
from pentodb.native.arguments import Column, Matrix
from pentodb.whole_numbers import whole_number

Batch = NDArray[np.uint64]

MOST_SAMPLED = 10**9
_LEAST_TRIES = 100_000


def as_batch(rows: Matrix, rules: Game) -> Batch:
    return np.ascontiguousarray(rows[:, : rules.words]).view(np.uint64)


def rows_of(batch: Any, rules: Game) -> Matrix:
    """A user's batch as new rows of int64. InputError if it has a bit for no cell or piece."""
    is_array = isinstance(batch, np.ndarray)
    array = _plain(batch, "the batch") if is_array else np.empty(0, object)
    if array.dtype.kind not in "iu" or array.itemsize != 8 or array.shape[1:] != (rules.words,):
        what = f"{array.dtype} of shape {array.shape}" if is_array else type(batch).__name__
        raise InputError(
            f"a batch is an array of {rules.words} uint64 a row, from `pack`, not {what}"
        )
    rows = array.astype(np.int64, order="C")
    allowed = spread_cells((1 << rules.size) - 1) | piece_bit(len(rules.pieces)) - piece_bit(0)
    if (outside := rows & ~as_rows([allowed], rules.words)).any():
        raise _malformed(int(outside.any(axis=1).argmax()), rules)
    return rows


def _plain(values: Any, name: str) -> NDArray:
    """A plain array: NumPy's subclasses, such as a matrix, index and multiply in their own ways."""
    if hasattr(values, "mask") and np.ma.is_masked(values):
        raise InputError(f"{name} has masked entries; leave them out first")
    return np.asarray(values)


def reachable_rows(batch: Any, rules: Game) -> Matrix:
    """`rows_of`, which also checks that some game reaches each row."""
    require_reachable(rows := rows_of(batch, rules), rules)
    return rows


def require_reachable(rows: Matrix, rules: Game, numbers: Column | None = None) -> None:
    """InputError if no game reaches a row. `numbers` say where they stood in the user's batch."""
    try:
        array_rules(rules).require_reachable(rows)
    except Unreachable as error:
        raise _malformed(
            error.args[0] if numbers is None else numbers[error.args[0]], rules
        ) from None


def _malformed(row: int, rules: Game) -> InputError:
    return InputError(f"row {row} of the batch is no position: no game on {rules} reaches it")


def pack(rules: Game, states: Iterable[int]) -> Batch:
    return as_batch(as_rows(states, rules.words), rules)


def unpack(rules: Game, batch: Batch) -> list[list[int]]:
    """For each row, the moves of one game that gets there."""
    games = array_rules(rules).games(reachable_rows(batch, rules)).tolist()
    return [[rules.placements[move] for move in game if move != NO_MOVE] for game in games]


def sample(rules: Game, ply: int, count: int, seed: int | None) -> Batch:
    ply = whole_number(ply, "the ply", 0, rules.longest_game)
    count = whole_number(count, "the count", 0, MOST_SAMPLED)
    seed = None if seed is None else whole_number(seed, "the seed", 0)
    chance, parts = np.random.default_rng(seed), [np.zeros((0, rules.words), np.int64)]
    while (missing := count - sum(map(len, parts))) > 0:
        rows = np.zeros((missing if len(parts) == 1 else _LEAST_TRIES, rules.words), np.int64)
        for _ in range(ply):
            rows = rows[array_rules(rules).play_at_random(rows, chance) > 0]
        if len(parts) > 1 and not len(rows):
            raise InputError(f"none of {_LEAST_TRIES:,} random games lasted {ply} plies")
        parts.append(rows[:missing])
    return as_batch(np.concatenate(parts), rules)


def canonical(rules: Game, batch: Batch) -> Batch:
    array_rules(rules).canonicalize(rows := reachable_rows(batch, rules))
    return as_batch(rows, rules)


def planes(rules: Game, batch: Batch) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    rows = reachable_rows(batch, rules)
    covered, used = (
        np.unpackbits(np.ascontiguousarray(words).view(np.uint8), 1, count, "little").view(np.bool_)
        for words, count in [
            (np.delete(rows, PIECES_WORD, axis=1), rules.size),
            (rows[:, [PIECES_WORD]], len(rules.pieces)),
        ]
    )
    return covered.reshape(len(rows), rules.height, rules.width), used


def masks(rules: Game, batch: Batch) -> Flags:
    return array_rules(rules).legal_flags(reachable_rows(batch, rules))


def step(rules: Game, batch: Batch, actions: Any) -> Batch:
    rows, arrays = reachable_rows(batch, rules), array_rules(rules)
    moves, count = _one_action_a_row(actions, len(rows)), len(rules.placements)
    for row in np.flatnonzero((moves < 0) | (moves >= count))[:1]:
        raise InputError(f"row {row}: an action is from 0 to {count - 1}, not {moves[row]}")
    for row in np.flatnonzero(~arrays.are_legal(rows, moves))[:1]:
        raise InputError(f"row {row}: action {moves[row]} is not legal in that position")
    return as_batch(rows | arrays.lookups.placements[moves], rules)


def _one_action_a_row(actions: Any, rows: int) -> Numbers:
    wanted = f"the actions must be {rows:,} whole numbers, one for each row"
    try:
        moves = _plain(actions, "the array of actions")
    except ValueError:  # NumPy's answer to nested lists of unequal lengths
        raise InputError(wanted) from None
    if moves.shape != (rows,) or (rows and moves.dtype.kind not in "iu"):
        raise InputError(f"{wanted}, not {moves.dtype} of shape {moves.shape}")
    return moves if rows else np.zeros(0, np.int64)


def action_symmetries(rules: Game) -> Numbers:
    return array_rules(rules).lookups.move_images[: rules.symmetry.count].copy()
