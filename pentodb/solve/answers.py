"""What pentodb says about a position. The fields are those of the JSON output."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from pentodb.game.move import Move
from pentodb.game.value import DRAW, LOSS, UNKNOWN, WIN, Value
from pentodb.records.score import UNBOUNDED
from pentodb.results import Result
from pentodb.rules import PLAYERS, Position, Rules
from pentodb.store.sources import Known

_LISTING_ORDER = {WIN: 0, DRAW: 1, UNKNOWN: 2, LOSS: 3}


@dataclass(frozen=True)
class MoveValue(Result):
    """A legal move. `value` is for the player who makes it, and `plies_left` includes it."""

    move: Move
    value: Value
    replies: int
    plies_left: int | None = None


@dataclass(frozen=True)
class Answer(Result):
    """A position's value for the player to move, and a move that wins or draws if there is one.

    `plies_left` is the length of best play, if known, and `line` such play, if it was asked for.
    """

    position: str
    ply: int
    to_move: str
    value: Value
    winner: str | None
    move: Move | None
    legal_moves: int
    source: str | None
    moves: tuple[MoveValue, ...] | None
    _position: Position = field(repr=False, compare=False)
    plies_left: int | None = None
    line: tuple[Move, ...] | None = None

    def to_dict(self) -> dict[str, Any]:
        fields = super().to_dict()
        for optional in ("moves", "line"):
            if fields[optional] is None:
                del fields[optional]
        return fields

    def to_svg(self) -> str:
        """A picture of the position, with its `move` marked."""
        from pentodb.render.svg import position_svg

        return position_svg(self._position, self.move)

    _repr_svg_ = to_svg


def in_listing_order(moves: Iterable[MoveValue]) -> tuple[MoveValue, ...]:
    """The quickest wins first, and the quickest losses last; then by fewest replies."""

    def key(move: MoveValue) -> tuple[int, ...]:
        plies = UNBOUNDED if move.plies_left is None else move.plies_left
        order = _LISTING_ORDER[move.value], -plies if move.value is LOSS else plies
        return *order, move.replies, move.move.state

    return tuple(sorted(moves, key=key))


def make_answer(
    position: Position, known: Known, moves: Iterable[MoveValue] | None = None, legal_moves: int = 0
) -> Answer:
    (value, move, source, _, _), ply = known, len(position.moves)
    # A frozen dataclass sets its fields one by one, which would be a tenth of a whole lookup.
    answer = object.__new__(Answer)
    fields = {
        "position": str(position),
        "ply": ply,
        "to_move": PLAYERS[ply % 2],
        "value": value,
        "winner": PLAYERS[(ply + (value is LOSS)) % 2] if value is WIN or value is LOSS else None,
        "move": position.rules.move_of(move) if move else None,
        "legal_moves": legal_moves or position.count_moves(),
        "source": source or None,
        "moves": None if moves is None else in_listing_order(moves),
        "_position": position,
        "plies_left": known.plies_left,
        "line": None,
    }
    object.__setattr__(answer, "__dict__", fields)
    return answer


def lacks_move(found: Answer | Known) -> bool:
    """Whether it needs a move and has none, unless its game is over."""
    return not found.move and found.value in (WIN, DRAW)


def move_value(rules: Rules, move: int, after: Known, replies: int) -> MoveValue:
    plies_left = None if after.plies_left is None else after.plies_left + 1
    return MoveValue(rules.move_of(move), after.value.opposite, replies, plies_left)
