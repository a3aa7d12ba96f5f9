"""Writing a file so that it appears whole or not at all."""

import errno
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from pentodb.errors import DatabaseError, InputError

AnyPath = str | os.PathLike[str]

_DATABASE_FILES = ("pentodb.json", "data.mdb", "lock.mdb")


@contextmanager
def writing(file: AnyPath) -> Iterator[BinaryIO]:
    """The one way to write a file that the user names. Failure leaves an old one as it was."""
    name, stream, descriptor = os.fspath(file), None, None
    try:
        if name.endswith(os.sep):
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        path = Path(os.path.realpath(name))
        if path.name in _DATABASE_FILES and path.with_name(_DATABASE_FILES[0]).exists():
            raise InputError(f"cannot write {name}: it is part of a database")
        with ExitStack() as stack:
            if (descriptor := _descriptor_named(name)) is None:
                target: Path | int = stack.enter_context(replacing(Path(name)))
            else:  # opened again by its name, a log that the shell appends to would be emptied
                sys.stdout.flush()
                target = os.dup(descriptor)
            yield (stream := stack.enter_context(open(target, "wb")))
    except OSError as error:
        if isinstance(error, BrokenPipeError) and descriptor is not None:
            raise
        is_fault = stream is not None or error.errno in (errno.ENOSPC, errno.EDQUOT)
        kind = DatabaseError if is_fault else InputError
        raise kind(f"cannot write {name}: {error.strerror}") from None


def replacing(path: Path) -> AbstractContextManager[Path]:
    """Yields a file to write, which then takes the place and the mode of `path`."""
    with suppress(FileNotFoundError):
        mode = path.stat().st_mode
        if not path.is_file():
            return nullcontext(path)  # a pipe or device must stay what it is
        # A rename would replace even a read-only file, so check here.
        if not (mode & 0o222 and os.access(path, os.W_OK)):
            raise PermissionError(errno.EACCES, "it is read-only")
    return _drafting(path.resolve(), os.replace)


def publishing(path: Path) -> AbstractContextManager[Path]:
    """Like `replacing`, but if another process has made `path` meanwhile, its file stays."""

    def link(draft: Path, path: Path) -> None:
        with suppress(OSError):
            os.link(draft, path)
        if not path.exists():  # a file system without hard links
            draft.rename(path)

    return _drafting(path, link)


@contextmanager
def _drafting(path: Path, put_in_place: Callable[[Path, Path], None]) -> Iterator[Path]:
    draft = path.with_name(f".pentodb-{os.urandom(6).hex()}")
    try:
        draft.touch(0o600 if path.exists() else 0o666, exist_ok=False)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        with suppress(OSError):  # there is no old file, or the file system has no modes
            draft.chmod(path.stat().st_mode)
        put_in_place(draft, path)
    finally:
        with suppress(OSError):
            draft.unlink()


def _descriptor_named(name: str) -> int | None:
    """The open descriptor that a name such as /dev/stdout or /dev/fd/3 leads to."""
    if not os.path.exists(name):
        return None
    folder, last = os.path.split(name)
    if last.isdecimal() and os.path.realpath(folder) == os.path.realpath("/dev/fd"):
        return int(last)
    if os.path.islink(name):
        return _descriptor_named(os.path.join(folder, os.readlink(name)))
    return None
