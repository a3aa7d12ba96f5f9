"""The rules of a game, and the tables that follow from them."""

import threading
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache, reduce
from importlib import import_module
from itertools import accumulate, compress, zip_longest
from operator import and_, getitem
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from pentodb.errors import InputError
from pentodb.game.bits import (
    CELLS,
    PIECE_SHIFT,
    PIECES,
    cells_of,
    each_bit,
    piece_bit,
    piece_of,
    ply_of,
    spread_cells,
)
from pentodb.game.board import Board, cell_name
from pentodb.game.move import Move
from pentodb.game.piece_sets import game_pieces, spell_pieces
from pentodb.game.pieces import PENTOMINOES, Piece, Point
from pentodb.game.position import Position
from pentodb.game.rule_text import describe_rules, read_description, read_hand, read_holes
from pentodb.game.symmetry import Symmetry
from pentodb.game.value import DRAW, LOSS, WIN, Value

if TYPE_CHECKING:
    from pentodb.game.arrays.batches import Batch

RULES_KEPT = 8
"""How many sets of rules keep their tables once they are out of use. A draft meets a thousand."""

_DIGITS_AS_FLAGS = bytes.maketrans(b"01", b"\0\1")


class Rules:
    """A game of the family. With no arguments, Golomb's: the last to place a pentomino wins.

    `pieces` is spelt as for `--pieces`. Nothing may cover the `holes`, such as "d4,e4". With
    `hands`, such as "FILNPT", the first player may place only those, and the second only the rest.
    In `misere` play, who cannot move wins. With `draws`, a game that uses every piece is drawn.
    Equal rules are one object, so they share their tables.
    """

    board: str
    width: int
    height: int
    pieces: tuple[Piece, ...]
    misere: bool
    draws: bool
    blocked: frozenset[int]  # the numbers of the holes
    first_hand: int  # the first player's pieces, as a state; 0 if all are shared
    moves_by_name: dict[str, Move]  # those met so far, also by their cells: they need no parsing
    _moves: dict[int, Move]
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
    ) -> "Rules":
        area, chosen = Board.parse(board), game_pieces(pieces)
        blocked = read_holes(holes or "", area)
        first_hand = 0 if hands is None else read_hand(hands, chosen)
        return _make_rules(area, chosen, blocked, first_hand, bool(misere), bool(draws))

    def __reduce__(self) -> tuple[Any, ...]:
        return _make_rules, self._key

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("rules cannot be changed")

    def __repr__(self) -> str:
        return f"Rules({', '.join(f'{name}={value!r}' for name, value in self.arguments.items())})"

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

    def pack(self, positions: Iterable[str | Position]) -> "Batch":
        """A NumPy array with a row for each position."""
        return _batches().pack(self, positions)

    def unpack(self, batch: "Batch") -> list[Position]:
        """A row records no moves, so each position has those of one game that gets there."""
        return _batches().unpack(self, batch)

    def sample(self, ply: int, count: int, seed: int | None = None) -> "Batch":
        """Positions by random play. A game that ends too early is played again."""
        return _batches().sample(self, ply, count, seed)

    def planes(self, batch: "Batch") -> tuple[Any, Any]:
        """As bools: `covered[row, rank, file]`, from 0 at a1, and `used[row, piece]`."""
        return _batches().planes(self, batch)

    # The rest is for the package itself, where positions and moves are the states of bits.py.

    @staticmethod
    def described(board: str, description: str) -> "Rules":
        return Rules(board, **read_description(description))

    @cached_property
    def description(self) -> str:
        """All but the board, as files record it. Keys depend on it, so its spelling is fixed."""
        return describe_rules(self.arguments)

    def instead_of(self, other: "Rules") -> str:
        """Ends a message that begins "... is for"."""
        if len(self.arguments) == len(other.arguments) == 1:
            return f"the {self} board, not {other}"
        return f"the rules `{' '.join(self.flags)}`, not `{' '.join(other.flags)}`"

    @property
    def size(self) -> int:
        return self.width * self.height

    @cached_property
    def is_classic(self) -> bool:
        """Whether only the board, of up to 64 cells, differs from the standard game."""
        return self.size <= 64 and len(self.arguments) == 1

    @property
    def words(self) -> int:
        """The 64-bit words of a state."""
        return 1 + -(-self.size // 64)

    @cached_property
    def longest_game(self) -> int:
        areas = accumulate(sorted(len(piece.shape) for piece in self.pieces))
        return sum(area <= self.size - len(self.blocked) for area in areas)

    def value_at_end(self, ply: int) -> Value:
        """For the player who cannot move."""
        return DRAW if self.draws and ply == len(self.pieces) else WIN if self.misere else LOSS

    def hand_at(self, ply: int) -> int:
        """The pieces that may be placed, as a state."""
        if not self.first_hand:
            return PIECES
        return PIECES ^ self.first_hand if ply % 2 else self.first_hand

    @cached_property
    def symmetry(self) -> Symmetry:
        return Symmetry(Board(self.width, self.height), self.blocked)

    @cached_property
    def placements(self) -> tuple[int, ...]:
        """Every first move, ascending: by piece, then by cell mask. Stored data relies on it."""
        moves, holes = [], sum(1 << cell for cell in self.blocked)
        for number, piece in enumerate(self.pieces):
            covers = [
                corner << (rank * self.width + file)
                for shape in piece.orientations
                for corner in [sum(1 << (y * self.width + x) for x, y in shape)]
                for rank in range(self.height - max(y for _, y in shape))
                for file in range(self.width - max(x for x, _ in shape))
            ]
            used, covers = piece_bit(number), sorted(cells for cells in covers if not cells & holes)
            moves += [
                used | cells for cells in (covers if self.size <= 64 else map(spread_cells, covers))
            ]
        return tuple(moves)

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
        if self.first_hand:
            state |= piece_bit(len(self.pieces)) - piece_bit(0) & ~self.hand_at(ply_of(state))
        allowed = self._allowed_by_byte
        return reduce(and_, map(getitem, allowed, state.to_bytes(len(allowed), "little")))

    @cached_property
    def _allowed_by_byte(self) -> list["_Allowed"]:
        bits = max(PIECE_SHIFT + len(self.pieces), 64 * self.words * (self.size > 64))
        needing = [0] * (bits + 7 & -8)
        for index, move in enumerate(self.placements):
            placement = 1 << index
            for bit in each_bit(move):
                needing[bit] |= placement
        every = (1 << len(self.placements)) - 1
        return [_Allowed(every, needing[at : at + 8]) for at in range(0, bits, 8)]

    def cells_at(self, points: Iterable[Point]) -> int:
        return spread_cells(sum(1 << (rank * self.width + file) for file, rank in points))

    def move_of(self, state: int) -> Move:
        if (move := self._moves.get(state)) is None:
            points = tuple((c % self.width, c // self.width) for c in each_bit(cells_of(state)))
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
            raise InputError(f"no game on {self} reaches the state {state:#x}")
        if self.first_hand:
            first, second = ([m for m in game if m & self.hand_at(ply)] for ply in (0, 1))
            if len(first) - len(second) not in (0, 1):
                raise InputError(f"no game with these hands reaches the state {state:#x}")
            game = tuple(move for pair in zip_longest(first, second) for move in pair if move)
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
        lowest, unplaced = (cells := state & CELLS) & -cells, state & PIECES
        while unplaced:
            piece = unplaced & -unplaced
            unplaced ^= piece
            for move in self._placements_from.get(lowest | piece, ()):
                if move & state == move:
                    for others in self.cuts(state ^ move):
                        yield (move, *others)

    def last_moves(self, state: int) -> set[int]:
        """The moves that can have led here. Each gives a parent, `state ^ move`."""
        hand = self.hand_at(ply_of(state) - 1)
        return {move for cut in self.cuts(state) for move in cut if move & hand}

    @cached_property
    def _placements_from(self) -> dict[int, list[int]]:
        """By lowest cell and piece."""
        moves: dict[int, list[int]] = {}
        for move in self.placements:
            moves.setdefault(move & CELLS & -(move & CELLS) | move & PIECES, []).append(move)
        return moves


class _Allowed(dict[int, int]):
    """For each value of one byte of a state, the placements that need none of its bits."""

    def __init__(self, every: int, needing: list[int]) -> None:
        self[0], self._needing = every, needing

    def __missing__(self, byte: int) -> int:
        allowed = self[byte] = self[byte & byte - 1] & ~self._needing[next(each_bit(byte))]
        return allowed


def _batches() -> Any:
    return import_module("pentodb.game.arrays.batches")  # only now, as it loads NumPy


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
