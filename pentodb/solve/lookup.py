"""Answers from what is known, without searching."""

from collections.abc import Callable, Iterable

from pentodb.game.position import PLAYERS, Position
from pentodb.game.rules import Rules
from pentodb.game.value import LOSS, UNKNOWN, WIN, Value, back_up
from pentodb.solve.answers import Answer, MoveValue
from pentodb.store.store import Known, Store, value_of

_LISTING_ORDER = {WIN: 0, UNKNOWN: 1, LOSS: 2}
_GAME_OVER = Known(LOSS, None, "rules")


def make_answer(
    position: Position,
    value: Value,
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
        move=position.rules.move_of(move) if move else None,
        legal_moves=position.count_moves(),
        source=source,
        moves=None if listed is None else tuple(listed),
        _position=position,
    )


def look_up(store: Store, position: Position, *, moves: bool = False) -> Answer:
    store.refresh()
    rules, state = position.rules, position.state
    known, listed = find(store, state), None
    if moves:
        after = {move: find(store, state | move) for move in rules.legal(state)}
        known = known or _backed_up(after)
        children = child_values(rules, state, known, lambda child: value_of(after[child ^ state]))
        listed = [
            MoveValue(rules.move_of(move), value.opposite, rules.count_legal(state | move))
            for move, value in children.items()
        ]
        listed.sort(key=lambda move: move.replies)
    if known is None:
        return make_answer(position, UNKNOWN, None, None, listed)
    # "rules" means that there is no legal move, so a win by ending the game names no source.
    source = None if known.source == "rules" and known.move else known.source
    return make_answer(position, known.value, known.move, source, listed)


def find(store: Store, state: int) -> Known | None:
    """What the rules say of a finished game, else what is stored."""
    return store.get(state) if store.rules.count_legal(state) else _GAME_OVER


def child_values(
    rules: Rules, state: int, known: Known | None, stored: Callable[[int], Value]
) -> dict[int, Value]:
    """By move, the next position's value: what `known` implies of it, else what is `stored`."""
    if value_of(known) is LOSS:
        return dict.fromkeys(rules.legal(state), WIN)
    lost = set(rules.symmetry.images(state | known.move)) if known and known.move else ()
    return {m: LOSS if state | m in lost else stored(state | m) for m in rules.legal(state)}


def _backed_up(after: dict[int, Known | None]) -> Known | None:
    value, move = back_up((move, value_of(child)) for move, child in after.items())
    deciding = [after[move]] if move else after.values()
    sources = {child.source for child in deciding if child}
    if value is UNKNOWN:
        return None
    return Known(value, move, sources.pop() if len(sources) == 1 else "database")
