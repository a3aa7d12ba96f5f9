"""Remembers that a database has passed `verify`.

The mark is kept with the user, not in the database. So checking writes nothing there, and a
database from elsewhere cannot vouch for itself.
"""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest

from pentodb.files import replacing
from pentodb.results import Result
from pentodb.store.lmdb.database import Database
from pentodb.store.lmdb.folder import DATA, LABEL
from pentodb.store.lmdb.tables import read_totals

_WEAKEST_FIRST = "records", "logic", "proof"


@dataclass(frozen=True)
class Checked(Result):
    """So many `positions` passed the `level`, and with `length` their lengths too."""

    level: str
    length: bool
    positions: int
    added_since: int


class Edition(NamedTuple):
    """`identity` stays the same as long as only pentodb's own searches add to the database."""

    identity: list[int]
    positions: int


def state_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("PENTODB_STATE") or platformdirs.user_state_dir("pentodb"))


def edition_of(database: Database) -> Edition:
    tally, tables = database.tally(), read_totals(database).values()
    imported = sum(row["import"] for row in tally.plies.values())  # earlier releases count no edits
    identity = [database.edits(), imported]
    with suppress(OSError):  # one in memory has no files
        identity += (database.path / DATA).stat().st_ino, (database.path / LABEL).stat().st_mtime_ns
    positions = tally.positions() + sum(totals.known for totals in tables)
    return Edition(identity, positions)


def last_check(database: Database) -> Checked | None:
    with suppress(OSError, ValueError, KeyError, TypeError):  # a mark that cannot be read is none
        mark, now = json.loads(_file_for(database.path).read_bytes()), edition_of(database)
        then = Edition(*mark["edition"])
        if then.identity == now.identity and then.positions <= now.positions:
            added = now.positions - then.positions
            return Checked(mark["level"], mark["length"], then.positions, added)
    return None


def leave_mark(database: Database, edition: Edition, level: str, length: bool) -> None:
    """`edition` is from before the check. A deeper check that still holds keeps its mark."""
    last = last_check(database)
    if last and (_WEAKEST_FIRST.index(last.level), last.length) > (
        _WEAKEST_FIRST.index(level),
        length,
    ):
        return
    if database.size_on_disk():
        with suppress(OSError):
            _file_for(database.path).parent.mkdir(parents=True, exist_ok=True)
            with replacing(_file_for(database.path)) as draft:
                draft.write_text(json.dumps({"edition": edition, "level": level, "length": length}))


def remove_mark(database_path: Path) -> None:
    with suppress(OSError):
        _file_for(database_path).unlink()


def _file_for(path: Path) -> Path:
    return state_folder() / f"checked-{xxh3_64_hexdigest(os.fsencode(path.resolve()))}.json"
