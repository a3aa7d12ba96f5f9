"""The rules as arrays, for compiled code.

A state is a row of int64 words, the lowest first: see game/bits.py. Compiled code takes any matrix
whose rows begin with a state. A move is its number among the placements.
"""

from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pentodb.game.bits import piece_bit, spread_cells
from pentodb.game.game import Game
from pentodb.native.arguments import Column, Matrix

SYMMETRIES = 8  # rotations and flips; a board that has fewer lists them more than once
PIECES_WORD = 1
NO_MOVE = -1

# A "form" is a piece in one orientation, wherever it lies. Forms are numbered so that at each cell
# they come in the order of the placements. A set of forms is a row of words, each called a "group".
# A "key" is 8 bytes that sum up what a form needs, or what a state has. Two hold 16 pieces, from
# the group's first on. Each other holds a "run" of 8 cells, at a fixed offset from the lowest cell.
# A key leaves out whatever does not fit.
PIECE_BYTES, RUNS = 2, 6

NOT_LEFTMOST, NOT_RIGHTMOST, AT_A_SEAM = range(3)  # at a seam, a neighbour may be in another word


class Lookups(NamedTuple):
    placements: Matrix
    bits: Matrix  # for each placement, its bits' numbers; the last is repeated to fill the row
    needing: Matrix  # for each bit of a state, the set of placements that have it
    byte_images: Matrix  # for each byte of a state and each value of it, all its images
    move_images: Matrix  # for each symmetry and placement, the number of its image
    runs: Column  # their offsets
    moves_at: Matrix  # for each bit of a state and each form, its placement with that lowest cell
    forms_at: Matrix  # for each bit of a state, the set of forms that have such a placement
    forms_within: Matrix  # for each group, byte of a key and value of it, the forms that it allows
    first_pieces: Column  # for each group
    form_cells: Column  # for each form, the first 64 cells when its lowest is cell 0
    awkward: Column  # the set of forms whose pieces have fewer than 8, and so fit in few places
    borders: Matrix  # for each word, its cells that are NOT_LEFTMOST, and so on
    width: int
    scrap_pieces: int  # those of three cells or fewer
    pieces: int
    first_hand: int  # the first player's pieces, or 0 if all are shared


def as_rows(states: Iterable[int], words: int) -> Matrix:
    packed = bytearray().join([state.to_bytes(8 * words, "little") for state in states])
    return np.frombuffer(packed, "<i8").reshape(-1, words)


def as_states(rows: Matrix, words: int) -> list[int]:
    packed = np.ascontiguousarray(rows[:, :words]).view(f"V{8 * words}")
    return [int.from_bytes(row, "little") for row in packed.ravel().tolist()]


def make_lookups(rules: Game) -> Lookups:
    words = rules.words
    placements = as_rows(rules.placements, words)
    flags = np.unpackbits(placements.view(np.uint8), axis=1, bitorder="little")
    _, numbers = np.nonzero(flags)
    sizes = flags.sum(axis=1, dtype=np.int64)
    within = np.minimum(np.arange(sizes.max(initial=1)), sizes[:, None] - 1)
    bits = numbers[(np.cumsum(sizes) - sizes)[:, None] + within]

    # On a wide board each run lies on a rank of its own, around the lowest cell's file.
    runs = np.array([max(1 + 8 * run, rules.width * run - 3) for run in range(RUNS)])
    byte_images = _byte_images(rules)
    return Lookups(
        placements,
        bits,
        _as_sets(flags.T),
        byte_images,
        _move_images(placements, bits, byte_images),
        runs,
        *_forms(bits, words, runs),
        _borders(rules),
        rules.width,
        _pieces_word(sum(piece_bit(n) for n, p in enumerate(rules.pieces) if len(p.shape) <= 3)),
        len(rules.pieces),
        _pieces_word(rules.first_hand),
    )


def _as_sets(flags: NDArray[Any]) -> Matrix:
    """Each row of flags as a set of their numbers."""
    whole_words = np.pad(flags, ((0, 0), (0, -flags.shape[1] % 64)))
    return np.ascontiguousarray(np.packbits(whole_words, 1, "little")).view(np.int64)


