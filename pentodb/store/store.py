"""The database and the book behind one face, in any orientation."""

import os
import threading
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pentodb.errors import CorruptionError, InputError
from pentodb.game.bits import ply_of
from pentodb.game.board import Board
from pentodb.game.symmetry import symmetry_of
from pentodb.store.book import LAST_PLY, Book, book_path
from pentodb.store.database import Database, conflict, describe
from pentodb.store.folder import DATA, check_board, default_folder, read_label
from pentodb.store.record import Record


class Fact(NamedTuple):
    """A winning move, or None for a loss. `source` is "database" or "book"."""

    move: int | None
    source: str


class Knowledge:
    """Safe to use from several threads. Opening creates nothing."""

    def __init__(
        self, path: str | os.PathLike[str] | None, board: Board | None, *, book: bool
    ) -> None:
        if path == "":
            raise InputError("the database path is empty")
        path = path or os.environ.get("PENTODB_DB")
        self._named = Path(os.path.expanduser(path)).absolute() if path else None
        self._asked_board = board
        self._use_book = book
        self._lock = threading.RLock()
        self._database: Database | None = None
        self._settle(board or (self._named and read_label(self._named)) or Board())

    def _settle(self, board: Board) -> None:
        path = self._named or default_folder(board)
        check_board(path, read_label(path), board)
        self.close()
        self.board = board
        self.path = path
        self._data_file = str(path / DATA)
        self._symmetry = symmetry_of(board)
        # There are few moves, and turning one costs as much as finding a record.
        self._turn_move = cache(self._symmetry.apply)
        self._turn_move_back = cache(self._symmetry.undo)
        self._book: Book | None = None
        self._has_book = self._use_book and book_path(board).exists()

    def adopt_board(self, board: Board, source: object) -> None:
        """Takes on the board of an export or another database, unless one is already chosen."""
        if board == self.board:
            return
        if self._asked_board or (self._named and read_label(self._named)):
            raise InputError(f"{source} is for the {board} board, not {self.board}")
        self._settle(board)

    def close(self) -> None:
        with self._lock:
            if self._database:
                self._database.close()
            self._database = None

    @property
    def database(self) -> Database | None:
        """None until someone, perhaps another process, creates it."""
        if self._database is None and os.access(self._data_file, os.F_OK):
            with self._lock:
                self._database = self._database or Database(self.path, self.board)
        return self._database

    @property
    def book(self) -> Book | None:
        if self._book is None and self._has_book:
            self._book = Book(book_path(self.board), self.board)
        return self._book

    def require(self) -> None:
        """For readers: the default database may be missing, but not one that was named."""
        if self._named and not os.access(self._data_file, os.F_OK):
            raise InputError(
                f"the database {self.path} does not exist; solve, build, import and merge create it"
            )

    def create(self) -> Database:
        """The database, made if need be. Raises DatabaseError if it cannot be written."""
        with self._lock:
            database = self._database = self.database or Database.create(self.path, self.board)
        database.check_writable()
        return database

    def get(self, state: int) -> Fact | None:
        """What is known of a state, with the move in the orientation asked."""
        canonical, turn = self._symmetry.orient(state)
        database = self._database or self.database
        record, source = database.get(canonical) if database else None, "database"
        if record is None and self._has_book:
            record, source = self._from_book(canonical), "book"
        if record is None:
            return None
        if record.move is None:
            return Fact(None, source)
        if record.move & canonical:
            position = describe(self.board, state)
            raise CorruptionError(f"the {source} holds an illegal move for {position}")
        return Fact(self._turn_move_back(turn, record.move), source)

    def add(self, records: Iterable[Record]) -> list[Record]:
        """Stores all the records or none. Returns those new to the database, in canonical form."""
        canonical = [self.canonical(record) for record in records]
        if self._has_book:
            for record in canonical:
                known = self._from_book(record.state)
                if known and (known.move is None) != (record.move is None):
                    raise conflict(self.board, record, "the book")
        return self.create().add(canonical)

    def canonical(self, record: Record) -> Record:
        state, turn = self._symmetry.orient(record.state)
        if not turn:
            return record
        move = None if record.move is None else self._turn_move(turn, record.move)
        return Record(state, move, record.origin, record.nodes)

    def _from_book(self, canonical: int) -> Record | None:
        book = self.book if ply_of(canonical) <= LAST_PLY else None
        return book.get(canonical) if book else None
