"""The errors that pentodb raises. Each message is fit to show a user as it is."""

from typing import Any


class PentodbError(Exception):
    """The base of every pentodb error. The command exits with 1."""


class InputError(PentodbError):
    """A position, board, file or argument cannot be used. The command exits with 2."""


class DatabaseError(PentodbError):
    """A database or the book could not be read or written."""


class CorruptionError(DatabaseError):
    """Stored data is damaged."""


class ConflictError(DatabaseError):
    """Two sources give one position different values."""

    report: Any = None
    """From an import or merge, its `ImportReport`."""


class ClusterError(PentodbError):
    """A scheduler or its workers cannot do the work."""


class Stopped(PentodbError):
    """A call was cancelled. What it had finished is kept; the rest proved nothing."""
