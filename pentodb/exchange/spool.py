"""Sorting more rows than fit in memory."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from pentodb.errors import DatabaseError

CACHE_KIBIBYTES = 50_000


class Spool:
    """Rows in a temporary file. Each iteration gives them in order."""

    def __init__(self, file: sqlite3.Connection, rows: Iterable[tuple], width: int) -> None:
        self._file, self._columns = file, ", ".join(f"c{n}" for n in range(width))
        file.execute(f"PRAGMA cache_size = -{CACHE_KIBIBYTES}")
        file.execute(f"CREATE TABLE spool ({self._columns})")
        insert = f"INSERT INTO spool VALUES ({','.join('?' * width)})"
        self.count = file.executemany(insert, rows).rowcount

    def __iter__(self) -> Iterator[Any]:
        return self._file.execute(f"SELECT * FROM spool ORDER BY {self._columns}")


@contextmanager
def sorted_on_disk(rows: Iterable[tuple], width: int) -> Iterator[Spool]:
    """Rows are tuples of `width` bytes, texts and numbers of up to 63 bits."""
    try:
        with closing(sqlite3.connect("", check_same_thread=False)) as file:
            yield Spool(file, rows, width)
    except sqlite3.OperationalError as error:
        raise DatabaseError(
            f"cannot sort in a temporary file: {error}; set TMPDIR to a folder with more room"
        ) from None
