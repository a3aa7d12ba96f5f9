"""Sorting more rows than fit in memory."""

import tempfile
from collections.abc import Iterator
from typing import Self

import numpy as np

from pentodb.errors import DatabaseError
from pentodb.game.arrays.rules import Numbers
from pentodb.store.lmdb.array_codec import Keys, key_order

RUN_LENGTH = 500_000
_FENCES_A_RUN = 1000


class Spool:
    """Rows with their keys, in sorted runs in a temporary file. For a `with` block."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._runs: list[tuple[int, int]] = []  # each one's offset and length
        self._fences: list[Keys] = []
        self._held: list[tuple[Keys, Numbers]] = []
        self.count = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    def add(self, keys: Keys, rows: Numbers) -> None:
        self._held.append((keys, rows))
        self.count += len(keys)
        if sum(len(keys) for keys, _ in self._held) >= RUN_LENGTH:
            self._write_run()

    def __iter__(self) -> Iterator[tuple[Keys, Numbers]]:
        """In order, and in parts. Equal keys come in one part, in the order they were added."""
        if not self._runs:
            if self.count:
                self._held = [_sorted(self._held)]
                yield self._held[0]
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

    def _write_run(self) -> None:
        if not sum(len(keys) for keys, _ in self._held):
            return
        keys, rows = _sorted(self._held)
        self._held, self._key_kind, self._width = [], keys.dtype, rows.shape[1]
        self._runs.append((self._file.seek(0, 2), len(keys)))
        self._fences.append(keys[:: max(1, RUN_LENGTH // _FENCES_A_RUN)].copy())
        try:
            for array in (rows, keys):
                unwritten = array.view(np.uint8).reshape(-1).data
                while unwritten:
                    unwritten = unwritten[self._file.write(unwritten) :]
        except OSError as error:
            raise DatabaseError(
                f"cannot sort in {tempfile.gettempdir()}: {error.strerror}; "
                "set TMPDIR to a folder with more room"
            ) from None

    def _read(self, offset: int, length: int) -> tuple[Keys, Numbers]:
        """Mapped anew each time, so that the pages that have been read are let go."""
        rows = np.memmap(self._file, np.int64, "r", offset, (length, self._width))
        return np.memmap(self._file, self._key_kind, "r", offset + rows.nbytes, length), rows


def _sorted(parts: list[tuple[Keys, Numbers]]) -> tuple[Keys, Numbers]:
    keys = np.concatenate([keys for keys, _ in parts])
    order = key_order(keys)
    return keys[order], np.concatenate([rows for _, rows in parts]).take(order, axis=0)
