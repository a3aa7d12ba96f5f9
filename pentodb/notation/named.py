"""A game together with the spelling of its rules."""

from functools import cached_property
from typing import Any

from pentodb.game.bits import piece_bit
from pentodb.game.board import cell_name
from pentodb.game.game import Game
from pentodb.game.pieces import PENTOMINOES
from pentodb.notation.piece_sets import spell_pieces
from pentodb.notation.rule_text import describe_rules


class NamedGame(Game):
    board: str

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
