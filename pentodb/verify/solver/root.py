"""Hands pentomino positions to the compiled search."""

import threading
from collections.abc import Sequence

import numpy as np

from pentodb.errors import Stopped
from pentodb.native.library import Library, load
from pentodb.stop import Stop
from pentodb.verify.solver import layout
from pentodb.verify.solver.rules import Numbers, OwnRules, Words

_CACHE_LINE = 64


class _Memory(threading.local):
    """Each thread's levels, and the position for which their weights were learnt."""

    def __init__(self) -> None:
        size = layout.LEVEL_COUNT * layout.LEVEL_SIZE
        words = np.zeros(size + _CACHE_LINE, np.uint32)
        start = -words.ctypes.data % _CACHE_LINE // words.itemsize
        self.levels = words[start : start + size].reshape(layout.LEVEL_COUNT, -1)
        self.levels[:, layout.BITS :] = 1 << np.arange(32)
        self.learnt_for: object = None


_memory = _Memory()


def own_search() -> Library:
    return load("pentodb.verify.solver.search")


def winning_move(
    rules: OwnRules, state: int, stop: Stop, among: Sequence[int] | None = None
) -> int | None:
    """A winning move, of the legal moves `among` if given, or None. Raises Stopped if stopped."""
    legal = rules.legal(state)
    words = _as_words(rules, legal)
    if words is None:
        moves = promising_first(rules, state) if among is None else among
        return next((m for m in moves if winning_move(rules, state | m, stop) is None), None)

    count = candidates = len(legal)
    order = np.arange(count)
    if among is not None:
        chosen = set(among)
        skipped = [rules.moves[number] not in chosen for number in legal.tolist()]
        order, candidates = np.argsort(skipped, kind="stable"), skipped.count(False)
    _set_root(words[order], order, (rules, state))
    found = own_search().search(_memory.levels.ctypes.data, count, candidates, stop.address)
    if stop.is_set():
        raise Stopped("the search was stopped")
    return None if found == layout.NONE else rules.moves[legal[order[found]]]


def promising_first(rules: OwnRules, state: int) -> list[int]:
    """The legal moves, those with the fewest replies first."""
    moves = [rules.moves[number] for number in rules.legal(state).tolist()]
    return sorted(moves, key=lambda move: len(rules.legal(state | move)))


def _as_words(rules: OwnRules, legal: Numbers) -> Words | None:
    """Each move's cells, with its piece as a bit that no move needs for a cell.

    None if there are too few such bits, which happens only before the third move of a game.
    """
    cells = rules.cells[legal]
    pieces, piece_of_move = np.unique(rules.pieces[legal], return_inverse=True)
    needed = int(np.bitwise_or.reduce(cells))
    spare = [1 << bit for bit in range(64) if not needed >> bit & 1]
    if len(spare) < len(pieces):
        return None
    return cells | np.array(spare, np.uint64)[piece_of_move]


def _set_root(words: Words, names: Numbers, position: object) -> None:
    count = len(words)
    assert count <= layout.MAX_MOVES
    root = _memory.levels[0]
    for column, half in ((layout.LOW, words & layout.ONES), (layout.HIGH, words >> 32)):
        root[column : column + count] = half
        root[column + count : column + count + 16] = layout.ONES
    root[layout.TAG : layout.TAG + count] = names * layout.SPAN
    if _memory.learnt_for != position:
        _memory.levels[:, layout.WEIGHT : layout.WEIGHT + count] = layout.WORST_WEIGHT
        _memory.learnt_for = position
