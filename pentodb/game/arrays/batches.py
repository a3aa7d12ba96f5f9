"""Batches as users see them: a row of uint64 words for each position. `Rules` has the methods."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pentodb.errors import InputError
from pentodb.game.arrays.lookups import NO_MOVE, PIECES_WORD, as_rows
from pentodb.game.arrays.rules import Unreachable, array_rules
from pentodb.game.bits import piece_bit, spread_cells
from pentodb.game.game import Game
from pentodb.native.arguments import Column, Matrix

Batch = NDArray[np.uint64]

MOST_SAMPLED = 10**9
_LEAST_TRIES = 100_000


def as_batch(rows: Matrix, rules: Game) -> Batch:
    return np.ascontiguousarray(rows[:, : rules.words]).view(np.uint64)


def rows_of(batch: Any, rules: Game) -> Matrix:
    """A copy, whose rows have no bit outside the board and the pieces."""
    array = batch if isinstance(batch, np.ndarray) else np.empty(0, object)
    if array.dtype.kind not in "iu" or array.itemsize != 8 or array.shape[1:] != (rules.words,):
        what = f"{array.dtype} of shape {array.shape}" if array is batch else type(batch).__name__
        raise InputError(
            f"a batch is an array of {rules.words} uint64 a row, from `pack`, not {what}"
        )
    rows = array.astype(np.int64, order="C")
    allowed = spread_cells((1 << rules.size) - 1) | piece_bit(len(rules.pieces)) - piece_bit(0)
    if (outside := rows & ~as_rows([allowed], rules.words)).any():
        raise _malformed(int(outside.any(axis=1).argmax()), rules)
    return rows


def games_of(rows: Matrix, rules: Game, numbers: Column | None = None) -> Matrix:
    """`ArrayRules.games`, with an error for the user. `numbers` are the rows' own in his batch."""
    try:
        return array_rules(rules).games(rows)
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
    games = games_of(rows_of(batch, rules), rules).tolist()
    return [[rules.placements[move] for move in game if move != NO_MOVE] for game in games]


def sample(rules: Game, ply: int, count: int, seed: int | None) -> Batch:
    if not 0 <= ply <= rules.longest_game:
        raise InputError(f"the ply must be from 0 to {rules.longest_game}, not {ply}")
    if not 0 <= count <= MOST_SAMPLED or (seed or 0) < 0:
        raise InputError(f"the count must be from 0 to {MOST_SAMPLED:,}, and the seed 0 or more")
    chance, parts = np.random.default_rng(seed), [np.zeros((0, rules.words), np.int64)]
    while (missing := count - sum(map(len, parts))) > 0:
        rows = np.zeros((missing if len(parts) == 1 else _LEAST_TRIES, rules.words), np.int64)
        for _ in range(ply):
            rows = rows[array_rules(rules).play_at_random(rows, chance) > 0]
        if len(parts) > 1 and not len(rows):
            raise InputError(f"none of {_LEAST_TRIES:,} random games lasted {ply} plies")
        parts.append(rows[:missing])
    return as_batch(np.concatenate(parts), rules)


def planes(rules: Game, batch: Batch) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    games_of(rows := rows_of(batch, rules), rules)
    covered, used = (
        np.unpackbits(np.ascontiguousarray(words).view(np.uint8), 1, count, "little").view(np.bool_)
        for words, count in [
            (np.delete(rows, PIECES_WORD, axis=1), rules.size),
            (rows[:, [PIECES_WORD]], len(rules.pieces)),
        ]
    )
    return covered.reshape(len(rows), rules.height, rules.width), used
