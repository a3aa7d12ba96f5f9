"""The engine's choice of one move. It has a move from the start, and improves it step by step.

Every step only learns what some moves achieve. One order, `_preference`, says which is then best.
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from pentodb.errors import DatabaseError, InputError
from pentodb.game.value import DRAW, LOSS, UNKNOWN, WIN, Value
from pentodb.rules import Position
from pentodb.solve import time_limit
from pentodb.solve.lookup import find
from pentodb.solve.solver import Proved, Solver
from pentodb.solve.time_limit import within
from pentodb.stop import Stop
from pentodb.store.sources import Known

_FEW_MOVES = 80
# For a lost position with up to so many legal moves: how many of them to weigh, and how many
# replies to each to solve. A reply costs a hundred times more with each ply nearer the start.
_EFFORT = [(_FEW_MOVES, _FEW_MOVES, 80), (300, 12, 150), (650, 8, 100), (1000, 6, 30)]
_LEAST_EFFORT = (4, 6)
_MOST_SECONDS_AS_A_WHOLE = 1.0
_MOST_PLACEMENTS_TESTED = 20_000_000  # counting one move's replies tests every placement
_FIRST_LOOKUPS = 100  # for the first choice, which must come at once
_STATES_AT_ONCE = 256  # `Solver.prove_all` looks all its states up before it heeds a `stop`


class Outcome(NamedTuple):
    """What a move achieves for its player, in `least` to `most` plies, the move included."""

    value: Value = UNKNOWN
    least: int = 0
    most: float = math.inf

    @property
    def plies(self) -> int | None:
        return self.least if self.least == self.most and self.value is not DRAW else None


_UNKNOWN = Outcome()


def _outcome_before(after: Known | None) -> Outcome:
    """Of the move that leads to a position."""
    return Outcome(after.value.opposite, after.least + 1, after.most + 1) if after else _UNKNOWN


class Choice:
    """`best` is the move to play if the time were up now. Another thread may read it at any time.

    `seconds` say how to share out the time; only the solver's `stop` ends the search. The move is
    one of `among`, if any are given. `warn` is told when what is proved cannot be stored.
    """

    def __init__(
        self,
        solver: Solver,
        position: Position,
        warn: Callable[[str], None],
        *,
        mistake_rate: float,
        seed: int | None,
        seconds: float | None,
        among: Sequence[int] = (),
    ) -> None:
        self._solver, self._position, self._warn = solver, position, warn
        self._rules, self._state = position.rules, position.state
        self._seconds, self._saves, self._has_every_move = seconds, True, not among
        self._stop, self._longest = solver.stop or Stop(), self._rules.longest_game - position.ply
        self._chance = random.Random(None if seed is None else f"{seed} {self._state}")
        self._is_perfect, self._errs = not mistake_rate, self._chance.random() < mistake_rate
        self._moves = list(among) or self._rules.legal(self._state)
        self._sample: list[int] = []
        self._outcomes: dict[int, Outcome] = {}  # by move, in a random order
        self._own = _UNKNOWN  # what the best of all moves achieves
        # By move, lowest first. It breaks ties among the moves that do not win.
        self._promise: dict[int, float] = defaultdict(lambda: math.inf)
        self._is_ranked = False
        self._stored = find(solver.store, self._state) if self._has_every_move else None
        self.best = self._first_choice()

    def _first_choice(self) -> tuple[int, Outcome]:
        """The stored move, or else an early one that is not known to lose. It must come at once."""
        if (stored := self._stored) and stored.move:
            return stored.move, Outcome(stored.value, stored.least, stored.most)
        for move in self._moves[:_FIRST_LOOKUPS]:
            outcome = _outcome_before(find(self._solver.store, self._state | move))
            if outcome.value is not LOSS or (stored and stored.value is LOSS):
                break
        return move, outcome

    def improve(self) -> None:
        """Searches until nothing better can be found. A failure to store does not end that."""
        most = min(len(self._moves), 1 + _MOST_PLACEMENTS_TESTED // len(self._rules.placements))
        self._sample = self._chance.sample(self._moves, most)
        self._consider(self._sample)
        try:
            self._improve()
        except DatabaseError as error:
            if type(error) is not DatabaseError:  # damage and conflicts are never passed over
                raise
            self._warn(f"{error}; playing on without storing")
            self._saves = False
            self._improve()

    def _improve(self) -> None:
        self._look_up_moves()
        is_open = self.best[1].value is not WIN and self._own.value is not LOSS
        if is_open and self._seconds is not None and not self._can_search():
            return
        self._consider(self._moves)
        self._choose()
        if self._errs:
            self._find_mistake()
            return
        self._find_value()
        if self._is_perfect and self.best[1].value is not DRAW:
            self._find_lengths()
        if self.best[1].value is LOSS:
            self._find_hardest_defence()

    def _consider(self, moves: list[int]) -> None:
        for move in moves:
            self._outcomes.setdefault(move, _UNKNOWN)
        self._learn_own(self._stored)

    def _preference(self, move: int) -> tuple[float, ...]:
        """Lower is better. The last item only breaks ties; equal wins stay in random order."""
        value, least, most = self._outcomes[move]
        if value is WIN:
            return 0, min(most, self._longest), 0
        promise = self._promise[move]
        if value is not LOSS:
            return 1 if value is DRAW else 2, promise
        # The loss that is known to last longest. That it outlasts the move itself says nothing.
        is_outlasted = most < self._own.least
        return 3, is_outlasted, -max(least, 2), -min(most, self._longest), promise

    def _choose(self) -> None:
        move = min(self._outcomes, key=self._preference)
        self.best = move, self._outcomes[move]

    def _learn_own(self, known: Known | None) -> None:
        """Takes in what is known of the position itself."""
        if not known:
            return
        self._own = Outcome(known.value, known.least, known.most)
        if known.move:
            self._narrow(known.move, self._own)
        elif known.value is LOSS:
            any_move = self._own._replace(least=0)
            for move in self._outcomes:
                self._narrow(move, any_move)

    def _narrow(self, move: int, new: Outcome) -> None:
        old = self._outcomes.get(move, _UNKNOWN)
        self._outcomes[move] = Outcome(
            new.value, max(old.least, new.least), min(old.most, new.most)
        )

    def _has_value(self) -> bool:
        """Whether no other move can have a better value than the best so far."""
        value = self.best[1].value
        if value is WIN or (value is self._own.value and value is not UNKNOWN):
            return True
        return all(outcome.value is not UNKNOWN for outcome in self._outcomes.values())

    def _look_up_moves(self) -> None:
        """Learns what is stored after each move of the sample. Only a huge game has others.

        Until the search has ranked them, the most promising move is the one that leaves the fewest
        replies. In misère, where a player wants to run out of moves, it leaves the most.
        """
        from pentodb.game.arrays.rules import array_rules
        from pentodb.records.arrays import VALUES

        self._stop.check()
        rules, arrays = self._rules, array_rules(self._rules)
        arrays.canonicalize(states := arrays.rows(self._state | move for move in self._sample))
        found = self._solver.store.find(states)
        columns = arrays.count_legal(states), found.value, found.least, found.most
        ending = Outcome(rules.value_at_end(self._position.ply + 1).opposite, 1, 1)
        for move, replies, code, least, most in zip(
            self._sample, *(column.tolist() for column in columns), strict=True
        ):
            if not self._is_ranked:
                self._promise[move] = -replies if rules.misere else replies
            if not replies:
                self._narrow(move, ending)
            elif (value := VALUES[code]) is not UNKNOWN:
                self._narrow(move, Outcome(value.opposite, least + 1, most + 1))
        self._choose()

    def _can_search(self) -> bool:
        try:
            self._rank_moves()
        except InputError:  # there are too many moves for the search, so the guess must do
            return False
        return True

    def _rank_moves(self) -> None:
        if not self._is_ranked:
            self._stop.check()
            self._promise = {move: place for place, move in enumerate(self._ranked(self._state))}
            self._is_ranked = True
            self._choose()

    def _ranked(self, state: int) -> list[int]:
        """The legal moves in the search's order: the most promising first."""
        from pentodb.solve.kernel import kernel_for  # here, so that `--help` does not load NumPy

        numbers = kernel_for(self._rules).rank(state, self._stop.check)
        return [self._rules.placements[number] for number in numbers.tolist()]

    def _find_mistake(self) -> None:
        """Goes through the moves in their random order, up to the first that loses."""
        for move in self._outcomes:
            self.best = move, self._outcomes[move]
            [(_, after)] = self._prove(self._solver, [self._state | move], save=False)
            self.best = move, _outcome_before(after)
            if after.value is WIN:
                return

    def _find_value(self) -> None:
        # Searching the position as a whole is quickest, but proves nothing unless it finishes.
        if self._has_every_move and not self._has_value():
            with within(self._solver, self._half_the_time(_MOST_SECONDS_AS_A_WHOLE)) as limited:
                for _, known in self._prove(limited, [self._state]):
                    self._learn_own(limited.with_move(self._state, known))
                    self._choose()
        if not self._has_value():
            unknown = [move for move, outcome in self._outcomes.items() if outcome.value is UNKNOWN]
            self._solve_moves(self._solver, unknown, until=self._has_value)

    def _find_lengths(self) -> None:
        """As much as a short search proves of the quickest win, or the longest defences."""
        seconds = self._half_the_time(time_limit.BRIEF_SECONDS) or time_limit.BRIEF_SECONDS
        with within(replace(self._solver, length=True), seconds) as brief:
            if self._has_every_move and self._own.plies is None:
                for _, known in self._prove(brief, [self._state]):
                    self._learn_own(known)
                    self._choose()
                if self._saves:  # this stores the line, so the next moves along it come at once
                    brief.solve(self._position)
                    self._look_up_moves()
            # Among few defences, every longest one is wanted, so as to compare them.
            wants_all = self.best[1].value is LOSS and len(self._outcomes) <= _FEW_MOVES

            def is_settled() -> bool:
                return not wants_all and self._own.plies == (self.best[1].plies or 0)

            if not is_settled():
                unmeasured = [
                    move
                    for move, outcome in self._outcomes.items()
                    if outcome.value in (self.best[1].value, UNKNOWN)
                    and outcome.plies is None
                    and outcome.most >= self._own.least
                ]
                self._solve_moves(brief, unmeasured, until=is_settled)

    def _solve_moves(self, solver: Solver, moves: list[int], until: Callable[[], bool]) -> None:
        self._rank_moves()
        states = [self._state | move for move in sorted(moves, key=self._promise.__getitem__)]
        with closing(self._prove(solver, states)) as proofs:
            for state, after in proofs:
                self._narrow(move := state ^ self._state, _outcome_before(after))
                if move == self.best[0] or self._preference(move) < self._preference(self.best[0]):
                    self._choose()
                if until():
                    return

    def _find_hardest_defence(self) -> None:
        """Of the longest defences, the one after which the smallest share of replies win.

        Late in a game this is exact. Earlier, only the most promising moves and replies are solved.
        """
        count = len(self._outcomes)
        width, depth = next(((w, d) for most, w, d in _EFFORT if count <= most), _LEAST_EFFORT)
        longest = self._preference(self.best[0])[:-1]
        moves = [move for move in self._outcomes if self._preference(move)[:-1] == longest]
        if len(moves) == 1:
            return
        if len(moves) > width:
            self._rank_moves()
        moves = sorted(moves, key=self._promise.__getitem__)[:width]
        replies = {move: self._ranked(self._state | move) for move in moves}
        tried = [(m, self._state | m | reply) for m in moves for reply in replies[m][:depth]]
        results = dict(self._prove(self._solver, [state for _, state in tried], save=False))
        winning = Counter(move for move, state in tried if results[state].value is LOSS)
        # Each move has a winning reply, even if none of those tried was one. In misère a move that
        # leaves no reply loses at once, so it must come last.
        move = min(moves, key=lambda move: max(winning[move], 0.5) / (len(replies[move]) or 0.1))
        self.best = move, self._outcomes[move]

    def _prove(
        self, solver: Solver, states: list[int], save: bool = True
    ) -> Generator[Proved, None, None]:
        for start in range(0, len(states), _STATES_AT_ONCE):
            self._stop.check()
            some = states[start : start + _STATES_AT_ONCE]
            yield from solver.prove_all(some, save=save and self._saves)

    def _half_the_time(self, most: float = math.inf) -> float | None:
        return None if self._seconds is None else min(self._seconds / 2, most)
