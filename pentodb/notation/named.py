"""A game together with the names of its moves and of its rules."""

from functools import cached_property
from typing import Any

from pentodb.game.bits import cells_of, each_bit, piece_bit, piece_of
from pentodb.game.board import cell_name
from pentodb.game.game import Game
from pentodb.game.pieces import PENTOMINOES
from pentodb.notation.move import Move
from pentodb.notation.piece_sets import spell_pieces
from pentodb.notation.rule_text import describe_rules
from pentodb.notation.typed import START


class NamedGame(Game):
    board: str
    moves_by_name: dict[str, Move]  # those met so far, also by their cells: they need no parsing
    _moves: dict[int, Move]

    def __str__(self) -> str:
        return " ".join(self.flags[1:])

    @property
    def holes(self) -> tuple[str, ...]:
        """Their names, such as "d4"."""
        return tuple(cell_name(divmod(cell, self.width)[::-1]) for cell in sorted(self.blocked))

    @property
    def hands(self) -> tuple[tuple[str, ...], ...] | None:
        """The names of the first player's pieces and of the second's; None if they are shared."""
        if not self.first_hand:
            return None
        return tuple(
            tuple(p.name for n, p in enumerate(self.pieces) if self.hand_at(ply) & piece_bit(n))
            for ply in (0, 1)
        )

    @property
    def arguments(self) -> dict[str, Any]:
        """The board, and whatever else is not standard: `Rules(**arguments)` is these rules."""
        hand = self.hands[0] if self.hands else ()
        arguments = {
            "board": self.board,
            "pieces": self.pieces != PENTOMINOES and spell_pieces(self.pieces),
            "holes": ",".join(self.holes),
            "hands": ("," if any(len(name) > 1 for name in hand) else "").join(hand),
            "misere": self.misere,
            "draws": self.draws,
        }
        return {name: value for name, value in arguments.items() if value}

    @property
    def flags(self) -> list[str]:
        """The same, as words of a command."""
        pairs = ((f"--{name}", value) for name, value in self.arguments.items())
        return [word for pair in pairs for word in pair if word is not True]

    @cached_property
    def description(self) -> str:
        """All but the board, as files record it. Keys depend on it, so its spelling is fixed."""
        return describe_rules(self.arguments)

    def instead_of(self, other: "NamedGame") -> str:
        """Ends a message that begins "... is for"."""
        if len(self.arguments) == len(other.arguments) == 1:
            return f"the {self} board, not {other}"
        return f"the rules `{' '.join(self.flags)}`, not `{' '.join(other.flags)}`"

    def move_of(self, state: int) -> Move:
        if (move := self._moves.get(state)) is None:
            points = tuple((c % self.width, c // self.width) for c in each_bit(cells_of(state)))
            move = Move(self.pieces[piece_of(state)].name, points, state)
            self._moves[state] = self.moves_by_name[move] = move
            self.moves_by_name[move.partition(":")[2]] = move
        return move

    def describe(self, state: int) -> str:
        """A state for a message, even one that no game reaches."""
        if (game := self.game_to(state)) is None:
            return f"state {state:#x}"
        return " ".join(map(self.move_of, game)) or START
