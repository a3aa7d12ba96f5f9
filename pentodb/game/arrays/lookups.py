"""The rules as arrays, for compiled code.

A state is a row of int64 words, the lowest first: see game/bits.py. Compiled code takes any matrix
whose rows begin with a state. A move is its number among the placements.
"""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from pentodb.game.game import Game
from pentodb.native.arguments import Column, Matrix

TURNS = 8  # a "turn" is a rotation or a flip; a board that has fewer lists them more than once
PIECES_WORD = 1
NO_MOVE = -1


class Lookups(NamedTuple):
    placements: Matrix
    bits: Matrix  # for each placement, its bits' numbers; the last is repeated to fill the row
    needing: Matrix  # for each bit of a state, the set of placements that have it
    turned_bytes: (
        Matrix  # for each byte of a state and each value of it, its images under all turns
    )
    turned_moves: Matrix  # for each turn and placement, the number of its image
    by_corner: Column  # the placements, sorted by their lowest cell and then by piece
    corners: Column  # for each cell and piece, where its placements start in `by_corner`
    pieces: int
    first_hand: int  # the first player's pieces, or 0 if all are shared


def as_rows(states: Iterable[int], words: int) -> Matrix:
    packed = bytearray().join([state.to_bytes(8 * words, "little") for state in states])
    return np.frombuffer(packed, "<i8").reshape(-1, words)


def as_states(rows: Matrix, words: int) -> list[int]:
    packed = np.ascontiguousarray(rows[:, :words]).view(f"V{8 * words}")
    return [int.from_bytes(row, "little") for row in packed.ravel().tolist()]


def make_lookups(rules: Game) -> Lookups:
    words, pieces = rules.words, len(rules.pieces)
    placements = as_rows(rules.placements, words)
    flags = np.unpackbits(placements.view(np.uint8), axis=1, bitorder="little")
    _, numbers = np.nonzero(flags)
    sizes = flags.sum(axis=1, dtype=np.int64)
    within = np.minimum(np.arange(sizes.max(initial=1)), sizes[:, None] - 1)
    bits = numbers[(np.cumsum(sizes) - sizes)[:, None] + within]

    is_piece = numbers // 64 == PIECES_WORD
    lowest = np.where(bits // 64 == PIECES_WORD, 64 * words, bits).min(axis=1)
    corners = lowest * pieces + numbers[is_piece] % 64
    by_corner = np.argsort(corners, kind="stable")

    needing = np.packbits(np.pad(flags.T, ((0, 0), (0, -len(flags) % 64))), 1, "little")
    turned_bytes = _turned_bytes(rules)
    return Lookups(
        placements,
        bits,
        np.ascontiguousarray(needing).view(np.int64),
        turned_bytes,
        _turned_moves(placements, bits, turned_bytes),
        by_corner,
        np.searchsorted(corners[by_corner], np.arange(64 * words * pieces + 1)),
        pieces,
        int(as_rows([rules.first_hand], words)[0, PIECES_WORD]),
    )


def _turned_bytes(rules: Game) -> Matrix:
    words, symmetry = rules.words, rules.symmetry
    images = (symmetry.images(1 << bit) * (TURNS // symmetry.count) for bit in range(64 * words))
    of_bits = as_rows(chain.from_iterable(images), words).reshape(8 * words, 8, 1, TURNS * words)
    turned = np.zeros((8 * words, 256, TURNS * words), np.int64)
    for bit in range(8):
        turned[:, 1 << bit : 2 << bit] = turned[:, : 1 << bit] | of_bits[:, bit]
    return turned.reshape(-1, TURNS * words)


def _turned_moves(placements: Matrix, bits: Matrix, turned_bytes: Matrix) -> Matrix:
    images = np.bitwise_or.reduce(turned_bytes[bits // 8 * 256 + (1 << bits % 8)], axis=1)
    images = images.reshape(len(placements), TURNS, placements.shape[1])
    turned = np.empty((TURNS, len(placements)), np.int64)
    # A turn only reorders the placements, so sorting both lists finds each image's number.
    ranks = np.lexsort(placements.T)
    for turn in range(TURNS):
        turned[turn, np.lexsort(images[:, turn].T)] = ranks
    return turned
