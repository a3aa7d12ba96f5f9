"""Enumerates the tilings of a board."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pentodb.errors import InputError, Stopped
from pentodb.files import AnyPath
from pentodb.game.position import Position
from pentodb.jobs.local import count_workers
from pentodb.render.sheet import sheet_svg
from pentodb.results import Result
from pentodb.stop import Stop
from pentodb.tiling.branches import Wanted, split
from pentodb.tiling.lanes import run_branches
from pentodb.tiling.puzzle import Puzzle, read_puzzle


@dataclass(frozen=True)
class Tiling(Result):
    """Rows of letters, from the top; '#' is no cell and '.' an uncovered one.

    `copies` is how many different tilings the board's symmetries make of it, itself included.
    """

    grid: tuple[str, ...]
    copies: int

    def __str__(self) -> str:
        return "\n".join(self.grid)

    def _repr_svg_(self) -> str:
        return contact_sheet([self])


@dataclass(frozen=True)
class TilingCount(Result):
    """Tilings up to symmetry, and in all. Unless `complete`, a limit left more uncounted."""

    distinct: int
    total: int
    complete: bool


class Tilings(Iterator[Tiling]):
    """The lazy iterator that `tile` returns. `notes` say how a doubtful drawing was read."""

    def __init__(
        self, puzzle: Puzzle, symmetric: bool, limit: int | None, workers: int, stop: Stop | None
    ) -> None:
        self.notes = puzzle.notes
        self._symmetric, self._left, self._stop = symmetric, limit, stop or Stop()
        self._symmetries = np.array(puzzle.symmetries(), np.intp)
        self._frame = np.array([list(row.encode()) for row in puzzle.rows], np.uint8)
        self._cells = [y * len(puzzle.rows[0]) + x for x, y in puzzle.cells]
        self._wanted = Wanted()
        branches = split(puzzle, self._symmetries, self._wanted)
        self._bursts = run_branches(branches, workers, self._wanted)
        self._distinct = self._total = 0
        self._unread: deque[Any] = deque()  # distinct tilings that are not counted yet
        self._copies: deque[bytes] = deque()  # of the last one read, if copies are wanted
        self._copy_count = 0
        self._broken = False

    def __next__(self) -> Tiling:
        self._frame.put(self._cells, np.frombuffer(self._take(), np.uint8))
        text, width = self._frame.tobytes().decode(), self._frame.shape[1]
        grid = tuple(text[start : start + width] for start in range(0, len(text), width))
        return Tiling(grid, self._copy_count)

    def count(self) -> TilingCount:
        """Uses up the iterator, and counts what it has yielded and would have yielded."""
        # Without a limit, the tilings not yet found need never be drawn.
        if self._left is None:
            self._wanted.letters = False
        while self._copies or self._unread or (self._left is not None and self._has_more()):
            if self._left == 0:
                return TilingCount(self._distinct, self._total, complete=False)
            self._take()
        self._search()
        return TilingCount(self._distinct, self._total, complete=True)

    def _has_more(self) -> bool:
        if not (self._copies or self._unread):
            self._search()
        return bool(self._copies or self._unread)

    def _search(self) -> None:
        """Goes on to the next tilings, or to the end if they are only to be counted."""
        # An exception ends a generator, which would then pass for a search that had finished.
        if self._broken:
            raise Stopped("this search was interrupted, so its tilings are incomplete")
        self._broken = True
        for burst in self._bursts:
            self._stop.check()
            if burst.letters is None or not self._wanted.letters:
                self._distinct += burst.distinct
                self._total += burst.total
            elif burst.distinct:
                self._unread.extend(burst.letters)
                break
        self._broken = False

    def _take(self) -> bytes:
        """Counts the next tiling, and returns the letters on its free cells."""
        if self._left == 0 or not self._has_more():
            raise StopIteration
        if not self._copies:
            images = dict.fromkeys(map(bytes, self._unread.popleft()[self._symmetries]))
            self._copies.extend(list(images)[: None if self._symmetric else 1])
            self._copy_count = len(images)
            self._distinct += 1
        self._total += 1 if self._symmetric else self._copy_count
        if self._left is not None:
            self._left -= 1
        return self._copies.popleft()


def tile(
    board: AnyPath | None = None,
    *,
    pieces: Sequence[str] | None = None,
    start: str | Position | None = None,
    spare: bool = False,
    symmetric: bool = False,
    limit: int | None = None,
    workers: int | None = None,
    stop: Stop | None = None,
) -> Tilings:
    """Each distinct tiling of a board once, in a fixed order. Bad input raises at once.

    `board` is a size such as "6x10", a width, a file ("-" is stdin), or a drawing (a string with
    a line break). It defaults to 6x10, or with `start`, a game whose pieces stay put, to its board.
    `pieces` are letters, by default all twelve. `spare` allows uncovered cells. `symmetric` yields
    each tiling's turned and flipped copies too. `workers` defaults to all cores.
    """
    if limit is not None and limit < 0:
        raise InputError(f"the limit must be 0 or more, not {limit}")
    workers = count_workers(workers)
    if isinstance(start, Position):
        board, start = board or start.rules.board, str(start)
    puzzle = read_puzzle(str(board) if isinstance(board, int) else board, pieces, start, spare)
    return Tilings(puzzle, symmetric, limit, workers, stop)


def contact_sheet(tilings: Iterable[Tiling]) -> str:
    """The tilings, numbered, as one SVG picture."""
    return sheet_svg([tiling.grid for tiling in tilings])
