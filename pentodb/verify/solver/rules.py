"""The rules, written a second time so that a mistake in `game/` cannot hide from the verifier.

Only plain data is shared, and the meaning of a record's bits. A state is an integer, or a row of
64-bit words: word 1 has a bit for each used piece, and the others one for each covered cell,
`rank * width + file`. A move is a state of one piece, or its number among those.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate, product
from typing import NamedTuple

import numpy as np

from pentodb.game.pieces import PENTOMINOES, Shape
from pentodb.native.arguments import Column, Matrix, Packed
from pentodb.native.library import Library, load
from pentodb.rules import Rules
from pentodb.verify.solver.levels import PIECES, OwnLookups

# The eight matrices (a, b, c, d) that take (x, y) to (ax + by, cx + dy) and keep the grid.
_MATRICES = [m for s, t in product((1, -1), repeat=2) for m in ((s, 0, 0, t), (0, s, t, 0))]
_PENTOMINOES = tuple(piece.shape for piece in PENTOMINOES)
_EVERY = 1 << 62
# The steps allowed to find one cut of a state, and to find every cut. A cut divides the covered
# cells among the used pieces. With two dozen hexominoes, finding one could take minutes.
_EFFORT = 10_000_000, 20_000


class Setup(NamedTuple):
    """All that the verifier is told about the rules."""

    width: int
    height: int
    shapes: tuple[Shape, ...] = _PENTOMINOES
    holes: tuple[int, ...] = ()
    first_hand: tuple[int, ...] = ()  # the numbers of the first player's pieces, if he has any
    misere: bool = False
    draws: bool = False


def setup_of(rules: Rules) -> Setup:
    hand = rules.hands[0] if rules.hands else ()
    return Setup(
        rules.width,
        rules.height,
        tuple(piece.shape for piece in rules.pieces),
        tuple(sorted(rules.blocked)),
        tuple(number for number, piece in enumerate(rules.pieces) if piece.name in hand),
        rules.misere,
        rules.draws,
    )


@cache
def own_rules(*setup: object) -> "OwnRules":
    """Takes the fields of a `Setup`."""
    return OwnRules(Setup(*setup))  # type: ignore[arg-type]


def plies(rows: Matrix) -> Column:
    return np.bitwise_count(rows[:, PIECES].view(np.uint64)).astype(np.int64)


def ply(state: int) -> int:
    return (state >> 64 * PIECES & 2**64 - 1).bit_count()


def _images(points: Iterable[tuple[int, int]]) -> Iterator[list[tuple[int, int]]]:
    """The points under each matrix, in their order, pushed against both axes."""
    for a, b, c, d in _MATRICES:
        moved = [(a * x + b * y, c * x + d * y) for x, y in points]
        left, bottom = map(min, zip(*moved, strict=True))
        yield [(x - left, y - bottom) for x, y in moved]


class OwnRules:
    """Methods take matrices whose rows begin with a state."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        grid = [(x, y) for y in range(setup.height) for x in range(setup.width)]
        self.words = 1 + (len(grid) + 63) // 64
        bits = [cell + 64 * (cell >= 64 * PIECES) for cell in range(len(grid))]
        bit = {point: bits[cell] for cell, point in enumerate(grid) if cell not in setup.holes}
        areas = accumulate(sorted(map(len, setup.shapes)))
        self.longest_game = sum(area <= len(bit) for area in areas)

        found = {
            (64 * PIECES + piece, *sorted((bit[x + right, y + up] for x, y in shape), reverse=True))
            for piece, squares in enumerate(setup.shapes)
            for shape in _images(squares)
            for right, up in grid
            if all((x + right, y + up) in bit for x, y in shape)
        }
        needs = sorted(found)
        self.moves = [sum(1 << number for number in move) for move in needs]
        self.move_rows = self.rows(self.moves)

        symmetries = []
        for image in _images(grid):
            goes_to = dict(zip(grid, image, strict=True))
            if {goes_to[point] for point in bit} == bit.keys() and set(image) == set(grid):
                symmetries.append(np.arange(64 * self.words))
                symmetries[-1][bits] = [bits[y * setup.width + x] for x, y in image]

        hand = sum(1 << 64 * PIECES + piece for piece in setup.first_hand)
        first = int(self.rows([hand])[0, PIECES])
        self._hands = np.array([first, ~first] if hand else [-1, -1], np.int64)
        pieces = [move[0] - 64 * PIECES for move in needs]
        starts = np.searchsorted(pieces, np.arange(len(setup.shapes) + 1))
        self.lookups = Packed(OwnLookups(self.move_rows, np.array(symmetries), starts, self._hands))

    @property
    def _code(self) -> Library:
        return load("pentodb.verify.solver.states")

    def rows(self, states: Iterable[int]) -> Matrix:
        octets = bytearray().join(state.to_bytes(8 * self.words, "little") for state in states)
        return np.frombuffer(octets, np.int64).reshape(-1, self.words)

    def states(self, rows: Matrix) -> list[int]:
        octets = self._copy(rows).view(f"V{8 * self.words}").ravel().tolist()
        return [int.from_bytes(row, "little") for row in octets]

    def _copy(self, rows: Matrix) -> Matrix:
        return rows[:, : self.words].copy()

    def canonical(self, rows: Matrix) -> Matrix:
        """Each state's least image under the symmetries of the board with its holes."""
        self._code.make_canonical(self.lookups, least := self._copy(rows))
        return least

    def after(self, rows: Matrix, moves: Column) -> Matrix:
        """The canonical states that the moves lead to."""
        return self.canonical(rows[:, : self.words] | self.move_rows[moves])

    def are_legal(self, rows: Matrix, moves: Column) -> Column:
        played = self.move_rows[moves]
        in_hand = played[:, PIECES] & self._hands[plies(rows) % 2] != 0
        return in_hand & ~(played & rows[:, : self.words]).any(axis=1)

    def count_moves(self, rows: Matrix, both_hands: bool = False, enough: int = _EVERY) -> Column:
        """The legal moves, or those that either player has room for. It stops at `enough`."""
        counts = np.empty(len(rows), np.int64)
        self._code.list_moves(
            self.lookups, self._copy(rows), both_hands, enough, counts, counts[:0]
        )
        return counts

    def are_over(self, rows: Matrix) -> Column:
        return self.count_moves(rows, enough=1) == 0

    def steps(self, rows: Matrix, enough: int = _EVERY) -> tuple[Column, Column]:
        """For each legal move, up to `enough` a state: its row, and its number."""
        counts = np.empty(len(rows), np.int64)
        moves = np.empty(len(rows) * min(enough, len(self.moves)), np.int64)
        total = self._code.list_moves(self.lookups, self._copy(rows), 0, enough, counts, moves)
        return np.repeat(np.arange(len(rows)), counts), moves[:total]

    def children(self, state: int) -> dict[int, int]:
        """Each canonical position one move on, with a move that leads to an image of it."""
        _, legal = self.steps(row := self.rows([state]))
        return dict(zip(self.states(self.after(row, legal)), legal.tolist(), strict=True))

    def are_reachable(self, rows: Matrix) -> tuple[Column, Column]:
        """Whether the used pieces tile the covered cells, and the players took turns.

        Also, for which states it gave up looking for a tiling. Those pass if their area is right.
        """
        octets = self._copy(rows).view(np.uint8)
        used = np.unpackbits(octets[:, 8 * PIECES :][:, :8], axis=1, bitorder="little")
        sizes = [len(shape) + 1 for shape in self.setup.shapes]
        passes = np.bitwise_count(octets).sum(axis=1) == used[:, : len(sizes)] @ np.array(sizes)
        if self.setup.first_hand:
            passes &= plies(rows & self._hands[0]) == (plies(rows) + 1) // 2
        (sources, _), too_crowded = self._cuts(rows, every=False)
        passes &= (np.bincount(sources, minlength=len(rows)) > 0) | (plies(rows) == 0)
        return passes, passes & too_crowded

    def parents(self, rows: Matrix) -> tuple[Column, Matrix]:
        """For each move that can have led to a state: its row, and the state before.

        Where it gives up looking for cuts, it also lists some that no game reaches.
        """
        (sources, moves), _ = self._cuts(rows, every=True)
        before = rows[sources, : self.words] ^ self.move_rows[moves]
        in_turn = self.are_legal(before, moves)
        return sources[in_turn], self.canonical(before[in_turn])

    def _cuts(self, rows: Matrix, every: bool) -> tuple[Matrix, Column]:
        """Rows, with the moves of one cut or of `every` one; and where that was given up."""
        room = np.zeros((self.longest_game + 3, len(self.moves) + 1), np.int64)
        count = plies(rows).sum() * (1 + 3 * every)
        while True:
            found, efforts = np.empty((count, 2), np.int64), np.full(len(rows), _EFFORT[every])
            count = self._code.list_cuts(
                self.lookups, self._copy(rows), every, efforts, room, found
            )
            if count <= len(found):
                return found[:count].T, efforts < 0
