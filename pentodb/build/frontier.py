"""The positions some moves after a start, one of each class, without holding them in memory.

A game is played with its pieces in ascending order. Of all the games that reach a position or
one of its images, one is the *owner*, and only that one yields it. A *block* is the games that
share their first moves (two at most). Blocks are numbered in a scattered order, so that any run
of them is a fair sample.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from pentodb.game.bits import CELLS, piece_bit, piece_of
from pentodb.game.rules import Rules

Game = tuple[int, ...]


class Frontier:
    def __init__(self, rules: Rules, start: int, depth: int) -> None:
        self._rules = rules
        self._start = start
        self._depth = depth
        self._symmetry = rules.symmetry
        self._moves = rules.legal(start)
        self._index = {move: index for index, move in enumerate(self._moves)}
        self._shared_moves = min(2, max(0, depth - 1))
        self.blocks: int = len(self._moves) ** self._shared_moves
        self._stride = _scattering_stride(self.blocks)
        self._inverse_stride = pow(self._stride, -1, self.blocks or 1)
        # Row 0 holds the moves' cells; the others, their images that leave the start in place.
        turns = [turn for turn, image in enumerate(self._symmetry.images(start)) if image == start]
        self._images = np.array(
            [[self._symmetry.apply(turn, move) & CELLS for move in self._moves] for turn in turns],
            np.uint64,
        )

    def block(self, number: int) -> Iterator[list[int]]:
        """A block's canonical states, in short lists. Empty ones let the caller look at a clock."""
        for games in self._games(number):
            states = ((self._start + sum(game), game) for game in games)
            yield [self._symmetry.canonical(s) for s, game in states if self._owner(s) == game]

    def block_of(self, state: int) -> int | None:
        """The block that yields a state of the frontier's ply, if any does."""
        if (game := self._owner(state)) is None:
            return None
        code = 0
        for move in reversed(game[: self._shared_moves]):
            code = code * len(self._moves) + self._index[move]
        return code * self._inverse_stride % self.blocks

    def stream(self) -> Iterator[list[int]]:
        """Every canonical state, block by block."""
        for number in range(self.blocks):
            yield from self.block(number)

    def all(self) -> set[int]:
        """Every canonical state, faster than by blocks, for a frontier that fits in memory."""
        lists = (games for number in range(self.blocks) for games in self._games(number))
        states = {sum(game, self._start) for games in lists for game in games}
        # From the empty board, only least images get this far.
        return set(map(self._symmetry.canonical, states)) if self._start else states

    def _owner(self, state: int) -> Game | None:
        for image in sorted(self._symmetry.images(state)):
            if image & self._start == self._start:
                for cut in self._rules.cuts(image ^ self._start):
                    return tuple(sorted(cut))
        return None

    def _games(self, number: int) -> Iterator[list[Game]]:
        """A block's games, less those that a symmetry of the start shows to be no owners."""
        if self._depth == 0:
            return iter([[()]])
        code = number * self._stride % self.blocks
        shared: list[int] = []
        for _ in range(self._shared_moves):
            code, index = divmod(code, len(self._moves))
            if shared and (index < shared[-1] or self._moves[index] & self._moves[shared[-1]]):
                return iter(())
            shared.append(index)
        return self._extend(shared)

    def _extend(self, played: list[int]) -> Iterator[list[Game]]:
        game = tuple(self._moves[index] for index in played)
        first = bisect_left(self._moves, piece_bit(piece_of(game[-1]) + 1)) if game else 0
        covered = np.bitwise_or.reduce(self._images[:, played], axis=1, keepdims=True)
        free = first + np.flatnonzero(self._images[0, first:] & covered[0] == 0)
        if len(played) + 1 < self._depth:
            yield []
            for index in free.tolist():
                yield from self._extend([*played, index])
        else:
            images = self._images[:, free] | covered
            least = free[images[0] == images.min(axis=0)]
            yield [(*game, self._moves[index]) for index in least.tolist()]


def _scattering_stride(count: int) -> int:
    """A step that visits all of `range(count)`, spread evenly however early one stops."""
    stride = round(count * (math.sqrt(5) - 1) / 2) or 1
    while math.gcd(stride, count) != 1:
        stride += 1
    return stride
