"""Enumerates the tilings of a board."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from pentodb.errors import InputError
from pentodb.files import AnyPath
from pentodb.jobs.local import count_workers
from pentodb.notation.rule_text import hole_points
from pentodb.progress import Progress
from pentodb.render.sheet import sheet_svg
from pentodb.results import Result
from pentodb.rules import STANDARD, Position
from pentodb.stop import Stop
from pentodb.tiling.boards import Request, read_boards
from pentodb.tiling.kinds import read_kinds
from pentodb.tiling.painter import Painter, PlacedPiece
from pentodb.tiling.puzzle import Spot
from pentodb.tiling.stream import Stream
from pentodb.whole_numbers import whole_number

DEFAULT_BOARD = "6x10"


@dataclass(frozen=True)
class Tiling(Result):
    """Rows of marks, from the top; '#' is no cell and '.' an uncovered one.

    `copies` is how many different tilings the board's symmetries make of it, itself included.
    Each of `pieces` has a name, `piece`, and `cells` as (row, column).
    """

    grid: tuple[str, ...]
    copies: int
    pieces: tuple[PlacedPiece, ...] = field(default=(), compare=False, repr=False)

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
    """The lazy iterator that `tile` returns. It runs through a file's boards in order.

    `notes` say which mark was free and whether the drawing was spaced.
    `title` is the line above a board.
    """

    def __init__(self, streams: Sequence[Stream]) -> None:
        self._streams, self._tilings = streams, chain(*map(_painted, streams))
        self.notes = tuple(dict.fromkeys(note for each in streams for note in each.puzzle.notes))
        self.title = streams[0].puzzle.title if len(streams) == 1 else ""

    @property
    def boards(self) -> list["Tilings"]:
        """The same search, as an iterator for each board."""
        return [Tilings([stream]) for stream in self._streams]

    def __next__(self) -> Tiling:
        return next(self._tilings)

    def count(self) -> TilingCount:
        """Uses up the iterator, and counts what it has yielded and would have yielded."""
        streams = self._streams
        complete = [stream.finish() for stream in streams]
        distinct, total = sum(s.distinct for s in streams), sum(s.total for s in streams)
        return TilingCount(distinct, total, all(complete))


def _painted(stream: Stream) -> Iterator[Tiling]:
    """Not a generator, which after an error would pass for a search that had finished."""
    paint = Painter(stream.puzzle).paint

    def tiling(spots: Iterable[Spot]) -> Tiling:
        grid, pieces = paint(spots)
        return Tiling(grid, stream.copies, pieces)

    return map(tiling, iter(stream.take, None))


def tile(
    board: AnyPath | None = None,
    *,
    pieces: AnyPath | Sequence[str] | None = None,
    one_sided: bool = False,
    holes: str | Iterable[str] | None = None,
    free: str | None = None,
    start: str | Position | None = None,
    spare: bool = False,
    leave_out: bool = False,
    symmetric: bool = False,
    limit: int | None = None,
    workers: int | None = None,
    stop: Stop | None = None,
    progress: Progress | None = None,
) -> Tilings:
    """Each distinct tiling of a board once, in a fixed order. Bad input raises at once.

    `board` is a size such as "6x10", a width, a file ("-" is stdin), or a drawing (a string with
    a line break). It defaults to 6x10, or with `start`, a game whose pieces stay put, to its board.
    `pieces` and `holes` are as for `Rules`, but a piece may have copies: "YY" or "Yx45".
    `one_sided` forbids flipping. `free` is the mark of a free cell in a drawing. `spare` allows
    uncovered cells; `leave_out` allows unused pieces instead.
    `symmetric` yields each tiling's rotations and flips too. `workers` defaults to all cores.
    """
    limit = None if limit is None else whole_number(limit, "the limit", 0)
    if spare and leave_out:
        raise InputError("give --spare, to place every piece, or --leave-out, to cover every cell")
    how = symmetric, limit, count_workers(workers), stop or Stop(), progress
    if isinstance(start, Position):
        rules, start = start.rules, str(start)
        pieces = rules.arguments.get("pieces") if pieces is None else pieces
        if board is None:
            board, holes = rules.board, rules.holes if holes is None else holes
    if board is None:
        board = DEFAULT_BOARD if start is None else STANDARD.board
    kinds = read_kinds(pieces, one_sided, leave_out)
    request = Request(kinds, hole_points(holes or ""), start, spare, free or "", leave_out)
    puzzles = read_boards(str(board) if isinstance(board, int) else board, request)
    return Tilings([Stream(puzzle, *how) for puzzle in puzzles])


def contact_sheet(tilings: Iterable[Tiling]) -> str:
    """The tilings, numbered, as one SVG picture."""
    return sheet_svg(
        [
            (tiling.grid, {piece.cells[0]: piece.piece for piece in tiling.pieces})
            for tiling in tilings
        ]
    )
