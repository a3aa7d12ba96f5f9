"""The positions some moves after a start, one of each class, without holding them in memory.

A game is played with its pieces in ascending order. Of all the games that reach a position or
one of its images, one is the *owner*, and only that one yields it. A *block* is the games that
share their first moves (two at most). Blocks are numbered in a scattered order, so that any run
of them is a fair sample.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from pentodb.game.arrays.lookups import TURNS
from pentodb.game.arrays.rules import array_rules
from pentodb.game.game import Game
from pentodb.native.arguments import Column, Matrix, Packed
from pentodb.native.library import load

CHUNK = 250_000  # the pairs of 8x8 are one chunk
_MOST_IN_A_CHUNK = 300_000
_STEPS_A_CALL = 1_000_000
_MOST_MOVES_FOR_PAIRS = 4096
BLOCK, DEPTH, AT = range(3)  # in a cursor


class Walk(NamedTuple):
    start: Matrix
    moves: Column  # all that fit on the start, ascending
    placements: Matrix  # the same, as states
    fixing: int  # the turns that leave the start in place, a bit each
    depth: int
    shared: int  # how many first moves the games of a block share
    blocks: int
    first: int  # the block to begin at
    stride: int


class Chunk(NamedTuple):
    """Canonical states, with the place of each one's block in the walk.

    It takes the walk on to `end`; but if the chunk is full, that block itself may have more.
    """

    states: Matrix
    places: Column
    end: int


class Frontier:
    """The walk begins at block `first`, and goes once round."""

    def __init__(self, rules: Game, start: int, depth: int, first: int = 0) -> None:
        self._arrays = arrays = array_rules(rules)
        self._code = load("pentodb.builder.compiled_walk", words=rules.words)
        row = arrays.rows([start])
        moves = np.flatnonzero(~(arrays.lookups.placements & row).any(axis=1))
        shared = min(2 if len(moves) <= _MOST_MOVES_FOR_PAIRS else 1, max(0, depth - 1))
        self.blocks: int = len(moves) ** shared or 1
        images = rules.symmetry.images(start)
        fixing = sum(1 << turn for turn in range(TURNS) if images[turn % len(images)] == start)
        stride = _scattering_stride(self.blocks)
        placements = arrays.lookups.placements[moves]
        shared = shared if len(moves) else 0
        self._walk = Walk(row, moves, placements, fixing, depth, shared, self.blocks, first, stride)
        self._packed = Packed(self._walk)

    def chunks(self, tick: Callable[[], None] = lambda: None) -> Iterator[Chunk]:
        if not self._walk.depth:
            self._arrays.canonicalize(start := self._walk.start.copy())
            yield Chunk(start, np.zeros(1, np.int64), 1)
            return
        cursor = np.full(AT + self._walk.depth, -1)
        ended = False
        while not ended:
            found, count = np.empty((_MOST_IN_A_CHUNK, self._arrays.words + 1), np.int64), 0
            while not (ended or count == len(found) or (count >= CHUNK and cursor[DEPTH] < 0)):
                tick()
                count += self._code.advance(
                    self._arrays.packed,
                    self._packed,
                    cursor,
                    found[count:],
                    CHUNK - count,
                    _STEPS_A_CALL,
                )
                ended = cursor[DEPTH] < 0 and cursor[BLOCK] + 1 == self.blocks
            end = int(cursor[BLOCK] + (cursor[DEPTH] < 0))
            yield Chunk(found[:count, :-1].copy(), found[:count, -1].copy(), end)

    def places_of(self, states: Matrix) -> Column:
        """Where the walk meets each state of its ply, or -1 if it never does."""
        walk, moves = self._walk, np.empty((len(states), 2), np.int64)
        self._code.first_moves(self._arrays.packed, self._packed, states.copy(), moves)
        indexes = np.searchsorted(walk.moves, moves[:, : walk.shared])
        codes = indexes @ len(walk.moves) ** np.arange(walk.shared)
        numbers = codes * pow(walk.stride, -1, self.blocks) % self.blocks
        return np.where(moves[:, 0] < 0, -1, (numbers - walk.first) % self.blocks)


def _scattering_stride(count: int) -> int:
    """A step that visits all of `range(count)`, spread evenly however early one stops."""
    stride = round(count * (math.sqrt(5) - 1) / 2) or 1
    while math.gcd(stride, count) != 1:
        stride += 1
    return stride
