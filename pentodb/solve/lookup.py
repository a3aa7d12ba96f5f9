"""Answers from what is known, and in a strongly solved game from the probe."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial

from pentodb.errors import ConflictError
from pentodb.game.bits import ply_of
from pentodb.game.move import Move
from pentodb.game.value import DRAW, LOSS, UNKNOWN, VALUES, WIN, Value
from pentodb.records.score import UNBOUNDED, best_of
from pentodb.rules import PLAYERS, Position, Rules
from pentodb.solve.answers import Answer, MoveValue
from pentodb.stop import Stop
from pentodb.store.sources import REPAIR, Known, known_from, value_of
from pentodb.store.store import Store

_LISTING_ORDER = {WIN: 0, DRAW: 1, UNKNOWN: 2, LOSS: 3}
LOOKUPS_WITHOUT_ARRAYS, _FEWEST_IN_AN_ARRAY = 8192, 32
NOTHING = Known(UNKNOWN, None, "")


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


def lacks_move(answer: Answer) -> bool:
    return not answer.move and answer.value in (WIN, DRAW) and answer.legal_moves > 0


def look_up(
    store: Store,
    position: Position,
    *,
    moves: bool = False,
    line: bool = False,
    probing: bool = True,
    stop: Stop | None = None,
) -> Answer:
    """With `line` it gives best play too, and a probe finds lengths."""
    store.refresh()
    rules, state = position.rules, position.state
    legal_moves = rules.count_legal(state)
    known = store.known.get(state) or NOTHING  # of a finished game too, so that a false value shows
    if not legal_moves:
        known = ending_at(rules, position.ply)
    elif probing and known.lacks(line) and store.stored_plies:
        [known] = probed(store, [state], [known], line, stop)
    listed = None
    if moves:
        known, listed = _with_moves(store, state, known, line, probing, stop)
    answer = make_answer(position, known, listed, legal_moves)
    if not line or known.plies_left is None:
        return answer
    played = best_play(store, state, known)
    if played is None and probing and store.probes(position.ply):
        played = line_by_probe(rules, state, known, stop)
    return replace(answer, line=played)


def _with_moves(
    store: Store, state: int, known: Known, length: bool, probing: bool, stop: Stop | None
) -> tuple[Known, list[MoveValue]]:
    """Each move's value. The position and its children each tell something of the other."""
    rules = store.rules
    moves = rules.legal(state)
    found, replies = look_up_states(store, states := [state | move for move in moves])
    found = probed(store, states, found, length, stop) if probing else found
    after = dict(zip(moves, found, strict=True))
    known = _with_children(store, state, known, after) if after else known
    if NOTHING in found:
        implied = child_values(rules, state, known, lambda _: UNKNOWN).values()
        found = [
            own if own.source else Known(v, None, "") for own, v in zip(found, implied, strict=True)
        ]
    return known, list(map(partial(move_value, rules, state), moves, found, replies))


def probed(
    store: Store,
    states: list[int],
    known: list[Known],
    length: bool,
    stop: Stop | None = None,
    workers: int | None = 1,
) -> list[Known]:
    """What is `known` of each state, with what the probe adds where that is too little."""
    rows = [row for row, each in enumerate(known) if each.lacks(length)]
    first = store.stored_plies if rows else None
    if first and (rows := [row for row in rows if ply_of(states[row]) >= first]):
        from pentodb.solve.probe import probe_states  # only now, since it loads NumPy

        known = known.copy()
        found = probe_states(store.rules, [states[row] for row in rows], length, stop, workers)
        for row, new in zip(rows, found, strict=True):
            known[row] = store.known.joined(states[row], known[row], new)
    return known


def line_by_probe(rules: Rules, state: int, known: Known, stop: Stop | None) -> tuple[Move, ...]:
    from pentodb.solve.probe import probe_line

    return tuple(map(rules.move_of, probe_line(rules, state, known.move, stop)))


def look_up_states(store: Store, states: list[int]) -> tuple[list[Known], list[int]]:
    """`find` for each, and its number of legal moves.

    Arrays are far quicker, but take a while to load, so the first few thousand go without.
    """
    found: Iterable[Known | None]
    rules, store.lookups = store.rules, store.lookups + len(states)
    if store.lookups < LOOKUPS_WITHOUT_ARRAYS or len(states) < _FEWEST_IN_AN_ARRAY:
        found, counts = map(store.get, states), list(map(rules.count_legal, states))
    else:
        from pentodb.game.arrays.rules import array_rules

        rows = array_rules(rules).rows(states)
        found, counts = store.known.get_many(rows), array_rules(rules).count_legal(rows).tolist()
    each = zip(states, found, counts, strict=True)
    return [(k or NOTHING) if n else ending_at(rules, ply_of(s)) for s, k, n in each], counts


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


def move_value(rules: Rules, state: int, move: int, after: Known, replies: int = 0) -> MoveValue:
    plies_left = None if after.plies_left is None else after.plies_left + 1
    replies = replies or rules.count_legal(state | move)
    return MoveValue(rules.move_of(move), after.value.opposite, replies, plies_left)


def find(store: Store, state: int) -> Known | None:
    """What the rules say of a finished game, else what is stored."""
    if store.rules.count_legal(state):
        return store.get(state)
    return ending_at(store.rules, ply_of(state))


def ending_at(rules: Rules, ply: int) -> Known:
    return Known(rules.value_at_end(ply), None, "rules", 0, 0)


def child_values(
    rules: Rules, state: int, known: Known | None, stored: Callable[[int], Value]
) -> dict[int, Value]:
    """By move, the next position's value: what `known` implies of it, else what is `stored`."""
    if value_of(known) is LOSS:
        return dict.fromkeys(rules.legal(state), WIN)
    best = set(rules.symmetry.images(state | known.move)) if known and known.move else ()
    after = value_of(known).opposite
    return {m: after if state | m in best else stored(state | m) for m in rules.legal(state)}


def _with_children(store: Store, state: int, known: Known, after: dict[int, Known]) -> Known:
    """What is `known`, joined with what follows from the children."""
    ply = ply_of(state)
    score = best_of(-each for each in {child.score(ply + 1) for child in after.values()})
    if (score & known.score(ply)).is_empty:
        raise ConflictError(
            f"the {known.source} has {store.rules.describe(state)} as {known.say()}, which the "
            f"positions after it rule out; {REPAIR}"
        )
    if (value := VALUES[score.value]) is UNKNOWN:
        return known
    best = (move for move, child in after.items() if child.score(ply + 1).high == -score.low)
    move = None if value is LOSS else next(best)
    # "rules" means that there is no legal move, so a win by ending the game names no source.
    sources = {child.source for child in ([after[move]] if move else after.values())}
    sources = {""} if move and sources == {"rules"} else sources
    source = sources.pop() if len(sources) == 1 else "search" if "search" in sources else "database"
    backed_up = known_from(score, ply)._replace(move=move, source=source)
    return store.known.joined(state, known, backed_up)
