"""Room on disk for what a proof has to remember, so that its memory does not grow with it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

import numpy as np

from pentodb.errors import DatabaseError
from pentodb.native.arguments import Matrix

Scratch = sqlite3.Connection

_CACHE_KIBIBYTES = 32_000


@contextmanager
def open_scratch() -> Iterator[Scratch]:
    """SQLite's temporary database, whose file goes with the process."""
    try:
        with closing(sqlite3.connect("", check_same_thread=False)) as scratch:
            scratch.execute(f"PRAGMA cache_size = -{_CACHE_KIBIBYTES}")
            yield scratch
    except sqlite3.OperationalError as error:
        raise DatabaseError(
            f"cannot keep the check's temporary tables: {error}; "
            "set TMPDIR to a folder with more room"
        ) from None


def as_blobs(rows: Matrix) -> list[bytes]:
    return np.ascontiguousarray(rows).view(f"V{8 * rows.shape[1]}").ravel().tolist()


def from_blobs(blobs: list[bytes]) -> Matrix:
    return np.frombuffer(b"".join(blobs), np.int64).reshape(len(blobs), -1)
