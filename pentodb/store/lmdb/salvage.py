"""Saves what can be read of a damaged database into a new file, which takes its place."""

import mmap
import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

from pentodb.errors import ConflictError
from pentodb.records.arrays import Records
from pentodb.records.record import STORED_ORIGINS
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
    codec, page_size = array_codec(new.rules), mmap.PAGESIZE
    snapshot, free = None, set()
    with suppress(Damage):
        snapshot = snapshots(file)[0]
        page_size, free = snapshot.page_size, snapshot.free_pages()

    def pages() -> Iterator[tuple[int, bytes]]:
        for number in range(2, -(-os.fstat(file).st_size // page_size)):
            if number not in free:
                yield number, os.pread(file, page_size, number * page_size)

    def read(in_tree: bool) -> Iterator[tuple[bytes, bytes]]:
        for number, page in pages():
            entries = list(_entries_in(page, new.codec))
            if entries and _is_in_tree(snapshot, number, entries[0][0]) == in_tree:
                yield from entries

    disputed: set[int] = set()
    strays, bulk = 0, Bulk(new)
    for in_tree in (True, False):
        entries = read(in_tree)
        while chunk := list(islice(entries, _CHUNK)):
            keys, values = zip(*chunk, strict=True)
            records = codec.decode(codec.join_keys(keys), values)[0]
            records = records[records.is_known]
            if not in_tree:
                records.origin = STORED_ORIGINS[-1]  # nobody has proved them
            added = _add(bulk, records, disputed)
            strays += 0 if in_tree else added
    if disputed:
        bulk.remove(disputed)
    # Outside the tree there may be several old copies of a table's page. The fullest is the newest.
    copies: defaultdict[bytes, list[tuple[bool, int, Page]]] = defaultdict(list)
    for number, page in pages():
        for name, packed in _table_pages_in(page, new.codec):
            found, in_tree = Page.unpacked(packed), _is_in_tree(snapshot, number, name)
            copies[name.removeprefix(PAGES)].append((in_tree, found.known.bit_count(), found))
    best = {key: max(each) for key, each in copies.items()}
    saved = new.tally().positions()
    for ply in {key[0] for key in best}:
        table = {key: found for key, (_, _, found) in best.items() if key[0] == ply}
        saved += add_pages(new, ply, numbering(new.rules, ply).count_classes(), table)
    return saved, strays + sum(count for in_tree, count, _ in best.values() if not in_tree)


def _entries_in(page: bytes, codec: Codec) -> Iterator[tuple[bytes, bytes]]:
    """Finds records by their checksums, since the page's header may be damaged."""
    size = codec.key_bytes
    # What LMDB puts before a record: the value's size, no flags, and the key's size.
    for node in re.finditer(rb"[\x06-\x20]\0{5}" + re.escape(size.to_bytes(2, "little")), page):
        entry = page[node.end() : node.end() + size + node[0][0]]
        if codec.is_intact(entry[:size], entry[size:]):
            yield entry[:size], entry[size:]


def _table_pages_in(page: bytes, codec: Codec) -> Iterator[tuple[bytes, bytes]]:
    for node in re.finditer(rb"(?s)(..)\0{4}(.)\0(?=%s)" % re.escape(PAGES), page):
        middle = node.end() + node[2][0]
        name, value = page[node.end() : middle], page[middle:][: int.from_bytes(node[1], "little")]
        if codec.is_intact(name, value):
            yield name, codec.unseal(name, value)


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
