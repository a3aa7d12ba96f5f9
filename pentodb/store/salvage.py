"""Saves what can be read of a damaged database into a new file, which takes its place."""

import mmap
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

from pentodb.errors import ConflictError, CorruptionError
from pentodb.game.rules import Rules
from pentodb.store.database import Database
from pentodb.store.encoding import KEY_BYTES, Codec, key_of
from pentodb.store.failures import FAILURES, explain
from pentodb.store.folder import DATA, LOCK
from pentodb.store.pages import Damage, Snapshot, snapshots
from pentodb.store.record import Origin, Record

_CHUNK = 50_000
# What LMDB puts before a record: the value's size, no flags, and the key's size.
_NODE = re.compile(rb"[\x06-\x40]\0{5}" + re.escape(KEY_BYTES.to_bytes(2, "little")))


class Salvage(NamedTuple):
    """`strays` were found outside the tree of pages, where removed records may linger too."""

    records: int
    strays: int
    original: Path


def salvage(folder: Path, rules: Rules) -> Salvage:
    """The damaged file stays in the folder, under another name."""
    try:
        with tempfile.TemporaryDirectory(prefix=".pentodb-", dir=folder) as draft:
            with (
                closing(Database.create(Path(draft), rules)) as new,
                (folder / DATA).open("rb") as old,
            ):
                records, strays = _copy(old.fileno(), new)
            names = (folder / f"damaged-{number}.mdb" for number in count(1))
            original = next(name for name in names if not name.exists())
            os.chmod(Path(draft, DATA), (folder / DATA).stat().st_mode)
            (folder / DATA).rename(original)
            (folder / LOCK).unlink(missing_ok=True)  # it counts the old file's commits
            Path(draft, DATA).rename(folder / DATA)
    except FAILURES as error:
        raise explain(folder, "repair", error) from None
    return Salvage(records, strays, original)


def _copy(file: int, new: Database) -> tuple[int, int]:
    codec, page_size = Codec(new.rules), mmap.PAGESIZE
    snapshot, free = None, set()
    with suppress(Damage):
        snapshot = snapshots(file)[0]
        page_size, free = snapshot.page_size, snapshot.free_pages()

    def read(in_tree: bool) -> Iterator[Record]:
        for number in range(2, -(-os.fstat(file).st_size // page_size)):
            page = b"" if number in free else os.pread(file, page_size, number * page_size)
            records = list(_records_in(page, codec))
            if records and _is_in_tree(snapshot, number, records[0]) == in_tree:
                yield from (
                    records if in_tree else (r._replace(origin=Origin.IMPORT) for r in records)
                )

    disputed: set[int] = set()
    _add(new, read(in_tree=True), disputed)
    strays = _add(new, read(in_tree=False), disputed)
    if disputed:
        new.remove(disputed)
    return new.tally().positions(), strays


def _records_in(page: bytes, codec: Codec) -> Iterator[Record]:
    """Whatever the page's own header says, a record is known by its checksum."""
    for node in _NODE.finditer(page):
        key, value = page[node.end() :][:KEY_BYTES], page[node.end() + KEY_BYTES :][: node[0][0]]
        with suppress(CorruptionError):
            if key_of((record := codec.decode(key, value)).state) == key:
                yield record


def _is_in_tree(snapshot: Snapshot | None, number: int, record: Record) -> bool:
    try:
        return snapshot is not None and snapshot.span(key_of(record.state))[0] == number
    except Damage:
        return False


def _add(new: Database, records: Iterator[Record], disputed: set[int]) -> int:
    added = 0
    while chunk := list(islice(records, _CHUNK)):
        try:
            added += len(new.add(chunk))
        except ConflictError:
            known = {e.record.state: e.record for e in new.find(r.state for r in chunk) if e.record}
            disputed |= {
                r.state for r in chunk if known.setdefault(r.state, r).value is not r.value
            }
            added += len(new.add(r for r in chunk if r.state not in disputed))
    return added
