"""Answers from what is known, without searching."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from pentodb.errors import ConflictError
from pentodb.game.bits import ply_of
from pentodb.game.value import DRAW, LOSS, UNKNOWN, VALUES, WIN, Value
from pentodb.notation.move import Move
from pentodb.records.score import UNBOUNDED, best_of
from pentodb.rules import PLAYERS, Position, Rules
from pentodb.solve.answers import Answer, MoveValue
from pentodb.store.sources import REPAIR, Known, value_of
from pentodb.store.store import Store

_LISTING_ORDER = {WIN: 0, DRAW: 1, UNKNOWN: 2, LOSS: 3}
NOTHING = Known(UNKNOWN, None, "")


def in_listing_order(moves: Iterable[MoveValue]) -> tuple[MoveValue, ...]:
    """The quickest wins first, and the quickest losses last. Equal moves keep their order."""

    def key(move: MoveValue) -> tuple[int, int]:
        plies = UNBOUNDED if move.plies_left is None else move.plies_left
        return _LISTING_ORDER[move.value], -plies if move.value is LOSS else plies

    return tuple(sorted(moves, key=key))


def make_answer(
    position: Position, known: Known, moves: Iterable[MoveValue] | None = None, legal_moves: int = 0
) -> Answer:
    value, move, source, _, _ = known
    # A frozen dataclass sets its fields one by one, which would be a tenth of a whole lookup.
    answer = object.__new__(Answer)
    vars(answer).update(
        position=str(position),
        ply=position.ply,
        to_move=position.to_move,
        value=value,
        winner=PLAYERS[(position.ply + (value is LOSS)) % 2] if value in (WIN, LOSS) else None,
        move=position.rules.move_of(move) if move else None,
        legal_moves=legal_moves or position.count_moves(),
        source=source or None,
        moves=None if moves is None else in_listing_order(moves),
        _position=position,
        plies_left=known.plies_left,
        line=None,
    )
    return answer


def lacks_move(answer: Answer) -> bool:
    return not answer.move and answer.value in (WIN, DRAW) and answer.legal_moves > 0


def look_up(store: Store, position: Position, *, moves: bool = False, line: bool = False) -> Answer:
    store.refresh()
    rules, state = position.rules, position.state
    legal_moves = rules.count_legal(state)
    known = store.get(state)  # of a finished game too, so that a false value comes to light
    if not legal_moves:
        known = find(store, state)
    listed = None
    if moves:
        after = {move: find(store, state | move) for move in rules.legal(state)}
        known = _with_children(rules, state, known, after) if after else known
        children = child_values(rules, state, known, lambda child: value_of(after[child ^ state]))
        listed = [
            move_value(rules, state, move, after[move] or Known(value, None, ""))
            for move, value in children.items()
        ]
        listed.sort(key=lambda move: move.replies)
    # "rules" means that there is no legal move, so a win by ending the game names no source.
    if known and known.source == "rules" and known.move:
        known = known._replace(source="")
    answer = make_answer(position, known or NOTHING, listed, legal_moves)
    return replace(answer, line=best_play(store, state, known)) if line and known else answer


def best_play(
    store: Store, state: int, known: Known, hints: Mapping[int, int] | None = None
) -> tuple[Move, ...] | None:
    """The moves to the end of the game, if all are stored. `hints` has some, by their states."""
    if known.plies_left is None:
        return None
    line = []
    for left in reversed(range(known.plies_left)):
        best = known.move or (hints or {}).get(state)
        for move in [best] if best else store.rules.legal(state):
            if (after := find(store, state | move)) and after.plies_left == left:
                break
        else:
            return None
        known = after
        line.append(store.rules.move_of(move))
        state |= move
    return tuple(line)


def move_value(rules: Rules, state: int, move: int, after: Known) -> MoveValue:
    plies_left = None if after.plies_left is None else after.plies_left + 1
    replies = rules.count_legal(state | move)
    return MoveValue(rules.move_of(move), after.value.opposite, replies, plies_left)


def find(store: Store, state: int) -> Known | None:
    """What the rules say of a finished game, else what is stored."""
    if store.rules.count_legal(state):
        return store.get(state)
    return Known(store.rules.value_at_end(ply_of(state)), None, "rules", 0, 0)


def child_values(
    rules: Rules, state: int, known: Known | None, stored: Callable[[int], Value]
) -> dict[int, Value]:
    """By move, the next position's value: what `known` implies of it, else what is `stored`."""
    if value_of(known) is LOSS:
        return dict.fromkeys(rules.legal(state), WIN)
    best = set(rules.symmetry.images(state | known.move)) if known and known.move else ()
    after = value_of(known).opposite
    return {m: after if state | m in best else stored(state | m) for m in rules.legal(state)}


def _with_children(
    rules: Rules, state: int, known: Known | None, after: dict[int, Known | None]
) -> Known | None:
    """What is `known`, which the children must bear out; else what follows from them."""
    ply = ply_of(state)
    options = {move: -(child or NOTHING).score(ply + 1) for move, child in after.items()}
    score = best_of(options.values())
    if known and (score & known.score(ply)).is_empty:
        raise ConflictError(
            f"the {known.source} has {rules.describe(state)} as {known.say()}, which the positions "
            f"after it rule out; {REPAIR}"
        )
    if known or (value := VALUES[score.value]) is UNKNOWN:
        return known
    move = None if value is LOSS else next(m for m in options if options[m].low == score.low)
    sources = {child.source for child in ([after[move]] if move else after.values()) if child}
    source = sources.pop() if len(sources) == 1 else "database"
    return Known(value, move, source, *score.lengths(ply))
