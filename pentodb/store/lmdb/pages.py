"""Checks the pages of an LMDB 0.9 file, since LMDB would crash on a damaged one.

`lmdb.verify` checks only a whole file, and only while nobody writes to it.
"""

import os
import struct
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from operator import lt
from typing import Any, NamedTuple

END = b"\xff" * 512  # above every key

_MAGIC, _VERSION = 0xBEEFC0DE, 1
_META = struct.Struct("=Q2xH4xII16xIHH4QQ4xHH4QQQQ")
_HEADER = struct.Struct("=Q2xHHH")
_NODE = struct.Struct("=IHH")  # 8 bytes before each key; a node starts at an even offset
_NUMBER = struct.Struct("=Q")
_BRANCH, _LEAF, _OVERFLOW, _META_PAGE = 1, 2, 4, 8
_KEY_FLAGS, _INTEGER_KEYS, _LARGE_VALUE = 0x7F, 0x08, 0x01
_PAGE_SIZES = [1 << bits for bits in range(9, 17)]
_DEEPEST, _NO_PAGE = 32, 2**64 - 1


class Damage(Exception):
    """Completes the sentence "The file ..."."""


class _Tree(NamedTuple):
    flags: int
    depth: int
    branches: int
    leaves: int
    overflows: int
    entries: int
    root: int


class Leaf(NamedTuple):
    """Every entry from the key `low` up to, but without, the key `high`."""

    low: bytes
    high: bytes
    keys: list[bytes]
    values: list[bytes]


class _Nodes(NamedTuple):
    keys: list[bytes]
    values: list[Any]  # in a branch, the numbers of its children
    large: list[tuple[int, int]]  # for each value on pages of its own: how many it has, and needs


def snapshots(file: int) -> list["Snapshot"]:
    """The last two commits of an open file, the newest first."""
    first = Snapshot(file, 0, 0)
    both = sorted([first, Snapshot(file, 1, first.page_size)], key=lambda s: -s.commit)
    if both[0].commit and both[0].commit != both[1].commit + 1:
        raise Damage("has a damaged header")
    return both


