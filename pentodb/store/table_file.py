"""A table, or a part of one, as a portable file. See docs/format.md."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import BinaryIO

from xxhash import xxh3_128, xxh3_128_digest

from pentodb.errors import CorruptionError, InputError
from pentodb.rules import Rules
from pentodb.tables.packing import NUMBER_BYTES, Page, Totals, planes_of

TITLE = b"pentodb table "
FORMAT = 1
_TOTALS = "positions", "wins", "draws", "losses", "bytes"
_CHECKSUM_BYTES, _SIZE_BYTES = 16, 2
_LONGEST_LINE, _LONGEST_PAGE = 100_000, 2_000
_MOST_SHARDS = 3_000  # whose names fit in the header's line


def write_table(
    file: BinaryIO,
    rules: Rules,
    ply: int,
    positions: int,
    pages: Iterable[tuple[bytes, Page]],
    splits: int = 0,
    shards: Sequence[str] = (),
) -> tuple[Totals, str]:
    """The pages come in order. Returns their totals, and a digest of their values alone.

    `splits` says how many more tables follow in the same file. `shards` are the finished ones.
    """
    totals, digest, keys, body = Totals(positions), hashlib.sha256(), [], []
    for key, page in pages:
        if packed := (page := page._replace(trusted=0)).packed():
            totals = totals.plus(page, len(packed))
            digest.update(key + planes_of(packed))
            keys.append(key.hex())
            body.append(key + len(packed).to_bytes(_SIZE_BYTES) + packed)
    header: dict[str, object] = {"board": rules.board, "rules": rules.description, "ply": ply}
    header |= {name: getattr(totals, name) for name in _TOTALS}
    header |= {"keys": keys[:1] + keys[-1:], "digest": f"sha256:{digest.hexdigest()}"}
    header |= {"splits": splits} if splits else {}
    header |= {"shards": shards} if 0 < len(shards) <= _MOST_SHARDS else {}
    content = b"%s%d\n%s\n%s" % (TITLE, FORMAT, json.dumps(header).encode(), b"".join(body))
    file.write(content + xxh3_128_digest(content))
    return totals, str(header["digest"])


class TableFile:
    """Reads one table from a stream, and stops at the first byte that cannot be a table's."""

    def __init__(self, file: BinaryIO, name: object) -> None:
        title, line = file.readline(_LONGEST_LINE), file.readline(_LONGEST_LINE)
        if not (version := title.removeprefix(TITLE).strip()).isdigit():
            raise CorruptionError(f"{name} is cut off, or is not a pentodb table")
        if int(version[:9]) > FORMAT:
            raise InputError(f"{name} is a table of a newer format; upgrade pentodb")
        try:
            header = json.loads(line)
            self.ply, self.splits = int(header["ply"]), int(header.get("splits", 0))
            self.shards = list(header.get("shards", ()))
            self.totals = Totals(*(int(header[field]) for field in _TOTALS))
            self._described, self._name = (str(header["board"]), str(header["rules"])), name
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
            raise CorruptionError(f"{name} is damaged: cannot read its header") from None
        self.pages: dict[bytes, bytes] = {}
        """Packed, in the order of their keys."""
        self.last_key = b""
        checksum, left = xxh3_128(title + line), self.totals.bytes
        key_size = 1 + NUMBER_BYTES * min(max(self.ply - 1, 1), 64)
        while left > 0:
            start = file.read(key_size + _SIZE_BYTES)
            key, size = start[:key_size], int.from_bytes(start[key_size:])
            if key <= self.last_key or not 0 < size <= _LONGEST_PAGE:
                break
            self.pages[key], self.last_key, left = file.read(size), key, left - size
            checksum.update(start + self.pages[key])
        if file.read(_CHECKSUM_BYTES) != checksum.digest():
            raise CorruptionError(f"{name} is cut off or damaged: its checksum does not match")

    @property
    def rules(self) -> Rules:
        try:
            return Rules.described(*self._described)
        except InputError as error:
            raise InputError(f"{self._name} is for other rules: {error}") from None
