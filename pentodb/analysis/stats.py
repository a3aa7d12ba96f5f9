"""What the database and the book hold, from their stored totals."""

from dataclasses import asdict, dataclass
from typing import Any

from pentodb.game.board import Board
from pentodb.solve.answers import LOSS, WIN
from pentodb.store.book import Book
from pentodb.store.database import Database, describe
from pentodb.store.record import Origin
from pentodb.store.store import Knowledge
from pentodb.store.tally import Tally


@dataclass(frozen=True)
class PlyStats:
    """`classes` is how many positions the ply has up to symmetry; `coverage`, the part stored."""

    ply: int
    wins: int
    losses: int
    classes: int | None
    estimated: bool
    coverage: float | None
    nodes: int


@dataclass(frozen=True)
class CostlyPosition:
    position: str
    value: str
    nodes: int


@dataclass(frozen=True)
class BookStats:
    positions: int
    bytes: int
    plies: list[PlyStats]
    digest: str
    checksum: str
    rebuild: str


@dataclass(frozen=True)
class Stats:
    """All but `book` is about the database. `nodes` counts the positions searched."""

    database: str
    board: str
    positions: int
    bytes: int
    plies: list[PlyStats]
    origins: dict[str, int]
    nodes: int
    costliest: list[CostlyPosition]
    book: BookStats | None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def gather_stats(knowledge: Knowledge) -> Stats:
    knowledge.require()
    database, book = knowledge.database, knowledge.book
    tally = database.tally() if database else Tally()
    origins = [origin.name.lower() for origin in Origin]
    return Stats(
        database=str(knowledge.path),
        board=str(knowledge.board),
        positions=tally.positions(),
        bytes=database.size_on_disk() if database else 0,
        plies=_plies(knowledge.board, tally),
        origins={name: sum(row[name] for row in tally.plies.values()) for name in origins},
        nodes=sum(row["nodes"] for row in tally.plies.values()),
        costliest=_costliest(database, tally) if database else [],
        book=_book_stats(book) if book else None,
    )


def _plies(board: Board, tally: Tally) -> list[PlyStats]:
    # Imported here because it needs NumPy, which `from pentodb import Stats` should not load.
    from pentodb.build.classes import LAST_COUNTED_PLY, count_classes

    plies = []
    for ply, row in sorted(tally.plies.items()):
        stored, classes = tally.positions(ply), count_classes(board, ply)
        estimated = classes is not None and ply > LAST_COUNTED_PLY
        if classes and estimated:
            classes = max(classes, stored)
        coverage = stored / classes if classes else None
        plies.append(
            PlyStats(ply, row["wins"], row["losses"], classes, estimated, coverage, row["nodes"])
        )
    return plies


def _costliest(database: Database, tally: Tally) -> list[CostlyPosition]:
    return [
        CostlyPosition(describe(database.board, state), LOSS if record.move is None else WIN, nodes)
        for nodes, state in sorted(tally.costliest, reverse=True)
        if (record := database.get(state))
    ]


def _book_stats(book: Book) -> BookStats:
    tally = book.tally()
    plies = _plies(book.board, tally)
    return BookStats(tally.positions(), book.size, plies, book.digest, book.checksum, book.rebuild)
