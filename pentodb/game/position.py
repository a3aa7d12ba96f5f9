"""A position together with the moves that reached it."""

from dataclasses import dataclass

from pentodb.errors import InputError
from pentodb.game.bits import CELLS, each_bit, piece_of
from pentodb.game.board import Board
from pentodb.game.cuts import cuts
from pentodb.game.notation import format_moves, parse_moves
from pentodb.game.pieces import LETTERS

PLAYERS = ("first", "second")


@dataclass(frozen=True)
class Position:
    board: Board
    moves: tuple[int, ...] = ()

    @classmethod
    def parse(cls, board: Board, text: str) -> "Position":
        return cls(board, parse_moves(board, text))

    @classmethod
    def from_state(cls, board: Board, state: int) -> "Position":
        """One of the games that reach `state`; always the same one."""
        moves = next(cuts(board, state), None)
        if moves is None:
            raise InputError(f"no game on the {board} board reaches the state {state:#x}")
        return cls(board, moves)

    def __str__(self) -> str:
        return format_moves(self.board, self.moves)

    @property
    def state(self) -> int:
        return sum(self.moves)

    @property
    def ply(self) -> int:
        return len(self.moves)

    @property
    def to_move(self) -> str:
        return PLAYERS[self.ply % 2]

    def play(self, move: int) -> "Position":
        """The position after a move that the caller knows to be legal."""
        return Position(self.board, (*self.moves, move))

    def letters(self) -> dict[int, str]:
        """The piece on each covered cell."""
        return {c: LETTERS[piece_of(move)] for move in self.moves for c in each_bit(move & CELLS)}
