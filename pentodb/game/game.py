"""The rules of play, with positions and moves as the states of bits.py."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property, lru_cache, reduce, wraps
from itertools import accumulate, compress, zip_longest
from operator import and_, getitem
from typing import Any, TypeVar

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
from pentodb.game.board import Board
from pentodb.game.move import START, Move
from pentodb.game.pieces import PENTOMINOES, Piece, Point
from pentodb.game.symmetry import Symmetry
from pentodb.game.value import DRAW, LOSS, WIN, Value

Result = TypeVar("Result")

RULES_KEPT = 8
"""How many sets of rules keep their caches when out of use. A draft goes through a thousand."""

_DIGITS_AS_FLAGS = bytes.maketrans(b"01", b"\0\1")


@lru_cache(RULES_KEPT)
def _shared_by(geometry: Hashable) -> dict[str, Any]:
    return {}


def _shared(work: Callable[["Game"], Result]) -> "cached_property[Result]":
    """A cached property that all games with the same board, holes and pieces work out only once."""

    @wraps(work)
    def get(game: "Game") -> Result:
        known = _shared_by((game.width, game.height, game.blocked, game.pieces))
        return known.get(work.__name__) or known.setdefault(work.__name__, work(game))

    return cached_property(get)


class Game:
    """It names moves, but reads no text. The subclass `Rules` sets these fields."""

    width: int
    height: int
    pieces: tuple[Piece, ...]
    misere: bool
    draws: bool
    blocked: frozenset[int]  # the numbers of the holes
    first_hand: int  # the first player's pieces, as a state; 0 if all are shared
    moves_by_name: dict[str, Move]  # those met so far, also by their cells: they need no parsing
    _moves: dict[int, Move]

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("rules cannot be changed")

    @property
    def size(self) -> int:
        return self.width * self.height

    @cached_property
    def is_classic(self) -> bool:
        """Whether only the board, of up to 64 cells, differs from the standard game."""
        varies = self.blocked or self.first_hand or self.misere or self.draws
        return self.size <= 64 and self.pieces == PENTOMINOES and not varies

    @cached_property
    def is_standard(self) -> bool:
        return self.is_classic and self.width == self.height == 8

    @property
    def words(self) -> int:
        """How many 64-bit words a state takes."""
        return 1 + -(-self.size // 64)

    @cached_property
    def longest_game(self) -> int:
        areas = accumulate(sorted(len(piece.shape) for piece in self.pieces))
        return sum(area <= self.size - len(self.blocked) for area in areas)

    def value_at_end(self, ply: int) -> Value:
        """The value of a finished game, for the player who cannot move."""
        return DRAW if self.draws and ply == len(self.pieces) else WIN if self.misere else LOSS

    def hand_at(self, ply: int) -> int:
        """The pieces that belong to the player to move, as a state. It includes those used."""
        if not self.first_hand:
            return PIECES
        return PIECES ^ self.first_hand if ply % 2 else self.first_hand

    @_shared
    def symmetry(self) -> Symmetry:
        return Symmetry(Board(self.width, self.height), self.blocked)

    @_shared
    def placements(self) -> tuple[int, ...]:
        """Every move, sorted by piece and then by cells. Stored data and actions use this order."""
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

    @_shared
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

    @_shared
    def _allowed_by_byte(self) -> list["_Allowed"]:
        bits = max(PIECE_SHIFT + len(self.pieces), 64 * self.words * (self.size > 64))
        needing = [0] * (bits + 7 & -8)
        for index, move in enumerate(self.placements):
            placement = 1 << index
            for bit in each_bit(move):
                needing[bit] |= placement
        every = (1 << len(self.placements)) - 1
        return [_Allowed(every, needing[at : at + 8]) for at in range(0, bits, 8)]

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

    def cells_at(self, points: Iterable[Point]) -> int:
        return spread_cells(sum(1 << (rank * self.width + file) for file, rank in points))

    def game_to(self, state: int) -> tuple[int, ...] | None:
        """The moves of one game that reaches a state, always the same one. None if none does."""
        game = next(self.cuts(state), None)
        if game is None or not self.first_hand:
            return game
        first, second = ([m for m in game if m & self.hand_at(ply)] for ply in (0, 1))
        if len(first) - len(second) not in (0, 1):
            return None
        return tuple(move for pair in zip_longest(first, second) for move in pair if move)

    def cuts(self, state: int) -> Iterator[tuple[int, ...]]:
        """Every way to split a state into moves. It does not record which piece lies where."""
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

    @_shared
    def _placements_from(self) -> dict[int, list[int]]:
        """The placements, keyed by a state that has only their lowest cell and their piece."""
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
