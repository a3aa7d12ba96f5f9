"""Cutting a run of typed cells into moves, so that a miscount is blamed on the right move.

`gaps[i]` is the text before cell i. Each function returns how many cells each move takes.
"""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

WORD_BREAK = re.compile(r"([\s;+/|]+)")


def by_spacing(gaps: Sequence[str], has_monomino: bool) -> list[int]:
    """For pieces of several sizes, a word is a move, unless its spacing shows otherwise."""
    words = _cut(gaps, _breaks)
    if max(words) == 1 and not has_monomino:  # as in a1 a2 / b1 b2 b3
        return _cut(gaps, lambda gap: _breaks(re.sub("[ \t]", "", gap)))
    lengths: list[int] = []
    for word in words:
        own = gaps[sum(lengths) : sum(lengths) + word]
        lengths += _cut(own, lambda gap: "," in gap) if "" in own[1:] else [word]  # a1a2,b1b2b3
    return lengths


def _cut(gaps: Sequence[str], parts_moves: Callable[[str], bool]) -> list[int]:
    starts = [index for index, gap in enumerate(gaps) if not index or parts_moves(gap)]
    return [end - start for start, end in pairwise([*starts, len(gaps)])]


def by_size(gaps: Sequence[str], size: int, is_piece: Callable[[int], bool]) -> list[int]:
    """For pieces of one size; `is_piece` says whether one starts at a cell.

    If some move is faulty, the list ends with it.
    """
    count = len(gaps)
    if count <= size:
        return [count]
    if set(words := _cut(gaps, _breaks)) == {size}:
        return words
    breaks = [True, *(_breaks(gap) for gap in gaps[1:]), True]

    def splits_a_word(start: int) -> bool:
        return any(breaks[start + 1 : start + size]) and not breaks[start] & breaks[start + size]

    starts = range(0, count, size)
    fault = next((s for s in starts if s + size > count or splits_a_word(s) or not is_piece(s)), -1)
    if fault < 0:
        return [size] * len(starts)

    # A miscount shifts the later cells, which may still form pieces. Its spacing gives it away.
    for start in range(0, fault + 1, size):
        length = _evenly_spaced(gaps, start)
        stands_apart = not start or _evenly_spaced(gaps, start - 2) < length + 2
        if stands_apart and length in (size - 1, size + 1, size + 2):
            return [size] * (start // size) + [length]
    before = [size] * (fault // size)
    if fault and not gaps[fault].strip(" ,") and (fault + 1 == count or is_piece(fault + 1)):
        return [*before[1:], size + 1]
    if fault + size <= count and splits_a_word(fault):
        return [*before, max(length for length in range(1, size) if breaks[fault + length])]
    return [*before, min(size, count - fault)]


def _breaks(gap: str) -> bool:
    return bool(gap and WORD_BREAK.search(gap))


def _evenly_spaced(gaps: Sequence[str], start: int) -> int:
    """How many cells from `start` on have one and the same gap between them."""
    end = start + 1
    while end < len(gaps) and gaps[end] == gaps[start + 1]:
        end += 1
    return end - start
