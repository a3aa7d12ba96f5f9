"""The engine's choice of move in a game."""

import random
from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache

from pentodb.errors import InputError
from pentodb.game.game import RULES_KEPT
from pentodb.game.value import LOSS, UNKNOWN, WIN, Value
from pentodb.notation.move import Move
from pentodb.play.best_move import (
    best_known,
    known_after,
    prove_in_parts,
    ranked,
    try_moves,
)
from pentodb.play.clock import Clock
from pentodb.rules import Position, Rules
from pentodb.solve.lookup import NOTHING, find
from pentodb.solve.solver import Solver
from pentodb.solve.time_limit import briefly, within
from pentodb.stop import Stop, check_time_limit
from pentodb.store.sources import Known
from pentodb.store.store import Store


class Level(StrEnum):
    """How well `choose_move` plays. The easier levels make mistakes on purpose."""

    PERFECT = "perfect"
    MEDIUM = "medium"
    EASY = "easy"

    __repr__ = str.__repr__


_MISTAKE_RATES: dict[str, float] = {Level.PERFECT: 0.0, Level.MEDIUM: 0.25, Level.EASY: 0.6}
_FEW_MOVES = 80
# For a lost position with up to so many legal moves: how many of them to weigh, and how many
# replies to each to solve. A reply costs a hundred times more with each ply nearer the start.
_EFFORT = [(_FEW_MOVES, _FEW_MOVES, 80), (300, 12, 150), (650, 8, 100), (1000, 6, 30)]
_LEAST_EFFORT = (4, 6)
_MOST_SECONDS_AT_ONCE = 1.0  # on the clock, for searching a position as a whole
_PLACEMENTS_A_GUESS = 20_000_000  # counting one move's replies goes through all the placements
_FIRST_LOOKUPS = 100  # for the first choice, which must come at once


def choose_move(
    solver: Solver,
    clock: Clock,
    position: Position,
    level: str,
    seed: int | None,
    seconds: float | None,
) -> Move | None:
    """A move of the best value, or a mistake. None if the game is over."""
    check_level(level)
    check_time_limit(seconds)
    if position.is_over():
        return None
    if seconds is None:
        *_, move = Turn(solver, position, level, seed).choices()
        return position.rules.move_of(move)

    def think(over: Stop) -> Generator[int, None, None]:
        quiet = replace(solver, stop=over, progress=None)
        return Turn(quiet, position, level, seed, seconds).choices()

    prepare_to_search(solver.store)
    return position.rules.move_of(clock.best_within(seconds, think, (solver.stop or Stop()).check))


def check_level(level: str) -> None:
    if level not in list(Level):
        raise InputError(f"there is no level {level!r:.42}; the levels are {', '.join(Level)}")


def prepare_to_search(store: Store) -> None:
    """Imports and compiles all that a search needs, so that none of it happens on the clock."""
    _prepare_rules(store.rules)
    store.prepare()


@lru_cache(RULES_KEPT)
def _prepare_rules(rules: Rules) -> None:
    import pentodb.solve.searching  # noqa: F401
    from pentodb.game.arrays.rules import array_rules
    from pentodb.solve.kernel import kernel_for
    from pentodb.store.lmdb.array_codec import array_codec

    kernel_for(rules).prepare(length=True)
    array_rules(rules).canonicalize(start := array_rules(rules).rows([0]))
    array_codec(rules).keys(start)
    rules.count_legal(0), rules.placement_index


