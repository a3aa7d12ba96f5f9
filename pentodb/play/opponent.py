"""The engine as an opponent: its levels, and its move with or without a time limit."""

from dataclasses import replace
from enum import StrEnum
from functools import cache, lru_cache, partial

from pentodb.errors import InputError
from pentodb.game.game import RULES_KEPT
from pentodb.game.move import Move
from pentodb.play.choice import Choice
from pentodb.play.clock import Alarm, Clock
from pentodb.rules import Position, Rules
from pentodb.solve.solver import Solver
from pentodb.stop import check_time_limit
from pentodb.store.store import Store


class Level(StrEnum):
    """How well `choose_move` plays. The easier levels make mistakes on purpose."""

    PERFECT = "perfect"
    MEDIUM = "medium"
    EASY = "easy"

    __repr__ = str.__repr__


_MISTAKE_RATES = {Level.PERFECT: 0.0, Level.MEDIUM: 0.25, Level.EASY: 0.6}


def mistake_rate(level: str) -> float:
    if level not in list(Level):
        raise InputError(f"there is no level {level!r:.42}; the levels are {', '.join(Level)}")
    return _MISTAKE_RATES[Level(level)]


def choose_move(
    solver: Solver,
    clock: Clock,
    position: Position,
    level: str,
    seed: int | None,
    seconds: float | None,
) -> Move | None:
    """A move of the best value, or a mistake. None if the game is over."""
    begin = partial(Choice, mistake_rate=mistake_rate(level), seed=seed, seconds=seconds)
    check_time_limit(seconds)
    if position.is_over():
        return None
    if solver.stop:
        solver.stop.check()
    if seconds is None:
        (choice := begin(solver, position, _warn_once)).improve()
    else:
        prepare_to_search(solver.store)
        (alarm := Alarm()).start(seconds)
        choice = begin(replace(solver, stop=alarm, progress=None), position, _warn_once)
        clock.run(choice.improve, alarm, solver.stop)
    return position.rules.move_of(choice.best[0])


@cache
def _warn_once(message: str) -> None:
    import logging

    logging.getLogger("pentodb").warning(message)


def prepare_to_search(store: Store) -> None:
    """Imports, compiles and reads all that a search needs, so that none of it is on the clock."""
    from pentodb.game.arrays.rules import array_rules

    _prepare_rules(store.rules)
    store.prepare()
    store.find(array_rules(store.rules).rows([0]))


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
