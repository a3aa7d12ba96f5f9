"""A table, or a part of one, as a portable file. See docs/format.md."""

import hashlib
import json
import os
import struct
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

from xxhash import xxh3_128_digest

from pentodb.errors import CorruptionError, InputError
from pentodb.rules import Rules
from pentodb.tables.packing import NUMBER_BYTES, Page, Totals, planes_of

SUFFIX = ".table"
TITLE = b"pentodb table "
FORMAT = 1
_CHECKSUM = 16
_SIZE = struct.Struct(">H")


def write_table(
    file: BinaryIO, rules: Rules, ply: int, positions: int, pages: Iterable[tuple[bytes, Page]]
) -> tuple[Totals, str]:
    """The pages come in order. Returns their totals, and a digest of their values alone."""
    totals, digest, keys, body = Totals(positions), hashlib.sha256(), [], []
    for key, page in pages:
        if packed := page.packed():
            totals = totals.plus(page, len(packed))
            digest.update(key + planes_of(packed))
            keys.append(key.hex())
            body.append(key + _SIZE.pack(len(packed)) + packed)
    header = {"board": rules.board, "rules": rules.description, "ply": ply, **totals._asdict()}
    header |= {"keys": keys[:1] + keys[-1:], "digest": f"sha256:{digest.hexdigest()}"}
    content = b"%s%d\n%s\n%s" % (TITLE, FORMAT, json.dumps(header).encode(), b"".join(body))
    file.write(content + xxh3_128_digest(content))
    return totals, str(header["digest"])


class TableFile:
    """The checksum is checked at once, but the pages are found only when they are asked for."""

    def __init__(self, content: bytes, name: str | Path) -> None:
        title, _, rest = content.partition(b"\n")
        if (version := title.removeprefix(TITLE)).isdigit() and int(version[:9]) > FORMAT:
            raise InputError(f"{name} is a table of a newer format; upgrade pentodb")
        if xxh3_128_digest(memoryview(content)[:-_CHECKSUM]) != content[-_CHECKSUM:]:
            raise CorruptionError(f"{name} is cut off or damaged: its checksum does not match")
        line, _, self._body = rest[:-_CHECKSUM].partition(b"\n")
        try:
            header: dict[str, Any] = json.loads(line)
            self.ply, self.digest = int(header["ply"]), str(header["digest"])
            self.totals = Totals(*(int(header[field]) for field in Totals._fields))
            self.keys = [bytes.fromhex(key) for key in header["keys"]]
            """The first and the last, if there are any."""
            self._described, self._name = (str(header["board"]), str(header["rules"])), name
        except (ValueError, KeyError, TypeError, AttributeError):
            raise CorruptionError(f"{name} is damaged: cannot read its header") from None

    @property
    def rules(self) -> Rules:
        try:
            return Rules.described(*self._described)
        except InputError as error:
            raise InputError(f"{self._name} is for other rules: {error}") from None

    @cached_property
    def pages(self) -> dict[bytes, bytes]:
        """Packed, by their keys."""
        body, pages, at = self._body, {}, 0
        key_size = 1 + NUMBER_BYTES * max(self.ply - 1, 1)
        while at < len(body):
            start = at + key_size + _SIZE.size
            end = start + int.from_bytes(body[start - _SIZE.size : start])
            pages[body[at : at + key_size]], at = body[start:end], end
        return pages


def is_table_file(file: str) -> bool:
    """By its name; but an earlier release wrote text under any name, which begins with #."""
    if not (file.lower().endswith(SUFFIX) and os.path.isfile(file) and os.access(file, os.R_OK)):
        return False
    with open(file, "rb") as stream:
        return stream.read(1) != b"#"
