"""Settles goals: from the journal where it can, else by search on all the workers."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from math import inf

from pentodb.jobs import Runner
from pentodb.jobs.runner import WAIT
from pentodb.progress import Progress
from pentodb.stop import Stop
from pentodb.verify.bars import Bars
from pentodb.verify.proof.goals import Goal, Item, OpenGoals
from pentodb.verify.proof.journal import Fact, Journal
from pentodb.verify.solver.root import find_winner, own_search
from pentodb.verify.solver.rules import Setup, own_rules, ply

SLICE_SECONDS = 1.0
"""After so long, a search in parts hands back the moves that it has not come to."""

Failed = Callable[[Goal, int | None], None]
"""Told of a false goal, with the move that beats its bar if one does."""


@dataclass
class Effort:
    claims: int = 0
    resumed: int = 0
    cpu_seconds: float = 0.0


class Settling:
    """One pass through the goals."""

    def __init__(
        self, setup: Setup, goals: OpenGoals, journal: Journal, effort: Effort, failed: Failed
    ) -> None:
        self._setup, self._goals, self._journal = setup, goals, journal
        self._effort, self._failed = effort, failed
        self._open: dict[Goal, set[int] | None] = {}  # with the moves that are not yet refuted
        self._queue: deque[Item] = deque()
        self._all_begun = False
        self._in_parts = 0  # how many goals have moves that workers can share
        self._expected = effort.claims  # how many there will be, if no goal is false
        for item in goals.hardest():
            self._expected += item.claims
            self._in_parts += bool(item.moves) and not item.goal.beats

    def run(self, runner: Runner, progress: Progress) -> None:
        def tick() -> None:
            progress("Proving", self._effort.claims, max(self._effort.claims, self._expected))

        own_search()  # in this thread, where Ctrl-C can interrupt the compiler
        batches = _in_batches(self._searches(runner, tick), runner.batch_seconds)
        with closing(runner.run(partial(_search, self._setup), batches, tick)) as results:
            for verdicts in results:
                self._journal.add(fact for _, fact, _ in verdicts)
                for item, fact, untried in verdicts:
                    self._learn(item.goal, fact)
                    self._deal(item, untried, 2)
                if self._all_begun and not self._open:
                    break  # other parts of a goal that has failed may still be running

    def _searches(self, runner: Runner, tick: Callable[[], None]) -> Iterator[Item]:
        items = self._goals.hardest()
        while not self._all_begun or self._open:
            if self._queue:
                if (part := self._queue.popleft()).goal in self._open:
                    yield part
            elif item := next(items, None):
                tick()
                # A worker is quickest with all of a position's moves, if the others have work too.
                self._begin(
                    item, 1 if item.goal.beats else -(-runner.workers // (self._in_parts or 1))
                )
            elif self._all_begun:
                yield WAIT
            else:
                self._all_begun = True

    def _begin(self, item: Item, parts: int) -> None:
        goal, claims = item.goal, self._effort.claims
        self._open[goal] = moves = None if item.moves is None else set(item.moves)
        if moves == set():
            self._close(goal, None)
        for fact in self._journal.recall(goal.state, goal.bar):
            self._learn(goal, fact)
        self._effort.resumed += self._effort.claims - claims
        if goal in self._open and moves is None:
            self._queue.append(item)
        elif moves:
            self._deal(item, tuple(sorted(moves)), parts)

    def _deal(self, item: Item, moves: tuple[int, ...], parts: int) -> None:
        """Queues the moves in so many parts."""
        self._queue += (item._replace(moves=moves[n::parts]) for n in range(min(parts, len(moves))))

    def _learn(self, goal: Goal, fact: Fact) -> None:
        if goal not in self._open:
            return
        moves = self._open[goal]
        if fact.winner is not None or moves is None:
            is_settled = fact.winner is not None or fact.losers is None
            claims = int(is_settled)
        else:
            refuted = set(moves) if fact.losers is None else moves.intersection(fact.losers)
            moves -= refuted
            claims, is_settled = len(refuted), not moves
        if claims:  # a goal that some move must meet is one claim, however many are tried
            self._effort.claims += is_settled if goal.beats else claims
            self._effort.cpu_seconds += fact.cpu_seconds
        if is_settled:
            self._close(goal, fact.winner)

    def _close(self, goal: Goal, winner: int | None) -> None:
        del self._open[goal]
        if goal.beats != (winner is not None):
            self._failed(goal, winner)
            for item in list(self._goals.next_easier(goal)):
                self._begin(item, 1)


def _in_batches(items: Iterable[Item], seconds: float) -> Iterator[list[Item]]:
    """Groups short searches, by a rough guess at their cost. WAIT is passed on."""
    group, cost = [], 0.0
    for item in items:
        if item is not WAIT:
            group.append(item)
            cost += 1e-4 + 0.01 * (item.size / 400) ** 4 if item.moves is None else seconds
        if item is WAIT or cost >= seconds:
            yield group or WAIT
            group, cost = [], 0.0


def _search(
    setup: Setup, items: list[Item], stop: Stop
) -> list[tuple[Item, Fact, tuple[int, ...]]]:
    """A worker's job. For each item: what was found, and the moves that there was no time for."""
    rules = own_rules(*setup)
    bars, verdicts = Bars(rules, lengths=True), []
    own_search()  # so that loading does not count as searching
    for item in items:
        (state, _, bar), _, moves = item
        left, start = int(bars.plies_to_decide(bar, ply(state))), time.thread_time()
        seconds = inf if moves is None else SLICE_SECONDS
        stalling = bars.is_about_length(bar, ply(state))
        winner, untried = find_winner(rules, state, left, stop, moves, seconds, stalling)
        losers = moves and tuple(sorted(set(moves) - set(untried)))
        fact = Fact(
            state, bar, winner, losers if winner is None else (), time.thread_time() - start
        )
        verdicts.append((item, fact, untried))
    return verdicts
