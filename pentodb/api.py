"""The `Pentodb` class: one database, the book, and everything that can be asked of them.

Methods import what they need when called, so that a lookup never loads Numba, NumPy or Dask.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from pentodb.game.board import Board
from pentodb.game.position import Position
from pentodb.progress import Progress
from pentodb.solve.answers import Answer
from pentodb.solve.lookup import look_up
from pentodb.store.store import Knowledge

if TYPE_CHECKING:
    from pentodb.analysis.openings import Opening
    from pentodb.analysis.review import Review
    from pentodb.analysis.stats import Stats
    from pentodb.build.builder import BuildReport
    from pentodb.exchange.transfer import ExportReport, ImportReport
    from pentodb.solve.solver import Solver
    from pentodb.verify.report import VerifyReport

Path = str | os.PathLike[str]


class Pentodb:
    """Answers from a database and the book, and searches for what they lack.

    `db` defaults to $PENTODB_DB, else to a folder under `data/`. It is created by the first method
    that writes. `board` is a size such as "6x6"; it defaults to the database's own, else to 8x8.
    `workers` defaults to all cores.
    """

    def __init__(
        self,
        db: Path | None = None,
        *,
        board: str | None = None,
        book: bool = True,
        workers: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        self._knowledge = Knowledge(db, None if board is None else Board.parse(board), book=book)
        self._workers = workers
        self._progress = progress

    def __enter__(self) -> Pentodb:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._knowledge.close()

    @property
    def board(self) -> str:
        return str(self._knowledge.board)

    def _parse(self, position: str) -> Position:
        return Position.parse(self._knowledge.board, position)

    def _solver(self) -> Solver:
        from pentodb.solve.solver import Solver

        return Solver(self._knowledge, self._workers, self._progress)

    def query(self, position: str = "start", *, moves: bool = False) -> Answer:
        """Looks a position up, and with `moves` each legal move too. Never searches or writes."""
        return look_up(self._knowledge, self._parse(position), moves=moves)

    def solve(self, position: str = "start") -> Answer:
        """Answers from what is known, else searches and stores what it proved."""
        return self._solver().solve(self._parse(position))

    def solve_many(self, positions: Iterable[str]) -> Iterator[Answer]:
        """Solves positions side by side, and yields their answers in order."""
        return self._solver().solve_many(map(self._parse, positions))

    def analyze(self, position: str = "start") -> Answer:
        """Values every legal move, searching where needed."""
        from pentodb.analysis.analyze import analyze

        return analyze(self._solver(), self._parse(position))

    def review(self, game: str) -> Review:
        """Finds each move of a game that threw away a win."""
        from pentodb.analysis.review import review

        return review(self._solver(), self._parse(game))

    def choose_move(
        self, position: str = "start", *, level: str = "perfect", seed: int | None = None
    ) -> str | None:
        """The engine's move, or None if the game is over. "medium" and "easy" make mistakes."""
        from pentodb.analysis.opponent import choose_move

        return choose_move(self._solver(), self._parse(position), level, seed)

    def build(
        self,
        ply: int,
        *,
        start: str = "start",
        time_limit: float | None = None,
        scheduler: str | None = None,
    ) -> BuildReport:
        """Proves every unknown position `ply` moves after `start`, and backs the values up."""
        from pentodb.build.builder import build

        return build(
            self._knowledge,
            self._parse(start),
            ply,
            workers=self._workers,
            time_limit=time_limit,
            scheduler=scheduler,
            progress=self._progress,
        )

    def stats(self) -> Stats:
        """What the database and the book hold."""
        from pentodb.analysis.stats import gather_stats

        return gather_stats(self._knowledge)

    def openings(self) -> list[Opening]:
        """What is known of each first move, up to symmetry."""
        from pentodb.analysis.openings import list_openings

        return list_openings(self._knowledge)

    def verify(
        self,
        position: str | None = None,
        *,
        level: str | None = None,
        sample: int | None = None,
        seed: int = 0,
        book: bool = False,
        repair: bool = False,
        scheduler: str | None = None,
    ) -> VerifyReport:
        """Checks the database, the book, or one position's proof. Faults are in the report."""
        from pentodb.verify.run import verify

        return verify(
            self._knowledge,
            None if position is None else self._parse(position),
            level=level,
            sample=sample,
            seed=seed,
            book=book,
            repair=repair,
            workers=self._workers,
            scheduler=scheduler,
            progress=self._progress,
        )

    def export_to(self, file: Path, *, proof: str | None = None) -> ExportReport:
        """Writes the database as text, or only what the proof of one position needs."""
        from pentodb.exchange.transfer import export_to

        position = None if proof is None else self._parse(proof)
        return export_to(self._knowledge, file, position, self._progress)

    def import_from(self, file: Path) -> ImportReport:
        """Adds the values of an export: all of them, or on any error none."""
        from pentodb.exchange.transfer import import_from

        return import_from(self._knowledge, file, self._progress)

    def merge(self, db: Path) -> ImportReport:
        """Adds the values of another database: all of them, or on any error none."""
        from pentodb.exchange.transfer import merge

        return merge(self._knowledge, db, self._progress)
