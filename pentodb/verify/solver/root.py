"""Hands positions to the compiled search."""

import threading
import time
from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from pentodb.native.arguments import Column, Matrix
from pentodb.native.library import Library, load
from pentodb.stop import Stop
from pentodb.verify.solver import levels
from pentodb.verify.solver.rules import OwnRules

OVER = -1
"""Returned in place of a winning move if the game is over, and won by the player to move."""

GAVE_UP = -1

_CACHE_LINE = 64


class RootResult(NamedTuple):
    """A winning move if one was found. If not, the moves that there was no time for."""

    winner: int | None
    untried: tuple[int, ...] = ()


class _Memory(threading.local):
    """Each thread's levels, and the question for which their weights were learnt."""

    def __init__(self) -> None:
        size = levels.LEVEL_COUNT * levels.LEVEL_SIZE
        words = np.zeros(size + _CACHE_LINE, np.uint32)
        self.levels = words[-words.ctypes.data % _CACHE_LINE // words.itemsize :]
        self.learnt_for: object = None


_memory = _Memory()


def own_search() -> Library:
    return load("pentodb.verify.solver.search")


def find_winner(
    rules: OwnRules,
    state: int,
    left: int,
    stop: Stop,
    among: Sequence[int] | None = None,
    seconds: float = inf,
    stalling: bool = False,
) -> RootResult:
    """Searches the game that ends, as if for want of a move, after `left` more plies.

    It tries the legal moves, or those `among`: at least one, and no more after `seconds`.
    `stalling` says that whoever wins that way can hope for no better. Raises Stopped if stopped.
    """
    deadline, misere = time.monotonic() + seconds, rules.setup.misere
    code, root, listed = own_search(), _memory.levels, np.empty(len(rules.moves) + 1, np.int64)
    address, forgets = root.ctypes.data, _memory.learnt_for != (rules, state, left)
    _memory.learnt_for = rules, state, left
    row = rules.rows([state])[0]
    count = code.enter(address, rules.lookups, row, left, misere, stalling, forgets, listed)
    legal = listed[: root[levels.OWN]]
    if not left or not len(legal):
        return RootResult(OVER if misere else None)
    if count > levels.MAX_MOVES:
        moves = _fewest_replies_first(
            rules, state, legal.tolist() if among is None else among, stop
        )
        for tried, move in enumerate(moves, 1):
            child = state | rules.moves[move]
            if find_winner(rules, child, left - 1, stop, stalling=stalling).winner is None:
                return RootResult(move)
            stop.check()
            if time.monotonic() > deadline:
                return RootResult(None, tuple(moves[tried:]))
        return RootResult(None)

    keys, tried = root[levels.KEY : levels.KEY + len(legal)], 0
    if among is not None:
        keys[~np.isin(legal, among)] = levels.DONE
    while True:
        tried += (tries := len(legal) if seconds == inf else 1 + tried // 2)
        found = code.search(address, tries, stop.address)
        stop.check()
        if found != levels.NONE:
            return RootResult(int(legal[found]))
        untried = legal[keys != levels.DONE]
        if not len(untried) or time.monotonic() > deadline:
            return RootResult(None, tuple(untried.tolist()))


def search_each(rules: OwnRules, states: Matrix, lefts: Column, most_effort: int) -> Column:
    """`find_winner` for each state: 1 if the mover wins, and 0 if not. Each `left` is 1 or more.

    A search that tries more than `most_effort` moves gives GAVE_UP.
    """
    outcomes, listed = np.full(len(states), GAVE_UP), np.empty(len(rules.moves) + 1, np.int64)
    address, _memory.learnt_for = _memory.levels.ctypes.data, None
    own_search().search_each(
        address, rules.lookups, states, lefts, rules.setup.misere, most_effort, listed, outcomes
    )
    return outcomes


def _fewest_replies_first(
    rules: OwnRules, state: int, moves: Sequence[int], stop: Stop
) -> list[int]:
    replies: list[int] = []
    for some in np.array_split(np.array(moves, np.int64), 1 + len(moves) // 1000):
        stop.check()
        replies += rules.count_moves(rules.move_rows[some] | rules.rows([state])).tolist()
    return [int(moves[place]) for place in np.argsort(replies, kind="stable")]
