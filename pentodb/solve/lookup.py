"""Answers from what is known, and in a strongly solved game from the probe."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

from pentodb.errors import ConflictError
from pentodb.game.bits import ply_of
from pentodb.game.move import Move
from pentodb.game.value import LOSS, UNKNOWN, VALUES, WIN, Value
from pentodb.records.score import best_of
from pentodb.rules import Position, Rules
from pentodb.solve.answers import Answer, MoveValue, make_answer, move_value
from pentodb.stop import Stop
from pentodb.store.sources import REPAIR, Known, known_from, value_of
from pentodb.store.store import Store

LOOKUPS_WITHOUT_ARRAYS, _FEWEST_IN_AN_ARRAY = 8192, 32
NOTHING = Known(UNKNOWN, None, "")


@dataclass(slots=True)
class Lookup:
    """Asks the rules, the store and last the probe, which with `length` finds lengths too."""

    store: Store
    length: bool = False
    stop: Stop | None = None
    workers: int | None = 1
    may_probe: bool = True

    _asked: ClassVar[int] = 0

    def probes(self, ply: int) -> bool:
        return self.may_probe and self.store.probes(ply)

    def answer(self, position: Position, moves: bool = False) -> Answer:
        self.store.refresh()
        state, listed = position.state, None
        known, legal_moves = self.one(state)
        if moves:
            known, listed = self._with_moves(state, known)
        if self.length and legal_moves:  # for one position, it costs no more than its moves would
            [known] = self._probed([state], [known], plies_early=1)
        answer = make_answer(position, known, listed, legal_moves)
        return replace(answer, line=self.line(state, known)) if self.length else answer

    def one(self, state: int) -> tuple[Known, int]:
        """What is known of a state, and its number of legal moves."""
        rules = self.store.rules
        known = self.store.get(state) or NOTHING  # of a finished game too, so a false value shows
        if not (legal_moves := rules.count_legal(state)):
            return ending_at(rules, ply_of(state)), 0
        return self._probed([state], [known])[0] if known.lacks(self.length) else known, legal_moves

    def each(self, states: list[int]) -> tuple[list[Known], list[int]]:
        """`one` for many. Arrays are far quicker but slow to load, so the first few go without."""
        found: Iterable[Known | None]
        store, rules = self.store, self.store.rules
        Lookup._asked += len(states)
        if Lookup._asked < LOOKUPS_WITHOUT_ARRAYS or len(states) < _FEWEST_IN_AN_ARRAY:
            found, counts = map(store.get, states), list(map(rules.count_legal, states))
        else:
            from pentodb.game.arrays.rules import array_rules

            rows = (arrays := array_rules(rules)).rows(states)
            found, counts = store.known.get_many(rows), arrays.count_legal(rows).tolist()
        known = [
            (stored or NOTHING) if count else ending_at(rules, ply_of(state))
            for state, stored, count in zip(states, found, counts, strict=True)
        ]
        return self._probed(states, known), counts

    def line(self, state: int, known: Known) -> tuple[Move, ...] | None:
        """Best play: as much as is stored, and the rest from the probe, if it is within reach."""
        if known.plies_left is None:
            return None
        rules, (moves, last) = self.store.rules, stored_play(self.store, state, known)
        if last.plies_left:
            # With the length known, the costliest search is of one position at the next ply.
            if not self.probes(ply_of(state) + len(moves) + 2):
                return None
            from pentodb.solve.probe import probe_play

            moves += probe_play(rules, state | sum(moves), last, self.stop)
        if len(moves) != known.plies_left:
            raise ConflictError(
                f"the {known.source} has {rules.describe(state)} as {known.say()}, which best "
                f"play does not bear out; {REPAIR}"
            )
        return tuple(map(rules.move_of, moves))

    def _probed(self, states: list[int], known: list[Known], plies_early: int = 0) -> list[Known]:
        """Adds to what is `known` of each state, in place, where that is too little."""
        rows = [row for row, each in enumerate(known) if each.lacks(self.length)]
        first = self.store.stored_plies if rows and self.may_probe else None
        if first and (rows := [row for row in rows if ply_of(states[row]) + plies_early >= first]):
            from pentodb.solve.probe import probe_states  # only now, since it loads NumPy

            asked = [states[row] for row in rows]
            found = probe_states(self.store.rules, asked, self.length, self.stop, self.workers)
            for row, new in zip(rows, found, strict=True):
                known[row] = self.store.known.joined(states[row], known[row], new)
        return known

    def _with_moves(self, state: int, known: Known) -> tuple[Known, list[MoveValue]]:
        """Each move's value. The position and its children each tell something of the other."""
        rules = self.store.rules
        moves = rules.legal(state)
        found, replies = self.each([state | move for move in moves])
        after = dict(zip(moves, found, strict=True))
        known = _with_children(self.store, state, known, after) if after else known
        if NOTHING in found:
            implied = child_values(rules, state, known, lambda _: UNKNOWN).values()
            found = [
                own if own.source else Known(value, None, "")
                for own, value in zip(found, implied, strict=True)
            ]
        return known, list(map(partial(move_value, rules), after, found, replies))


def stored_play(
    store: Store, state: int, known: Known, hints: Mapping[int, int] | None = None
) -> tuple[list[int], Known]:
    """Best play as far as it is stored, and what is known at its end. `hints` has some moves."""
    moves: list[int] = []
    if known.source == "search" and hints is None:  # it has just been found, and has no line yet
        return moves, known
    while known.plies_left:
        best = known.move or (hints or {}).get(state)
        for move in [best] if best else store.rules.legal(state):
            if (after := find(store, state | move)) and after.plies_left == known.plies_left - 1:
                break
        else:
            break
        moves.append(move)
        state, known = state | move, after
    return moves, known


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