@dataclass
class Turn:
    """The search for one move. `seconds` says how to share out the time, but stops nothing."""

    solver: Solver
    position: Position
    level: str
    seed: int | None = None
    seconds: float | None = None

    def __post_init__(self) -> None:
        self._rules, self._state = self.position.rules, self.position.state

    def choices(self) -> Generator[int, None, None]:
        """Yields ever better moves, and the first at once. The last is the one to play."""
        moves, known = self._rules.legal(self._state), self._known()
        hopeful = (move for move in moves[:_FIRST_LOOKUPS] if self._known(move).value is not WIN)
        yield known.move or next(hopeful, moves[0])
        chance = random.Random(None if self.seed is None else f"{self.seed} {self._state}")
        if on_the_clock := self.seconds is not None and not known.move:
            values = self._values_after(moves, chance)
            yield best_known(list(values), values)
            try:
                in_order = ranked(self.solver, self._state)
            except InputError:  # there are too many moves to search, so that guess must do
                return
        chance.shuffle(moves)
        if chance.random() < _MISTAKE_RATES[self.level]:
            yield from self._mistakes(moves)
            return
        if on_the_clock:
            yield from self._choices_on_the_clock(in_order, dict.fromkeys(moves, UNKNOWN) | values)
        [(_, known)] = self.solver.prove_all([self._state])
        known = self.solver.with_move(self._state, known)
        if known.move:
            yield known.move
        if self.level == Level.PERFECT:
            self._find_lengths(moves)
            stored = self._known()
            known = stored if stored.move or stored.value is LOSS else known
        after = known_after(self.solver, self._state, moves)
        if known.move:
            yield self._quickest(known, known.move, after)
        else:
            longest = {move for move, child in after.items() if child.least >= known.most - 1}
            yield from self._defences(longest or set(moves))

    def _known(self, move: int = 0) -> Known:
        return find(self.solver.store, self._state | move) or NOTHING

    def _choices_on_the_clock(self, moves: list[int], after: dict[int, Value]) -> Iterator[int]:
        """Keeps a good move at hand until the position's value and best move are proved."""
        yield (best := best_known(moves, after))
        if after[best] is LOSS:
            return
        known = NOTHING
        # Searching the position as a whole is quickest, but proves nothing unless it finishes.
        with within(self.solver, self._half_the_time(_MOST_SECONDS_AT_ONCE)) as limited:
            for _, known in limited.prove_all([self._state]):
                if known.move:
                    yield known.move  # now, since leaving the loop waits for the disk
        if not known.move and known.value is not LOSS:
            yield from try_moves(self.solver, self._state, moves, after)

    def _values_after(self, moves: list[int], chance: random.Random) -> dict[int, Value]:
        """What is known after each move, or after a sample of them if the rules are very large.

        The moves that leave the fewest replies come first. In misère, where a player wants to run
        out of moves, they come last.
        """
        from pentodb.game.arrays.rules import array_rules
        from pentodb.records.arrays import VALUES
        from pentodb.records.deduction import settle_endings

        most = 1 + _PLACEMENTS_A_GUESS // len(self._rules.placements)
        moves = chance.sample(moves, most) if len(moves) > most else moves
        arrays = array_rules(self._rules)
        arrays.canonicalize(states := arrays.rows(self._state | move for move in moves))
        settle_endings(children := self.solver.store.find(states))
        replies, values = arrays.count_legal(states), children.value.tolist()
        order = (-replies if self._rules.misere else replies).argsort(kind="stable").tolist()
        return {moves[row]: VALUES[values[row]] for row in order}

    def _half_the_time(self, most: float = float("inf")) -> float | None:
        return self.seconds and min(self.seconds / 2, most)

    def _mistakes(self, moves: list[int]) -> Iterator[int]:
        """The moves up to the first that loses, or all of them if none does."""
        for move in moves:
            yield move
            [(_, after)] = self.solver.prove_all([self._state | move], save=False)
            if after.value is WIN:
                return

    def _find_lengths(self, moves: list[int]) -> None:
        """Stores as much as a short search proves of the quickest win or the longest defences."""
        with (
            within(replace(self.solver, length=True), self._half_the_time()) as limited,
            briefly(limited) as brief,
        ):
            if brief.solve(self.position).value is LOSS and len(moves) <= _FEW_MOVES:
                list(brief.prove_all(self._state | move for move in moves))

    def _quickest(self, known: Known, proved: int, after: dict[int, Known]) -> int:
        """Any move that is known to be as good as the `proved` one will do, for variety."""
        plies = {m: child.most for m, child in after.items() if child.value is known.value.opposite}
        plies[proved] = min(after[proved].most, known.most - 1)
        return min(plies, key=lambda move: min(plies[move], self._rules.longest_game))

    def _defences(self, losing: set[int]) -> Iterator[int]:
        """Ends with the one of some losing moves after which the smallest share of replies win.

        Late in a game this is exact. Earlier, only the most promising moves and replies are solved.
        """
        if len(losing) == 1:
            yield from losing
            return
        state, moves = self._state, ranked(self.solver, self._state)
        width, depth = next(((w, d) for most, w, d in _EFFORT if len(moves) <= most), _LEAST_EFFORT)
        weighed = [move for move in moves if move in losing][:width]
        yield weighed[0]
        replies = {move: ranked(self.solver, state | move) for move in weighed}
        tried = [
            (move, state | move | reply) for move in replies for reply in replies[move][:depth]
        ]
        results = dict(prove_in_parts(self.solver, [after for _, after in tried], save=False))
        winning = Counter(move for move, after in tried if results[after].value is LOSS)
        # Each move has a winning reply, even if none of those tried was one. In misère a move that
        # leaves no reply loses at once, so it must come last.
        yield min(replies, key=lambda move: max(winning[move], 0.5) / (len(replies[move]) or 0.1))