def _forms(
    bits: Matrix, words: int, runs: Column
) -> tuple[Matrix, Matrix, Matrix, Column, Column, Column]:
    """The lookups from `moves_at` to `awkward`."""
    is_piece = bits // 64 == PIECES_WORD
    lowest = np.where(is_piece, 64 * words, bits).min(axis=1)
    offsets = _cell_at(bits) - _cell_at(lowest)[:, None]
    offsets[is_piece | (np.diff(bits, prepend=-1) == 0)] = 0
    forms = np.column_stack([np.sort(offsets), (bits % 64 * is_piece).max(axis=1)])
    order = np.lexsort(forms.T)  # by piece, then by the highest cell, and so on down
    is_new = np.diff(forms[order], axis=0, prepend=-1).any(axis=1)
    forms = forms[order[is_new]]

    moves_at = np.full((64 * words, len(forms) + -len(forms) % 64), NO_MOVE)
    moves_at[lowest[order], np.cumsum(is_new) - 1] = order

    offsets, pieces = forms[:, :-1], forms[:, -1]
    first_pieces = pieces[::64].copy()
    places = pieces - first_pieces[np.arange(len(forms)) // 64]
    keys = [_as_bits(places[:, None] - 8 * byte) for byte in range(PIECE_BYTES)]
    keys += [_as_bits(offsets - run) for run in runs]
    needs = np.pad(keys, ((0, 0), (0, -len(forms) % 64))).astype(np.uint8).T.reshape(-1, 64, 8)
    within = needs.transpose(0, 2, 1)[:, :, None] & ~np.arange(256, dtype=np.uint8)[:, None] == 0
    forms_within = _as_sets(within.reshape(-1, 64)).reshape(-1, 8 * 256)
    awkward = _as_sets(np.bincount(pieces)[None, pieces] < SYMMETRIES)[0]
    forms_at = _as_sets(moves_at != NO_MOVE)
    return moves_at, forms_at, forms_within, first_pieces, _as_bits(offsets), awkward


def _as_bits(numbers: Matrix) -> Column:
    """For each row, the set of its numbers that are from 0 to 63."""
    return np.bitwise_or.reduce((numbers >> 6 == 0) << (numbers & 63), axis=1)


def _cell_at(bits: Matrix) -> Matrix:
    return bits - 64 * (bits // 64 > PIECES_WORD)


def _borders(rules: Game) -> Matrix:
    width, cells = rules.width, range(rules.size)
    kinds = (
        [cell for cell in cells if cell % width > 0],
        [cell for cell in cells if cell % width < width - 1],
        [c for c in cells if max(c - width, 0) // 64 != min(c + width, cells[-1]) // 64],
    )
    states = (spread_cells(sum(1 << cell for cell in kind)) for kind in kinds)
    return as_rows(states, rules.words).T.copy()


def _pieces_word(state: int) -> int:
    return int(as_rows([state], PIECES_WORD + 1)[0, PIECES_WORD])


def _byte_images(rules: Game) -> Matrix:
    words, board = rules.words, rules.symmetry
    images = (board.images(1 << bit) * (SYMMETRIES // board.count) for bit in range(64 * words))
    of_bits = as_rows(chain.from_iterable(images), words).reshape(
        8 * words, 8, 1, SYMMETRIES * words
    )
    table = np.zeros((8 * words, 256, SYMMETRIES * words), np.int64)
    for bit in range(8):
        table[:, 1 << bit : 2 << bit] = table[:, : 1 << bit] | of_bits[:, bit]
    return table.reshape(-1, SYMMETRIES * words)


def _move_images(placements: Matrix, bits: Matrix, byte_images: Matrix) -> Matrix:
    images = np.bitwise_or.reduce(byte_images[bits // 8 * 256 + (1 << bits % 8)], axis=1)
    images = images.reshape(len(placements), SYMMETRIES, placements.shape[1])
    table = np.empty((SYMMETRIES, len(placements)), np.int64)
    # A symmetry only reorders the placements, so sorting both lists finds each image's number.
    ranks = np.lexsort(placements.T)
    for symmetry in range(SYMMETRIES):
        table[symmetry, np.lexsort(images[:, symmetry].T)] = ranks
    return table
