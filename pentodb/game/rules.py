"""The rules of a game, and the tables that follow from them."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import compress
from typing import Any

from pentodb.errors import InputError
from pentodb.game.bits import CELLS, PIECE_SHIFT, each_bit, piece_bit, piece_of
from pentodb.game.board import Board
from pentodb.game.move import Move
from pentodb.game.pieces import PENTOMINOES, Piece, Point
from pentodb.game.position import Position
from pentodb.game.symmetry import Symmetry

_DIGITS_AS_FLAGS = bytes.maketrans(b"01", b"\0\1")


class Rules:
    """A board such as "8x8", the twelve pentominoes to share, and the last to place one wins.

    Equal rules are one object, so they share their tables.
    """

    board: str
    width: int
    height: int
    pieces: tuple[Piece, ...]
    moves_by_name: dict[str, Move]  # those met so far, also by their cells: they need no parsing
    _moves: dict[int, Move]

    def __new__(cls, board: str = "8x8") -> "Rules":
        return _rules(Board.parse(board))

    def __reduce__(self) -> tuple[Any, ...]:
        return Rules, (self.board,)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("rules cannot be changed")

    def __repr__(self) -> str:
        return f"Rules(board={self.board!r})"

    def __str__(self) -> str:
        return self.board

    @cached_property
    def start(self) -> Position:
        """The empty board."""
        return Position(self)

    def parse(self, position: str | Position) -> Position:
        """Reads a game's moves. InputError unless all are legal under these rules."""
        if isinstance(position, str):
            return self.start.followed_by(position)
        if not isinstance(position, Position):
            raise InputError(f"a position is text or a Position, not {type(position).__name__}")
        if position.rules is not self:
            raise InputError(f"the position is for the {position.rules} board, not {self}")
        return position

    # The rest is for the package itself, where positions and moves are the states of bits.py.

    description = "twelve shared free pentominoes / any free cells / last move wins"

    @property
    def size(self) -> int:
        return self.width * self.height

    @property
    def longest_game(self) -> int:
        return min(len(self.pieces), self.size // 5)

    @cached_property
    def symmetry(self) -> Symmetry:
        return Symmetry(Board(self.width, self.height))

    @cached_property
    def placements(self) -> tuple[int, ...]:
        """Every first move, ascending: by piece, then by cell mask. Stored data relies on it."""
        moves = []
        for piece in self.pieces:
            used = piece_bit(self.pieces.index(piece))
            for shape in piece.orientations:
                corner = self.cells_at(shape)
                moves += [
                    used | corner << (rank * self.width + file)
                    for rank in range(self.height - max(y for _, y in shape))
                    for file in range(self.width - max(x for x, _ in shape))
                ]
        return tuple(sorted(moves))

    @cached_property
    def placement_index(self) -> dict[int, int]:
        """Where each move stands in `placements`."""
        return {move: index for index, move in enumerate(self.placements)}

    def legal(self, state: int) -> list[int]:
        return list(compress(self.placements, self.legal_flags(state)))

    def legal_flags(self, state: int) -> bytes:
        """For each placement, 1 if it is legal, else 0."""
        digits = bin(self._legal_set(state) | 1 << len(self.placements))[:2:-1]
        return digits.encode().translate(_DIGITS_AS_FLAGS)

    def count_legal(self, state: int) -> int:
        return self._legal_set(state).bit_count()

    def _legal_set(self, state: int) -> int:
        """The legal placements, a bit each."""
        needing, blocked = self._placements_needing, 0
        for bit in each_bit(state):
            blocked |= needing[bit]
        return blocked ^ (1 << len(self.placements)) - 1

    @cached_property
    def _placements_needing(self) -> list[int]:
        """By cell and piece."""
        needing = [0] * (PIECE_SHIFT + len(self.pieces))
        for index, move in enumerate(self.placements):
            placement = 1 << index
            for bit in each_bit(move):
                needing[bit] |= placement
        return needing

    def cells_at(self, points: Iterable[Point]) -> int:
        return sum(1 << (rank * self.width + file) for file, rank in points)

    def move_of(self, state: int) -> Move:
        if (move := self._moves.get(state)) is None:
            points = tuple((c % self.width, c // self.width) for c in each_bit(state & CELLS))
            move = Move(self.pieces[piece_of(state)].name, points, state)
            self._moves[state] = self.moves_by_name[move] = move
            self.moves_by_name[move.partition(":")[2]] = move
        return move

    def position_after(self, moves: Iterable[int]) -> Position:
        """The caller knows the moves to be legal."""
        game = tuple(moves)
        return Position(self, sum(game), tuple(map(self.move_of, game)))

    def position_of(self, state: int) -> Position:
        """One of the games that reach a state; always the same one."""
        if (game := next(self.cuts(state), None)) is None:
            raise InputError(f"no game on the {self} board reaches the state {state:#x}")
        return self.position_after(game)

    def describe(self, state: int) -> str:
        """A state for a message, even one that no game reaches."""
        try:
            return str(self.position_of(state))
        except InputError:
            return f"state {state:#x}"

    def cuts(self, state: int) -> Iterator[tuple[int, ...]]:
        """Every way in which the used pieces tile the covered cells: a state does not say."""
        if not state or state in self.placement_index:
            yield (state,) if state else ()
            return
        lowest, unplaced = state & -state, state & ~CELLS
        while unplaced:
            piece = unplaced & -unplaced
            unplaced ^= piece
            for move in self._placements_from.get(lowest | piece, ()):
                if move & state == move:
                    for others in self.cuts(state ^ move):
                        yield (move, *others)

    def last_moves(self, state: int) -> set[int]:
        """The moves that can have led here. Each gives a parent, `state ^ move`."""
        return {move for cut in self.cuts(state) for move in cut}

    @cached_property
    def _placements_from(self) -> dict[int, list[int]]:
        """By lowest cell and piece."""
        moves: dict[int, list[int]] = {}
        for move in self.placements:
            moves.setdefault(move & -move | move & ~CELLS, []).append(move)
        return moves


_made: dict[Board, Rules] = {}


def _rules(board: Board) -> Rules:
    rules = object.__new__(Rules)
    vars(rules).update(
        vars(board), board=str(board), pieces=PENTOMINOES, moves_by_name={}, _moves={}
    )
    return _made.setdefault(board, rules)


STANDARD = Rules()
"""Golomb's game, which the book and the learned move ordering are for."""
