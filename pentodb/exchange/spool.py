"""Sorting more rows than fit in memory."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cached_property
from typing import IO

import numpy as np

from pentodb.errors import DatabaseError
from pentodb.game.arrays.rules import Numbers
from pentodb.store.lmdb.array_codec import Keys, key_order

RUN_LENGTH = 500_000
_FENCES_A_RUN = 1000


class Spool(ExitStack):
    """Rows with their keys, in sorted runs in a temporary file. For a `with` block."""

    def __init__(self) -> None:
        super().__init__()
        self._runs: list[tuple[int, int]] = []  # each one's offset and length
        self._fences: list[Keys] = []
        self._held: list[tuple[Keys, Numbers]] = []

    @cached_property
    def _file(self) -> IO[bytes]:
        return self._new_file()

    def _new_file(self) -> IO[bytes]:
        return self.enter_context(tempfile.TemporaryFile(buffering=0))

    def add(self, keys: Keys, rows: Numbers) -> None:
        self._held.append((keys, rows))
        if sum(len(keys) for keys, _ in self._held) >= RUN_LENGTH:
            self._write_run()

    def __iter__(self) -> Iterator[tuple[Keys, Numbers]]:
        """In order, and in parts. Equal keys come in one part, in the order they were added."""
        if not self._runs:
            if self._held:
                yield _sorted(self._held)
            return
        self._write_run()
        fences = np.unique(np.concatenate(self._fences))[_FENCES_A_RUN // 2 :: _FENCES_A_RUN // 2]
        edges = [[0, *np.searchsorted(self._read(*run)[0], fences), None] for run in self._runs]
        for part in range(len(fences) + 1):
            spans = (slice(*each[part : part + 2]) for each in edges)
            runs = (self._read(*run) for run in self._runs)
            yield _sorted(
                [(k[span].copy(), t[span].copy()) for (k, t), span in zip(runs, spans, strict=True)]
            )

    def whole(self, reduce: Callable[[Numbers], tuple[Keys, Numbers]]) -> tuple[Keys, Numbers]:
        """What `reduce` makes of each part, in two arrays: on disk, unless they are small."""
        parts = (reduce(rows) for _, rows in self)
        if not self._runs:
            return next(parts)
        key_file, row_file = self._new_file(), self._new_file()
        for keys, rows in parts:
            _append(key_file, keys)
            _append(row_file, rows)
        self._file.truncate(0)
        all_rows = np.memmap(row_file, np.int64, "r").reshape(-1, self._width)
        return np.asarray(np.memmap(key_file, self._key_kind, "r")), np.asarray(all_rows)

    def _write_run(self) -> None:
        if not sum(len(keys) for keys, _ in self._held):
            return
        keys, rows = _sorted(self._held)
        self._held, self._key_kind, self._width = [], keys.dtype, rows.shape[1]
        self._runs.append((self._file.seek(0, 2), len(keys)))
        self._fences.append(keys[:: max(1, RUN_LENGTH // _FENCES_A_RUN)].copy())
        _append(self._file, rows)
        _append(self._file, keys)

    def _read(self, offset: int, length: int) -> tuple[Keys, Numbers]:
        """Mapped anew each time, so that the pages that have been read are let go."""
        rows = np.memmap(self._file, np.int64, "r", offset, (length, self._width))
        return np.memmap(self._file, self._key_kind, "r", offset + rows.nbytes, length), rows


def _append(file: IO[bytes], array: np.ndarray) -> None:
    unwritten = array.view(np.uint8).reshape(-1).data
    try:
        while unwritten:
            unwritten = unwritten[file.write(unwritten) :]
    except OSError as error:
        raise DatabaseError(
            f"cannot sort in {tempfile.gettempdir()}: {error.strerror}; "
            "set TMPDIR to a folder with more room"
        ) from None


def _sorted(parts: list[tuple[Keys, Numbers]]) -> tuple[Keys, Numbers]:
    keys = np.concatenate([keys for keys, _ in parts])
    order = key_order(keys)
    return keys[order], np.concatenate([rows for _, rows in parts]).take(order, axis=0)
