"""Remembers that a database has passed `verify`.

The mark is kept with the user, not in the database. So checking writes nothing there, and a
database from elsewhere cannot vouch for itself. It holds for the very data file that was checked.
Our own searches and builds move it along as they add to that file; any other change ends it.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest

from pentodb.files import replacing
from pentodb.store.lmdb.folder import DATA

WEAKEST_FIRST = "records", "logic", "proof"


class Mark(NamedTuple):
    stamp: str
    level: str
    length: bool
    positions: int


def state_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("PENTODB_STATE") or platformdirs.user_state_dir("pentodb"))


def stamp_of(folder: Path) -> str:
    """Changes with the data file. Unlike its `mtime`, a file's `ctime` cannot be set or copied."""
    try:
        status = (folder / DATA).stat()
    except OSError:
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_ctime_ns}"


def mark_of(folder: Path) -> Mark | None:
    return mark if (mark := _read(folder)) and mark.stamp == stamp_of(folder) else None


def leave_mark(folder: Path, mark: Mark) -> None:
    """The stamp must be from before the check. The mark of a deeper check stays, if it holds."""

    def depth(mark: Mark) -> tuple[int, bool]:
        return WEAKEST_FIRST.index(mark.level), mark.length

    if mark.stamp and not ((last := mark_of(folder)) and depth(last) > depth(mark)):
        _write(folder, mark)


@contextmanager
def keeping_mark(folder: Path) -> Iterator[None]:
    """Carries the mark over a write, unless that calls `remove_mark`, as an import does."""
    mark = mark_of(folder)
    yield
    if mark and (stamp := stamp_of(folder)) != mark.stamp and _read(folder) == mark:
        _write(folder, mark._replace(stamp=stamp, length=False))  # it may have added lengths


def remove_mark(folder: Path) -> None:
    with suppress(OSError):
        _file_for(folder).unlink()


def _read(folder: Path) -> Mark | None:
    with suppress(OSError, ValueError, TypeError):  # a mark that cannot be read is none
        return Mark(**json.loads(_file_for(folder).read_bytes()))
    return None


def _write(folder: Path, mark: Mark) -> None:
    with suppress(OSError):
        _file_for(folder).parent.mkdir(parents=True, exist_ok=True)
        with replacing(_file_for(folder)) as draft:
            draft.write_text(json.dumps(mark._asdict()))


def _file_for(folder: Path) -> Path:
    return state_folder() / f"checked-{xxh3_64_hexdigest(os.fsencode(folder.resolve()))}.json"
