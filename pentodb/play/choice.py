"""The search for the engine's move. It has a move from the start, and improves it step by step."""

import math
import random
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace

from pentodb.errors import DatabaseError, InputError
from pentodb.game.value import DRAW, LOSS, UNKNOWN, WIN
from pentodb.play.outcomes import Outcomes
from pentodb.records.score import Score
from pentodb.rules import Position
from pentodb.solve import time_limit
from pentodb.solve.lookup import ending_at, find
from pentodb.solve.solver import Proved, Solver
from pentodb.solve.time_limit import within
from pentodb.stop import Stop
from pentodb.store.sources import Known, known_from

_FEW_MOVES = 80
# For a lost position with up to so many legal moves: how many of them to weigh, and how many
# replies to each to solve. A reply costs a hundred times more with each ply nearer the start.
_EFFORT = [(_FEW_MOVES, _FEW_MOVES, 80), (300, 12, 150), (650, 8, 100), (1000, 6, 30)]
_LEAST_EFFORT = (4, 6)
_MOST_SECONDS_AS_A_WHOLE = 1.0
_MOST_PLACEMENTS_TESTED = 20_000_000  # counting one move's replies tests every placement
_FIRST_LOOKUPS = 100  # for the first choice, which must come at once
_STATES_AT_ONCE = 256  # `Solver.prove_all` looks all its states up before it yields any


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
        self._rules, self._state, self._stop = position.rules, position.state, solver.stop or Stop()
        self._seconds, self._saves, self._is_ranked = seconds, True, False
        self._chance = random.Random(None if seed is None else f"{seed} {self._state}")
        self._is_perfect, self._errs = not mistake_rate, self._chance.random() < mistake_rate
        self._moves, self._has_every_move = list(among) or self._rules.legal(self._state), not among
        self._stored = None if among else find(solver.store, self._state)
        self._outcomes = Outcomes(position)
        self._outcomes.best = self._first_choice()

    @property
    def best(self) -> tuple[int, Known]:
        """With what it achieves for its player, in plies that include it."""
        move, score = self._outcomes.best
        return move, known_from(score)

    def _first_choice(self) -> tuple[int, Score]:
        """The stored move, or else an early one that is not known to lose. It must come at once."""
        if (stored := self._stored) and stored.move:
            return stored.move, stored.score(0)
        for move in self._moves[:_FIRST_LOOKUPS]:
            score = self._outcomes.leading_to(find(self._solver.store, self._state | move))
            if score.high >= 0 or (stored and stored.value is LOSS):
                break
        return move, score

    def improve(self) -> None:
        """Searches until nothing better can be found. A failure to store does not end that."""
        # In random order, for variety. Only in a huge game does the sample leave any moves out.
        most = min(len(self._moves), 1 + _MOST_PLACEMENTS_TESTED // len(self._rules.placements))
        self._look_up(self._chance.sample(self._moves, most))
        is_open = self.best[1].value is not WIN and self._outcomes.ideal.high >= 0
        if is_open and self._seconds is not None:
            try:
                self._rank_moves()
            except InputError:  # too many moves to search, so the choice so far must do
                return
        try:
            self._search()
        except DatabaseError as error:
            if type(error) is not DatabaseError:  # damage and conflicts are never passed over
                raise
            self._warn(f"{error}; playing on without storing")
            self._saves = False
            self._search()

    def _search(self) -> None:
        self._outcomes.add(self._moves)
        if self._errs:
            self._find_mistake()
            return
        self._find_value()
        if self._is_perfect and self.best[1].value is not DRAW:
            self._find_lengths()
        if self.best[1].value is LOSS:
            self._find_hardest_defence()

    def _look_up(self, moves: list[int]) -> None:
        """Learns what is stored. Until the moves are ranked, leaving few replies is promising.

        In misère, where a player wants to run out of moves, leaving many is.
        """
        from pentodb.game.arrays.rules import array_rules

        rules, outcomes = self._rules, self._outcomes
        states = array_rules(rules).rows(self._state | move for move in moves)
        counts = array_rules(rules).count_legal(states).tolist()
        ending = ending_at(rules, self._position.ply + 1)
        for move, replies, stored in zip(
            moves, counts, self._solver.store.known.get_many(states), strict=True
        ):
            outcomes.promise[move] = -replies if rules.misere else replies
            outcomes.learn(move, stored if replies else ending)
        if self._stored:
            outcomes.learn_position(self._stored)
        else:
            outcomes.choose()

    def _rank_moves(self) -> None:
        if not self._is_ranked:
            self._outcomes.promise = {m: place for place, m in enumerate(self._ranked(self._state))}
            self._is_ranked = True
            self._outcomes.choose()

    def _ranked(self, state: int) -> list[int]:
        """The legal moves in the search's order: the most promising first."""
        from pentodb.solve.kernel import kernel_for  # here, so that `--help` does not load NumPy

        self._stop.check()
        numbers = kernel_for(self._rules).rank(state, self._stop.check)
        return [self._rules.placements[number] for number in numbers.tolist()]

    def _find_mistake(self) -> None:
        """Goes through the moves in their random order, up to the first that loses."""
        outcomes = self._outcomes
        for move, score in outcomes.items():
            outcomes.best = move, score
            [(_, after)] = self._prove(self._solver, [self._state | move], save=False)
            outcomes.best = move, outcomes.leading_to(after)
            if after.value is WIN:
                return

    def _find_value(self) -> None:
        outcomes = self._outcomes
        # Searching the position as a whole is quickest, but proves nothing unless it finishes.
        if self._has_every_move and not outcomes.has_best_value():
            with within(self._solver, self._half_the_time(_MOST_SECONDS_AS_A_WHOLE)) as limited:
                self._solve_position(limited)
        unknown = [move for move in outcomes if known_from(outcomes[move]).value is UNKNOWN]
        self._solve_moves(self._solver, unknown, until=outcomes.has_best_value)

    def _find_lengths(self) -> None:
        """As much as a short search proves of the quickest win, or the longest defences."""
        outcomes, brief = self._outcomes, time_limit.BRIEF_SECONDS
        with within(
            replace(self._solver, length=True), self._half_the_time(brief) or brief
        ) as limited:
            if self._has_every_move and outcomes.ideal.low < outcomes.ideal.high:
                self._solve_position(limited)
                if self._saves:  # this stores the line, so the next moves along it come at once
                    limited.solve(self._position)
            # Among few defences, every longest one is wanted, so as to compare them.
            wants_all = self.best[1].value is LOSS and len(outcomes) <= _FEW_MOVES
            self._solve_moves(
                limited, outcomes.unmeasured(), lambda: not wants_all and outcomes.has_best_length()
            )

    def _solve_position(self, solver: Solver) -> None:
        for _, known in self._prove(solver, [self._state]):
            self._outcomes.learn_position(solver.with_move(self._state, known))

    def _solve_moves(self, solver: Solver, moves: list[int], until: Callable[[], bool]) -> None:
        if until():
            return
        self._rank_moves()
        outcomes = self._outcomes
        states = [self._state | move for move in sorted(moves, key=outcomes.promise.__getitem__)]
        with closing(self._prove(solver, states)) as proofs:
            for state, after in proofs:
                outcomes.learn(move := state ^ self._state, after)
                if outcomes.preference(move) <= outcomes.preference(self.best[0]):
                    outcomes.choose()
                if until():
                    return

    def _find_hardest_defence(self) -> None:
        """Of the longest defences, the one after which the smallest share of replies win.

        Late in a game this is exact. Earlier, only the most promising moves and replies are solved.
        """
        outcomes, count = self._outcomes, len(self._moves)
        width, depth = next(((w, d) for most, w, d in _EFFORT if count <= most), _LEAST_EFFORT)
        longest = outcomes.preference(self.best[0])[:-1]
        moves = [move for move in outcomes if outcomes.preference(move)[:-1] == longest]
        if len(moves) == 1:
            return
        if len(moves) > width:
            self._rank_moves()
        moves = sorted(moves, key=outcomes.preference)[:width]
        replies = {move: self._ranked(self._state | move) for move in moves}
        tried = [(m, self._state | m | reply) for m in moves for reply in replies[m][:depth]]
        results = dict(self._prove(self._solver, [state for _, state in tried], save=False))
        winning = Counter(move for move, state in tried if results[state].value is LOSS)
        # Each move has a winning reply, even if none of those tried was one. In misère a move that
        # leaves no reply loses at once, so it must come last.
        move = min(moves, key=lambda move: max(winning[move], 0.5) / (len(replies[move]) or 0.1))
        outcomes.best = move, outcomes[move]

    def _prove(
        self, solver: Solver, states: list[int], save: bool = True
    ) -> Generator[Proved, None, None]:
        for start in range(0, len(states), _STATES_AT_ONCE):
            self._stop.check()
            some = states[start : start + _STATES_AT_ONCE]
            yield from solver.prove_all(some, save=save and self._saves)

    def _half_the_time(self, most: float = math.inf) -> float | None:
        return None if self._seconds is None else min(self._seconds / 2, most)
