"""What the database and the book hold, from their stored totals."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pentodb.game.bits import CELLS, each_bit, ply_of
from pentodb.game.value import Value
from pentodb.records.tally import TRUSTED, Tally
from pentodb.results import Result
from pentodb.rules import Rules
from pentodb.store.lmdb.database import Database
from pentodb.store.marks import WEAKEST_FIRST, Mark, mark_of
from pentodb.store.shipped.book import LAST_PLY, Book
from pentodb.store.store import Store

if TYPE_CHECKING:  # the builder needs NumPy, which `from pentodb import Stats` should not load
    from pentodb.builder.unfinished import UnfinishedBuild

_MOST_PLIES_ALWAYS_CUT = 12
_MOST_STEPS = 10_000


@dataclass(frozen=True)
class PlyStats(Result):
    """`classes` is how many positions the ply has up to symmetry; `coverage`, the part stored.

    `lengths[n]` counts the positions that are known to have n plies left. Unless the ply is
    `complete`, its positions are those that proofs needed, and no fair sample.
    """

    ply: int
    wins: int
    losses: int
    classes: int | None
    estimated: bool
    coverage: float | None
    nodes: int
    draws: int
    lengths: list[int]
    complete: bool
    trusted: int


@dataclass(frozen=True)
class TableStats(Result):
    """Of the ply's `positions`, `known` have a value. `source` is "database" or "book"."""

    ply: int
    source: str
    positions: int
    known: int
    wins: int
    draws: int
    losses: int
    bytes: int
    trusted: int


@dataclass(frozen=True)
class SplitStats(Result):
    """One split of a draft, named by the first player's pieces."""

    hands: str
    positions: int


@dataclass(frozen=True)
class Checked(Result):
    """So many `positions` passed the `level`. With `length`, so did every length that is stored."""

    level: str
    length: bool
    positions: int
    added_since: int


@dataclass(frozen=True)
class CostlyPosition(Result):
    position: str
    value: Value
    nodes: int


@dataclass(frozen=True)
class BookStats(Result):
    positions: int
    bytes: int
    plies: list[PlyStats]
    digest: str
    checksum: str
    rebuild: str


@dataclass(frozen=True)
class Stats(Result):
    """`positions` counts each value once, in records, tables or `splits`; `nodes`, those searched.

    `plies`, `tables` and `costliest` leave out the splits, which are other games.
    """

    database: str
    board: str
    positions: int
    bytes: int
    plies: list[PlyStats]
    origins: dict[str, int]
    nodes: int
    costliest: list[CostlyPosition]
    book: BookStats | None
    rules: str
    tables: list[TableStats]
    checked: Checked | None
    trusted: int
    splits: list[SplitStats]
    strong: bool
    unfinished: list[UnfinishedBuild]


def gather_stats(store: Store) -> Stats:
    from pentodb.builder.unfinished import unfinished_builds

    store.require()
    tallies, marks, splits, size = [], [], [], 0
    for each in store.with_splits():
        tallies.append(each.own.tally())
        marks.append(mark_of(each.path))
        size += each.database.size_on_disk() if each.database else 0
        if each is not store:
            splits.append(SplitStats(each.rules.arguments["hands"], tallies[-1].positions()))

    def total(*columns: str) -> int:
        return sum(tally.total(column) for tally in tallies for column in columns)

    database, book, tally = store.database, store.book, tallies[0]
    return Stats(
        database=str(store.path),
        board=store.rules.board,
        positions=(positions := total("wins", "draws", "losses")),
        bytes=size,
        plies=_plies(store.rules, tally, store),
        origins={
            "search": total("search"),
            "retrograde": total("retrograde"),
            "import": total(TRUSTED, "proved import"),
        },
        nodes=total("nodes"),
        costliest=_costliest(database, tally) if database else [],
        book=_book_stats(book) if book else None,
        rules=" ".join(store.rules.flags),
        tables=[
            TableStats(ply, source, known=totals.known, **totals._asdict())
            for source, tables in [("database", store.tables), ("book", store.shipped_tables)]
            for ply, totals in (tables.totals().items() if tables else ())
        ],
        checked=_checked(list(filter(None, marks)), positions) if marks[0] else None,
        trusted=total(TRUSTED),
        splits=splits,
        strong=store.stored_plies is not None,
        unfinished=unfinished_builds(store),
    )


def _checked(marks: list[Mark], positions: int) -> Checked:
    level = min((mark.level for mark in marks), key=WEAKEST_FIRST.index)
    added = positions - sum(mark.positions for mark in marks)
    return Checked(level, not added and all(m.length for m in marks), positions - added, added)


def _plies(rules: Rules, tally: Tally, store: Store | None = None) -> list[PlyStats]:
    from pentodb.builder.classes import count_classes, counted_classes, is_countable

    plies = []
    for ply, row in sorted(tally.plies.items()):
        stored, counted = tally.positions(ply), counted_classes(store, ply) if store else None
        classes = counted or count_classes(rules, ply)
        estimated = not counted and classes is not None and not is_countable(rules, ply)
        if classes and estimated:
            classes = max(classes, stored)
        coverage = stored / classes if classes else None
        plies.append(
            PlyStats(
                ply=ply,
                wins=row["wins"],
                losses=row["losses"],
                classes=classes,
                estimated=estimated,
                coverage=coverage,
                nodes=row["nodes"],
                draws=row.get("draws", 0),
                lengths=tally.lengths(ply),
                complete=stored == classes and not estimated,
                trusted=row[TRUSTED],
            )
        )
    return plies


def _costliest(database: Database, tally: Tally) -> list[CostlyPosition]:
    return [
        CostlyPosition(_describe(database.rules, state), record.value, nodes)
        for nodes, state in sorted(tally.costliest, reverse=True)
        if (record := database.get(state))
    ]


def _describe(rules: Rules, state: int) -> str:
    """A record keeps no moves, and finding some for a crowded large board can take hours."""
    if ply_of(state) > _MOST_PLIES_ALWAYS_CUT:
        by_cell = defaultdict(list)
        for move in reversed([move for move in rules.placements if move & state == move]):
            by_cell[next(each_bit(move & CELLS))].append(move)
        waiting, steps = [state], 0  # the walk of `Rules.cuts`, to see if it ends soon
        while waiting and (left := waiting.pop()) & CELLS:
            if (steps := steps + 1) > _MOST_STEPS:
                return f"state {state:#x}"
            waiting += [left ^ m for m in by_cell[next(each_bit(left & CELLS))] if m & left == m]
    return rules.describe(state)


def _book_stats(book: Book) -> BookStats:
    tally = Tally({ply: row for ply, row in book.tally().plies.items() if ply <= LAST_PLY})
    plies = _plies(book.rules, tally)
    return BookStats(tally.positions(), book.size, plies, book.digest, book.checksum, book.rebuild)
