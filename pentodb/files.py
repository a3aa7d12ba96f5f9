"""Writing a file so that it appears whole or not at all."""

import errno
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from pentodb.errors import DatabaseError, InputError

AnyPath = str | os.PathLike[str]

_OWN_DESCRIPTORS = "/proc/self/fd"
_MOST_LINKS = 40
_DATABASE_FILES = ("pentodb.json", "data.mdb", "lock.mdb")
_ANYONE_WRITES = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


@contextmanager
def writing(file: AnyPath) -> Iterator[BinaryIO]:
    """The one way to write a file that the user names. Failure leaves an old one as it was."""
    name = os.fspath(file)
    opened, descriptor = False, None
    try:
        if name.endswith(os.sep):
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        path = Path(os.path.realpath(name))
        if path.name in _DATABASE_FILES and path.with_name(_DATABASE_FILES[0]).exists():
            raise InputError(f"cannot write {name}: it is part of a database")
        descriptor = _descriptor_named(name)
        with _drafting(Path(name)) if descriptor is None else _continuing(descriptor) as stream:
            opened = True
            yield stream
    except OSError as error:
        if isinstance(error, BrokenPipeError) and descriptor is not None:
            raise
        is_fault = opened or error.errno in (errno.ENOSPC, errno.EDQUOT)
        kind = DatabaseError if is_fault else InputError
        raise kind(f"cannot write {name}: {error.strerror}") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a file to write, which then takes the place, the mode and the owner of `path`."""
    try:
        old = path.stat()
    except FileNotFoundError:
        old = None
    if old and not stat.S_ISREG(old.st_mode):
        yield path  # a pipe or device must stay what it is
        return
    # Renaming asks only the folder's leave, and root needs none.
    if old and not (old.st_mode & _ANYONE_WRITES and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, "it is read-only")
    path = path.resolve()
    if old and not os.access(path.parent, os.W_OK):
        raise PermissionError(errno.EACCES, "its folder is read-only, so it cannot be replaced")
    with _draft(path) as draft:
        with _hidden_until_whole(draft, 0o600 if old else 0o666) as content:
            yield content
            _flush(content)
            if old:
                _inherit(content, old)
        draft.replace(path)


@contextmanager
def publishing(path: Path) -> Iterator[Path]:
    """Like `replacing`, but if another process has made `path` meanwhile, its file stays."""
    with _draft(path) as draft:
        yield draft
        _flush(draft)
        try:
            os.link(draft, path)
        except OSError:
            if not path.exists():  # a file system without hard links
                draft.rename(path)


def _descriptor_named(name: str) -> int | None:
    """The open descriptor that a name such as /dev/stdout or /dev/fd/3 leads to."""
    for _ in range(_MOST_LINKS):
        folder, last = os.path.split(name)
        if last.isdecimal() and os.path.realpath(folder) == os.path.realpath("/dev/fd"):
            return int(last) if os.path.lexists(name) else None
        if not os.path.islink(name):
            break
        name = os.path.join(folder, os.readlink(name))
    return None


def _continuing(descriptor: int) -> BinaryIO:
    """Opened again by its name, a log that the shell appends to would be emptied."""
    sys.stdout.flush()
    return open(descriptor, "wb", closefd=False)


@contextmanager
def _drafting(path: Path) -> Iterator[BinaryIO]:
    with replacing(path) as draft, draft.open("wb") as stream:
        yield stream


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    draft = path.with_name(f".pentodb-{os.urandom(6).hex()}")
    try:
        yield draft
    finally:
        if os.path.lexists(draft):
            draft.unlink()


@contextmanager
def _hidden_until_whole(draft: Path, mode: int) -> Iterator[Path]:
    """Yields a file that ends up at `draft`. On Linux even a killed process leaves none behind."""
    unnamed = None
    if hasattr(os, "O_TMPFILE") and os.path.isdir(_OWN_DESCRIPTORS):
        with suppress(OSError):  # not every file system has them
            unnamed = os.open(draft.parent, os.O_TMPFILE | os.O_WRONLY, mode)
    if unnamed is None:
        draft.touch(mode, exist_ok=False)
        yield draft
        return
    try:
        content = Path(_OWN_DESCRIPTORS, str(unnamed))
        yield content
        # Python follows the link only when it is given some `dir_fd`.
        os.link(content, draft, src_dir_fd=unnamed, follow_symlinks=True)
    finally:
        os.close(unnamed)


def _inherit(path: Path, old: os.stat_result) -> None:
    """As far as we are allowed: only root can give a file away."""
    for owner, group in ((-1, old.st_gid), (old.st_uid, -1)) if hasattr(os, "chown") else ():
        with suppress(OSError):
            os.chown(path, owner, group)
    with suppress(PermissionError):  # a file system without modes
        path.chmod(stat.S_IMODE(old.st_mode))


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())
