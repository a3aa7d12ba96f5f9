"""Answers from what is known, without searching."""

from collections.abc import Iterable
from functools import cache

from pentodb.game.bits import PIECE_SHIFT, each_bit
from pentodb.game.board import Board
from pentodb.game.notation import format_move
from pentodb.game.pieces import LETTERS
from pentodb.game.position import PLAYERS, Position
from pentodb.game.symmetry import symmetry_of
from pentodb.solve.answers import LOSS, UNKNOWN, WIN, Answer, MoveValue
from pentodb.store.store import Fact, Knowledge

_LISTING_ORDER = {WIN: 0, UNKNOWN: 1, LOSS: 2}


@cache
def _blocked_by_bit(board: Board) -> list[int]:
    """For each cell and piece, the placements that need it, as a set of bits."""
    blocked = [0] * (PIECE_SHIFT + len(LETTERS))
    for index, move in enumerate(board.placements):
        placement = 1 << index
        for bit in each_bit(move):
            blocked[bit] |= placement
    return blocked


def count_moves(board: Board, state: int) -> int:
    """`len(board.legal_moves(state))`, many times faster."""
    blocked_by, blocked = _blocked_by_bit(board), 0
    for bit in each_bit(state):
        blocked |= blocked_by[bit]
    return len(board.placements) - blocked.bit_count()


def make_answer(
    position: Position,
    value: str,
    move: int | None,
    source: str | None,
    moves: Iterable[MoveValue] | None = None,
) -> Answer:
    """`moves` keep their order, except that winning moves go first and losing ones last."""
    winners = {WIN: position.to_move, LOSS: PLAYERS[1 - position.ply % 2]}
    listed = None if moves is None else sorted(moves, key=lambda m: _LISTING_ORDER[m.value])
    return Answer(
        position=str(position),
        ply=position.ply,
        to_move=position.to_move,
        value=value,
        winner=winners.get(value),
        move=None if move is None else format_move(position.board, move),
        legal_moves=count_moves(position.board, position.state),
        source=source,
        moves=None if listed is None else tuple(listed),
        _position=position,
    )


def look_up(knowledge: Knowledge, position: Position, *, moves: bool = False) -> Answer:
    board, state = position.board, position.state
    fact = _fact(knowledge, state)
    listed = None
    if moves:
        after = {move: _fact(knowledge, state | move) for move in board.legal_moves(state)}
        fact = fact or _backed_up(after)
        listed = [
            MoveValue(format_move(board, move), value, count_moves(board, state | move))
            for move, value in _move_values(board, state, fact, after).items()
        ]
        listed.sort(key=lambda move: move.replies)
    if fact is None:
        return make_answer(position, UNKNOWN, None, None, listed)
    # "rules" means that there is no legal move, so a win by ending the game names no source.
    source = None if fact.source == "rules" and fact.move else fact.source
    return make_answer(position, LOSS if fact.move is None else WIN, fact.move, source, listed)


def _fact(knowledge: Knowledge, state: int) -> Fact | None:
    return knowledge.get(state) if count_moves(knowledge.board, state) else Fact(None, "rules")


def _backed_up(after: dict[int, Fact | None]) -> Fact | None:
    """What a position's children say of it."""
    known = {move: fact for move, fact in after.items() if fact}
    for move, fact in known.items():
        if fact.move is None:
            return Fact(move, fact.source)
    if len(known) < len(after):
        return None
    return Fact(None, "book" if all(f.source == "book" for f in known.values()) else "database")


def _move_values(
    board: Board, state: int, fact: Fact | None, after: dict[int, Fact | None]
) -> dict[int, str]:
    if fact and fact.move is None:
        return dict.fromkeys(after, LOSS)
    lost = symmetry_of(board).images(state | fact.move) if fact and fact.move else []
    values = {}
    for move, child in after.items():
        if state | move in lost or (child and child.move is None):
            values[move] = WIN
        else:
            values[move] = LOSS if child else UNKNOWN
    return values
