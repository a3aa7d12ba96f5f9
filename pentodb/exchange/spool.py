"""Sorting more rows than fit in memory."""

import heapq
import marshal
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Generic, TypeVar

from pentodb.errors import DatabaseError

Row = TypeVar("Row", bound=tuple)

RUN_LENGTH = 200_000
_BLOCK_LENGTH = 500


class Spool(Generic[Row]):
    """Rows in sorted runs in one temporary file. Each iteration merges the runs afresh."""

    def __init__(self, file: IO[bytes], rows: Iterable[Row]) -> None:
        self._file = file
        self._runs: list[list[tuple[int, int]]] = []
        self.count = 0
        unread = iter(rows)
        while run := sorted(islice(unread, RUN_LENGTH)):
            self.count += len(run)
            starts = range(0, len(run), _BLOCK_LENGTH)
            self._runs.append([self._write(run[i : i + _BLOCK_LENGTH]) for i in starts])

    def __iter__(self) -> Iterator[Row]:
        return iter(heapq.merge(*map(self._read, self._runs)))

    def _write(self, block: list[Row]) -> tuple[int, int]:
        """Returns where the block starts, and its size."""
        start, data = self._file.seek(0, os.SEEK_END), marshal.dumps(block)
        try:
            unwritten = data
            while unwritten:
                unwritten = unwritten[self._file.write(unwritten) :]
        except OSError as error:
            raise DatabaseError(
                f"cannot sort in {tempfile.gettempdir()}: {error.strerror}; "
                "set TMPDIR to a folder with more room"
            ) from None
        return start, len(data)

    def _read(self, run: list[tuple[int, int]]) -> Iterator[Row]:
        for start, size in run:
            self._file.seek(start)
            yield from marshal.loads(self._file.read(size))


@contextmanager
def sorted_on_disk(rows: Iterable[Row]) -> Iterator[Spool[Row]]:
    """Rows are plain tuples of numbers, bytes and text."""
    with tempfile.TemporaryFile(buffering=0) as file:
        yield Spool(file, rows)
