"""The public `Rules` and `Position`, which join the game itself and its notation."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, SupportsIndex
from weakref import WeakValueDictionary

from pentodb.errors import InputError
from pentodb.game.board import Board
from pentodb.game.game import RULES_KEPT
from pentodb.game.move import Move
from pentodb.game.pieces import Piece, read_pieces
from pentodb.notation.games import read_moves
from pentodb.notation.named import NamedGame
from pentodb.notation.piece_sets import game_pieces
from pentodb.notation.rule_text import read_description, read_hand, read_holes
from pentodb.notation.typed import START
from pentodb.whole_numbers import whole_number

if TYPE_CHECKING:
    from pentodb.game.arrays.batches import Batch
    from pentodb.game.arrays.rules import Flags, Numbers

PLAYERS = ("first", "second")


class Rules(NamedGame):
    """A game of the family. With no arguments, Golomb's: the last to place a pentomino wins.

    `pieces` is spelt as for `--pieces`. Nothing may cover the `holes`, such as "d4,e4". With
    `hands`, such as "FILNPT", the first player may place only those, and the second only the rest.
    In `misere` play, a player who cannot move wins. With `draws`, placing every piece is a draw.
    Equal rules are one object, so they share what is worked out from them.
    """

    _key: tuple[Any, ...]

    def __new__(
        cls,
        board: str = "8x8",
        *,
        pieces: str = "pentominoes",
        holes: str | Iterable[str] | None = None,
        hands: str | Iterable[str] | None = None,
        misere: bool = False,
        draws: bool = False,
    ) -> Rules:
        area, chosen = Board.parse(board), game_pieces(pieces)
        blocked = read_holes(holes or "", area)
        first_hand = 0 if hands is None else read_hand(hands, chosen)
        return _make_rules(area, chosen, blocked, first_hand, bool(misere), bool(draws))

    def __reduce__(self) -> tuple[Any, ...]:
        return _make_rules, self._key

    def __repr__(self) -> str:
        return f"Rules({', '.join(f'{name}={value!r}' for name, value in self.arguments.items())})"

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
            raise InputError(f"the position is for {position.rules.instead_of(self)}")
        return position

    @cached_property
    def actions(self) -> tuple[Move, ...]:
        """Every move. Its index is its action, which is the same in every release."""
        return tuple(map(self.move_of, self.placements))

    # These import what they need when called, so that a lookup never loads NumPy.

    def pack(self, positions: Iterable[str | Position]) -> Batch:
        """A NumPy array with a row for each position."""
        from pentodb.game.arrays.batches import pack

        states = []
        for number, position in enumerate(each_of(positions, "pack")):
            try:
                states.append(self.parse(position).state)
            except InputError as error:
                raise InputError(f"position {number}: {error}") from None
        return pack(self, states)

    def unpack(self, batch: Batch) -> list[Position]:
        """A row records no moves, so each position gets the moves of some game that reaches it."""
        from pentodb.game.arrays.batches import unpack

        return list(map(self.position_after, unpack(self, batch)))

    def sample(self, ply: int, count: int, seed: int | None = None) -> Batch:
        """Positions by random play. A game that ends too early is played again."""
        from pentodb.game.arrays.batches import sample

        return sample(self, ply, count, seed)

    def canonical(self, batch: Batch) -> Batch:
        """A new batch, with each row in the one form that its rotations and flips share."""
        from pentodb.game.arrays.batches import canonical

        return canonical(self, batch)

    def planes(self, batch: Batch) -> tuple[Any, Any]:
        """As bools: `covered[row, rank, file]`, from 0 at a1, and `used[row, piece]`."""
        from pentodb.game.arrays.batches import planes

        return planes(self, batch)

    def masks(self, batch: Batch) -> Flags:
        """For each row and each action, whether it is legal."""
        from pentodb.game.arrays.batches import masks

        return masks(self, batch)

    def step(self, batch: Batch, actions: Any) -> Batch:
        """A new batch, after one action in each row. InputError names a row where it is illegal."""
        from pentodb.game.arrays.batches import step

        return step(self, batch, actions)

    @cached_property
    def action_symmetries(self) -> Numbers:
        """For each rotation or flip that keeps the holes in place, the image of each action."""
        from pentodb.game.arrays.batches import action_symmetries

        images = action_symmetries(self)
        images.flags.writeable = False
        return images

    # The rest is for the package itself, where positions and moves are the states of bits.py.

    @staticmethod
    def described(board: str, description: str) -> Rules:
        return Rules(board, **read_description(description))

    def position_after(self, moves: Iterable[int]) -> Position:
        """It does not check that the moves are legal."""
        game = tuple(moves)
        return Position(self, sum(game), tuple(map(self.move_of, game)))

    def position_of(self, state: int) -> Position:
        """One of the games that reach a state; always the same one."""
        if (game := self.game_to(state)) is None:
            raise InputError(f"no game under these rules reaches the state {state:#x}")
        return self.position_after(game)


@dataclass(frozen=True, repr=False, slots=True)
class Position:
    """Comes from `Rules.start`, `Rules.parse` or another position.

    Two are equal if their covered cells and used pieces are, whatever the moves. `in_order` is
    False if it was read from a drawn board, which does not show the order of the moves.
    """

    rules: Rules
    state: int = 0
    moves: tuple[Move, ...] = field(default=(), compare=False)
    in_order: bool = field(default=True, compare=False)

    def __str__(self) -> str:
        return " ".join(self.moves) or START

    def __repr__(self) -> str:
        return f"{self.rules!r}.parse({str(self)!r})"

    def __deepcopy__(self, memo: object) -> Position:
        return self  # it never changes, and game libraries copy their states all the time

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

    def play(self, move: str | SupportsIndex) -> Position:
        """The position after a `Move`, an action, or one move as text. InputError if illegal."""
        if not isinstance(move, str):
            placements = self.rules.placements
            action = whole_number(move, "an action", 0, len(placements) - 1)
            move = self.rules.move_of(placements[action])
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
        """The same game, rotated or flipped to the one form that all its images share."""
        symmetry = self.rules.symmetry
        _, number = symmetry.orient(self.state)
        image = self.rules.position_after(symmetry.apply(number, move.state) for move in self.moves)
        return Position(self.rules, image.state, image.moves, self.in_order)

    def followed_by(self, text: str) -> Position:
        state, moves, in_order = read_moves(self.rules, text, self.state, self.moves)
        return Position(self.rules, state, moves, in_order and self.in_order)


def each_of(positions: Iterable[str | Position], caller: str) -> Iterator[str | Position]:
    """InputError unless the caller was given some kind of list."""
    if isinstance(positions, str | Position):
        raise InputError(f"`{caller}` takes a list of positions, not one")
    try:
        return iter(positions)
    except TypeError:
        kind = type(positions).__name__
        raise InputError(f"`{caller}` takes a list of positions, not {kind}") from None


_making = threading.Lock()
_made: WeakValueDictionary[object, Rules] = WeakValueDictionary()


@lru_cache(RULES_KEPT)
def _make_rules(
    board: Board,
    pieces: tuple[Piece, ...],
    blocked: frozenset[int],
    first_hand: int,
    misere: bool,
    draws: bool,
) -> Rules:
    key = board, pieces, blocked, first_hand, misere, draws
    rules = object.__new__(Rules)
    vars(rules).update(vars(board), board=str(board), pieces=pieces, blocked=blocked)
    vars(rules).update(first_hand=first_hand, misere=misere, draws=draws)
    vars(rules).update(moves_by_name={}, _moves={}, _key=key)
    with _making:
        return _made.setdefault(key, rules)


STANDARD = Rules()
"""Golomb's game, which the book and the learned move ordering are for."""
