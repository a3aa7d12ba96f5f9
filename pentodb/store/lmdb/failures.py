"""What goes wrong with LMDB or its files, as errors of our own."""

import errno
import os
from contextlib import suppress
from pathlib import Path

import lmdb

from pentodb.errors import CorruptionError, DatabaseError
from pentodb.store.lmdb.folder import DATA
from pentodb.store.lmdb.pages import Damage

FAILURES = (lmdb.Error, OSError, Damage)

_DAMAGE = (
    lmdb.CorruptedError,
    lmdb.PageNotFoundError,
    lmdb.InvalidError,
    lmdb.VersionMismatchError,
    lmdb.IncompatibleError,
    lmdb.CursorFullError,
    lmdb.BadTxnError,
    lmdb.BadValsizeError,
)


def damaged(folder: Path, cause: object) -> CorruptionError:
    return CorruptionError(
        f"the database {folder} is damaged: {cause}; `pentodb verify --repair` saves what it can"
    )


def explain(folder: Path, action: str, error: Exception) -> DatabaseError:
    reason = getattr(error, "strerror", None) or getattr(error, "reason", None) or error
    if isinstance(error, Damage):
        return damaged(folder, f"{DATA} {error}")
    if isinstance(error, _DAMAGE):
        return damaged(folder, reason)
    if isinstance(error, lmdb.LockError):
        reason = (
            "another process with the same process id has it open, as happens between "
            "containers; let them share one PID namespace, or give each a database of its own"
        )
    elif action != "read" and _is_full(folder, error):
        reason = "the disk is full"
    return DatabaseError(f"cannot {action} the database {folder}: {reason}")


def _is_full(folder: Path, error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno == errno.ENOSPC
    with suppress(OSError):  # LMDB reports a write that was cut short as an input/output error
        disk = os.statvfs(folder)
        return disk.f_bavail * disk.f_frsize < 1 << 20
    return False
