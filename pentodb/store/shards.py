"""Which shards of a build are finished. Exports and merges carry the notes. No value uses them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from pentodb.store.lmdb.database import NOTE
from pentodb.store.store import Store

MOST_SHARDS = 1_000_000
_NAME = "shard "
_TEXT = re.compile(r"(\d{1,100}):(\d{1,2}):(\d{1,7})/(\d{1,7})(:length)?", re.ASCII)


class Shard(NamedTuple):
    """Part `number` of `parts`, of the positions `depth` moves after the state `start`."""

    start: int
    depth: int
    length: bool
    parts: int
    number: int

    def __str__(self) -> str:
        return f"{self.start}:{self.depth}:{self.number}/{self.parts}{':length' * self.length}"


def read_shards(texts: Iterable[object]) -> set[Shard]:
    """Skips a text that is not a shard's name, since no value depends on it."""
    found = filter(None, (_TEXT.fullmatch(str(text)) for text in texts))
    shards = (Shard(int(m[1]), int(m[2]), bool(m[5]), int(m[4]), int(m[3])) for m in found)
    return {shard for shard in shards if 1 <= shard.number <= shard.parts <= MOST_SHARDS}


def finished_shards(store: Store) -> set[Shard]:
    first = NOTE + _NAME.encode()
    chunks = store.database.entries(first, first + b"~") if store.database else ()
    return read_shards(key[len(first) :].decode("latin-1") for keys, _ in chunks for key in keys)


def note_shards(store: Store, shards: set[Shard]) -> None:
    for shard in shards - finished_shards(store) if shards else ():
        store.create().set_note(f"{_NAME}{shard}", b"finished")


def forget_shards(store: Store, start: int, depth: int, length: bool) -> None:
    """After a build of all of that ply."""
    for shard in finished_shards(store):
        if (shard.start, shard.depth) == (start, depth) and length >= shard.length:
            store.create().set_note(f"{_NAME}{shard}", None)
