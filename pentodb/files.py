"""Writing a file so that it appears whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

AnyPath = str | os.PathLike[str]


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    draft = path.with_name(f".pentodb-{os.urandom(6).hex()}")
    try:
        yield draft
    finally:
        if os.path.lexists(draft):
            draft.unlink()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a file to write, which then takes the place of `path`."""
    if path.exists() and not path.is_file():
        yield path  # a pipe or device must stay what it is
        return
    path = path.resolve()
    with _draft(path) as draft:
        yield draft
        _flush(draft)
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


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())