class Snapshot:
    """One commit. Its pages stay as they are only while a transaction of LMDB's is open on it."""

    def __init__(self, file: int, number: int, page_size: int) -> None:
        self._file = file
        if len(header := os.pread(file, _META.size, number * page_size)) < _META.size:
            raise Damage("is truncated")
        fields = _META.unpack(header)
        self.page_size: int = fields[4]
        self._free, self.main = _Tree(*fields[5:12]), _Tree(*fields[12:19])
        self.last_page: int = fields[19]
        self.commit: int = fields[20]
        trees = self._free, self.main
        if (
            fields[:4] != (number, _META_PAGE, _MAGIC, _VERSION)
            or self.page_size not in ([page_size] if number else _PAGE_SIZES)
            or (self._free.flags & _KEY_FLAGS, self.main.flags) != (_INTEGER_KEYS, 0)
            or any(t.depth > _DEEPEST or (t.root == _NO_PAGE) != (not t.depth) for t in trees)
            or (self.commit and self.commit % 2 != number)
        ):
            raise Damage("has a damaged header")
        self._branch = lru_cache(1024)(self._read_branch)

    def span(self, key: bytes, *, before: bool = False) -> tuple[int, bytes, bytes]:
        """The leaf page for a key, or for what is just `before` it, with its `low` and `high`."""
        number, low, high = self.main.root, b"", END
        for _ in range(self.main.depth - 1):
            keys, children = self._branch(number)
            if not (low < keys[0] and keys[-1] < high):
                raise _damaged(number)
            index = bisect_right(keys, key)
            index -= before and index > 0 and keys[index - 1] == key
            number = children[index]
            low = keys[index - 1] if index else low
            high = keys[index] if index < len(keys) else high
        return number, low, high

    def leaf(self, key: bytes, with_values: bool = True) -> Leaf:
        """The leaf that a key is in, or would be in."""
        if not self.main.depth:
            return Leaf(b"", END, [], [])
        number, low, high = self.span(key)
        keys, values, large = self._read_nodes(number, _LEAF, with_values)
        # LMDB leaves a value spare pages only if one commit writes it twice, and none of ours does.
        has_spare = any(pages > needed for pages, needed in large)
        if has_spare or not (low <= keys[0] and keys[-1] < high and _ascends(keys)):
            raise _damaged(number)
        return Leaf(low, high, keys, values)

    def has_all_of_its_span(self, leaf: Leaf) -> bool:
        """False if a damaged branch sends keys here that lie in the leaf before or after."""
        try:
            return (not leaf.low or self._key_beside(leaf.low, before=True) < leaf.low) and (
                leaf.high == END or self._key_beside(leaf.high, before=False) >= leaf.high
            )
        except (Damage, struct.error):
            return False

    def _key_beside(self, edge: bytes, before: bool) -> bytes:
        page, starts, _ = self._read_page(self.span(edge, before=before)[0], _LEAF)
        at = starts[-1 if before else 0]
        return page[at + _NODE.size :][: _NODE.unpack_from(page, at)[2]]

    def check_length(self) -> None:
        """A whole file may end early: LMDB never writes a page that one commit takes and frees."""
        present = os.fstat(self._file).st_size // self.page_size
        if present <= self.last_page:
            with suppress(Damage):
                if all(map(self.free_pages().__contains__, range(present, self.last_page + 1))):
                    return
            raise Damage("is truncated")

    def check_for_writing(self) -> None:
        """A writer reuses the pages that are listed as free, so none of them may be in use."""
        free, used = self.free_pages(), 0
        for tree in (self._free, self.main):
            used += tree.overflows
            for level in self._levels(tree):
                used += len(level)
                if not free.isdisjoint(level):
                    raise Damage("lists a page that is in use as free")
        if 2 + used + len(free) != self.last_page + 1:
            raise Damage("has pages that are neither in use nor free")

    def free_pages(self) -> set[int]:
        *_, leaves = [], *self._levels(self._free)
        pages: list[int] = []
        previous = overflow_pages = 0
        for number in leaves:
            keys, values, large = self._read_nodes(number, _LEAF)
            overflow_pages += sum(count for count, _ in large)
            for key, value in zip(keys, values, strict=True):
                if len(key) != 8 or len(value) % 8 or not value:
                    raise _damaged(number)
                commit, count, *room = memoryview(key + value).cast("Q")
                listed = [2, *(page + 1 for page in reversed(room[:count])), self.last_page + 2]
                if not (
                    previous < commit <= self.commit and count <= len(room) and _ascends(listed)
                ):
                    raise _damaged(number)
                pages += room[:count]
                previous = commit
        if overflow_pages != self._free.overflows:
            raise Damage("has a damaged list of free pages")
        if len(free := set(pages)) < len(pages):
            raise Damage("lists a page as free twice")
        return free

    def _levels(self, tree: _Tree) -> Iterator[list[int]]:
        """The numbers of a tree's pages, from the root down to the leaves."""
        level = [tree.root]
        for depth in range(tree.depth):
            if depth and tree is self.main:
                level = [child for page in level for child in self._read_branch(page)[1]]
            elif depth:  # the keys of the free list are numbers, whose bytes do not ascend
                level = [child for page in level for child in self._read_nodes(page, _BRANCH)[1]]
            if len(level) > self.last_page:
                raise _damaged(tree.root)
            yield level

    def _read_page(self, number: int, kind: int) -> tuple[bytes, list[int], int]:
        """A page, where its nodes start in the order of their keys, and the lowest such place."""
        page = self._read(number, self.page_size)
        stated, flags, lower, upper = _HEADER.unpack_from(page)
        is_in_order = _HEADER.size < lower <= upper < self.page_size and not (lower | upper) % 2
        if (stated, flags) != (number, kind) or not is_in_order:
            raise _damaged(number)
        return page, memoryview(page)[_HEADER.size : lower].cast("H").tolist(), upper

    def _read(self, number: int, size: int) -> bytes:
        if number < 2 or number * self.page_size + size > (self.last_page + 1) * self.page_size:
            raise Damage(f"refers to page {number}, which it does not have")
        if len(data := os.pread(self._file, size, number * self.page_size)) < size:
            raise Damage("is truncated")
        return data

    def _read_nodes(self, number: int, kind: int, with_values: bool = True) -> _Nodes:
        """LMDB leaves no gaps between a page's nodes, so a changed offset or size shows."""
        page, starts, at = self._read_page(number, kind)
        keys, values, large = {}, dict[int, Any](), []
        unpack, last, is_branch = _NODE.unpack_from, self.page_size - _NODE.size, kind == _BRANCH
        while at <= last:
            size, flags, key_size = unpack(page, at)
            middle = at + 8 + key_size
            keys[at] = page[at + 8 : middle]
            if is_branch:
                values[at], size = flags << 32 | size, 0
            elif flags:
                if flags != _LARGE_VALUE or middle > last:
                    raise _damaged(number)
                values[at], pages = self._read_large(_NUMBER.unpack_from(page, middle)[0], size)
                large.append(pages)
                size = _NUMBER.size
            elif with_values:
                values[at] = page[middle : middle + size]
            at = middle + size + 1 & -2
        with suppress(KeyError):
            if at == self.page_size and len(keys) == len(starts):
                ordered = list(map(values.get, starts)) if with_values else []
                return _Nodes(list(map(keys.pop, starts)), ordered, large)
        raise _damaged(number)

    def _read_large(self, number: int, size: int) -> tuple[bytes, tuple[int, int]]:
        data = self._read(number, _HEADER.size + size)
        stated, kind, pages = struct.unpack_from("=Q2xHI", data)
        needed = -(-len(data) // self.page_size)
        fits = needed <= pages <= self.last_page + 1 - number
        if (stated, kind) != (number, _OVERFLOW) or not fits:
            raise _damaged(number)
        return data[_HEADER.size :], (pages, needed)

    def _read_branch(self, number: int) -> tuple[list[bytes], list[int]]:
        """The keys that part its children, and the children."""
        (_, *keys), children, _ = self._read_nodes(number, _BRANCH)
        if not (keys and _ascends(keys)):
            raise _damaged(number)
        return keys, children


def _ascends(items: list) -> bool:
    return all(map(lt, items, items[1:]))


def _damaged(number: int) -> Damage:
    return Damage(f"has a damaged page, number {number}")
