"""A position, together with the moves that reached it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pentodb.errors import InputError
from pentodb.game.move import Move
from pentodb.game.notation import read_moves
from pentodb.game.pieces import read_pieces
from pentodb.game.typed import START

if TYPE_CHECKING:
    from pentodb.game.rules import Rules

PLAYERS = ("first", "second")


@dataclass(frozen=True, repr=False, slots=True)
class Position:
    """Comes from `Rules.start`, `Rules.parse` or another position.

    Two are equal if their covered cells and used pieces are, whatever the moves. Those of a drawn
    board are not `in_order`.
    """

    rules: Rules
    state: int = 0
    moves: tuple[Move, ...] = field(default=(), compare=False)
    in_order: bool = field(default=True, compare=False)

    def __str__(self) -> str:
        return " ".join(self.moves) or START

    def __repr__(self) -> str:
        return f"{self.rules!r}.parse({str(self)!r})"

    @property
    def ply(self) -> int:
        """The number of moves made."""
        return len(self.moves)

    @property
    def to_move(self) -> str:
        """The player whose turn it is: "first" or "second"."""
        return PLAYERS[len(self.moves) % 2]

    def legal_moves(self, pieces: str | None = None) -> list[Move]:
        """All of them, or only those of some `pieces`, such as "LN"."""
        moves = map(self.rules.move_of, self.rules.legal(self.state))
        if pieces is None:
            return list(moves)
        names = {piece.name for piece in read_pieces(pieces, self.rules.pieces)}
        return [move for move in moves if move.piece in names]

    def count_moves(self) -> int:
        """`len(legal_moves())`, many times faster."""
        return self.rules.count_legal(self.state)

    def is_over(self) -> bool:
        return not self.count_moves()

    def play(self, move: str) -> Position:
        """The position after a `Move`, or after one move as text. InputError if it is illegal."""
        after = self.followed_by(move)
        if (count := after.ply - self.ply) != 1:
            raise InputError(f"type one move, not {count}")
        return after

    def undo(self) -> Position:
        """The position before the last move."""
        if not self.moves:
            raise InputError("there is no move to take back")
        return Position(
            self.rules, self.state ^ self.moves[-1].state, self.moves[:-1], self.in_order
        )

    def canonical(self) -> Position:
        """The same game, turned or flipped to the one form that all its images share."""
        symmetry = self.rules.symmetry
        _, turn = symmetry.orient(self.state)
        image = self.rules.position_after(symmetry.apply(turn, move.state) for move in self.moves)
        return Position(self.rules, image.state, image.moves, self.in_order)

    def followed_by(self, text: str) -> Position:
        state, moves, in_order = read_moves(self.rules, text, self.state, self.moves)
        return Position(self.rules, state, moves, in_order and self.in_order)
