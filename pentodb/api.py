"""The `Pentodb` class: one database, the book, and everything that can be asked of them.

Methods import what they need when called, so that a lookup never loads Numba, NumPy or Dask.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any

from pentodb.errors import InputError
from pentodb.files import AnyPath
from pentodb.game.move import Move
from pentodb.game.value import Value
from pentodb.play.clock import Clock
from pentodb.progress import Progress, stoppable
from pentodb.rules import Position, Rules, each_of
from pentodb.solve.answers import Answer, lacks_move
from pentodb.solve.lookup import Lookup
from pentodb.stop import Stop
from pentodb.store.lmdb.memory import MEMORY
from pentodb.store.store import Store
from pentodb.whole_numbers import whole_number

if TYPE_CHECKING:
    from pentodb.builder.run import BuildReport
    from pentodb.exchange.exporting import ExportReport
    from pentodb.exchange.importing import ImportReport, Intake
    from pentodb.game.arrays.batches import Batch
    from pentodb.play.analyze import Analysis
    from pentodb.play.review import Review
    from pentodb.play.strategy import AnsweredReply
    from pentodb.solve.certificate.writer import CertificateReport
    from pentodb.solve.solver import Solver
    from pentodb.solve.values import Codes
    from pentodb.studies.census import PlyCount
    from pentodb.studies.draft import Picking, Split
    from pentodb.studies.openings import Opening
    from pentodb.studies.stats import Stats
    from pentodb.verify.report import VerifyReport


class Pentodb:
    """Answers from a database and the book, and searches for what they lack.

    `db` defaults to $PENTODB_DB, else to a folder under `data/`. It is created by the first method
    that writes. `rules`, or for short a `board` such as "6x6", default to the database's own, else
    to the standard game. `workers` defaults to all cores. A `stop` cancels the call that it is for.
    """

    def __init__(
        self,
        db: AnyPath | None = None,
        *,
        rules: Rules | None = None,
        board: str | None = None,
        book: bool = True,
        workers: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        if rules is not None and (board is not None or not isinstance(rules, Rules)):
            raise InputError('give either rules=Rules(...) or a board, such as board="6x6"')
        self._store = Store(db, rules if board is None else Rules(board), book=book)
        self._has_chosen_rules = rules is not None or board is not None
        self._workers = workers
        self._progress = progress
        self._clock = Clock()

    def __reduce__(self) -> tuple[Any, ...]:
        """It opens again by its path, so that it can go to another process."""
        if self._store.path == MEMORY:
            raise InputError("a database in :memory: cannot go to another process; give it a path")
        how: dict[str, Any] = {
            "rules": self.rules,
            "book": self._store.shipped,
            "workers": self._workers,
        }
        return partial(Pentodb, **how), (self._store.path,)

    def __enter__(self) -> Pentodb:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        try:
            self._clock.finish()
        finally:
            self._store.close()

    @property
    def rules(self) -> Rules:
        return self._store.rules

    @property
    def board(self) -> str:
        return self.rules.board

    def require(self) -> None:
        """Raises InputError if the database was named and does not exist."""
        self._store.require()

    def prepare(self) -> None:
        """Creates a named database and compiles the search now: a `stop` cannot cancel those."""
        from pentodb.play.opponent import prepare_to_search

        try:
            self.require()
        except InputError:
            self._store.create()
        prepare_to_search(self._store)

    def _solver(
        self, stop: Stop | None, length: bool = False, scheduler: str | None = None
    ) -> Solver:
        from pentodb.solve.solver import Solver

        return Solver(self._store, self._workers, self._progress, stop, length, scheduler)

    def query(
        self,
        position: str | Position = "start",
        *,
        moves: bool = False,
        length: bool = False,
        move: bool = True,
    ) -> Answer:
        """Looks a position up, and with `moves` each legal move too. Never writes.

        In a strongly solved game, a short search answers past the stored plies. With `length`, the
        answer has a `line` if all of one is known. A table holds no moves, so the `move` of its win
        or draw takes a short search too.
        """
        answer = Lookup(self._store, length).answer(self.rules.parse(position), moves)
        return self._solver(None).completed(answer) if move and lacks_move(answer) else answer

    def query_many(
        self,
        positions: Iterable[str | Position],
        *,
        moves: bool = False,
        length: bool = False,
        move: bool = True,
    ) -> Iterator[Answer]:
        """`query` for each, in order. It reads ahead, and is much faster for thousands."""
        from pentodb.solve.many import look_up_many

        asked = (self.rules.parse(each) for each in each_of(positions, "query_many"))
        answers = look_up_many(Lookup(self._store, length), asked, moves)
        return map(self._solver(None).completed, answers) if move else answers

    def solve(
        self,
        position: str | Position = "start",
        *,
        length: bool = False,
        time_limit: float | None = None,
        scheduler: str | None = None,
        stop: Stop | None = None,
    ) -> Answer:
        """Answers from what is known, else searches and stores what it proved.

        With `length` it proves the length of best play too, and gives a `line`. After `time_limit`
        seconds of search the answer is what is known by then, and finished work is kept.
        """
        solver = self._solver(stop, length, scheduler)
        asked = self.rules.parse(position)
        if time_limit is None:
            return solver.solve(asked)
        from pentodb.solve.time_limit import solve_within

        return solve_within(solver, asked, time_limit)

    def solve_many(
        self,
        positions: Iterable[str | Position],
        *,
        length: bool = False,
        time_limit: float | None = None,
        scheduler: str | None = None,
        stop: Stop | None = None,
    ) -> Iterator[Answer]:
        """Solves positions side by side, and yields their answers in order."""
        asked = map(self.rules.parse, each_of(positions, "solve_many"))
        solver = self._solver(stop, length, scheduler)
        return solver.solve_many(asked, time_limit)

    def certify(
        self, position: str | Position, file: AnyPath, *, stop: Stop | None = None
    ) -> CertificateReport:
        """Solves a position, and writes the winner's whole strategy for anyone to check."""
        from pentodb.solve.certificate.writer import certify

        return certify(self._solver(stop), self.rules.parse(position), file)

    def read_positions(self, file: AnyPath) -> Iterator[Position]:
        """The position on each line of a file. An export supplies rules, as to `import_from`."""
        from pentodb.position_files import positions_in

        return positions_in(os.fspath(file), self.rules, self._store.adopt_rules)

    def values(self, batch: Batch, search: bool = False, *, stop: Stop | None = None) -> Codes:
        """For each row: 1 for a win, -1 a loss, 0 a draw, or without `search`, perhaps UNKNOWN."""
        from pentodb.solve.values import values

        return values(self._solver(stop), batch, search)

    def lengths(self, batch: Batch, search: bool = False, *, stop: Stop | None = None) -> Codes:
        """For each row, its `plies_left`; -1 for a draw, or without `search`, if unknown."""
        from pentodb.solve.values import lengths

        return lengths(self._solver(stop), batch, search)

    def action_values(
        self, batch: Batch, search: bool = False, *, stop: Stop | None = None
    ) -> Codes:
        """For each row and action, its value for the player who makes it, or ILLEGAL."""
        from pentodb.solve.values import action_values

        return action_values(self._solver(stop), batch, search)

    def arrays(self, ply: int | None = None) -> Iterator[tuple[Batch, Codes]]:
        """All that is known, or all at one ply, as canonical positions and their values."""
        from pentodb.solve.values import arrays

        return arrays(self._store, ply)

    def analyze(
        self,
        position: str | Position = "start",
        *,
        pieces: str | None = None,
        length: bool = False,
        scheduler: str | None = None,
        stop: Stop | None = None,
    ) -> Answer:
        """Values every legal move, or those of some `pieces`, searching where needed."""
        return self.analysis(
            position, pieces=pieces, length=length, scheduler=scheduler, stop=stop
        ).answer()

    def analysis(
        self,
        position: str | Position = "start",
        *,
        pieces: str | None = None,
        length: bool = False,
        scheduler: str | None = None,
        stop: Stop | None = None,
    ) -> Analysis:
        """`analyze`, as an iterator that yields each move's value as it comes."""
        from pentodb.play.analyze import Analysis

        return Analysis(self._solver(stop, length, scheduler), self.rules.parse(position), pieces)

    def strategy(self, opening: str | Position, *, stop: Stop | None = None) -> list[AnsweredReply]:
        """Every reply to a position, with an answer that wins or draws. Searches where needed."""
        from pentodb.play.strategy import strategy

        return strategy(self._solver(stop), self.rules.parse(opening))

    def review(
        self,
        game: str | Position,
        *,
        length: bool = False,
        time_limit: float | None = None,
        so_far: Callable[[Review], None] | None = None,
        stop: Stop | None = None,
    ) -> Review:
        """Finds the mistakes, and the slower wins: with `length` all, else those quick to prove.

        It works backwards, so a `time_limit` leaves the first moves unknown. `so_far` is called
        before each search.
        """
        from pentodb.play.review import review

        return review(self._solver(stop, length), self.rules.parse(game), so_far, time_limit)

    def review_many(
        self,
        games: Iterable[str | Position],
        *,
        length: bool = False,
        time_limit: float | None = None,
        stop: Stop | None = None,
    ) -> list[Review]:
        """Finds the mistakes of many games at once, without counting the moves that would have won.

        It looks for slower wins only with `length`. The `time_limit` is for all games together.
        """
        from pentodb.play.review import review_many

        parsed = list(map(self.rules.parse, each_of(games, "review_many")))
        return review_many(self._solver(stop, length), parsed, time_limit)

    def choose_move(
        self,
        position: str | Position = "start",
        *,
        level: str = "perfect",
        seed: int | None = None,
        time_limit: float | None = None,
        stop: Stop | None = None,
    ) -> Move | None:
        """The engine's move, or None if the game is over. "medium" and "easy" make mistakes.

        "perfect" wins soonest and loses latest, as far as a second or two of search can tell. After
        `time_limit` seconds it returns the best move known by then. Compiling does not count.
        """
        from pentodb.play.opponent import choose_move

        solver, asked = self._solver(stop), self.rules.parse(position)
        return choose_move(solver, self._clock, asked, level, seed, time_limit)

    def run_engine(self, commands: Iterable[str], say: Callable[[str], None]) -> None:
        """Obeys lines of the Universal Game Interface until `quit`. `say` gets each reply."""
        from pentodb.play.engine import Engine

        Engine(self._solver(None), self._clock, say).run(commands)

    def build(
        self,
        ply: int | None = None,
        *,
        strong: bool = False,
        start: str | Position = "start",
        length: bool = False,
        table: bool = False,
        shard: tuple[int, int] | None = None,
        time_limit: float | None = None,
        scheduler: str | None = None,
        stop: Stop | None = None,
    ) -> BuildReport:
        """Proves every unknown position `ply` moves after `start`, and backs the values up.

        With `table` it keeps only the values. `shard=(k, n)` does part k of n, counted from 1.
        With `strong`, in place of a ply, it builds as many as leave the rest cheap to probe.
        """
        from pentodb.builder.builder import build
        from pentodb.builder.strong import build_strong

        root, progress = self.rules.parse(start), stoppable(self._progress, stop)
        how: dict[str, Any] = {"workers": self._workers, "progress": progress}
        how |= {"time_limit": time_limit, "scheduler": scheduler}
        if not strong and ply is None:
            raise InputError("say how far to build: give --ply N or --strong")
        if not strong:
            ply = whole_number(ply, "the ply")
            return build(self._store, root, ply, length=length, table=table, shard=shard, **how)
        if ply is not None or root.ply or length or table or shard:
            raise InputError(
                "--strong chooses what to build, so it cannot go with --ply, --from, --length, "
                "--table or --shard"
            )
        return build_strong(self._store, **how)

    def stats(self) -> Stats:
        """What the database and the book hold."""
        from pentodb.studies.stats import gather_stats

        return gather_stats(self._store)

    def openings(self) -> list[Opening]:
        """What is known of each first move, up to symmetry."""
        from pentodb.studies.openings import list_openings

        return list_openings(self._store)

    def census(
        self,
        *,
        exact: int | None = None,
        seed: int = 0,
        values: bool = False,
        stop: Stop | None = None,
    ) -> Iterator[PlyCount]:
        """Counts each ply up to `exact`, by default while that is quick, and estimates the rest.

        With `values` it gives the shares that are lost and drawn. It stores none of its searches.
        """
        from pentodb.studies.census import census

        exact = None if exact is None else whole_number(exact, "the last ply to count exactly")
        seed = whole_number(seed, "the seed")
        solver = self._solver(stop) if values else None
        return census(self.rules, exact, seed, stoppable(self._progress, stop), solver)

    def draft(
        self, *, scheduler: str | None = None, stop: Stop | None = None
    ) -> Iterator[Split | Picking]:
        """Values each split of the pieces into equal hands, then the picking game both ways."""
        from pentodb.studies.draft import draft

        return draft(self._solver(stop, scheduler=scheduler))

    def verify(
        self,
        position: str | Position | None = None,
        *,
        level: str | None = None,
        sample: int | None = None,
        seed: int = 0,
        book: bool = False,
        repair: bool = False,
        length: bool = False,
        file: AnyPath | None = None,
        scheduler: str | None = None,
        stop: Stop | None = None,
    ) -> VerifyReport:
        """Checks the database, the book, an export `file`, or one position's proof in any of them.

        A `file` may be a certificate too. Faults are in the report.
        """
        from pentodb.verify.certificates import is_certificate, verify_certificate
        from pentodb.verify.run import verify, verify_file
        from pentodb.verify.scope import Scope

        sample = None if sample is None else whole_number(sample, "the sample")
        seed, progress = whole_number(seed, "the seed"), stoppable(self._progress, stop)
        if file is not None and is_certificate(name := os.fspath(file)):
            from pentodb.solve.certificate.writer import statement

            if book or repair or length or scheduler or sample or level not in (None, "proof"):
                raise InputError("a certificate is checked whole, so give no options but its rules")
            asked = None if position is None else self.rules.parse(position)
            chosen = self._has_chosen_rules or asked
            lines = statement(self.rules.start, Value.WIN) if chosen else None
            return verify_certificate(name, lines, asked, progress)
        if level is None:
            asks_for_proof = length or any(
                x is not None for x in (position, sample, file, scheduler)
            )
            level = "proof" if asks_for_proof else "logic"

        def scope_for(rules: Rules) -> Scope:
            root = None if position is None else rules.parse(position)
            return Scope(root, level, sample, seed, book, repair, scheduler, length)

        if file is None:
            return verify(self._store, scope_for(self.rules), self._workers, progress)
        if book or repair:
            raise InputError(
                "--file checks an export alone, so it cannot go with --book or --repair"
            )
        with closing(self._store.empty_like()) as empty:
            return verify_file(empty, os.fspath(file), scope_for, self._workers, progress)

    def export_to(
        self,
        file: AnyPath,
        *,
        proof: str | Position | None = None,
        book: bool = False,
        ply: int | None = None,
        stop: Stop | None = None,
    ) -> ExportReport:
        """Writes the database; or the `book`, or only what one position's `proof` needs.

        `ply` leaves out the others. A file named *.table needs it, and gets only the values.
        """
        from pentodb.exchange.exporting import export_to

        position = None if proof is None else self.rules.parse(proof)
        return export_to(
            self._store, file, position, stoppable(self._progress, stop), book=book, ply=ply
        )

    def import_from(
        self, file: AnyPath, *more: AnyPath, trust: bool = False, stop: Stop | None = None
    ) -> ImportReport:
        """Proves what is new in some exports, and adds it: all of it, or on any error none.

        With `trust` it proves nothing, and marks the values. It still refuses a contradiction.
        """
        return self._take_in(
            [file, *more], lambda intake, f: intake.read_file(f, trust), not trust, stop
        )

    def merge(self, db: AnyPath, *more: AnyPath, stop: Stop | None = None) -> ImportReport:
        """Adds the values of other databases, unproved: all of them, or on any error none."""
        return self._take_in([db, *more], lambda intake, f: intake.read_database(f), False, stop)

    def _take_in(
        self,
        paths: list[AnyPath],
        read: Callable[[Intake, AnyPath], None],
        prove: bool,
        stop: Stop | None,
    ) -> ImportReport:
        from pentodb.exchange.importing import Intake
        from pentodb.verify.run import faults_of_input

        progress = stoppable(self._progress, stop)
        with Intake(self._store, progress) as intake:
            for path in paths:
                read(intake, path)
            return intake.store(
                partial(faults_of_input, prove=prove, workers=self._workers, progress=progress)
            )
