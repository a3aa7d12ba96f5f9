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

from pentodb.errors import ConflictError
from pentodb.records.arrays import Records
from pentodb.records.record import Origin
from pentodb.rules import Rules
from pentodb.store.lmdb.array_codec import array_codec
from pentodb.store.lmdb.bulk import Bulk
from pentodb.store.lmdb.database import Database
from pentodb.store.lmdb.encoding import Codec
from pentodb.store.lmdb.failures import FAILURES, explain
from pentodb.store.lmdb.folder import DATA, LOCK, upgrade_label
from pentodb.store.lmdb.pages import Damage, Snapshot, snapshots
from pentodb.store.lmdb.tables import PAGES, add_pages
from pentodb.tables.numbering import numbering
from pentodb.tables.packing import Page

_CHUNK = 50_000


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
            upgrade_label(folder)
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
    """Returns how many values it saved, and how many of them are strays."""
    codec, bulk, disputed, strays = array_codec(new.rules), Bulk(new), set[int](), 0
    pages: dict[bytes, tuple[bool, int, Page]] = {}
    for in_tree in (True, False):  # so that a stray never takes the place of a record in the tree
        entries = _entries(file, new.codec, in_tree)
        while chunk := list(islice(entries, _CHUNK)):
            keys, values = zip(*chunk, strict=True)
            records = codec.decode(codec.join_keys(keys), values)[0]
            records = records[records.is_known]
            if not in_tree:
                records.origin = Origin.TRUSTED
            strays += _add(bulk, records, disputed) * (not in_tree)
            for name, value in chunk:
                if name.startswith(PAGES):
                    # Of several old copies of a table's page, the fullest is the newest.
                    page, key = Page.unpacked(new.unseal(name, value)), name.removeprefix(PAGES)
                    page = page if in_tree else page._replace(trusted=page.known)
                    copy = in_tree, page.known.bit_count(), page
                    pages[key] = max(copy, pages.get(key, copy))
    if disputed:
        bulk.remove(disputed)
    saved = new.tally().positions()
    for ply in {key[0] for key in pages}:
        table = {key: page for key, (_, _, page) in pages.items() if key[0] == ply}
        saved += add_pages(new, ply, numbering(new.rules, ply).count_classes(), table)
    return saved, strays + sum(count for in_tree, count, _ in pages.values() if not in_tree)


def _entries(file: int, codec: Codec, in_tree: bool) -> Iterator[tuple[bytes, bytes]]:
    """Finds records and tables' pages by their checksums, since any header may be damaged."""
    snapshot, size, free = None, mmap.PAGESIZE, set()
    with suppress(Damage):
        snapshot = snapshots(file)[0]
        size, free = snapshot.page_size, snapshot.free_pages()
    # What LMDB puts before an entry: the value's size (4 bytes), no flags (2), the key's size (2).
    header = re.compile(rb"(?s)\0{4}(?<=(..)....)([^\0])\0(?=[\x80-\xff]|%s)" % re.escape(PAGES))
    for number in range(2, -(-os.fstat(file).st_size // size)):
        page, found = b"" if number in free else os.pread(file, size, number * size), []
        for node in header.finditer(page):
            middle = node.end() + node[2][0]
            end = middle + int.from_bytes(node[1], "little")
            if codec.is_intact(key := page[node.end() : middle], value := page[middle:end]):
                found.append((key, value))
        if found and _is_in_tree(snapshot, number, found[0][0]) == in_tree:
            yield from found


def _is_in_tree(snapshot: Snapshot | None, number: int, key: bytes) -> bool:
    try:
        return snapshot is not None and snapshot.span(key)[0] == number
    except Damage:
        return False


def _add(bulk: Bulk, records: Records, disputed: set[int]) -> int:
    """Adds all but the records that contradict others, which it finds by halving."""
    try:
        return len(bulk.add(records))
    except ConflictError:
        if len(records) == 1:
            disputed.add(records.at().state)
            return 0
        return sum(_add(bulk, half, disputed) for half in records.chunks(-(-len(records) // 2)))
