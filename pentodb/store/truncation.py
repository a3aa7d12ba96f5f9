"""Tells a cut-off LMDB file from a whole one. LMDB itself would die of SIGBUS.

A whole file may end before its last page, since LMDB does not write a page that one transaction
both takes and frees. So a short file is whole exactly when every missing page is on the free list.
"""

import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

_MAGIC = 0xBEEFC0DE
_META = struct.Struct("=16xI20xI36xQ48xQQ")
_PAGE_HEADER = struct.Struct("=10xHH2x")
_NODE_HEADER = struct.Struct("=IHH")
_BRANCH_PAGE = _OVERFLOW_NODE = 1
_NO_PAGE = 2**64 - 1
_PAGE_SIZES = [1 << bits for bits in range(9, 17)]


class _Meta(NamedTuple):
    magic: int
    page_size: int
    free_root: int
    last_page: int
    transaction: int


def find_damage(path: Path) -> str | None:
    """Why the file is not safe to map, if it is not."""
    with path.open("rb", buffering=0) as file:
        while True:
            try:
                meta = _newest_meta(file)
            except struct.error:
                return "is truncated"
            if meta is None:
                return "has a damaged header"
            if _is_whole(file, meta):
                return None
            if _newest_meta(file) == meta:  # else a writer changed the pages while we read them
                return "is truncated"


def _read(file: BinaryIO, offset: int, size: int) -> bytes:
    file.seek(offset)
    return file.read(size)


def _newest_meta(file: BinaryIO) -> _Meta | None:
    first = _Meta(*_META.unpack(_read(file, 0, _META.size)))
    if first.magic != _MAGIC or first.page_size not in _PAGE_SIZES:
        return None
    second = _Meta(*_META.unpack(_read(file, first.page_size, _META.size)))
    if (second.magic, second.page_size) != (_MAGIC, first.page_size):
        return None
    return max(first, second, key=lambda meta: meta.transaction)


def _is_whole(file: BinaryIO, meta: _Meta) -> bool:
    present = os.fstat(file.fileno()).st_size // meta.page_size
    if present > meta.last_page:
        return True
    try:
        excused = {page for page in _free_pages(file, meta, present) if page >= present}
    except (struct.error, ValueError):
        return False
    return len(excused) == meta.last_page + 1 - present


def _free_pages(file: BinaryIO, meta: _Meta, present: int) -> Iterator[int]:
    unvisited = [] if meta.free_root == _NO_PAGE else [meta.free_root]
    visited = set()
    while unvisited:
        number = unvisited.pop()
        if number >= present or number in visited:
            raise ValueError("the free list is itself cut off")
        visited.add(number)
        page = _read(file, number * meta.page_size, meta.page_size)
        kind, end = _PAGE_HEADER.unpack_from(page)
        for (node,) in struct.iter_unpack("=H", page[_PAGE_HEADER.size : end]):
            size_or_child, flags, key_size = _NODE_HEADER.unpack_from(page, node)
            if kind & _BRANCH_PAGE:
                unvisited.append(size_or_child)
                continue
            data = page[node + _NODE_HEADER.size + key_size :]
            if flags & _OVERFLOW_NODE:
                start = min(struct.unpack_from("=Q", data)[0], present) * meta.page_size
                data = _read(file, start + _PAGE_HEADER.size, size_or_child)
            yield from struct.unpack_from(f"={struct.unpack_from('=Q', data)[0]}Q", data, 8)
